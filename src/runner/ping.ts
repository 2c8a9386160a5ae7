import { UserError } from '../core/errors.js';
import { suggest } from '../core/nearest.js';
import { heldUntil } from '../core/schedule.js';
import { quoted } from '../core/text.js';
import { sendAtOnce } from '../engine/outbox/send-at-once.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { heldWatchers } from '../store/holds.js';
import { isLiveRunning } from '../store/live-note.js';
import { withStateLock } from '../store/lock.js';
import { addPing, awaitedPing, parsePing, readPings, savePings } from '../store/pings.js';
import { tick } from './tick.js';

export interface Pinged {
  /** The watchers that await the name. */
  watchers: string[];
  events: string[];
}

/** Reports in on this machine. The watchers of that name are checked at once, so that each ping is an event of its own. */
export async function ping(home: Home, words: string): Promise<Pinged> {
  const { name, ...reported } = parsePing(words);
  const events: string[] = [];
  const state = new State(home, {
    onChange: (records) =>
      events.push(...records.flatMap((each) => (each.type === 'event' ? each.event.id : []))),
  });
  const nameOf = ({ watcher }: Slot) => awaitedPing(watcher?.entry);
  const covers = (slot: Slot) => nameOf(slot).includes(name);
  const { slots } = state.read();
  const watchers = slots.filter(covers).map(({ id }) => id);
  if (watchers.length === 0)
    throw new UserError(
      `No active watcher awaits a ping named ${quoted(name)}. ${slots.flatMap(nameOf).length > 0 ? suggest(name, slots.flatMap(nameOf)) : 'Add one with: watchers add ping NAME'}`,
    );
  await withStateLock(home, () => {
    const pings = readPings(home);
    addPing(pings, name, { ...reported, at: home.world.now(), isLocal: true }, home);
    savePings(home, pings);
  });
  // A waiter and `live` are woken by the file, and send what they find.
  if (isLiveRunning(home)) return { watchers, events };
  const waitedOn = await heldWatchers(home);
  const due = (registry: Registry) =>
    registry.slots.flatMap((slot) =>
      covers(slot) && slot.watcher && !waitedOn.has(slot.id) && !heldUntil(slot.watcher, registry.now)
        ? slot.watcher
        : [],
    );
  await tick(state, { covers, due });
  state.journal.catchUp();
  if (events.length > 0) await sendAtOnce(home, state.journal, events);
  return { watchers, events };
}
