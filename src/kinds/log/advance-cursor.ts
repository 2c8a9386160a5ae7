import { DAY, SECOND } from '../../core/duration.js';
import { MAX_ROTATED_LOGS } from '../../core/limits.js';
import { canonicalJson } from '../../core/values.js';
import type { FoundFile } from '../files/find-files.js';
import { isGzipped, withOpen } from './bytes.js';
import { mayBeOnlyTouched, placeAfterLastWholeLine, type Cursor, type Place } from './cursor.js';
import { emptiedLog, goneLog, unreadableArchive } from './doubts.js';
import type { LogSearch } from './log-search.js';
import { isOwnSecret } from './own-secrets.js';
import { IS_A_COPY, lastRotated, trailOf, type LogLocation } from './rotation.js';

export const cursorAtStart = (current: FoundFile | undefined, at: number): Cursor => ({
  inode: current?.stats.ino ?? null,
  offset: 0,
  mark: '',
  at,
});

/**
 * Makes a log's first cursor: at its end, or at its start if the log is newer than the watcher. Times in the
 * lines cannot be trusted.
 */
export async function firstCursor(current: FoundFile | undefined, search: LogSearch): Promise<Cursor> {
  const { home, arming, armedAt, now } = search.context;
  if (!current || (!arming && Math.min(current.stats.birthtimeMs, current.stats.mtimeMs) >= armedAt + SECOND))
    return cursorAtStart(current, now);
  await withOpen(current, (open) => search.sample(open));
  const before = lastRotated(current.file);
  const rotated =
    before && !isOwnSecret(before.file, home)
      ? [{ ...(await withOpen(before, placeAfterLastWholeLine)), file: before.file }]
      : undefined;
  return { ...(await withOpen(current, placeAfterLastWholeLine)), rotated, at: now };
}

/**
 * Searches everything that was written to a log after the cursor. Returns the next cursor, or undefined if
 * none of the log's files is left. `mayEnd` says that a log may disappear without a new file taking its
 * place.
 */
export async function cursorAfterSearch(
  search: LogSearch,
  location: LogLocation,
  cursor: Cursor,
  { mayEnd }: { mayEnd: boolean },
): Promise<Cursor | undefined> {
  if (search.more) return cursor;
  const { log, current } = location;
  const { home, now, lastCheckedAt = cursor.at } = search.context;
  const trail = await trailOf(location, cursor);
  if (current && (await mayBeOnlyTouched(current, cursor))) search.mayBeOld.add(current.file);
  const rotated: (Place & { file: string })[] = [];
  for (const segment of trail.rotated) {
    const place = (await search.read(segment, { isRotated: true })) ?? segment.from;
    if (place) rotated.push({ ...place, file: segment.file });
  }
  let last: { place: Place; file: string } | undefined;
  for (const segment of trail.segments) {
    const { file } = segment;
    const isRotated = file !== current?.file;
    if (isRotated && isOwnSecret(file, home)) continue;
    const place = await search.read(segment, { isRotated });
    if (!place) break;
    if (last) rotated.push({ ...last.place, file: last.file });
    last = { place, file };
  }
  const isReached = last !== undefined || !search.more;

  if (isReached && (last || mayEnd)) {
    // Deleting a log that nothing has written to for a day loses no line, so it raises no doubt.
    const wasInUse = (cursor.modified ?? cursor.at) > lastCheckedAt - DAY;
    const isArchive = isGzipped(log) || (mayEnd && IS_A_COPY.test(log));
    if (trail.archive) search.doubts.push(unreadableArchive(trail.archive));
    if (trail.fate === 'gone' && !isArchive && (current || wasInUse)) search.doubts.push(goneLog(log, now));
    if (trail.fate === 'rewritten' && !search.mayBeOld.has(log)) search.doubts.push(emptiedLog(log, now));
  }
  if (isReached && !last) return undefined;

  const kept = rotated
    .filter(({ file }) => search.more || !isGzipped(file))
    .sort((a, b) => (b.modified ?? now) - (a.modified ?? now))
    .slice(0, MAX_ROTATED_LOGS);
  const { at, target, missingSince } = cursor;
  const next = {
    ...(last?.place ?? cursor),
    rotated: kept.length > 0 ? kept : undefined,
    at,
    target,
    missingSince,
  };
  // A waiter saves the memory whenever it changes, so `at` moves only if something else in the cursor has changed.
  return search.more || canonicalJson(next) === canonicalJson(cursor) ? next : { ...next, at: now };
}
