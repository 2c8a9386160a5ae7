import path from 'node:path';
import { formatDuration, MINUTE, parseDuration } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import type { Instant } from '../../core/time.js';
import type { Answer, Context } from '../kind.js';
import type { Found, FoundFile } from './find-files.js';
import { fileData, lastWrite, newestOf } from './last-write.js';
import { temporaryFileTest } from './temporary-files.js';

export interface Freshness {
  /** When a file was last written, or moved or copied in. */
  changedAt: Instant;
  /** The newest file, if there is one. */
  newest?: { file: string; modified: Instant };
  /**
   * `held` counts the files inside the watched directories. `born` is the latest birth time of those files
   * and their directories.
   */
  held: number;
  born: Instant;
  /** A non-empty file has been seen, so an empty file is suspect. */
  expectsContent: boolean;
  /** The mtime of the first file in a run of empty files. The whole run is reported as one maybe. */
  emptySince?: Instant;
}

type Expectation = Pick<Freshness, 'expectsContent' | 'emptySince'>;
type FileContext = Pick<Context, 'home' | 'now' | 'signal' | 'shared' | 'arming' | 'lastCheckedAt'>;

const TEMPORARY = /\.te?mp$/i;
/** One rename sets a file's ctime and its directory's mtime, within this many milliseconds. */
const AT_ONCE = 20;

const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), 0);

/**
 * Reports an empty newest file as a near miss or a maybe. A failed dump often leaves an empty file, which
 * looks fresh.
 */
function emptiness(
  newest: FoundFile | undefined,
  { expectsContent, emptySince }: Expectation,
  { now, arming }: FileContext,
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
    data: fileData(newest),
    fix: 'Check that whatever writes it works. If empty files belong there, watch a glob that leaves them out.',
  };
  return { nearMiss, maybes: [maybe], expectsContent, emptySince: since };
}

/**
 * Answers whether the files have gone unchanged for `limit`. A directory's own mtime does not count, since it
 * also moves when a file is deleted, renamed or temporary.
 */
export function staleness(
  { found, name, unread }: Found,
  contents: FoundFile[],
  limit: string,
  remembered: Freshness | undefined,
  context: FileContext,
): Answer<Freshness> {
  const { now, arming, lastCheckedAt } = context;
  const named = newestOf(found, now);
  if (!named)
    throw new Problem('missing', `${name} does not exist`, 'Check the path, and that its disk is mounted.');
  const all = [...found, ...contents];
  const isTemporary = temporaryFileTest(name, TEMPORARY);
  const counts = ({ file, stats }: FoundFile) => !stats.isDirectory() && !isTemporary(file);
  const [files, held] = [all.filter(counts), contents.filter(counts)];
  const directories = new Map(
    all.flatMap(({ file, stats }) => (stats.isDirectory() ? [[path.resolve(file), stats]] : [])),
  );
  const directoryOf = ({ file }: FoundFile) => directories.get(path.dirname(file));
  const newest = newestOf(files, now);
  const newestNow = newest && { file: newest.file.toWellFormed(), modified: newest.stats.mtimeMs };
  const born = latest(held.flatMap((each) => [each.stats.birthtimeMs, directoryOf(each)?.birthtimeMs ?? 0]));

  // If the newest file's mtime was set back, the file is taken to be that old, and the memory is ignored.
  const was = remembered?.newest;
  const isBackdated =
    was && files.some(({ file, stats }) => file.toWellFormed() === was.file && stats.mtimeMs < was.modified);
  const before = isBackdated ? undefined : remembered;
  // A file that is moved or copied in may keep an old mtime, and then its ctime says when it arrived.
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
  // With no memory, directories and temporary files count too if there is no other file, or if an older
  // version checked the watcher. That version counted them, and an upgrade must not make the watcher fire.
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
      found.filter(({ file }) => !isTemporary(file)),
      now,
    ) ?? named;
  return {
    yes,
    trueSince: changedAt + parseDuration(limit),
    seen: `${shown.file} last changed ${formatDuration(now - changedAt)} ago`,
    data: fileData(shown),
    memory: { changedAt, newest: newestNow, held: held.length, born, ...expectation },
    nearMiss,
    maybes: yes ? undefined : maybes,
  };
}
