import { lifeOf } from '../../core/phase.js';
import { JITTER } from '../../core/schedule.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import { expectedEvery } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import type { Answer } from '../../kinds/kind.js';
import { kindOf } from '../../kinds/table.js';
import type { Finding } from '../../messages/expired.js';
import { stateOf, type LooseEntry } from '../registry/entry.js';
import type { Slot } from '../registry/registry.js';
import { lastAnsweredAt } from './bookkeeping.js';

/** Whether the watcher was checked successfully in the last sweep before its expiry. */
export function wasCheckedToTheEnd(entry: LooseEntry, expiresAt: Instant, { sweep }: Settings): boolean {
  const answeredAt = lastAnsweredAt(entry) ?? -Infinity;
  return !stateOf(entry)?.failure && expiresAt - answeredAt <= sweep.every + 2 * JITTER;
}

/**
 * Finds what an expiry notice can say about a watcher. A watcher that was not checked to its end may have
 * missed what it awaited.
 */
export function lastKnown(
  { entry, watcher }: Slot,
  expiresAt: Instant,
  home: Home,
): Finding | { is: 'known'; answer: Answer } {
  const state = stateOf(entry);
  const { phase, fired } = lifeOf(entry);
  const answer = watcher && kindOf(entry)?.atExpiry?.(watcher.entry.config, state?.memory, home);
  if (answer && expectedEvery(entry) === undefined) return { is: 'known', answer };
  if (state?.behindSince) return { is: 'behind', at: state.behindSince };
  if (watcher?.moment !== undefined && watcher.moment <= expiresAt && fired === 0)
    return { is: 'date_came', at: watcher.moment };
  const at = lastAnsweredAt(entry);
  const isRecent = at !== undefined && wasCheckedToTheEnd(entry, expiresAt, home.settings);
  if (phase.name === 'true' && at !== undefined) return { is: isRecent ? 'still_true' : 'was_true', at };
  if (!isRecent)
    return { is: 'unchecked', at: at ?? timeIfValid(entry.armed_at) ?? timeIfValid(entry.created_at) };
  if (phase.name === 'holding') return { is: 'holding', at: phase.since };
  return { is: fired > 0 ? 'not_seen_again' : 'not_seen', at };
}
