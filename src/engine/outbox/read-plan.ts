import { HOUR } from '../../core/duration.js';
import type { OpenProblem } from '../../core/message.js';
import type { WaitingDelivery } from '../../core/reports.js';
import { stamp, type Instant } from '../../core/time.js';
import { formatClock, formatLocal } from '../../core/zone.js';
import type { Home } from '../../home/home.js';
import { dateKeyOfEvent, datesLeft } from '../../store/ahead.js';
import { heldWatchers } from '../../store/holds.js';
import { destinationName } from '../../store/journal-records.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { readLastSweep } from '../../store/last-sweep.js';
import { loopsOrDamage } from '../../store/ledger.js';
import { isWaiting, type Delivery, type Hold, type HoldReason, type Outstanding } from './delivery.js';
import { plan, type Plan } from './plan.js';
import { wakesAgent } from './routes.js';

/** Reads the inputs of the plan, and computes the plan for the current time. */
export async function readPlan(
  home: Home,
  summary: JournalSummary,
  problems: readonly OpenProblem[] = [],
  sender?: Outstanding['sender'],
): Promise<Plan> {
  const open = [...summary.openEvents.values()];
  const wakes = [...home.settings.channels.keys()].some((name) => wakesAgent(name, home.settings));
  const waitedOn = open.some(({ event }) => event.attended || wakes)
    ? await heldWatchers(home)
    : new Set<string>();
  const ledger = open.some(({ event }) => event.note ?? event.loop) ? loopsOrDamage(home) : undefined;
  const loops = ledger instanceof Map ? ledger : undefined;
  const noticeHeldSince =
    problems.length + summary.unreported.size + open.length > 0
      ? readLastSweep(home)?.noticeHeldSince
      : undefined;
  return plan(
    {
      summary,
      problems,
      waitedOn,
      loops,
      noticeHeldSince,
      sender,
      ahead: open.some(({ event }) => dateKeyOfEvent(event)) ? datesLeft(home) : undefined,
    },
    home.settings,
    home.world.now(),
  );
}

const REASONS: Record<HoldReason, string> = {
  waiter: 'a waiter is about to print it',
  config: 'config.toml has a fault',
  unless: 'its unless could not be checked',
  quiet_hours: 'quiet hours',
  paused: 'paused',
  muted: 'muted',
  snoozed: 'snoozed',
  next_nag: 'the next reminder is not due',
  unheard: 'the message before it has not arrived',
  throttled: 'the service asked us to wait',
  backing_off: 'not repeated, since it may have arrived',
  refused: 'refused, and tried again in turn with the others',
  allowance: 'it goes with others, since several messages have just gone',
  ahead: 'it was left with the server',
  flapping: 'it keeps coming and going',
  next_notice: 'another expiry notice goes first',
};

/**
 * A hold that ends further ahead than this is shown with its date, since a time of day alone would be taken for
 * today's.
 */
const CLOCK_IS_ENOUGH = 16 * HOUR;

/** Describes a hold, like "quiet hours, until 07:00". */
function describeHold({ reason, until }: Hold, now: Instant, zone: string): string {
  if (until === undefined) return REASONS[reason];
  return `${REASONS[reason]}, until ${(until - now < CLOCK_IS_ENOUGH ? formatClock : formatLocal)(until, zone)}`;
}

export function waitingDelivery(
  { destination, progress, state }: Delivery,
  { settings, world }: Home,
): WaitingDelivery {
  const hold = state.name === 'hold' ? state : undefined;
  return {
    to: destinationName(destination),
    state: hold ? 'hold' : 'send',
    reason: hold?.reason ?? null,
    until: hold?.until === undefined ? null : stamp(hold.until),
    why: hold ? describeHold(hold, world.now(), settings.timezone) : 'goes at the next sweep',
    error: hold?.reason === 'config' ? REASONS.config : (progress?.lastFailure?.error ?? null),
  };
}

/** Lists each event that is still to be sent, once for each destination that is owed the event. */
export function waitingEvents({ events }: Plan, home: Home): (WaitingDelivery & { event: string })[] {
  return events.filter(isWaiting).flatMap((delivery) => {
    const waiting = waitingDelivery(delivery, home);
    return delivery.events.map(({ id }) => ({ event: id, ...waiting }));
  });
}
