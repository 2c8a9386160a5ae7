import { formatDuration } from '../core/duration.js';
import type { Reminder } from '../core/message.js';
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
