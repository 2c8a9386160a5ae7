import path from 'node:path';
import { DAY } from '../../core/duration.js';
import { digest } from '../../core/ids.js';
import { MAX_DIRECTORY_ENTRIES } from '../../core/limits.js';
import { type Instant, stamp } from '../../core/time.js';
import { readDirectory } from '../../system/file-names.js';
import type { Context } from '../kind.js';
import { growingBeside } from './downloads.js';
import { type FoundFile, isMissing, statIfPresent, tooManyEntries, unreadable } from './find-files.js';

type Surroundings = Pick<Context, 'home' | 'now' | 'signal' | 'shared'>;

/** A file server's clock may be ahead by hours. A date further off than this says nothing of when it was written. */
export const isMisdated = (modified: Instant, now: Instant) => modified > now + DAY;

/** All that lies in the directories among these, at any depth. Links are not followed. */
async function contentsOf(found: readonly FoundFile[], { home, signal }: Surroundings): Promise<FoundFile[]> {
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
      // Every sweep writes there, which would pass for a change.
      const stats = file === home.files.state ? undefined : statIfPresent(file, { followLink: false });
      if (stats) contents.push({ file, stats });
      if (stats?.isDirectory()) directories.add(file);
    }
  }
  return contents;
}

/** Judges these with what lies in them. Unless there is a directory among them no promise is made. */
export function withContents<T>(
  found: readonly FoundFile[],
  context: Surroundings,
  judge: (contents: FoundFile[]) => T,
): T | Promise<T> {
  return found.some(({ stats }) => stats.isDirectory()) ? contentsOf(found, context).then(judge) : judge([]);
}

/** The one that was written last. A misdated one counts only if there is no other. */
export function newestOf(files: readonly FoundFile[], now: Instant): FoundFile | undefined {
  const dated = files.filter(({ stats }) => !isMisdated(stats.mtimeMs, now));
  return (dated.length > 0 ? dated : files).reduce<FoundFile | undefined>(
    (newest, each) => (newest && newest.stats.mtimeMs >= each.stats.mtimeMs ? newest : each),
    undefined,
  );
}

/** When any of these, or a download that is to replace one, was last written. */
export function lastWrite(found: readonly FoundFile[], context: Surroundings): Instant {
  const partials = found.flatMap((each) => {
    const file = each.stats.size === 0 ? growingBeside(each, context) : undefined;
    const stats = file === undefined ? undefined : statIfPresent(file);
    return file && stats ? [{ file, stats }] : [];
  });
  const { now } = context;
  const { stats } = newestOf([...found, ...partials], now) as FoundFile;
  // No program can set the time at which a file's inode last changed.
  return stats.mtimeMs > now ? Math.min(stats.ctimeMs, stats.mtimeMs) : stats.mtimeMs;
}

export const factsOf = ({ file, stats }: FoundFile) => ({
  path: file,
  modified_at: stamp(stats.mtimeMs),
  size: stats.size,
});

/** Changes when any of the files comes, goes or is written. */
export function digestOf(files: readonly FoundFile[]): string {
  const lines = files.map(({ file, stats }) => `${file} ${stats.mtimeMs} ${stats.size}`);
  return digest(lines.sort().join('\n'));
}
