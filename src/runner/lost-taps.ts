import { channels } from '../channels/table.js';
import { DAY } from '../core/duration.js';
import { digest } from '../core/ids.js';
import { ownerOf, type WatcherEvent } from '../core/message.js';
import { stamp } from '../core/time.js';
import { asSentNow } from '../engine/outbox/as-of-now.js';
import type { Home } from '../home/home.js';
import { gapWording } from '../messages/while-off.js';
import type { SavedCursor } from '../store/cursors.js';
import type { RecordBody } from '../store/journal-records.js';
import type { JournalSummary } from '../store/journal-summary.js';
import { eventWithId, unacknowledged } from '../views/events.js';

/** A message that is older than this is no longer on a lock screen, waiting for a tap. */
const STILL_IN_VIEW = 7 * DAY;
const STILL_TYPING = 30 * DAY;

/**
 * A server keeps a tap or a typed reminder only for some hours. After a longer gap between two readings, one
 * message says that what was not answered must be done again.
 */
export function noticeAfterGap(
  channel: string,
  { readAt = Infinity, typedAt = -Infinity, noticedAt = 0 }: SavedCursor,
  summary: JournalSummary,
  home: Home,
): RecordBody[] {
  const now = home.world.now();
  const { type = '' } = home.settings.channels.get(channel) ?? {};
  const keptFor = channels[type]?.keepsRepliesFor ?? Infinity;
  // The same gap gives the same id, so that if this sweep is killed here, the next sweep sends no second notice.
  const id = `e-${digest(`${channel} ${readAt}`).padStart(10, '0')}`;
  const isOwed = [...summary.openEvents.values()].some(
    ({ event }) => event.lists?.length === 0 && event.to?.includes(channel),
  );
  if (now - readAt <= keptFor || isOwed || eventWithId(home, id)) return [];
  const sentAtOf = ({ id: event }: WatcherEvent) => summary.answerable.get(event)?.sentAt ?? 0;
  const waiting = unacknowledged({ ...home, project: undefined }, summary).filter((event) => {
    // An event that nags, is snoozed or is still owed will reach the user anyway, and news asks for no tap.
    const needsNoTap =
      summary.toRemind.has(event.id) || summary.openEvents.has(event.id) || (event.isNews && !event.setAt);
    const isInView = sentAtOf(event) < now - keptFor && sentAtOf(event) > readAt - STILL_IN_VIEW;
    return (
      summary.answerable.get(event.id)?.channels.includes(channel) &&
      isInView &&
      !needsNoTap &&
      event.type !== 'recovered'
    );
  });
  const open = [
    ...new Map(
      waiting.map((event) => [ownerOf(event), event.loop ? asSentNow(event, summary, home) : event]),
    ).values(),
  ];
  // A laptop sleeps every night, and must not hear of the same message each morning.
  if (!open.some((event) => sentAtOf(event) >= noticedAt) && now - typedAt > STILL_TYPING) return [];
  const wording = gapWording(open, [readAt, now - keptFor], home.settings.timezone, type === 'ntfy');
  return [
    {
      type: 'event',
      event: {
        id,
        type: 'reminder',
        at: stamp(now),
        watchers: [],
        to: [channel],
        lists: [],
        isLowest: true,
        ...wording,
      },
    },
  ];
}
