// When the time of a message that was left with a server has come, the server is asked whether it has the message.

import { HOUR } from '../core/duration.js';
import { DamagedState, Problem } from '../core/errors.js';
import { randomId } from '../core/ids.js';
import { ownerOf, type WatcherEvent } from '../core/message.js';
import { stamp } from '../core/time.js';
import { inTurn } from '../engine/ahead/hand-over.js';
import { safeLine } from '../engine/checking/presentable.js';
import { isTold } from '../engine/lifecycle/loop-notices.js';
import { whyNotOpen } from '../engine/outbox/as-of-now.js';
import { noteThrottling, throttledUntil } from '../engine/outbox/holds.js';
import { isGrouping, takesReplies } from '../engine/outbox/routes.js';
import type { Slot } from '../engine/registry/registry.js';
import type { State } from '../engine/registry/state.js';
import { doubtedWording } from '../messages/while-off.js';
import { aheadChannels, dateKeyOfEvent, readAhead, saveAhead, type Ahead } from '../store/ahead.js';
import type { RecordBody } from '../store/journal-records.js';
import { progressOf } from '../store/journal-summary.js';
import { readableLoops } from '../store/ledger.js';
import { NetworkFailure } from '../system/network-failure.js';
import { tick } from './tick.js';

/** ntfy forgets a message after 12 hours, by default. */
const SERVERS_MEMORY = 12 * HOUR;

/** Raises the events that the messages stand for, before any tap on those messages is read. */
async function raiseEvents(state: State, due: readonly WatcherEvent[]): Promise<void> {
  const { home, journal } = state;
  const ids = new Set(due.map(ownerOf));
  const covers = ({ id }: Slot) => ids.has(id);
  await tick(state, {
    covers,
    due: ({ slots, now }) =>
      slots.filter(covers).flatMap(({ watcher }) => (watcher && (watcher.moment ?? 0) <= now ? watcher : [])),
  });
  await state.change((registry) => {
    const loops = readableLoops(home);
    for (const { id: _id, at: _at, ...event } of due) {
      const loop = loops.get(event.loop?.id ?? '');
      const notice = { due: Date.parse(event.loop?.due ?? ''), lead: event.lead };
      const isOpen = loop && !whyNotOpen(event, loop, loop.due_zone ?? home.settings.timezone);
      if (isOpen && !isTold(loop, notice, journal.summary.loopNotices.get(loop.id) ?? [], registry.now))
        registry.raise(event);
    }
  });
}

async function readBackOn(name: string, state: State): Promise<void> {
  const { home, journal } = state;
  const now = home.world.now();
  const dueIn = ({ left }: Ahead) =>
    Object.entries(left).flatMap(([sequence, { at, event }]) =>
      event && at <= now ? { sequence, at, event } : [],
    );
  if (dueIn(readAhead(home, name)).length === 0) return;
  await raiseEvents(
    state,
    dueIn(readAhead(home, name)).map(({ event }) => event),
  );
  if (throttledUntil(journal.summary, name, now)) return;
  await inTurn(home, name, async (channel) => {
    const ahead = readAhead(home, name);
    const due = dueIn(ahead);
    // A server that cannot be reached could not be sent a copy either. One that refuses to be read may still take a copy.
    const held = await channel
      .later((later, signal) => later.held(signal))
      .catch((error: unknown) => {
        if (error instanceof NetworkFailure || (error instanceof Problem && error.retryAt)) throw error;
        return new Set<string>();
      });
    await journal.write(({ openEvents }) => {
      const doubted: WatcherEvent[] = [];
      const records = due.flatMap(({ sequence, at, event: foreseen }): RecordBody[] => {
        const open = [...openEvents.values()].find(
          ({ event }) => dateKeyOfEvent(event) === dateKeyOfEvent(foreseen),
        );
        if (!open || progressOf(open, { channel: name })) return [];
        const send = {
          channel: name,
          message: foreseen.id,
          events: [open.event.id],
          grouping: isGrouping(name, home.settings) || undefined,
        };
        const attempt: RecordBody = {
          type: 'attempt',
          ...send,
          coded: takesReplies(name, home.settings) || undefined,
        };
        const isForgotten = !held.has(sequence) && now - at > SERVERS_MEMORY;
        if (isForgotten) doubted.push({ ...open.event, at: foreseen.at });
        // A server that has lost its cache may have delivered the message first, so an attempt is left open, and the copy is marked.
        return held.has(sequence) || isForgotten ? [attempt, { type: 'receipt', ...send }] : [attempt];
      });
      if (doubted.length === 0) return records;
      const wording = doubtedWording(doubted, home.settings.timezone);
      const lists = doubted.map(({ id }) => id);
      const event: WatcherEvent = {
        id: randomId('e', 10),
        type: 'reminder',
        at: stamp(now),
        watchers: [],
        to: [name],
        lists,
        isLowest: true,
        ...wording,
      };
      return [{ type: 'event', event }, ...records];
    });
    for (const { sequence } of due) delete ahead.left[sequence];
    await saveAhead(home, name, ahead);
  });
}

/** Returns why a server could not be asked. Its messages stay held until it can. */
export async function readBack(state: State): Promise<string[]> {
  const failures: string[] = [];
  for (const name of aheadChannels(state.home))
    await readBackOn(name, state).catch(async (error: unknown) => {
      if (!(error instanceof Problem || error instanceof NetworkFailure || error instanceof DamagedState))
        throw error;
      await noteThrottling(state.journal, name, error);
      failures.push(
        `${name} could not be asked whether it has delivered a reminder: ${safeLine(error.message, state.home)}`,
      );
    });
  return failures;
}
