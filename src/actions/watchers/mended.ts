import { advance } from '../../engine/lifecycle/advance.js';
import { requireSlot } from '../../views/names.js';
import { defineAction } from '../action.js';

/** Forgets the failure of a watcher that has just been checked with success, and leaves what it found to the next sweep. */
export const mended = defineAction<{ name: string }, object>({
  prepare:
    (_state, { name }) =>
    ({ registry }) => {
      advance(registry, requireSlot(registry, name), { type: 'mended' });
      return {};
    },
  words: () => 'Cleared a failure',
});
