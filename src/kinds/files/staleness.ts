import path from 'node:path';
import { formatDuration, MINUTE, parseDuration } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import type { Instant } from '../../core/time.js';
import type { Answer, Context } from '../kind.js';
import type { Found, FoundFile } from './find-files.js';
import { factsOf, lastWrite, newestOf } from './last-write.js';
import { leftOversOf } from './left-overs.js';

export interface Freshness {
  /** When something was last written, or came in. */
  changedAt: Instant;
  /** The newest file, if there is one. */
  newest?: { file: string; modified: Instant };
  /** Of the files in directories: how many there are, and when the youngest of them or of their directories was made. */
  held: number;
  born: Instant;
  /** A file with something in it has been seen, and no empty one was told of since. */
  expectsContent: boolean;
}

type Surroundings = Pick<Context, 'home' | 'now' | 'signal' | 'shared' | 'arming' | 'lastCheckedAt'>;

const TEMPORARY = /\.te?mp$/i;
/** One rename sets a file's ctime and its directory's mtime, within this many milliseconds. */
const AT_ONCE = 20;

const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), 0);

/** A dump that fails often leaves an empty file, which passes for a fresh one. */
function emptiness(
  newest: FoundFile | undefined,
  expected: boolean,
  { now, arming }: Surroundings,
): Pick<Answer, 'nearMiss' | 'reportOnce'> & { expectsContent: boolean } {
  if (!newest) return { expectsContent: expected };
  if (newest.stats.size > 0) return { expectsContent: true };
  const nearMiss = `the newest file, ${newest.file}, is empty`;
  // One that has only just been made may be about to be filled.
  if (!expected || arming || now - newest.stats.mtimeMs < MINUTE)
    return { nearMiss, expectsContent: expected };
  const detail = `${nearMiss}, and counts as a change all the same`;
  const fix = 'Check that whatever writes it works.';
  return { nearMiss, reportOnce: [{ category: 'near_miss', detail, fix }], expectsContent: false };
}

/** Goes by the files alone: a directory's own time also moves when one is deleted, renamed or left over. */
export function staleness(
  { found, name, unread }: Found,
  contents: FoundFile[],
  limit: string,
  remembered: Freshness | undefined,
  context: Surroundings,
): Answer<Freshness> {
  const { now, arming, lastCheckedAt } = context;
  const named = newestOf(found, now);
  if (!named)
    throw new Problem('missing', `${name} does not exist`, 'Check the path, and that its disk is mounted.');
  const all = [...found, ...contents];
  const isLeftOver = leftOversOf(name, TEMPORARY);
  const counts = ({ file, stats }: FoundFile) => !stats.isDirectory() && !isLeftOver(file);
  const [files, held] = [all.filter(counts), contents.filter(counts)];
  const directories = new Map(
    all.flatMap(({ file, stats }) => (stats.isDirectory() ? [[path.resolve(file), stats]] : [])),
  );
  const directoryOf = ({ file }: FoundFile) => directories.get(path.dirname(file));
  const newest = newestOf(files, now);
  const newestNow = newest && { file: newest.file.toWellFormed(), modified: newest.stats.mtimeMs };
  const born = latest(held.flatMap((each) => [each.stats.birthtimeMs, directoryOf(each)?.birthtimeMs ?? 0]));

  // To set the newest file's date back is to say that it is that old.
  const was = remembered?.newest;
  const isBackdated =
    was && files.some(({ file, stats }) => file.toWellFormed() === was.file && stats.mtimeMs < was.modified);
  const before = isBackdated ? undefined : remembered;
  // A file that is moved or copied in may keep an old mtime, and then its ctime says when it came.
  let arrivals: FoundFile[];
  if (!before)
    arrivals = held.filter(
      (each) => Math.abs(each.stats.ctimeMs - (directoryOf(each)?.mtimeMs ?? 0)) < AT_ONCE,
    );
  else if (
    held.length > before.held ||
    born > before.born ||
    (newestNow?.modified ?? 0) > (was?.modified ?? 0)
  )
    arrivals = held;
  else arrivals = [];
  // One that was checked before it kept a memory went by every time, and must not fire because it now does not.
  const goesByAll = !remembered && (!newest || (!arming && lastCheckedAt !== undefined));
  const changedAt = latest([
    Math.min(now, before?.changedAt ?? 0),
    ...(goesByAll || newest ? [lastWrite(goesByAll ? all : files, context)] : []),
    latest(arrivals.map(({ stats }) => stats.ctimeMs)),
  ]);

  const yes = now - changedAt >= parseDuration(limit);
  // The fresh file may be in the directory that could not be read.
  if (yes && unread) throw unread;
  const expected = remembered?.expectsContent ?? files.some(({ stats }) => stats.size > 0);
  const { expectsContent, nearMiss, reportOnce } = emptiness(newest, expected, context);
  const shown =
    newestOf(
      found.filter(({ file }) => !isLeftOver(file)),
      now,
    ) ?? named;
  return {
    yes,
    seen: `${shown.file} last changed ${formatDuration(now - changedAt)} ago`,
    data: factsOf(shown),
    memory: { changedAt, newest: newestNow, held: held.length, born, expectsContent },
    nearMiss,
    reportOnce: yes ? undefined : reportOnce,
  };
}
