import { formatDuration, MINUTE, parseDuration, SECOND } from '../../core/duration.js';
import { field, type Values } from '../../core/fields.js';
import { preciseStamp, type Instant } from '../../core/time.js';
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
import { arrivalsAmong, type Listing, listingOf, namesOf, NO_FILES } from './listing.js';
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
/** The memory is true once the file's directory has been seen, and a listing once a pattern has matched. */
type Memory = true | Listing;

/** A file that was written this recently may not be whole yet. */
const RECENT = 2 * SECOND;
/** The wait for a second look is no longer than this, so that a finished file is still told within two seconds. */
const LONGEST_PAUSE = 1.5 * SECOND;
/** A file that has been growing for this long may be one that never rests, such as a log. */
const LONG_WRITE = 10 * MINUTE;

/** Answers for files that are whole. A pattern's new match is a later stage, so a watcher that goes on tells each. */
function existing(whole: readonly FoundFile[], before: Listing | undefined, now: Instant): Answer<Memory> {
  const arrived = arrivalsAmong(whole, before);
  const { file, stats } = newestOf(arrived.length > 0 ? arrived : whole, now) as FoundFile;
  const memory = before && listingOf(whole);
  return {
    yes: true,
    seen: arrived.length > 1 ? `${namesOf(arrived)} exist` : `${file} exists`,
    data: { path: file, size: stats.size },
    memory,
    stage: memory && arrived.length > 0 ? preciseStamp(memory.touched) : undefined,
  };
}

/** Looks at the files again after a pause, and answers for those that have not changed. */
async function afterPause(
  files: readonly FoundFile[],
  { file, stats }: FoundFile,
  before: Listing | undefined,
  context: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  const { now, isStillTrue } = context;
  const neverRests = ({ birthtimeMs }: FoundFile['stats']) => now - birthtimeMs > LONG_WRITE;
  context.leaveLane();
  await sleep(Math.min(LONGEST_PAUSE, stats.mtimeMs + RECENT - now));
  const whole = files.filter((each) => {
    const later = statIfPresent(each.file);
    const isUnchanged = later?.size === each.stats.size && later.mtimeMs === each.stats.mtimeMs;
    return isUnchanged || (isStillTrue && neverRests(each.stats));
  });
  if (whole.length > 0) return existing(whole, before, now);
  const seen = `${file} is still being written`;
  const maybe = { key: file, seen, why: 'it exists, but may not be whole yet', data: { path: file } };
  return { yes: false, seen, nearMiss: seen, maybes: neverRests(stats) ? [maybe] : [] };
}

function unfinished(file: string): Answer<never> {
  const seen = `${file} is a temporary file, or still being downloaded`;
  return { yes: false, seen, nearMiss: seen };
}

function judge(
  config: Config,
  { name, found }: Found,
  memory: Memory | undefined,
  context: Context<Config, Memory>,
): Answer<Memory> | Promise<Answer<Memory>> {
  const [first] = found;
  if (!first) return (config.absent ? gone : answerToMissingFile)(config, name, Boolean(memory), context);
  if (config.absent)
    return { yes: false, seen: `${newestOf(found, context.now)?.file} still exists`, memory: true };

  const isTemporary = temporaryFileTest(name);
  const finished = found.filter((each) => !isTemporary(each.file) && !partialDownloadOf(each, context));
  const newest = newestOf(finished, context.now);
  if (!newest) return unfinished(first.file);
  const { file, stats } = newest;
  const { unchanged_for: quietFor } = config;
  const { now, isStillTrue } = context;
  const listed = typeof memory === 'object' ? memory : undefined;
  const before =
    config.glob === undefined ? undefined : (listed ?? (isStillTrue ? listingOf(finished) : NO_FILES));
  // A file that has been told of goes on existing while it is written again.
  const mayBePartial =
    stats.isFile() &&
    Math.abs(now - stats.mtimeMs) < RECENT &&
    (!isStillTrue || arrivalsAmong(finished, before).length > 0);
  if (!quietFor)
    return mayBePartial ? afterPause(finished, newest, before, context) : existing(finished, before, now);
  return withContents(found, context, (contents) => {
    const partial = contents.find((each) => PARTIAL.test(each.file) && isTemporary(each.file));
    if (partial) return unfinished(partial.file);
    const still = now - lastWrite([...found, ...contents], context);
    return still < parseDuration(quietFor)
      ? { yes: false, seen: `${file} was written ${formatDuration(still)} ago` }
      : existing(finished, before, now);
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
    withFound(config, context, (found) => judge(config, found, memory, context)),
});
