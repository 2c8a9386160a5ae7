// This file finds events: those that nobody has cleared, and those that a name or a message stands for.

import { DAY } from '../core/duration.js';
import { UserError } from '../core/errors.js';
import {
  isInboxType,
  messageName,
  nameOfAll,
  ownerOf,
  sharedProject,
  type WatcherEvent,
} from '../core/message.js';
import { endOf, storedLife } from '../core/phase.js';
import { quoted } from '../core/text.js';
import { stamp } from '../core/time.js';
import type { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { inboxCandidates } from '../store/inbox-cache.js';
import { journalIndex } from '../store/journal-index.js';
import type { JournalSummary } from '../store/journal-summary.js';
import { readJournal } from '../store/journal.js';
import { findNamed } from './names.js';
import { mayOpenAgain, overRuleFor } from './over.js';

const KEPT_FOR = 30 * DAY;

export const isEventInProject = (event: WatcherEvent, home: Home) =>
  home.project === undefined || isInProject({ project: sharedProject(event) }, home);

/**
 * Lists, oldest first, the last 30 days' events that are neither acknowledged nor over, and any event that is still owed, nagging or
 * snoozed. The events are as they were raised, since `asOfNow` is too slow for all of a long history.
 */
export function unacknowledged(home: Home, summary: JournalSummary): WatcherEvent[] {
  const { openEvents, toRemind } = summary;
  const since = stamp(home.world.now() - KEPT_FOR);
  const others = new Map(Array.from(toRemind, ([id, { event }]) => [id, event]));
  // Any other event is listed while its delivery is failing, since the inbox is where the user finds the id to
  // give up on.
  for (const [id, { event, progress }] of openEvents)
    if (progress.some(({ lastFailure }) => lastFailure)) others.set(id, event);
  const events: WatcherEvent[] = [];
  const candidates = inboxCandidates(home, summary);
  const whyOver = overRuleFor(home, summary, candidates.events);
  const kept = candidates.events.filter((indexed) => {
    const { event, heardAt, clearedBy } = indexed;
    if (clearedBy || !isInboxType(event.type)) return false;
    const isHeld = others.delete(event.id) || openEvents.has(event.id);
    if (!isHeld && heardAt < since) return false;
    const isOpen = !whyOver(indexed);
    if (isOpen) events.push(event);
    return isOpen || isHeld || mayOpenAgain(event);
  });
  candidates.keepOnly(kept);
  return events.concat([...others.values()]).filter((event) => isEventInProject(event, home));
}

/** The events that `ack` can clear, by id: those of the inbox, and all that are still owed or to be reminded of. */
export function clearable(home: Home, summary: JournalSummary): Map<string, WatcherEvent> {
  const owed = Array.from(summary.openEvents.values(), ({ event }) => event);
  // A maybe that is over has left the inbox, though its snooze still runs or its reminder is still owed.
  const reminded = [
    ...[...summary.reminders.keys()].flatMap((id) => eventWithId(home, id) ?? []),
    ...Array.from(summary.toRemind.values(), ({ event }) => event),
  ];
  const all = [...unacknowledged({ ...home, project: undefined }, summary), ...reminded, ...owed];
  return new Map(all.flatMap((event) => (isReachable(event, home) ? [[event.id, event]] : [])));
}

const isReachable = (event: WatcherEvent, home: Home) => !home.isConfined || isEventInProject(event, home);

/** The event that has this id, whether or not it has been cleared. */
export function eventWithId(home: Home, id: string): WatcherEvent | undefined {
  const event = journalIndex(home).events.get(id)?.event;
  return event && isReachable(event, home) ? event : undefined;
}

/** Finds the newest event that passes a test. */
export function lastEvent(home: Home, passes: (event: WatcherEvent) => boolean): WatcherEvent | undefined {
  return Array.from(journalIndex(home).events.values(), ({ event }) => event).findLast(passes);
}

/** The events that a reminder stands for. Any other event stands for itself. */
function remindedOf(event: WatcherEvent, home: Home): WatcherEvent[] {
  const ids = event.reminder ? [event.reminder.event] : event.lists;
  return ids ? ids.flatMap((id) => eventWithId(home, id) ?? []) : [event];
}

/** The id of the watcher or loop that a name stands for. A watcher that has been pruned may still have events. */
export function ownerNamed(name: string, state: State): string | undefined {
  const { home } = state;
  if (lastEvent(home, (event) => ownerOf(event) === name && isReachable(event, home))) return name;
  const { slot, loop } = findNamed(state.read(), name);
  const id = slot?.id ?? loop?.id;
  return id !== undefined && lastEvent(home, (event) => ownerOf(event) === id) ? id : undefined;
}

/** Finds the events that a name stands for: an event's own id, that of a message of many, or the name of a watcher or loop, for those of its events that are `open`. */
export function eventsNamed(
  name: string,
  open: ReadonlyMap<string, WatcherEvent>,
  state: State,
): WatcherEvent[] {
  const { home } = state;
  const ids = name.startsWith('e-all-')
    ? [...journalIndex(home).batches.values()].findLast((each) => nameOfAll(each) === name)
    : undefined;
  const events = (ids ?? [name]).flatMap((id) => open.get(id) ?? eventWithId(home, id) ?? []);
  if (events.length > 0) return [...new Set(events.flatMap((event) => [event, ...remindedOf(event, home)]))];
  const owner = ownerNamed(name, state);
  if (owner !== undefined)
    return [...open.values()].filter((each) => isInboxType(each.type) && ownerOf(each) === owner);
  throw new UserError(
    `There is no event ${quoted(name)}, nor a watcher of that id that has had one. See: watchers inbox`,
    { field: 'id' },
  );
}

/** The events that a message was about, for a button or a reply. */
export function eventsOfMessage(home: Home, message: string, batch: string | undefined): WatcherEvent[] {
  const { summary } = readJournal(home);
  const name = messageName(message, batch);
  // After the loss of the journal, only the summary knows which events a message had.
  const remembered = [...summary.answerable].flatMap(([id, { names }]) => (names.includes(name) ? id : []));
  const ids =
    journalIndex(home).batches.get(name) ?? (batch || !eventWithId(home, message) ? remembered : [message]);
  // A tap renews all that an `expiring` notice names, so the user cancels first those that are to go.
  const isLetGo = (event: WatcherEvent) =>
    event.type === 'expiring' &&
    endOf(storedLife({ _state: summary.revisions.get(ownerOf(event) ?? '')?.state })) === 'cancelled';
  return ids
    .flatMap((id) => eventWithId(home, id) ?? [])
    .flatMap((event) => remindedOf(event, home))
    .filter((event) => !isLetGo(event));
}

/** The renewable watchers of the expiry notice that has this id, or undefined if there is no such notice. */
export function watchersInNotice(home: Home, id: string): string[] | undefined {
  if (!id.startsWith('e-')) return undefined;
  const batches = [...journalIndex(home).batches.values()].filter((events) => events.includes(id));
  const watchers = [...new Set([id, ...batches.flat()])]
    .flatMap((each) => eventWithId(home, each) ?? [])
    .flatMap((event) => (event.type === 'expired' && event.renewable && ownerOf(event)) || []);
  return watchers.length > 0 ? watchers : undefined;
}
