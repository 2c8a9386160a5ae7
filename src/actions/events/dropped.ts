// A command that silences a message says so, by comparing the pending messages before and after the command.

import { firstOf, ownerOf, type WatcherEvent } from '../../core/message.js';
import type { Dropped } from '../../core/reports.js';
import { groupBy } from '../../core/values.js';
import { formatLocal } from '../../core/zone.js';
import { isWaiting } from '../../engine/outbox/delivery.js';
import { readPlan } from '../../engine/outbox/read-plan.js';
import { State } from '../../engine/registry/state.js';
import { messageFor } from '../../messages/events.js';
import { destinationName, LEDGER_CHANNEL } from '../../store/journal-records.js';

type Pending = Map<string, Dropped>;

/** The events that are still to be sent somewhere or are still snoozed, by event id. */
export async function pendingMessages({ home, journal }: State): Promise<Pending> {
  const { summary } = journal;
  const pending: Pending = new Map();
  const note = (event: WatcherEvent, why: string) =>
    pending.set(event.id, {
      event: event.id,
      watcher: ownerOf(event) ?? '',
      subject: messageFor(event).subject,
      why,
    });
  const owed = (await readPlan(home, summary)).events
    .filter((delivery) => isWaiting(delivery) && delivery.destination.channel !== LEDGER_CHANNEL)
    .flatMap(({ events, destination }) => events.map((event) => ({ event: firstOf(event), destination })));
  for (const all of groupBy(owed, ({ event }) => event.id).values()) {
    const names = all.map(({ destination }) => destinationName(destination));
    note(all[0].event, `not yet sent to ${[...new Set(names)].join(', ')}`);
  }
  for (const { event, snoozedUntil } of summary.toRemind.values())
    if (snoozedUntil !== undefined)
      note(event, `snoozed until ${formatLocal(snoozedUntil, home.settings.timezone)}`);
  return pending;
}

export async function droppedSince(before: Pending, state: State): Promise<Dropped[]> {
  if (before.size === 0) return [];
  const after = await pendingMessages(state);
  return [...before.values()].filter(({ event }) => !after.has(event));
}
