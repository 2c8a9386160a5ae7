import { formatDuration, MINUTE, parseDuration, SECOND } from '../../core/duration.js';
import { field, type Values } from '../../core/fields.js';
import { sleep } from '../../system/timers.js';
import { type Answer, atMostOne, type Context, defineKind, exactlyOne } from '../kind.js';
import { partialDownloadOf, PARTIAL } from './downloads.js';
import {
  type Found,
  type FoundFile,
  locationFields,
  nameOf,
  statIfPresent,
  watchedPaths,
  withFound,
} from './find-files.js';
import { lastWrite, newestOf, withContents } from './last-write.js';
import { temporaryFileTest } from './temporary-files.js';
import { gone, answerToMissingFile } from './missing.js';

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

/** A file that was written this recently may not be whole yet. */
const RECENT = 2 * SECOND;
/** The wait for a second look is no longer than this, so that a finished file is still told within two seconds. */
const LONGEST_PAUSE = 1.5 * SECOND;
/** A file that has been growing for this long may be one that never rests, such as a log. */
const LONG_WRITE = 10 * MINUTE;

const existing = ({ file, stats }: FoundFile): Answer<never> => ({
  yes: true,
  seen: `${file} exists`,
  data: { path: file, size: stats.size },
});

/** Looks at the files again after a pause, and answers for the newest one that has not changed. */
async function afterPause(
  files: readonly FoundFile[],
  { file, stats }: FoundFile,
  context: Context<Config, Memory>,
): Promise<Answer<never>> {
  const { now } = context;
  context.leaveLane();
  await sleep(Math.min(LONGEST_PAUSE, stats.mtimeMs + RECENT - now));
  const unchanged = files.filter((each) => {
    const later = statIfPresent(each.file);
    return later?.size === each.stats.size && later.mtimeMs === each.stats.mtimeMs;
  });
  const whole = newestOf(unchanged, now);
  if (whole) return existing(whole);
  const seen = `${file} is still being written`;
  const maybe = { key: file, seen, why: 'it exists, but may not be whole yet', data: { path: file } };
  return { yes: false, seen, nearMiss: seen, maybes: now - stats.birthtimeMs > LONG_WRITE ? [maybe] : [] };
}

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
  if (!first) return (config.absent ? gone : answerToMissingFile)(config, name, hadDirectory, context);
  if (config.absent)
    return { yes: false, seen: `${newestOf(found, context.now)?.file} still exists`, memory: true };

  const isTemporary = temporaryFileTest(name);
  const finished = found.filter((each) => !isTemporary(each.file) && !partialDownloadOf(each, context));
  const newest = newestOf(finished, context.now);
  if (!newest) return unfinished(first.file);
  const { file, stats } = newest;
  const { unchanged_for: quietFor } = config;
  // A file that has been told of goes on existing while it is written again.
  const mayBePartial =
    stats.isFile() && Math.abs(context.now - stats.mtimeMs) < RECENT && !context.isStillTrue;
  if (!quietFor) return mayBePartial ? afterPause(finished, newest, context) : existing(newest);
  return withContents(found, context, (contents) => {
    const partial = contents.find((each) => PARTIAL.test(each.file) && isTemporary(each.file));
    if (partial) return unfinished(partial.file);
    const still = context.now - lastWrite([...found, ...contents], context);
    return still < parseDuration(quietFor)
      ? { yes: false, seen: `${file} was written ${formatDuration(still)} ago` }
      : existing(newest);
  });
}

export const fileExists = defineKind<typeof fields, Memory>({
  summary: 'a file exists, or is gone',
  example: '~/Downloads/contract.pdf --then "Sign it and send it back."',
  fields,
  facts: ({ glob }) => ({ reportsState: true, isImmediate: glob === undefined }),
  title: (config) => `${nameOf(config)} ${config.absent ? 'is gone' : 'exists'}`,
  whyInvalid: (config) =>
    exactlyOne(config, 'path', 'glob') ??
    (config.absent ? atMostOne(config, 'absent', 'unchanged_for') : undefined),
  paths: watchedPaths,
  check: (config, memory, context) =>
    withFound(config, context, (found) => judge(config, found, memory === true, context)),
});
