import { DAY } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { isNewsType, ownerOf, type WatcherEvent } from '../../core/message.js';
import type { Dropped, Snoozed } from '../../core/reports.js';
import { folded, quoted } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import { State } from '../../engine/registry/state.js';
import type { Home } from '../../home/home.js';
import { allRecords } from '../../store/journal-file.js';
import { clearedBy } from '../../store/journal-records.js';
import { slotNamed } from '../../views/names.js';
import { isEventInProject, unacknowledged } from '../../views/unacknowledged.js';
import { TypedInput } from '../typed-input.js';
import { droppedSince, pendingMessages } from './dropped.js';

export const DEFAULT_SNOOZE = DAY;

function openEventsOf(state: State): WatcherEvent[] {
  const { home, journal } = state;
  const reach = home.isConfined ? home : { ...home, project: undefined };
  journal.catchUp();
  const owed = Array.from(journal.summary.openEvents.values(), ({ event }) => event);
  return [
    ...new Map(
      [
        ...unacknowledged(reach, journal.summary),
        ...owed.filter((event) => isEventInProject(event, reach)),
      ].map((event) => [event.id, event]),
    ).values(),
  ];
}

/**
 * Finds the open events that a name stands for. The name is the id of an event or a reminder, or names a
 * watcher or a loop to mean all of its events.
 */
function eventsNamed(name: string, open: readonly WatcherEvent[], state: State): WatcherEvent[] {
  const withId = (id: string) =>
    open.filter((event) => event.id === id || (isNewsType(event.type) && ownerOf(event) === id));
  const remindedOf = ({ reminder, lists = [] }: WatcherEvent) =>
    (reminder ? [reminder.event] : lists).flatMap(withId);
  const direct = withId(name);
  if (direct.length > 0) return direct.flatMap((event) => [event, ...remindedOf(event)]);
  for (const record of allRecords(state.home.files.journal, ['event'])) {
    if (record.type !== 'event') continue;
    const { event } = record;
    if (state.home.isConfined && !isEventInProject(event, state.home)) continue;
    if (event.id === name || ownerOf(event) === name) return remindedOf(event);
  }
  const loop = open.filter((event) => event.loop && folded(event.loop.title) === folded(name.trim()));
  const slot = slotNamed(state.read(), name);
  if (slot && slot.id !== name) return eventsNamed(slot.id, open, state);
  if (!slot && new Set(loop.map(ownerOf)).size === 1) return loop;
  throw new UserError(
    `There is no event ${quoted(name)}, nor a watcher of that id that has had one. See: watchers inbox`,
    { field: 'id' },
  );
}

/**
 * Takes events out of the inbox, and ends their retries and reminders. If any name is unknown, no event is
 * touched.
 */
export async function ack(
  home: Home,
  names: string | readonly string[],
  { all = false } = {},
): Promise<{ acknowledged: string[]; dropped: Dropped[] }> {
  const state = new State(home);
  const open = openEventsOf(state);
  const meant = all
    ? open.filter((event) => isNewsType(event.type) && isEventInProject(event, home))
    : [names].flat().flatMap((name) => eventsNamed(name, open, state));
  const events = [...new Set(meant.map(({ id }) => id))];
  const pending = await pendingMessages(state);
  if (events.length > 0) await state.journal.write(() => [{ type: 'ack', events }]);
  const dropped = (await droppedSince(pending, state)).filter(({ event }) => events.includes(event));
  return { acknowledged: events, dropped };
}

/**
 * Puts events back in the inbox, also snoozed ones. A watcher's or a loop's name stands for its snoozed events, or
 * else for those of its last acknowledgement.
 */
export async function undoAck(home: Home, names: readonly string[]): Promise<{ reopened: string[] }> {
  const state = new State(home);
  const open = new Set(openEventsOf(state).map(({ id }) => id));
  const events = new Map<string, WatcherEvent>();
  const batches: WatcherEvent[][] = [];
  for (const record of allRecords(home.files.journal, ['event', 'ack', 'printed'])) {
    if (record.type === 'event' && isNewsType(record.event.type)) events.set(record.event.id, record.event);
    else batches.push(clearedBy(record).flatMap((id) => (open.has(id) ? [] : (events.get(id) ?? []))));
  }
  const { toRemind } = state.journal.summary;
  batches.push([...toRemind.values()].flatMap(({ event, snoozedUntil }) => (snoozedUntil ? event : [])));
  const meant = names.flatMap((name) => {
    const id = name.startsWith('e-') ? name : (slotNamed(state.read(), name)?.id ?? name);
    const fits = (event: WatcherEvent) =>
      (event.id === id || ownerOf(event) === id) && (!home.isConfined || isEventInProject(event, home));
    const found = batches.findLast((batch) => batch.some(fits))?.filter(fits);
    if (!found && !open.has(id))
      throw new UserError(`${quoted(name)} has no acknowledged event to put back. See: watchers history`, {
        field: 'id',
      });
    return found ?? [];
  });
  await state.journal.write(() => meant.map((event) => ({ type: 'reopened', event })));
  return { reopened: meant.map(({ id }) => id) };
}

/** Silences events until a given time, when each event gets one reminder. */
export async function snooze(
  home: Home,
  names: string | readonly string[],
  { until: typed, timezone }: { until?: string; timezone?: string } = {},
): Promise<Snoozed> {
  const input = new TypedInput(home, timezone);
  const until =
    typed === undefined ? input.now + DEFAULT_SNOOZE : await input.timeAhead('until', typed, MAX_LIFE_DAYS);
  const state = new State(home);
  const open = openEventsOf(state);
  const events = new Set(
    [names].flat().flatMap((name) => {
      const named = eventsNamed(name, open, state).filter(({ type }) => isNewsType(type));
      if (named.length > 0) return named;
      throw new UserError(
        `${quoted(name)} has been acknowledged, so there is nothing to snooze. See: watchers inbox`,
        { field: 'id' },
      );
    }),
  );
  await state.journal.write(() =>
    Array.from(events, (event) => ({ type: 'snoozed', event, until: stamp(until) })),
  );
  return { snoozed: Array.from(events, ({ id }) => id), until: stamp(until) };
}
