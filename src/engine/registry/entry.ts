// These functions read and change one entry. An entry that is in a `Registry` is changed only inside that
// registry's methods.
import { OPTIONS } from '../../core/options.js';
import { timeIfValid, wholeSeconds, type Instant } from '../../core/time.js';
import { canonicalJson, isObject, type JsonObject } from '../../core/values.js';
import { FORMAT, type Bookkeeping, type StoredEntry } from '../../core/watcher.js';
import { fingerprint } from './fingerprint.js';

/** An unvalidated entry, which may hold anything that somebody wrote in the registry's array. */
export type LooseEntry = Partial<StoredEntry>;

export function stateOf({ _state }: LooseEntry): Bookkeeping | undefined {
  return isObject(_state) ? _state : undefined;
}

export function ensureState(entry: LooseEntry): Bookkeeping {
  const state = (entry._state = stateOf(entry) ?? { v: FORMAT });
  state.def ??= fingerprint(entry);
  return state;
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
