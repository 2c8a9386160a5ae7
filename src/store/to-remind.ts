// This part of the journal's summary tracks which events get reminders.
import { MAX_REMINDERS } from '../core/limits.js';
import type { WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';

/** An event that nags, or is snoozed. Other events leave the summary once they are delivered. */
export interface Remindable {
  event: WatcherEvent;
  nags: number;
  /** When a channel first took the event's latest message, or undefined while no channel has. */
  heardAt: Instant | undefined;
  /** The id of the event itself, or of its latest reminder. */
  latest: string;
  snoozedUntil?: Instant;
}

export type ToRemind = Map<string, Remindable>;

export function noteEvent(toRemind: ToRemind, event: WatcherEvent): void {
  const { id, reminder } = event;
  if (!reminder) {
    if (event.nag && event.to?.length !== 0)
      toRemind.set(id, { event, nags: 0, heardAt: event.confirmed && Date.parse(event.at), latest: id });
    return;
  }
  const remindable = toRemind.get(reminder.event);
  if (!remindable) return;
  Object.assign(remindable, {
    nags: reminder.number ?? remindable.nags,
    heardAt: undefined,
    latest: id,
    snoozedUntil: undefined,
  });
  if (!remindable.event.nag || remindable.nags >= MAX_REMINDERS) toRemind.delete(reminder.event);
}

export function noteReceipt(toRemind: ToRemind, event: WatcherEvent, at: Instant): void {
  const remindable = toRemind.get(event.reminder?.event ?? event.id);
  if (remindable?.latest === event.id) remindable.heardAt ??= at;
}

/** An event that is put back is no longer snoozed, and nags again if it did before. */
export function noteReopened(toRemind: ToRemind, event: WatcherEvent, at: Instant): void {
  if (event.nag) toRemind.set(event.id, { event, nags: 0, heardAt: at, latest: event.id });
  else toRemind.delete(event.id);
}

/** Records a snooze. An event that had already left the summary gets no further nags. */
export function noteSnooze(toRemind: ToRemind, event: WatcherEvent, until: Instant): void {
  const known = toRemind.get(event.id) ?? {
    event,
    nags: MAX_REMINDERS,
    heardAt: undefined,
    latest: event.id,
  };
  toRemind.set(event.id, { ...known, snoozedUntil: until });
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
