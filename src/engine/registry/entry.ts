// Reading and changing one entry. An entry that is in a `Registry` is changed only inside that registry's methods.
import type { Problem } from '../../core/errors.js';
import { OPTIONS } from '../../core/options.js';
import { type Instant, preciseStamp, timeIfValid, wholeSeconds } from '../../core/time.js';
import { canonicalJson, isObject, type JsonObject } from '../../core/values.js';
import { type Bookkeeping, STATE_VERSION, type StoredEntry, type Watcher } from '../../core/watcher.js';
import { kindOf } from '../../kinds/table.js';
import { fingerprint } from './fingerprint.js';

/** It may be anything that somebody wrote in the registry's array. */
export type LooseEntry = Partial<StoredEntry>;

export function stateOf({ _state }: LooseEntry): Bookkeeping | undefined {
  return isObject(_state) ? _state : undefined;
}

export function ensureState(entry: LooseEntry): Bookkeeping {
  const state = (entry._state = stateOf(entry) ?? { v: STATE_VERSION });
  state.def ??= fingerprint(entry);
  return state;
}

export function createdAtOf(entry: LooseEntry): Instant {
  return wholeSeconds(timeIfValid(entry.created_at) ?? 0);
}

export function looksBack(entry: LooseEntry): boolean {
  return isObject(entry.config) && Boolean(kindOf(entry)?.looksBack?.(entry.config));
}

/** The options and config keys in which two forms of an entry differ. A later expiry is left out: the journal keeps that. */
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

/** Makes it due, with no failure held against it. */
export function freshen(entry: LooseEntry): void {
  delete entry.next_check_at;
  delete entry.last_error;
  delete stateOf(entry)?.failure;
}

/** Forgets all that it has seen: only what happens after `at` counts. */
export function armAnew(entry: LooseEntry, at: Instant): void {
  const { rev, edited, added, attended, lateTold, readings } = ensureState(entry);
  entry._state = {
    v: STATE_VERSION,
    def: fingerprint(entry),
    rev,
    edited,
    added,
    attended,
    lateTold,
    readings,
  };
  entry.armed_at = preciseStamp(at);
  delete entry.last_checked_at;
  delete entry.last_near_miss;
  freshen(entry);
}

/** A failed check moves nothing but the count of failures, and any progress that it asks to keep. */
export function noteProblem(
  { entry, lastCheckedAt }: Watcher,
  { category, fix, message, retryAt, memory }: Problem,
  counts = 1,
): void {
  const state = ensureState(entry);
  const lastGood = state.failure ? state.failure.lastGood : lastCheckedAt;
  state.failure = { category, fix, inARow: (state.failure?.inARow ?? 0) + counts, lastGood, retryAt };
  if (memory !== undefined) state.memory = memory;
  entry.last_error = message;
}
