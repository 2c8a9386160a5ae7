import { DAY } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { isInboxType, ownerOf, type WatcherEvent } from '../../core/message.js';
import type { Dropped, Reminded, Snoozed } from '../../core/reports.js';
import { quoted } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import { isFilled } from '../../core/values.js';
import { journalIndex } from '../../store/journal-index.js';
import { clearable, eventsNamed, eventWithId, isEventInProject, ownerNamed } from '../../views/events.js';
import { findNamed } from '../../views/names.js';
import { pendingReminders } from '../../views/reminders.js';
import { defineAction, titlesOf, type Commit } from '../action.js';
import { TypedInput } from '../typed-input.js';
import { movedReminder } from '../watchers/remind.js';
import { clearEvents } from './clear.js';
import { pendingMessages } from './dropped.js';

const DEFAULT_SNOOZE = DAY;

type Names = string | readonly string[];

/** The titles are for the words of the outcome. */
export interface AboutEvents {
  titles: string;
}

const about = (events: readonly WatcherEvent[]): AboutEvents => ({
  titles: titlesOf(events.map((event) => event.loop ?? event.watchers[0] ?? { title: event.subject })),
});

const distinct = (events: WatcherEvent[]) => [...new Map(events.map((event) => [event.id, event])).values()];

/** Takes events out of the inbox, and ends their retries and reminders. If any name is unknown, no event is touched. */
export const ack = defineAction<
  { names?: Names; all?: boolean },
  { acknowledged: string[]; dropped: Dropped[] } & AboutEvents
>({
  async prepare(state, { names = [], all }) {
    const { home, journal } = state;
    journal.catchUp();
    const open = clearable(home, journal.summary);
    const meant = all
      ? [...open.values()].filter((event) => isInboxType(event.type) && isEventInProject(event, home))
      : distinct([names].flat().flatMap((name) => eventsNamed(name, open, state)));
    const events = meant.filter(({ id }) => open.has(id));
    if (events.length === 0) return { acknowledged: [], dropped: [], ...about(meant) };
    const pending = await pendingMessages(state);
    return (transaction) => {
      const acknowledged = clearEvents(
        transaction,
        events.map(({ id }) => id),
      );
      const dropped = acknowledged.flatMap((id) => pending.get(id) ?? []);
      return { acknowledged, dropped, ...about(events) };
    };
  },
  words: ({ titles }) => `Acknowledged ${titles}`,
  isUndoable: () => true,
});

/**
 * Puts events back in the inbox, also snoozed ones. A watcher's or a loop's name stands for its snoozed events, or
 * else for those of its last acknowledgement.
 */
export const reopen = defineAction<{ names: readonly string[] }, { reopened: string[] } & AboutEvents>({
  prepare(state, { names }) {
    const { home, journal } = state;
    journal.catchUp();
    const open = clearable(home, journal.summary);
    const snoozed = [...journal.summary.toRemind].flatMap(([id, { snoozedUntil }]) =>
      snoozedUntil ? id : [],
    );
    const batches = [
      ...journalIndex(home).clearings.map((ids) => ids.filter((id) => !open.has(id))),
      snoozed,
    ];
    const events = names.flatMap((name) => {
      const id = name.startsWith('e-') ? name : ownerNamed(name, state);
      const fitting = (ids: string[]) =>
        ids
          .flatMap((each) => eventWithId(home, each) ?? [])
          .filter((event) => isInboxType(event.type) && (event.id === id || ownerOf(event) === id));
      const found = batches.map(fitting).findLast(({ length }) => length > 0);
      if (!found && !open.has(name))
        throw new UserError(`${quoted(name)} has no acknowledged event to put back. See: watchers history`, {
          field: 'id',
        });
      return found ?? [];
    });
    return (transaction) => {
      for (const event of events) transaction.journal({ type: 'reopened', event });
      return { reopened: events.map(({ id }) => id), ...about(events) };
    };
  },
  words: ({ titles }) => `Put ${titles} back in the inbox`,
});

/** Silences events until a given time, when each event gets one reminder. An event that was cleared comes back for that. */
export const snooze = defineAction<
  { names: Names; until?: string; timezone?: string },
  Snoozed & AboutEvents
>({
  async prepare(state, { names, until: typed, timezone }) {
    const { home, journal } = state;
    const input = new TypedInput(home, timezone);
    const until = stamp(
      typed === undefined
        ? input.now + DEFAULT_SNOOZE
        : await input.timeAhead('until', typed, MAX_LIFE_DAYS, { isToTell: true }),
    );
    journal.catchUp();
    const open = clearable(home, journal.summary);
    // A reminder that has no message in the inbox is put off itself.
    const reminders = [names].flat().map((name) => {
      if (name.startsWith('e-')) return undefined;
      const { slot, loop } = findNamed(state.read(), name);
      const id = slot?.id ?? loop?.id;
      if ([...open.values()].some((event) => ownerOf(event) === id)) return undefined;
      return pendingReminders(home, state.latest).find((each) => each.id === id);
    });
    const moves: Commit<Reminded>[] = [];
    for (const { id, at } of reminders.filter((each) => each !== undefined))
      moves.push(
        await movedReminder(state, id, typed === undefined ? at + DEFAULT_SNOOZE : Date.parse(until)),
      );
    const events = distinct(
      [names].flat().flatMap((name, index) => {
        if (reminders[index]) return [];
        const named = eventsNamed(name, open, state).filter(({ type }) => isInboxType(type));
        if (named.length > 0) return named;
        throw new UserError(
          `${quoted(name)} has been acknowledged, so there is nothing to snooze. See: watchers inbox`,
          { field: 'id' },
        );
      }),
    );
    return (transaction, afterwards) => {
      const moved = moves.map((commit) => commit(transaction, afterwards));
      if (isFilled(moved) && events.length === 0)
        return {
          snoozed: moved.map(({ id }) => id),
          until: moved[0].at,
          titles: titlesOf(moved.map(({ text }) => ({ title: text }))),
        };
      for (const event of events)
        if (transaction.summary.toRemind.get(event.id)?.snoozedUntil !== Date.parse(until))
          transaction.journal({ type: 'snoozed', event, until });
      return { snoozed: events.map(({ id }) => id), until, ...about(events) };
    };
  },
  words: ({ titles }) => `Snoozed ${titles}`,
  isUndoable: () => true,
});
