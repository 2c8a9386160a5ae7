// This file records on an entry what its last check found. It decides nothing: `step` does that.
import type { Problem } from '../../core/errors.js';
import { cut } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { Bookkeeping, Watcher } from '../../core/watcher.js';
import type { Answer } from '../../kinds/kind.js';
import { kindOf } from '../../kinds/table.js';
import { noteChange } from '../../store/changes.js';
import type { Home } from '../../home/home.js';
import { clearProblem } from '../lifecycle/last-known.js';
import { ensureState, type LooseEntry } from '../registry/entry.js';
import { safeLine } from './presentable.js';
import { noteGap, noteReading } from './readings.js';

const LONGEST_KEPT = 500;

export function noteNearMiss(entry: LooseEntry, { nearMiss }: Answer, home: Home): void {
  if (nearMiss !== undefined) entry.last_near_miss = safeLine(nearMiss, home);
  else if (entry.last_near_miss !== undefined) delete entry.last_near_miss;
}

/** Records what the last check read, for `show` and the page. */
export function noteWhatWasRead({ entry }: Watcher, answer: Answer, checkedAt: Instant, home: Home): void {
  const state = ensureState(entry);
  noteReading(state, answer, checkedAt);
  if (answer.outcome ?? state.outcome) state.outcome = answer.outcome && safeLine(answer.outcome, home);
  if (!kindOf(entry)?.isImmediate?.(entry.config))
    state.seen = cut(safeLine(answer.seen, home), LONGEST_KEPT);
}

/** A change is recorded together with the memory that has moved past that change, so that no change is recorded twice. */
export function noteMemory(state: Bookkeeping, { memory, change }: Answer, at: Instant, home: Home): void {
  if (memory !== undefined) state.memory = memory;
  if (change) noteChange(home, state, change, at);
}

export function noteAnswer(watcher: Watcher, answer: Answer, checkedAt: Instant, home: Home): void {
  const { entry } = watcher;
  noteWhatWasRead(watcher, answer, checkedAt, home);
  noteNearMiss(entry, answer, home);
  const state = ensureState(entry);
  clearProblem(entry);
  noteMemory(state, answer, checkedAt, home);
  if (answer.notBefore ?? state.notBefore) state.notBefore = answer.notBefore;
  if (answer.more) state.behindSince ??= home.world.now();
  else if (state.behindSince) delete state.behindSince;
}

/** Records a failed check. Only the failure is stored, with any progress that the check asks to keep. */
export function noteProblem(
  { entry, lastCheckedAt }: Watcher,
  { category, fix, message, retryAt, memory }: Problem,
  counts = 1,
): void {
  const state = ensureState(entry);
  const lastGood = state.failure ? state.failure.lastGood : lastCheckedAt;
  noteGap(state, lastGood);
  state.failure = { category, fix, inARow: (state.failure?.inARow ?? 0) + counts, lastGood, retryAt };
  if (memory !== undefined) state.memory = memory;
  entry.last_error = message;
}
