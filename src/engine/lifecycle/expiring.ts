// These rules say which ongoing watchers are near their expiry, and when that is announced.
import { DAY } from '../../core/duration.js';
import { type Life, lifeOf } from '../../core/phase.js';
import { type Instant, timeIfValid, wholeSeconds } from '../../core/time.js';
import { isOngoing } from '../../core/watcher.js';
import { createdAtOf, type LooseEntry } from '../registry/entry.js';

/** A notice goes when the first watcher is this near its expiry. */
const NOTICE = 14 * DAY;
/** The notice names every watcher that is this near its expiry, so that one renewal serves them all. */
const NEAR = 30 * DAY;

const expiryOf = (entry: LooseEntry) => timeIfValid(entry.expires_at) ?? Infinity;

function markOf(entry: LooseEntry): NonNullable<Life['expiry']>['was'] | undefined {
  const { expiry } = lifeOf(entry);
  if (expiry?.at === expiryOf(entry)) return expiry.was;
  return expiryOf(entry) - createdAtOf(entry) < NEAR ? 'short' : undefined;
}

/** Whether a watcher is ongoing, and was not given an expiry so near that it is meant to end soon. */
export const isMeantToLast = (entry: LooseEntry) => isOngoing(entry) && markOf(entry) !== 'short';

/** Notes an expiry that somebody has just set. Whoever sets a near expiry needs no notice of it. */
export function withNewExpiry(life: Life, at: Instant | undefined, now: Instant): Life {
  const isShort = at !== undefined && at !== life.expiry?.at && at - wholeSeconds(now) < NEAR;
  return isShort ? { ...life, expiry: { at, was: 'short' } } : life;
}

/** Whether `renew --expiring` takes a watcher. A late answer to the notice still finds those that have just expired. */
export function isExpiring(entry: LooseEntry, now: Instant): boolean {
  if (!isMeantToLast(entry) || Math.abs(expiryOf(entry) - now) > NEAR) return false;
  return entry.status === 'active' || entry.status === 'expired';
}

/** Picks the watchers that a notice must name now. */
export function toAnnounce<T extends { entry: LooseEntry }>(all: readonly T[], now: Instant): T[] {
  const unannounced = all.filter(
    ({ entry }) => entry.status === 'active' && isExpiring(entry, now) && markOf(entry) === undefined,
  );
  return unannounced.some(({ entry }) => expiryOf(entry) - now <= NOTICE) ? unannounced : [];
}
