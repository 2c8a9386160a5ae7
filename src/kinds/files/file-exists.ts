import { formatDuration, parseDuration } from '../../core/duration.js';
import { field, type Values } from '../../core/fields.js';
import { type Answer, atMostOne, type Context, defineKind, exactlyOne } from '../kind.js';
import { partialDownloadOf, PARTIAL } from './downloads.js';
import { type Found, locationFields, nameOf, watchedPaths, withFound } from './find-files.js';
import { lastWrite, newestOf, withContents } from './last-write.js';
import { temporaryFileTest } from './temporary-files.js';
import { gone, notThere } from './missing.js';

const fields = {
  ...locationFields,
  absent: field.flag('Yes when it is gone'),
  unchanged_for: field.duration(
    'Yes only once it has not been written for this long, as with an upload that must finish',
  ),
};
type Config = Values<typeof fields>;
/** The memory is true once the file's directory has been seen. */
type Memory = true;

function unfinished(file: string): Answer<never> {
  const seen = `${file} is a temporary file, or still being downloaded`;
  return { yes: false, seen, nearMiss: seen };
}

function judge(
  config: Config,
  { name, found }: Found,
  hadDirectory: boolean,
  context: Context<Config, Memory>,
): Answer<Memory> | Promise<Answer<Memory>> {
  const [first] = found;
  if (!first) return (config.absent ? gone : notThere)(config, name, hadDirectory, context);
  if (config.absent)
    return { yes: false, seen: `${newestOf(found, context.now)?.file} still exists`, memory: true };

  const isTemporary = temporaryFileTest(name);
  const finished = found.filter((each) => !isTemporary(each.file) && !partialDownloadOf(each, context));
  const newest = newestOf(finished, context.now);
  if (!newest) return unfinished(first.file);
  const { file, stats } = newest;
  const exists = { yes: true, seen: `${file} exists`, data: { path: file, size: stats.size } };
  const { unchanged_for: quietFor } = config;
  if (!quietFor) return exists;
  return withContents(found, context, (contents) => {
    const partial = contents.find((each) => PARTIAL.test(each.file) && isTemporary(each.file));
    if (partial) return unfinished(partial.file);
    const still = context.now - lastWrite([...found, ...contents], context);
    return still < parseDuration(quietFor)
      ? { yes: false, seen: `${file} was written ${formatDuration(still)} ago` }
      : exists;
  });
}

export const fileExists = defineKind<typeof fields, Memory>({
  summary: 'a file exists, or is gone',
  example: '~/Downloads/contract.pdf --then "Sign it and send it back."',
  fields,
  reportsState: () => true,
  title: (config) => `${nameOf(config)} ${config.absent ? 'is gone' : 'exists'}`,
  alternatives: [['path', 'glob']],
  whyInvalid: (config) =>
    exactlyOne(config, 'path', 'glob') ??
    (config.absent ? atMostOne(config, 'absent', 'unchanged_for') : undefined),
  isImmediate: (config) => config.glob === undefined,
  paths: watchedPaths,
  check: (config, memory, context) =>
    withFound(config, context, (found) => judge(config, found, memory === true, context)),
});
