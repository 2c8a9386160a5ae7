import { JITTER, pendingLateAt } from '../../core/schedule.js';
import { type Instant, stamp, timeIfValid } from '../../core/time.js';
import type { JsonObject } from '../../core/values.js';
import { hasEnded, textOr } from '../../core/watcher.js';
import { formatLocal } from '../../core/zone.js';
import { kindOf } from '../../kinds/table.js';
import { commandFor, type Home } from '../../store/home.js';
import { expiryAddressees } from '../outbox/routes.js';
import { stateOf } from '../registry/entry.js';
import { type Registry, identityOf, type Slot } from '../registry/registry.js';
import { eventOf } from './raise.js';
import { presentable } from './run-checks.js';

/** A watcher that was not checked shortly before its expiry may have missed what it awaited, so the notice must not say "not seen". */
function lastKnown(
  { entry, watcher }: Slot,
  expiresAt: Instant,
  home: Home,
): { seen: string; happened: boolean; outcome?: string | null; data?: JsonObject } {
  const { settings } = home;
  const when = (moment: Instant) => formatLocal(moment, settings.timezone);
  const state = stateOf(entry);
  const known = watcher && kindOf(entry)?.atExpiry?.(watcher.entry.config, state?.memory, home);
  if (known) return { ...presentable(known, home), happened: known.yes };
  if (state?.behindSince)
    return {
      seen: `not all had been read since ${when(state.behindSince)}: it may have happened`,
      happened: false,
    };
  const lastGood = state?.failure
    ? state.failure.lastGood
    : entry.last_error
      ? undefined
      : timeIfValid(entry.last_checked_at);
  const moment = watcher?.moment;
  if (moment !== undefined && moment <= expiresAt && !state?.fired) {
    return { seen: `its date came at ${when(moment)}, while no sweep ran`, happened: true };
  }
  const lookedLately =
    lastGood !== undefined && !state?.failure && expiresAt - lastGood <= settings.sweep.every + 2 * JITTER;
  if (state?.awaitsRecovery && lastGood !== undefined)
    return {
      seen: lookedLately
        ? `it is still so as of ${when(lastGood)}`
        : `it was still so at ${when(lastGood)}, and has not been checked since`,
      happened: false,
    };
  if (lookedLately && state?.yesSince !== undefined && !state.yes)
    return {
      seen: `it has been so since ${when(state.yesSince)}, which is not yet long enough`,
      happened: false,
    };
  const since = lastGood ?? timeIfValid(entry.armed_at) ?? timeIfValid(entry.created_at);
  const seen = lookedLately
    ? `not seen${state?.fired ? ' again' : ''} as of ${when(lastGood)}`
    : `not checked since ${since === undefined ? 'it was made' : when(since)}: it may have happened`;
  return { seen, happened: false };
}

/** No sweep ran between its `by` and its end. */
function insteadOfLateNotice({ entry }: Slot, lateAt: Instant, { settings }: Home): string {
  const otherwise = textOr(entry.on_late, undefined);
  return `It was expected by ${formatLocal(lateAt, settings.timezone)}.${otherwise ? ` If it has not happened: ${otherwise}` : ''}`;
}

/** Ends every watcher whose time is up, valid or not. */
export function expire(registry: Registry, slots: readonly Slot[] = registry.slots): void {
  const { home, now } = registry;
  for (const slot of slots) {
    const { entry } = slot;
    const expiresAt =
      slot.watcher?.expiresAt ?? (hasEnded(entry) ? undefined : timeIfValid(entry.expires_at));
    if (expiresAt === undefined || expiresAt > now) continue;

    const identity = identityOf(slot);
    const { seen, happened, outcome = null, data } = lastKnown(slot, expiresAt, home);
    const onExpiry = textOr(entry.on_expiry, null);
    const nearMiss = textOr(entry.last_near_miss, undefined);
    const lateAt = (slot.watcher && pendingLateAt(slot.watcher)) ?? Infinity;
    const isLate = !happened && lateAt <= expiresAt;
    const advice = [
      ...(nearMiss ? [`Near miss: ${nearMiss}`] : []),
      ...(happened && identity.escalate ? [identity.escalate] : []),
      ...(isLate ? [insteadOfLateNotice(slot, lateAt, home)] : []),
      ...(onExpiry ? [onExpiry] : []),
      ...(slot.problem ? [`Its entry was invalid: ${slot.problem}`] : []),
      kindOf(entry)?.whyNotRenewable?.(slot.id) ?? `To keep watching: ${commandFor(home, 'renew', slot.id)}`,
    ];
    registry.raise(
      {
        ...eventOf(slot, registry, 'expired', {
          seen,
          outcome,
          data: {
            ...data,
            expires_at: stamp(expiresAt),
            on_expiry: onExpiry,
            ...(nearMiss && { near_miss: nearMiss }),
          },
        }),
        advice,
        to: expiryAddressees(entry.notify, happened || isLate, home.settings),
      },
      { slot, change: (each) => (each.status = 'expired') },
    );
  }
}
