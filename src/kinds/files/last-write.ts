import path from 'node:path';
import { DAY } from '../../core/duration.js';
import { digest } from '../../core/ids.js';
import { MAX_DIRECTORY_ENTRIES } from '../../core/limits.js';
import { type Instant, stamp } from '../../core/time.js';
import { readDirectory } from '../../system/file-names.js';
import type { Context } from '../kind.js';
import { partialDownloadOf } from './downloads.js';
import { type FoundFile, isMissing, statIfPresent, tooManyEntries, unreadable } from './find-files.js';

type FileContext = Pick<Context, 'home' | 'now' | 'signal' | 'shared'>;

/**
 * Whether an mtime is too far in the future to be believed. A file server's clock may be some hours ahead, so
 * a day is allowed.
 */
export const isMisdated = (modified: Instant, now: Instant) => modified > now + DAY;

/** Lists everything inside the directories among `found`, at any depth. Links are not followed. */
async function contentsOf(found: readonly FoundFile[], { home, signal }: FileContext): Promise<FoundFile[]> {
  const directories = new Set(
    found.flatMap(({ file, stats }) => (stats.isDirectory() ? [path.resolve(file)] : [])),
  );
  const contents: FoundFile[] = [];
  for (const directory of directories) {
    signal.throwIfAborted();
    const entries = await readDirectory(directory).catch((error: unknown) => {
      if (isMissing(error)) return [];
      throw unreadable(error);
    });
    if (contents.length + entries.length > MAX_DIRECTORY_ENTRIES)
      throw tooManyEntries(found[0]?.file ?? directory);
    for (const file of entries.map(({ name }) => path.join(directory, name))) {
      // The state directory is skipped, because every sweep writes there and would look like a change.
      const stats = file === home.files.state ? undefined : statIfPresent(file, { followLink: false });
      if (stats) contents.push({ file, stats });
      if (stats?.isDirectory()) directories.add(file);
    }
  }
  return contents;
}

/**
 * Calls `judge` with the contents of the directories among `found`. The call is synchronous if there is no
 * directory.
 */
export function withContents<T>(
  found: readonly FoundFile[],
  context: FileContext,
  judge: (contents: FoundFile[]) => T,
): T | Promise<T> {
  return found.some(({ stats }) => stats.isDirectory()) ? contentsOf(found, context).then(judge) : judge([]);
}

/** Picks the file that was written last. A misdated file counts only if there is no other. */
export function newestOf(files: readonly FoundFile[], now: Instant): FoundFile | undefined {
  const dated = files.filter(({ stats }) => !isMisdated(stats.mtimeMs, now));
  return (dated.length > 0 ? dated : files).reduce<FoundFile | undefined>(
    (newest, each) => (newest && newest.stats.mtimeMs >= each.stats.mtimeMs ? newest : each),
    undefined,
  );
}

/** When any of the files, or a download that will replace one of them, was last written. */
export function lastWrite(found: readonly FoundFile[], context: FileContext): Instant {
  const partials = found.flatMap((each) => {
    const file = each.stats.size === 0 ? partialDownloadOf(each, context) : undefined;
    const stats = file === undefined ? undefined : statIfPresent(file);
    return file && stats ? [{ file, stats }] : [];
  });
  const { now } = context;
  const { stats } = newestOf([...found, ...partials], now) as FoundFile;
  // For an mtime in the future, the ctime is used, because no program can set the ctime.
  return stats.mtimeMs > now ? Math.min(stats.ctimeMs, stats.mtimeMs) : stats.mtimeMs;
}

export const fileData = ({ file, stats }: FoundFile) => ({
  path: file,
  modified_at: stamp(stats.mtimeMs),
  size: stats.size,
});

/** Gives a digest that changes when any of the files is added, removed or written. */
export function digestOf(files: readonly FoundFile[]): string {
  const lines = files.map(({ file, stats }) => `${file} ${stats.mtimeMs} ${stats.size}`);
  return digest(lines.sort().join('\n'));
}
