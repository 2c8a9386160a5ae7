// These functions read one entry.

import { OPTIONS } from '../../core/options.js';
import { hasEnded } from '../../core/phase.js';
import { timeIfValid, wholeSeconds, type Instant } from '../../core/time.js';
import { canonicalJson, isObject, type JsonObject } from '../../core/values.js';
import type { Bookkeeping, Status, StoredEntry } from '../../core/watcher.js';

/** An unvalidated entry, which may hold anything that somebody wrote in the registry's array. */
export type LooseEntry = Partial<StoredEntry>;

export function stateOf({ _state }: LooseEntry): Bookkeeping | undefined {
  return isObject(_state) ? _state : undefined;
}

export function createdAtOf(entry: LooseEntry): Instant {
  return wholeSeconds(timeIfValid(entry.created_at) ?? 0);
}

/**
 * The options and config keys in which two versions of an entry differ. An extended expiry is left out, since
 * the journal restores it.
 */
export function keysThatDiffer(before: LooseEntry, after: LooseEntry): string[] {
  const valuesOf = (entry: LooseEntry): JsonObject => ({
    ...(isObject(entry.config) && entry.config),
    ...Object.fromEntries(OPTIONS.map(({ name, storedAs }) => [name, (entry as JsonObject)[storedAs]])),
    kind: entry.kind,
  });
  const [was, is] = [valuesOf(before), valuesOf(after)];
  const isExtended = (timeIfValid(after.expires_at) ?? 0) > (timeIfValid(before.expires_at) ?? 0);
  return Object.keys({ ...was, ...is }).filter(
    (key) =>
      canonicalJson(was[key] ?? null) !== canonicalJson(is[key] ?? null) &&
      !(key === 'expires' && isExtended),
  );
}

/** How a watcher has ended, also if no sweep has yet noticed its expiry. */
export function endedAs(entry: LooseEntry, { now }: { now: Instant }): Status | undefined {
  if (hasEnded(entry)) return entry.status;
  return (timeIfValid(entry.expires_at) ?? Infinity) <= now ? 'expired' : undefined;
}
