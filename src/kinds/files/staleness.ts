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
  /** A file with something in it has been seen. */
  expectsContent: boolean;
  /** The date of the first in a run of empty files. The whole run is one doubt. */
  emptySince?: Instant;
}

type Expectation = Pick<Freshness, 'expectsContent' | 'emptySince'>;
type Surroundings = Pick<Context, 'home' | 'now' | 'signal' | 'shared' | 'arming' | 'lastCheckedAt'>;

const TEMPORARY = /\.te?mp$/i;
/** One rename sets a file's ctime and its directory's mtime, within this many milliseconds. */
const AT_ONCE = 20;

const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), 0);

/** A dump that fails often leaves an empty file, which passes for a fresh one. */
function emptiness(
  newest: FoundFile | undefined,
  { expectsContent, emptySince }: Expectation,
  { now, arming }: Surroundings,
): Pick<Answer, 'nearMiss' | 'maybes'> & Expectation {
  if (!newest) return { expectsContent };
  if (newest.stats.size > 0) return { expectsContent: true };
  const nearMiss = `the newest file, ${newest.file}, is empty`;
  const mayYetBeFilled = emptySince === undefined && now - newest.stats.mtimeMs < MINUTE;
  if (!expectsContent || arming || mayYetBeFilled) return { nearMiss, expectsContent };
  const since = emptySince ?? newest.stats.mtimeMs;
  const maybe = {
    key: `empty:${since}`,
    seen: nearMiss,
    why: 'a file was written in time, but whatever wrote it may have failed',
    data: factsOf(newest),
    fix: 'Check that whatever writes it works. If empty files belong there, watch a glob that leaves them out.',
  };
  return { nearMiss, maybes: [maybe], expectsContent, emptySince: since };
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
  const expected = remembered ?? { expectsContent: files.some(({ stats }) => stats.size > 0) };
  const { nearMiss, maybes, ...expectation } = emptiness(newest, expected, context);
  const shown =
    newestOf(
      found.filter(({ file }) => !isLeftOver(file)),
      now,
    ) ?? named;
  return {
    yes,
    trueSince: changedAt + parseDuration(limit),
    seen: `${shown.file} last changed ${formatDuration(now - changedAt)} ago`,
    data: factsOf(shown),
    memory: { changedAt, newest: newestNow, held: held.length, born, ...expectation },
    nearMiss,
    maybes: yes ? undefined : maybes,
  };
}
