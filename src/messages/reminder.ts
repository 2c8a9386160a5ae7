import { formatDuration } from '../core/duration.js';
import type { Reminder, WatcherEvent } from '../core/message.js';
import { count } from '../core/text.js';
import type { Content } from './rendered.js';

/**
 * Renders the first message again as a reminder. The reminder gives the event's age, since what was seen may no
 * longer be true.
 */
export function reminder(first: Content, about: Reminder, at: string): Content {
  const age = formatDuration(Math.max(0, Date.parse(at) - Date.parse(about.at)));
  const ending = `\nThat was ${age} ago.${about.last ? ' This is the last reminder.' : ''}`;
  return {
    ...first,
    type: 'reminder',
    reminder: about,
    subject: `${about.last ? 'Last reminder' : 'Reminder'}: ${first.subject}`,
    body: (size) => `Reminder: ${first.body(size)}${ending}`,
  };
}

/** Words the reminder that lists unacknowledged messages, after a gap in which a tap may have been lost. */
export function listWording(
  events: readonly { subject: string; id: string }[],
): Pick<WatcherEvent, 'subject' | 'advice'> {
  return {
    subject: `Reminder: ${count(events.length, 'message')} not yet marked as done`,
    advice: [
      'No sweep ran for so long that a tap on one of these may have been lost:',
      ...events.map(({ subject, id }) => `- ${subject} (${id})`),
    ],
  };
}
