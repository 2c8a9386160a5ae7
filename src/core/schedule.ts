import { DAY, MINUTE } from './duration.js';
import { hasFired, storedLife, type Life } from './phase.js';
import type { Instant } from './time.js';
import type { Watcher } from './watcher.js';

/** How much the gap between two sweeps from cron may vary. */
export const JITTER = 2 * MINUTE;

export type Turn = { due: true; why: string } | { due: false; why: string; at: Instant };

const DUE: Turn = { due: true, why: 'due' };

export function cadenceOf({ entry }: Watcher): number {
  return entry.cadence_minutes * MINUTE;
}

/** Says until when a watcher must not be checked, even by force, because it has not started or is throttled. */
export function heldUntil(watcher: Watcher, now: Instant): (Turn & { due: false }) | undefined {
  const { startsAt } = watcher;
  if (startsAt !== undefined && startsAt > now) return { due: false, why: 'not started', at: startsAt };
  const retryAt = watcher.entry._state?.failure?.retryAt ?? watcher.entry._state?.notBefore;
  if (retryAt !== undefined && retryAt > now && retryAt - now <= DAY)
    return { due: false, why: 'throttled', at: retryAt };
  return undefined;
}

/** Gives the deadline if it has been neither met nor reported. Only an event after the deadline was set can meet it. */
export function pendingDeadline({ deadline }: Life, lateAt: Instant | undefined): Instant | undefined {
  return deadline?.at === lateAt ? undefined : lateAt;
}

export const pendingLateAt = ({ entry, lateAt }: Watcher) => pendingDeadline(storedLife(entry), lateAt);

/** When a yes will have held for long enough, if the watcher is waiting for that. */
export function spellEndsAt({ holdsFor = 0, entry }: Watcher): Instant | undefined {
  const { phase } = storedLife(entry);
  return phase.name === 'holding' ? phase.lastYesAt + holdsFor - phase.held : undefined;
}

/** Whether a sweep at `now` checks this watcher, and why. Sweeps are `every` apart. */
export function turnOf(watcher: Watcher, now: Instant, every: number): Turn {
  const held = heldUntil(watcher, now);
  if (held) return held;
  const { armedAt, nextCheckAt, lastCheckedAt, moment, expiresAt, entry } = watcher;
  const cadence = cadenceOf(watcher);
  if (nextCheckAt === undefined || nextCheckAt - now <= Math.min(JITTER, cadence / 4)) return DUE;

  const awaitsMoment = moment !== undefined && !hasFired(entry);
  if (awaitsMoment && moment <= now) return { due: true, why: 'its moment has come' };
  const lateAt = pendingLateAt(watcher) ?? Infinity;
  if (lateAt <= now) return { due: true, why: 'it may be late' };
  const heldAt = spellEndsAt(watcher) ?? Infinity;
  if (heldAt - now <= JITTER) return { due: true, why: 'it may have held for long enough' };
  if (expiresAt - now <= every + JITTER) return { due: true, why: 'last look before it expires' };
  // A far `next_check_at` in a fresh entry is a person's choice. If we wrote it, the clock must have gone back.
  const weScheduled = entry._state !== undefined || (lastCheckedAt ?? 0) > now;
  const isArmedAhead = lastCheckedAt === undefined && armedAt - now > JITTER;
  if (weScheduled && (nextCheckAt - now > cadence || isArmedAhead))
    return { due: true, why: 'the clock went back' };
  return {
    due: false,
    why: 'not due',
    at: Math.min(nextCheckAt, awaitsMoment ? moment : Infinity, lateAt, heldAt, expiresAt - every),
  };
}
