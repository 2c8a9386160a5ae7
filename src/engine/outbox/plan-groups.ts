// These rules keep a person from being flooded. They apply to channels with `group`, and only to what can come again.

import { HOUR } from '../../core/duration.js';
import { isGroupable, ownerOf, type WatcherEvent } from '../../core/message.js';
import { endOf, storedLife } from '../../core/phase.js';
import { JITTER } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { groupBy, isFilled } from '../../core/values.js';
import type { Settings } from '../../home/config.js';
import { balanceOf, channelAllowance, lastToldKey, watcherAllowance } from '../../store/allowances.js';
import { mayHaveArrived, type JournalSummary } from '../../store/journal-summary.js';
import type { EventDelivery, HoldReason, Outstanding } from './delivery.js';
import { isGrouping } from './routes.js';

/** A flapping state is believed once it has stayed the same for this long. */
const STEADY_AFTER = HOUR;
const LONGEST_FLAPPING_WAIT = 6 * HOUR;

type Deliveries = [EventDelivery, ...EventDelivery[]];

interface Grouping extends Pick<Outstanding, 'summary' | 'sender'> {
  settings: Settings;
  now: Instant;
}

/** Makes one message of several. */
function merged(all: Deliveries, { openEvents }: JournalSummary): EventDelivery {
  const seqOf = ({ id }: WatcherEvent) => openEvents.get(id)?.seq ?? 0;
  const events = all.flatMap((each) => each.events).sort((a, b) => seqOf(a) - seqOf(b));
  return { ...all[0], events: events as EventDelivery['events'] };
}

const held = (delivery: EventDelivery, reason: HoldReason, until: Instant): EventDelivery => ({
  ...delivery,
  state: { name: 'hold', reason, until },
});

/** Bad news is prompt, and good news waits until it is believable. */
function ofState(all: Deliveries, { summary, now }: Grouping): EventDelivery[] {
  const [
    {
      destination,
      events: [first],
    },
  ] = all;
  const newest = (all.at(-1) ?? all[0]).events[0];
  const steadyAt = Date.parse(newest.at) + STEADY_AFTER;
  // An event dated in the future means that the clock went back, and the event must not be held until then.
  if (steadyAt <= now || steadyAt > now + STEADY_AFTER + JITTER) return [merged(all, summary)];
  const told = summary.lastTold.get(lastToldKey(destination, first));
  if (told?.flapping) {
    const until = Math.min(steadyAt, told.at + LONGEST_FLAPPING_WAIT);
    return [until > now ? held(merged(all, summary), 'flapping', until) : merged(all, summary)];
  }
  const earlier = all.slice(0, -1);
  if (newest.type !== 'recovered' || !isFilled(earlier) || !earlier.at(-1)?.events[0].flapping)
    return [merged(all, summary)];
  return [merged(earlier, summary), held(all.at(-1) ?? all[0], 'flapping', steadyAt)];
}

/** Fits messages into an allowance: each by itself if there is room, or else as one, which may have to wait. */
function within(
  all: Deliveries,
  { left, nextAt }: ReturnType<typeof balanceOf>,
  mayOverdraw: boolean,
  summary: JournalSummary,
): EventDelivery[] {
  if (all.length <= left) return all;
  return [left > 0 || mayOverdraw ? merged(all, summary) : held(merged(all, summary), 'allowance', nextAt)];
}

function ofWatcher(all: Deliveries, grouping: Grouping): EventDelivery[] {
  const { summary, now } = grouping;
  const [
    {
      destination,
      events: [event],
    },
  ] = all;
  if (event.reminder) return all;
  // Nothing more comes from a watcher that has ended, so its last message waits for nothing of its own.
  const isOver = Boolean(endOf(storedLife({ _state: summary.revisions.get(ownerOf(event) ?? '')?.state })));
  const allowance = watcherAllowance(destination, event);
  if (allowance) return within(all, balanceOf(summary.allowances, allowance, now), isOver, summary);
  return isOver ? [merged(all, summary)] : ofState(all, grouping);
}

/** Plans what is ready for one destination, either all urgent or none. */
function ofChannel(all: Deliveries, grouping: Grouping): EventDelivery[] {
  const { summary, sender, now } = grouping;
  const [
    {
      destination,
      events: [{ urgent }],
    },
  ] = all;
  const byWatcher = groupBy(all, ({ events: [event] }) => `${ownerOf(event)} ${Boolean(event.reminder)}`);
  const messages = [...byWatcher.values()].flatMap((own) => ofWatcher(own, grouping));
  const ready = messages.filter(({ state }) => state.name === 'send');
  if (!isFilled(ready)) return messages;
  const balance = balanceOf(summary.allowances, channelAllowance(destination, urgent), now);
  // A sweep's last send may overdraw by one message, or what is left would wait for the next sweep.
  const mayOverdraw = sender === 'last send' && balance.left === 0;
  return [
    ...within(ready, balance, mayOverdraw, summary),
    ...messages.filter(({ state }) => state.name !== 'send'),
  ];
}

/** Groups the deliveries of single events, and holds those that an allowance or a flapping state holds. */
export function grouped(deliveries: EventDelivery[], grouping: Grouping): EventDelivery[] {
  const { summary, settings } = grouping;
  const applies = ({ events, destination, state }: EventDelivery) =>
    state.name !== 'done' && isGroupable(events[0]) && isGrouping(destination.channel, settings);
  const parts = new Map<EventDelivery, EventDelivery[]>();
  const replace = (all: Deliveries, planned: EventDelivery[]) =>
    all.forEach((each, index) => parts.set(each, index === 0 ? planned : []));
  const laneOf = ({ destination, events }: EventDelivery) =>
    channelAllowance(destination, events[0].urgent).key;
  for (const all of groupBy(deliveries.filter(applies), laneOf).values()) {
    // A message that may have arrived is repeated as it was, and never merged with another.
    const inDoubt = [
      ...groupBy(
        all.filter(({ progress }) => mayHaveArrived(progress)),
        ({ progress, state }) => `${progress?.message} ${state.name}`,
      ).values(),
    ];
    for (const same of inDoubt) replace(same, [merged(same, summary)]);
    const ready = all.filter(({ state, progress }) => state.name === 'send' && !mayHaveArrived(progress));
    if (isFilled(ready)) replace(ready, ofChannel(ready, grouping));
  }
  return parts.size === 0 ? deliveries : deliveries.flatMap((each) => parts.get(each) ?? each);
}
