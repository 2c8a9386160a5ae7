import { DAY } from '../core/duration.js';
import { firstOf, isNewsType, sharedProject, type WatcherEvent } from '../core/message.js';
import { stamp } from '../core/time.js';
import { whyNotExpiring } from '../engine/outbox/as-of-now.js';
import type { Home } from '../home/home.js';
import { clearedBy } from '../store/journal-records.js';
import { eventsIn, type JournalSummary } from '../store/journal-summary.js';
import { journalView } from '../store/journal-view.js';

const KEPT_FOR = 30 * DAY;

export const isEventInProject = (event: WatcherEvent, { project }: Home) =>
  project === undefined || sharedProject(event) === project;

/** The news events that nobody has cleared, by id, each with when it was last raised or reminded of. */
const unclearedIn = journalView(
  () => new Map<string, { event: WatcherEvent; heardAt: string }>(),
  (news, record) => {
    for (const id of clearedBy(record)) news.delete(id);
    if (record.type === 'unless_answered')
      for (const id of record.events) Object.assign(news.get(id)?.event ?? {}, { unless: record.doubt });
    for (const sent of eventsIn(record)) {
      const event = firstOf(sent);
      // A reminder keeps its event in the inbox for 30 days more.
      const earlier = sent.reminder && news.get(event.id)?.event;
      if (isNewsType(event.type))
        news.set(event.id, {
          event: earlier ?? event,
          heardAt: record.type === 'reopened' ? record.at : sent.at,
        });
    }
  },
  ['event', 'ack', 'printed', 'dropped', 'unless_answered', 'restored', 'reopened'],
);

/**
 * Lists, oldest first, the last 30 days' unacknowledged news, and any event that is still owed, nagging or
 * snoozed. The events are as they were raised, since `asOfNow` is too slow for all of a long history.
 */
export function unacknowledged(home: Home, summary: JournalSummary): WatcherEvent[] {
  const { openEvents, toRemind } = summary;
  const since = stamp(home.world.now() - KEPT_FOR);
  const news = unclearedIn(home.files.journal);
  const others = new Map(Array.from(toRemind, ([id, { event }]) => [id, event]));
  // Any other event is listed while its delivery is failing, since the inbox is where the user finds the id to
  // give up on.
  for (const [id, { event, progress }] of openEvents)
    if (progress.some(({ lastFailure }) => lastFailure)) others.set(id, event);
  const events: WatcherEvent[] = [];
  for (const { event, heardAt } of news.values())
    if (others.delete(event.id) || heardAt >= since || openEvents.has(event.id)) events.push(event);
  return events
    .concat([...others.values()])
    .filter((event) => isEventInProject(event, home) && !whyNotExpiring(event, summary));
}
