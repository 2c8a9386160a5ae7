// This part of `step` writes what an entry remembers beside its life: its revision, and what its last check found.

import { MINUTE } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { withGap, withReading } from '../../core/readings.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { withServiceAnswer } from '../../core/uptime.js';
import { isObject } from '../../core/values.js';
import { FORMAT, type Bookkeeping } from '../../core/watcher.js';
import type { Answer } from '../../kinds/kind.js';
import type { Revision } from '../../store/journal-records.js';
import { stateOf, type LooseEntry } from '../registry/entry.js';
import { fingerprint } from '../registry/fingerprint.js';

/** The texts of an answer, made safe to store. */
export interface Notes {
  /** What was seen is not stored for a kind that is cheap to ask again. */
  seen?: string;
  outcome?: string;
  nearMiss?: string;
  changes?: Bookkeeping['changes'];
}

/** V8 takes several times as long over a spread that is followed by new keys. */
const extended = (entry: LooseEntry, more: LooseEntry): LooseEntry => Object.assign({}, entry, more);

/** An entry's state, with the fingerprint of the question that the entry asks now if the state has none. */
export function ownState(entry: LooseEntry): Bookkeeping {
  const state = stateOf(entry);
  return state?.def === undefined ? { v: FORMAT, ...state, def: fingerprint(entry) } : state;
}

export function withState<T extends LooseEntry>(entry: T, changes?: Partial<Bookkeeping>): T {
  return { ...entry, _state: { ...ownState(entry), ...changes } };
}

/** Gives an entry the revision after that of `former`. `keys` are the options and config keys that a command has changed. */
export function withRevision(
  entry: LooseEntry,
  former: LooseEntry | undefined,
  keys: readonly string[] = [],
): LooseEntry {
  const { rev: last, edited } = stateOf(former ?? {}) ?? {};
  const rev = (Number(last) || 0) + 1;
  return withState(entry, {
    rev,
    ...(!former && { added: true }),
    ...(keys.length > 0 && { edited: { ...edited, ...Object.fromEntries(keys.map((key) => [key, rev])) } }),
  });
}

/** When a check last gave an answer. */
export function lastAnsweredAt(entry: LooseEntry): Instant | undefined {
  const failure = stateOf(entry)?.failure;
  if (failure) return failure.lastGood;
  return entry.last_error ? undefined : timeIfValid(entry.last_checked_at);
}

/** Forgets a failed check, and its time too, which would otherwise pass for the time of an answer. */
export function withoutProblem(entry: LooseEntry): LooseEntry {
  if (!stateOf(entry)?.failure && entry.last_error === undefined) return entry;
  const { last_error: _error, last_checked_at: _checked, ...rest } = entry;
  const answeredAt = lastAnsweredAt(entry);
  if (answeredAt !== undefined) Object.assign(rest, { last_checked_at: stamp(answeredAt) });
  return stateOf(entry) ? withState(rest, { failure: undefined }) : rest;
}

/** Only the failure is stored, with any progress that the check asks to keep. `counts` is 0 for a first look. */
export function withProblem(entry: LooseEntry, problem: Problem, counts = 1): LooseEntry {
  const { category, fix, message, retryAt, memory } = problem;
  const state = ownState(entry);
  const lastGood = state.failure ? state.failure.lastGood : timeIfValid(entry.last_checked_at);
  return withState(
    { ...entry, last_error: message },
    {
      failure: { category, fix, inARow: (state.failure?.inARow ?? 0) + counts, lastGood, retryAt },
      readings: withGap(state, lastGood),
      ...(memory !== undefined && { memory }),
    },
  );
}

/** Records an answer for `show` and the page. */
export function withSeen(entry: LooseEntry, { number }: Answer, notes: Notes, at: Instant): LooseEntry {
  const state = { ...ownState(entry) };
  if (number) state.readings = withReading(state, number, at);
  if (notes.outcome ?? state.outcome) state.outcome = notes.outcome;
  if (notes.seen !== undefined) state.seen = notes.seen;
  return withoutProblem(extended(entry, { _state: state }));
}

export const withUptime = (entry: LooseEntry, { yes }: Answer, at: Instant) =>
  withState(entry, { uptime: withServiceAnswer(stateOf(entry)?.uptime, !yes, at) });

export function withNearMiss(entry: LooseEntry, { nearMiss }: Notes): LooseEntry {
  if (nearMiss === entry.last_near_miss) return entry;
  const { last_near_miss: _former, ...rest } = entry;
  return nearMiss === undefined ? rest : { ...rest, last_near_miss: nearMiss };
}

/** A change is recorded together with the memory that has moved past that change, so that no change is recorded twice. */
export function withMemory(entry: LooseEntry, { memory }: Answer, { changes }: Notes): LooseEntry {
  if (memory === undefined && !changes) return entry;
  return withState(entry, { ...(memory !== undefined && { memory }), ...(changes && { changes }) });
}

export function withAnswer(
  entry: LooseEntry,
  answer: Answer,
  notes: Notes,
  at: Instant,
  now: Instant,
): LooseEntry {
  const noted = withMemory(withNearMiss(withSeen(entry, answer, notes, at), notes), answer, notes);
  const { notBefore, behindSince } = ownState(noted);
  if (!answer.notBefore && !answer.more && !notBefore && !behindSince) return noted;
  return withState(noted, {
    notBefore: answer.notBefore,
    behindSince: answer.more ? (behindSince ?? now) : undefined,
  });
}

/**
 * Times the next check from the start of the round, so that slow checks do not make a watcher miss the next sweep. A
 * check that failed is tried again by the next sweep, and then less and less often, up to its own cadence.
 */
export function withNextCheck(
  entry: LooseEntry,
  result: Answer | Problem,
  at: Instant,
  sweepEvery: number,
): LooseEntry {
  const cadence = Number(entry.cadence_minutes) * MINUTE;
  const retry = sweepEvery * 2 ** ((stateOf(entry)?.failure?.inARow ?? 1) - 1);
  const wait = result instanceof Problem ? Math.min(cadence, retry) : result.more ? 0 : cadence;
  return extended(entry, { next_check_at: stamp(at + wait), last_checked_at: stamp(at) });
}

/**
 * An entry that was journalled but never saved, with the state that was journalled with it. A revision has no
 * readings and no failure, so those come from the `saved` entry.
 */
export function asOfRevision(entry: LooseEntry, revision: Revision | undefined, saved: unknown): LooseEntry {
  const { readings, uptime, failure } = (isObject(saved) && stateOf(saved)) || {};
  return withState(entry, {
    ...revision?.state,
    readings,
    uptime,
    failure: entry.last_error ? failure : undefined,
  });
}
