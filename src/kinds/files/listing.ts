// A file may come with any mtime, as from an archive, so what has come is known by its name and its ctime.

import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import type { FoundFile } from './find-files.js';

/** What a watcher remembers of a pattern's matches, in a size that does not grow with them. */
export interface Listing {
  /** A digest of the names. */
  names: string;
  /** The latest ctime. */
  touched: Instant;
}

export const NO_FILES: Listing = { names: '', touched: 0 };
const MOST_NAMED = 5;

export const listingOf = (files: readonly FoundFile[]): Listing => ({
  names: digest(
    files
      .map(({ file }) => file)
      .sort()
      .join('\n'),
  ),
  touched: files.reduce((latest, { stats }) => Math.max(latest, stats.ctimeMs), 0),
});

export const touchedSince = (files: readonly FoundFile[], before: Listing | undefined) =>
  before ? files.filter(({ stats }) => stats.ctimeMs > before.touched) : [];

/** The files that may have come since `before`. While the names are the same, none has. */
export function arrivalsAmong(files: readonly FoundFile[], before: Listing | undefined): FoundFile[] {
  const touched = touchedSince(files, before);
  return touched.length > 0 && listingOf(files).names !== before?.names ? touched : [];
}

/** Names the newest of the files, and counts the rest. */
export function namesOf(files: readonly FoundFile[]): string {
  const newest = files.toSorted((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).slice(0, MOST_NAMED);
  const rest = files.length - newest.length;
  return newest.map(({ file }) => file).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
