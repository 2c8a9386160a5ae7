import type { Difference, KeptChange } from '../core/change.js';
import { stamp, type Instant } from '../core/time.js';
import type { Bookkeeping } from '../core/watcher.js';
import type { Home } from '../home/home.js';
import { keptText } from './kept-texts.js';

// A watcher's last changes are one kept text, so that they are saved, and survive a crash, as its baseline is.

const MOST_CHANGES = 50;
/** The newest changes that count are never dropped to make room for minor ones. */
const SAFE_FROM_MINOR = 25;
const MOST_CHARACTERS = 4_000_000;

/** A watcher's last changes, oldest first. */
export function changesOf(home: Home, state: Bookkeeping | undefined): KeptChange[] {
  const text = state?.changes && keptText(home, state.changes);
  return text ? (JSON.parse(text) as KeptChange[]) : [];
}

export const minorChangesOf = (state: Bookkeeping | undefined) => Number(state?.changes?.minor) || 0;

/** A watcher's last changes, with a new one. */
export function withChange(
  home: Home,
  state: Bookkeeping | undefined,
  difference: Difference,
  at: Instant,
): Bookkeeping['changes'] {
  const newest = { ...difference, at: stamp(at) };
  const earlier = changesOf(home, state);
  const safe = earlier.filter(({ minor }) => !minor).slice(-SAFE_FROM_MINOR);
  const byWorth = [...earlier.filter((change) => !safe.includes(change)), ...safe].reverse();
  let room = MOST_CHARACTERS;
  const kept = byWorth
    .slice(0, MOST_CHANGES - 1)
    .filter((change) => (room -= JSON.stringify(change).length) > 0);
  return {
    unsavedText: JSON.stringify([...earlier.filter((change) => kept.includes(change)), newest]),
    minor: newest.minor ? minorChangesOf(state) + 1 : 0,
  };
}
