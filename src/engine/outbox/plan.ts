import { isCombined, isInboxType, sharedProject } from '../../core/message.js';
import { JITTER } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { groupBy } from '../../core/values.js';
import type { Settings } from '../../home/config.js';
import { dateKeyOfEvent } from '../../store/ahead.js';
import { lastToldKey } from '../../store/allowances.js';
import { destinationName, LEDGER_CHANNEL, type Destination } from '../../store/journal-records.js';
import {
  hasMended,
  mayHaveArrived,
  mutedUntil,
  progressOf,
  type JournalSummary,
  type OpenEvent,
} from '../../store/journal-summary.js';
import { usesOwnLedger } from '../../store/ledger.js';
import { whyUntrue } from './as-of-now.js';
import {
  SEND,
  urgentFirst,
  type DeliveryState,
  type DoneReason,
  type EventDelivery,
  type NoticeDelivery,
  type Outstanding,
} from './delivery.js';
import { holdRule, isSetInPause, type HoldRule } from './holds.js';
import { grouped } from './plan-groups.js';
import { planNotices } from './plan-notices.js';
import { dueDigest, planReminders, type PlannedReminder } from './plan-reminders.js';
import { destinationsFor, routable, wakesAgent } from './routes.js';

const REFUSED_IN_A_SWEEP = 3;

export interface Plan {
  /** The deliveries of events, in the order in which each channel is to get them. */
  events: EventDelivery[];
  /** Why each untrue event is to be dropped, by event id. */
  untrue: Map<string, string>;
  notices: NoticeDelivery[];
  reminders: PlannedReminder[];
  /** The local day whose digest is to be made now, if there is one. */
  digest: string | undefined;
}

/** Why a destination is no longer owed an event, or undefined if the event is still owed. */
export function doneBecause(
  open: OpenEvent,
  destination: Destination,
  settings: Settings,
): DoneReason | undefined {
  if (progressOf(open, destination)?.taken) return 'taken';
  if (open.wasPrinted && wakesAgent(destination.channel, settings)) return 'printed';
  return destination.channel === LEDGER_CHANNEL ? undefined : open.released;
}

/** All the inputs of a plan. */
interface Planning extends Outstanding {
  settings: Settings;
  now: Instant;
  untrue: Plan['untrue'];
  holdFor: HoldRule;
}

function stateOf(open: OpenEvent, destination: Destination, planning: Planning): DeliveryState {
  const { waitedOn, loops, summary, settings, now, untrue, holdFor } = planning;
  const { event } = open;
  const reason = doneBecause(open, destination, settings) ?? (untrue.has(event.id) ? 'untrue' : undefined);
  if (reason) return { name: 'done', reason };
  const isForWaiter =
    event.attended ||
    (['triggered', 'expired'].includes(event.type) && wakesAgent(destination.channel, settings));
  if (isForWaiter && !open.released && event.watchers.some(({ id }) => waitedOn.has(id)))
    return { name: 'hold', reason: 'waiter' };
  if (
    destination.channel === LEDGER_CHANNEL &&
    usesOwnLedger({ settings }) &&
    loops?.has(event.note ?? '') === false
  )
    return { name: 'done', reason: 'unknown_loop' };
  if (planning.ahead?.has(`${destination.channel} ${dateKeyOfEvent(event)}`))
    return { name: 'hold', reason: 'ahead' };
  const until = event.unless?.heldUntil ?? 0;
  // An event dated in the future means that the clock went back, and the event must not be held until then.
  if (until - JITTER > now && Date.parse(event.at) <= now && !event.reminder)
    return { name: 'hold', reason: 'unless', until };
  return (
    holdFor({
      channel: destination.channel,
      progress: progressOf(open, destination),
      since: Date.parse(event.at),
      snoozedUntil: summary.toRemind.get(event.id)?.snoozedUntil,
      mutedUntil: mutedUntil(summary, event.watchers[0]),
      // Somebody who has just tapped a button is awake, and waits for the answer.
      goesAnyway: event.urgent || event.type === 'confirmation',
      ignoresPause: isSetInPause(event, summary),
      isPressing: event.urgent && planning.sender === 'live',
    }) ?? SEND
  );
}

/**
 * Groups one project's expiries for one destination into notices. All the expiries that certainly have not
 * arrived go together. A notice that may have arrived must be resent unchanged, so the notices take turns, and
 * the longest waiting goes first.
 */
function asNotices(expiries: EventDelivery[]): EventDelivery[] {
  const inDoubt = ({ progress }: EventDelivery) => (mayHaveArrived(progress) ? progress : undefined);
  const triedAt = (delivery: EventDelivery) => inDoubt(delivery)?.lastTriedAt ?? 0;
  // Held expiries are grouped apart, so that an urgent expiry does not take them along.
  const groupOf = (each: EventDelivery) =>
    inDoubt(each)?.message ?? (each.state.name === 'hold' ? each.state.reason : '');
  const notices = [...groupBy(expiries, groupOf).values()]
    .map((batch) => ({ ...batch[0], events: batch.flatMap(({ events }) => events) }) as EventDelivery)
    .sort((a, b) => triedAt(a) - triedAt(b));
  const first = notices.find(({ state }) => state.name === 'send');
  return notices.map((notice) =>
    notice !== first && notice.state.name === 'send'
      ? { ...notice, state: { name: 'hold', reason: 'next_notice' } }
      : notice,
  );
}

function planEvents(planning: Planning): EventDelivery[] {
  const deliveries = [...planning.summary.openEvents.values()].flatMap((open) =>
    destinationsFor(open.event, planning.settings).map((destination): EventDelivery => ({
      type: 'events',
      events: [open.event],
      destination,
      progress: progressOf(open, destination),
      state: stateOf(open, destination, planning),
    })),
  );
  const goesInNotice = ({ events, destination, state }: EventDelivery) =>
    isCombined(events[0].type) &&
    destination.channel !== LEDGER_CHANNEL &&
    state.name !== 'done' &&
    !(state.name === 'hold' && state.reason === 'waiter');
  const expiries = groupBy(
    deliveries.filter(goesInNotice),
    ({ destination, events: [event] }) =>
      `${destinationName(destination)}\n${event.type} ${sharedProject(event)}`,
  );
  return [...deliveries.filter((each) => !goesInNotice(each)), ...[...expiries.values()].flatMap(asNotices)];
}

/**
 * Limits the retries of refused messages to a few per destination in each sweep, taken in turn. Once the
 * destination takes one of those messages, the rest go too.
 */
function refusedInTurn(deliveries: EventDelivery[], summary: JournalSummary): EventDelivery[] {
  const refused = deliveries.filter(({ state, progress }) => {
    const failure = progress?.lastFailure;
    return (
      state.name === 'send' &&
      progress &&
      failure &&
      !failure.wide &&
      !failure.in_doubt &&
      !hasMended(summary, progress)
    );
  });
  const waiting = new Set(
    [...groupBy(refused, ({ destination }) => destinationName(destination)).values()].flatMap((all) =>
      all
        .toSorted((a, b) => urgentFirst(a, b) || (a.progress?.turn ?? 0) - (b.progress?.turn ?? 0))
        .slice(REFUSED_IN_A_SWEEP),
    ),
  );
  return deliveries.map((each) =>
    waiting.has(each) ? { ...each, state: { name: 'hold', reason: 'refused' } } : each,
  );
}

/** Before a watcher's message goes, the older ones of that watcher that await a retry are tried once, so that they arrive in order. */
function inOrder(deliveries: EventDelivery[], { openEvents }: JournalSummary): EventDelivery[] {
  const awaitsRetry = ({ state, progress }: EventDelivery) =>
    progress?.lastFailure &&
    (state.name === 'send' || (state.name === 'hold' && ['backing_off', 'refused'].includes(state.reason)));
  if (!deliveries.some(awaitsRetry)) return deliveries;
  const keysOf = ({ destination, events }: EventDelivery) =>
    events.flatMap((event) =>
      isInboxType(event.type)
        ? { key: lastToldKey(destination, event), seq: openEvents.get(event.id)?.seq ?? 0 }
        : [],
    );
  const newest = new Map<string, number>();
  for (const each of deliveries)
    if (each.state.name === 'send' && !each.progress)
      for (const { key, seq } of keysOf(each)) newest.set(key, seq);
  const tried = new Map<string, number>();
  const planned = deliveries.map((each): EventDelivery => {
    const older = awaitsRetry(each)
      ? keysOf(each).find(({ key, seq }) => seq < (newest.get(key) ?? 0))
      : undefined;
    const count = (tried.get(older?.key ?? '') ?? 0) + 1;
    if (!older || count > REFUSED_IN_A_SWEEP) return each;
    tried.set(older.key, count);
    return { ...each, state: SEND, goesFirst: true };
  });
  return planned.sort((a, b) => Number(b.goesFirst ?? false) - Number(a.goesFirst ?? false));
}

/**
 * Decides for each message and destination whether to send now, to hold, or to do nothing more. This function
 * is pure.
 */
export function plan(outstanding: Outstanding, given: Settings, now: Instant): Plan {
  const { summary } = outstanding;
  const settings = routable(given, summary);
  const untrue = new Map<string, string>();
  for (const [id, open] of summary.openEvents) {
    const reason = whyUntrue(open, outstanding, settings, now);
    const isOwed =
      reason && destinationsFor(open.event, settings).some((to) => !doneBecause(open, to, settings));
    if (isOwed) untrue.set(id, reason);
  }
  const planning = { ...outstanding, settings, now, untrue, holdFor: holdRule(summary, settings, now) };
  const events = inOrder(refusedInTurn(grouped(planEvents(planning), planning), summary), summary).sort(
    urgentFirst,
  );
  return {
    events,
    untrue,
    notices: planNotices(outstanding, events, settings, now),
    reminders: planReminders(summary, now),
    digest: dueDigest(summary, settings, now),
  };
}
