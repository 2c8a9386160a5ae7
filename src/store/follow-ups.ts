// The part of the journal's summary that knows which events get reminders. The mail folder of the same name is no part of it.
import { MAX_REMINDERS } from '../core/limits.js';
import type { WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';

/** An event that nags, or is snoozed. Other events leave the summary once they are delivered. */
export interface FollowUp {
  event: WatcherEvent;
  nags: number;
  /** When its latest message was first taken; undefined while no channel has taken that. */
  heardAt: Instant | undefined;
  /** The id of that message's event. */
  latest: string;
  snoozedUntil?: Instant;
}

export type FollowUps = Map<string, FollowUp>;

export function noteEvent(followUps: FollowUps, event: WatcherEvent): void {
  const { id, reminder } = event;
  if (!reminder) {
    if (event.nag && event.to?.length !== 0)
      followUps.set(id, { event, nags: 0, heardAt: event.confirmed && Date.parse(event.at), latest: id });
    return;
  }
  const followUp = followUps.get(reminder.event);
  if (!followUp) return;
  Object.assign(followUp, {
    nags: reminder.number ?? followUp.nags,
    heardAt: undefined,
    latest: id,
    snoozedUntil: undefined,
  });
  if (!followUp.event.nag || followUp.nags >= MAX_REMINDERS) followUps.delete(reminder.event);
}

export function noteReceipt(followUps: FollowUps, event: WatcherEvent, at: Instant): void {
  const followUp = followUps.get(event.reminder?.event ?? event.id);
  if (followUp?.latest === event.id) followUp.heardAt ??= at;
}

/** An event that has left the summary has had all the nags that it is to get. */
export function noteSnooze(followUps: FollowUps, event: WatcherEvent, until: Instant): void {
  const known = followUps.get(event.id) ?? {
    event,
    nags: MAX_REMINDERS,
    heardAt: undefined,
    latest: event.id,
  };
  followUps.set(event.id, { ...known, snoozedUntil: until });
}

/** Whether a later change to a watcher makes the reminders of this event untrue or unwanted. */
export function isOutdatedBy({ type, watchers }: WatcherEvent, watcher: string, change: string): boolean {
  return watchers[0]?.id === watcher && Boolean(OUTDATES[change]?.includes(type));
}

const OUTDATES: Record<string, string[] | undefined> = {
  renewed: ['expired'],
  cancelled: ['triggered', 'late', 'maybe'],
  triggered: ['late'],
  expired: ['late'],
  recovered: ['triggered'],
};
