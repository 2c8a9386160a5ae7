// What is over closes itself. That is worked out when the inbox is read, so it needs no sweep, and an undo opens it again.

import { DAY } from '../core/duration.js';
import { ownerOf, type EventType, type WatcherEvent } from '../core/message.js';
import { stamp, type Instant } from '../core/time.js';
import { whyNotExpiring, whyNotLate, whyNotOpen } from '../engine/outbox/as-of-now.js';
import type { Home } from '../home/home.js';
import type { IndexedEvent } from '../store/journal-index.js';
import type { JournalSummary } from '../store/journal-summary.js';
import { readableLoops, type Loops } from '../store/ledger.js';

export interface Over {
  at: string;
  why: string;
}

interface Past {
  events: Iterable<IndexedEvent>;
  summary: JournalSummary;
  loops: Loops;
  zone: string;
  now: Instant;
}

/** Makes the pure function that says why an event is over, or gives undefined if it is not. */
export function overRule({
  events,
  summary,
  loops,
  zone,
  now,
}: Past): (indexed: IndexedEvent) => Over | undefined {
  const latest = new Map<string, IndexedEvent>();
  const keyOf = (event: WatcherEvent, type: EventType) => `${type} ${ownerOf(event)}`;
  for (const each of events) {
    const key = keyOf(each.event, each.event.type);
    if (each.seq >= (latest.get(key)?.seq ?? 0)) latest.set(key, each);
  }
  return ({ event, seq, readAt: ownReadAt, heardAt, isKept }) => {
    const { id, type, loop, attended, isNews } = event;
    const after = (later: EventType, why: string) => {
      const found = latest.get(keyOf(event, later));
      return found && found.seq > seq ? { at: found.event.at, why } : undefined;
    };
    const since = (why: string | undefined, at = heardAt) => (why === undefined ? undefined : { at, why });
    const current = loop && loops.get(loop.id);
    if (current && !loop.reminder)
      return since(whyNotOpen(event, current, current.due_zone ?? zone), current.dated_at);
    if (type === 'maybe') return after('triggered', 'the watcher has fired since');
    if (type === 'late')
      return after('triggered', 'it has happened since') ?? since(whyNotLate(event, summary));
    if (type === 'expiring') return since(whyNotExpiring(event, summary));
    const recovery = type === 'triggered' ? latest.get(keyOf(event, 'recovered')) : undefined;
    // Format 3 did not record who had read a trigger, so the reader of its recovery stands in.
    const readAt = ownReadAt ?? (recovery && recovery.seq > seq ? recovery.readAt : undefined);
    // A program, or an agent that has been woken, must still find its event.
    if (!readAt || isKept || attended || summary.openEvents.has(id) || summary.toRemind.has(id))
      return undefined;
    if (type === 'recovered') return { at: readAt, why: 'a recovery asks for nothing' };
    const newsUntil = Date.parse(heardAt > readAt ? heardAt : readAt) + DAY;
    if (isNews) return newsUntil <= now ? { at: stamp(newsUntil), why: 'it was news for a day' } : undefined;
    return type === 'triggered' && (event.repeats !== 'things' || event.watchers[0]?.outcome === 'failed')
      ? after('recovered', 'it has recovered')
      : undefined;
  };
}

/** An undo, or an edit by hand, can open these again with no line in the journal about the event itself. */
export const mayOpenAgain = ({ loop, type }: WatcherEvent) =>
  Boolean(loop) || type === 'late' || type === 'expiring';

export function overRuleFor(
  home: Home,
  summary: JournalSummary,
  events: Iterable<IndexedEvent>,
): ReturnType<typeof overRule> {
  return overRule({
    events,
    summary,
    loops: readableLoops(home),
    zone: home.settings.timezone,
    now: home.world.now(),
  });
}
