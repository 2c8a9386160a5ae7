import { MAX_PAUSE_DAYS } from '../../core/limits.js';
import { stamp } from '../../core/time.js';
import { defineAction } from '../action.js';
import { TypedInput } from '../typed-input.js';

/** Holds every message that is not urgent. Checks and the heartbeat go on. */
export const pause = defineAction<{ until: string; timezone?: string }, { paused_until: string }>({
  async prepare({ home }, { until, timezone }) {
    const end = stamp(await new TypedInput(home, timezone).timeAhead('until', until, MAX_PAUSE_DAYS));
    return (transaction) => {
      if (transaction.summary.pausedUntil !== Date.parse(end))
        transaction.journal({ type: 'paused', until: end });
      return { paused_until: end };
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
