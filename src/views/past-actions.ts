// A front end asks here what came of a request that it has had before.

import { DAY } from '../core/duration.js';
import type { Instant } from '../core/time.js';
import type { Home } from '../home/home.js';
import { journalIndex, type PastAction } from '../store/journal-index.js';

export const pastAction = (home: Home, id: string): PastAction | undefined =>
  journalIndex(home).actions.get(id);

export const isButtonUsed = (home: Home, button: string) => journalIndex(home).usedButtons.has(button);

/** When each action of the past day was taken whose id starts in this way. */
export function timesOfActions(home: Home, start: string): Instant[] {
  const now = home.world.now();
  return [...journalIndex(home).actions].flatMap(([id, { at }]) =>
    id.startsWith(start) && Math.abs(now - Date.parse(at)) < DAY ? Date.parse(at) : [],
  );
}
