import { DamagedState } from '../../core/errors.js';
import { MAX_PAUSE_DAYS } from '../../core/limits.js';
import type { Paused, TodayItem } from '../../core/reports.js';
import { stamp } from '../../core/time.js';
import type { State } from '../../engine/registry/state.js';
import { today } from '../../views/today.js';
import { defineAction } from '../action.js';
import { TypedInput } from '../typed-input.js';

/** A pause must be possible whatever is damaged, so a registry that cannot be read has no dates. */
function datesBefore(end: string, state: State): TodayItem[] {
  try {
    return today(state.home, { days: MAX_PAUSE_DAYS, state }).upcoming.filter(({ at }) => (at ?? '') < end);
  } catch (error) {
    if (error instanceof DamagedState) return [];
    throw error;
  }
}

/** Holds every message that is not urgent. Checks and the heartbeat go on. */
export const pause = defineAction<{ until: string; timezone?: string }, Paused>({
  async prepare(state, { until, timezone }) {
    const { home } = state;
    const end = stamp(await new TypedInput(home, timezone).timeAhead('until', until, MAX_PAUSE_DAYS));
    const during = datesBefore(end, state);
    return (transaction) => {
      if (transaction.summary.pausedUntil !== Date.parse(end))
        transaction.journal({ type: 'paused', until: end });
      return { paused_until: end, ...(during.length > 0 && { during }) };
    };
  },
  words: () => 'Paused the messages',
});

/** Ends a pause. `resumed` is false if there was no pause. */
export const resume = defineAction<object, { resumed: boolean }>({
  prepare: () => (transaction) => {
    const resumed = transaction.summary.pausedUntil > transaction.now;
    if (resumed) transaction.journal({ type: 'paused', until: stamp(transaction.now) });
    return { resumed };
  },
  words: () => 'Ended the pause',
});
