import { DAY, SECOND } from '../../core/duration.js';
import { MAX_ROTATED_LOGS } from '../../core/limits.js';
import { canonicalJson } from '../../core/values.js';
import type { FoundFile } from '../files/find-files.js';
import { isGzipped } from './bytes.js';
import { type Cursor, type Place, placeAtEnd } from './cursor.js';
import { goneLog, sealedCopy } from './doubts.js';
import type { LogSearch } from './log-search.js';
import { isOwnSecret } from './own-secrets.js';
import { IS_A_COPY, lastRotated, trailOf, type Whereabouts } from './rotation.js';

export const cursorAtStart = (current: FoundFile | undefined, at: number): Cursor => ({
  inode: current?.stats.ino ?? null,
  offset: 0,
  mark: '',
  at,
});

/** Lines carry no time that we can trust, so with no cursor only a log that is itself newer than the watcher counts. */
export async function firstCursor(current: FoundFile | undefined, search: LogSearch): Promise<Cursor> {
  const { home, arming, armedAt, now } = search.context;
  if (!current || (!arming && Math.min(current.stats.birthtimeMs, current.stats.mtimeMs) >= armedAt + SECOND))
    return cursorAtStart(current, now);
  await search.sample(current);
  const before = lastRotated(current.file);
  const rotated =
    before && !isOwnSecret(before.file, home)
      ? [{ ...(await placeAtEnd(before)), file: before.file }]
      : undefined;
  return { ...(await placeAtEnd(current)), rotated, at: now };
}

/**
 * Searches all that was written to a log after the cursor, and returns the next cursor: undefined if no file is left
 * of the log. `mayEnd` says that no new log need follow one that has gone.
 */
export async function readOn(
  search: LogSearch,
  whereabouts: Whereabouts,
  cursor: Cursor,
  { mayEnd }: { mayEnd: boolean },
): Promise<Cursor | undefined> {
  if (search.more) return cursor;
  const { log, current } = whereabouts;
  const { home, now, lastCheckedAt = cursor.at } = search.context;
  const trail = await trailOf(whereabouts, cursor);
  const rotated: (Place & { file: string })[] = [];
  for (const stretch of trail.rotated) {
    const place = search.more ? stretch.from : await search.read(stretch, { isRotated: true });
    if (place) rotated.push({ ...place, file: stretch.file });
  }
  const isReached = !search.more;
  let last: { place: Place; file: string } | undefined;
  for (const stretch of trail.stretches) {
    const { file } = stretch;
    const isRotated = file !== current?.file;
    if (search.more || (isRotated && isOwnSecret(file, home))) continue;
    if (last) rotated.push({ ...last.place, file: last.file });
    last = { place: await search.read(stretch, { isRotated }), file };
  }

  if (isReached && (last || mayEnd)) {
    // To clear away logs that nothing writes any more loses no line.
    const wasInUse = (cursor.modified ?? cursor.at) > lastCheckedAt - DAY;
    const isArchive = isGzipped(log) || (mayEnd && IS_A_COPY.test(log));
    if (trail.sealed) search.doubts.push(sealedCopy(trail.sealed));
    if (trail.fate === 'gone' && !isArchive && (current || wasInUse)) search.doubts.push(goneLog(log, now));
    if (trail.fate) search.rewritten.add(log);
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
  // A waiter saves a memory that has changed, so one that has not must stay as it was.
  return search.more || canonicalJson(next) === canonicalJson(cursor) ? next : { ...next, at: now };
}
