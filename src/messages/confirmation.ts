// This file words the confirmations of a tap or a reply. Each confirmation is a subject, and any further lines.

import type { Loop } from '../core/loop.js';
import type { NewEvent, WatcherEvent } from '../core/message.js';
import { hasEnded } from '../core/phase.js';
import { cut } from '../core/text.js';
import type { Instant } from '../core/time.js';
import type { Entry } from '../core/watcher.js';
import { formatLocal } from '../core/zone.js';
import { titleOf, type Button } from './rendered.js';

export type Confirmation = [subject: string, ...lines: string[]];

const NOT_DONE: Record<Button, string> = {
  done: 'cleared',
  snooze: 'snoozed',
  renew: 'renewed',
  confirm: 'confirmed',
  ignore: 'ignored',
  complete: 'completed',
  stop: 'stopped',
};

export const TEST_RECEIVED: Confirmation = ['Received: your answer to the test message reached watchers.'];

/** The event that answers a person on a channel. */
export function confirmation(channel: string, advice: Confirmation): NewEvent {
  return { type: 'confirmation', watchers: [], subject: advice[0], advice, to: [channel] };
}

/** The possible confirmations for the events of a message that was answered. */
export function confirmationsFor(events: readonly WatcherEvent[], zone: string) {
  const [event, total] = [events.at(-1), events.length];
  const title = titleOf(event?.loop ?? event?.watchers[0] ?? { title: '' });
  const titles = total > 1 ? `${title} and ${total - 1} more` : title;
  const expiryOf = (entry: Entry) => formatLocal(Date.parse(entry.expires_at), zone);
  return {
    notUnderstood: (): Confirmation => [
      `Not understood: ${titles}`,
      'Reply with one of these as the first line: done, snooze, snooze 3d, renew, yes to a maybe, ignore to a change, or complete to a loop.',
    ],
    snoozed: (until: Instant): Confirmation => [`Snoozed until ${formatLocal(until, zone)}: ${titles}`],
    renewed: (entry: Entry, firesAgain: boolean): Confirmation => [
      entry.late_at && event?.type === 'late'
        ? `Waiting until ${formatLocal(Date.parse(entry.late_at), zone)}: ${titles}`
        : `Watching until ${expiryOf(entry)}: ${titles}`,
      ...(firesAgain
        ? [
            'If it is still so, it fires again at once. Then deal with it first, and tap Keep watching afterwards.',
          ]
        : []),
    ],
    confirmed: (entry: Entry): Confirmation => [
      `Confirmed: ${titles}`,
      ...(entry.escalate ? [entry.escalate] : []),
      hasEnded(entry) ? 'No longer watched.' : `Still watched until ${expiryOf(entry)}.`,
    ],
    ignored: (entry: Entry, learnt: readonly string[]): Confirmation => [
      learnt.length > 0 ? `Ignored from now on: ${titles}` : `Ignored this once: ${titles}`,
      ...learnt.slice(0, 10).map((line) => `- ${cut(line, 120)}`),
      ...(learnt.length > 10 ? [`- and ${learnt.length - 10} more lines`] : []),
      hasEnded(entry) ? 'No longer watched.' : `Still watched until ${expiryOf(entry)}.`,
    ],
    stopped: (): Confirmation => [`Stopped: ${title}`],
    cleared: (): Confirmation => [`Done: ${titles}`],
    stillOpen: (): Confirmation => [
      `Still open: ${title}`,
      'The notice is cleared. When the thing itself is done, reply: complete',
    ],
    completed: ({ status, due }: Loop): Confirmation => [
      `Completed: ${title}`,
      ...(status === 'open' && due ? [`The next is due ${formatLocal(Date.parse(due), zone)}.`] : []),
    ],
    refused: (action: Button, why: string): Confirmation => [`Not ${NOT_DONE[action]}: ${title}`, why],
  };
}
