import { channels } from '../channels/table.js';
import { DAY } from '../core/duration.js';
import { digest } from '../core/ids.js';
import { stamp, type Instant } from '../core/time.js';
import { messageFor } from '../messages/events.js';
import { listWording } from '../messages/reminder.js';
import type { Home } from '../home/home.js';
import type { RecordBody } from '../store/journal-records.js';
import { JournalSummary } from '../store/journal-summary.js';

/** A message that is older than this is no longer on a lock screen, waiting for a tap. */
const STILL_IN_VIEW = 7 * DAY;

/**
 * A tap takes a notification away at once, but its server keeps the tap only for some hours. After a longer gap
 * between two readings, a Snooze may have been lost, so one reminder lists what is still unacknowledged.
 */
export function reminderAfterGap(
  channel: string,
  readAt: Instant,
  summary: JournalSummary,
  home: Home,
): RecordBody[] {
  const now = home.world.now();
  const keptFor = channels[home.settings.channels.get(channel)?.type ?? '']?.keepsRepliesFor ?? Infinity;
  if (now - readAt <= keptFor) return [];
  // The same gap gives the same id, so that if this sweep is killed here, the next sweep sends no second reminder.
  const id = `e-${digest(`${channel} ${readAt}`).padStart(10, '0')}`;
  const open = [...summary.answerable.values()].filter(
    ({ event, sentAt, channels: sentTo, listed }) =>
      // A laptop sleeps every night, and must not hear of the same message each morning.
      !listed &&
      sentTo.includes(channel) &&
      sentAt < now - keptFor &&
      sentAt > readAt - STILL_IN_VIEW &&
      // An event that nags, is snoozed or is still owed will reach the user anyway.
      !summary.toRemind.has(event.id) &&
      !summary.openEvents.has(event.id),
  );
  if (summary.openEvents.has(id) || open.length === 0) return [];
  const listed = open.map(({ event }) => event);
  const lists = listed.map((event) => event.id);
  const wording = listWording(listed.map(messageFor));
  return [
    {
      type: 'event',
      event: { id, type: 'reminder', at: stamp(now), watchers: [], to: [channel], lists, ...wording },
    },
  ];
}
