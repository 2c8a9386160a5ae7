// This file words the confirmations of a tap or a reply. Each confirmation is a subject, and any further lines.

import type { Loop } from '../core/loop.js';
import type { WatcherEvent } from '../core/message.js';
import { hasEnded } from '../core/phase.js';
import { cut } from '../core/text.js';
import type { Instant } from '../core/time.js';
import type { Entry } from '../core/watcher.js';
import { formatLocal } from '../core/zone.js';
import { titleOf } from './rendered.js';

export type Wording = [subject: string, ...lines: string[]];

const NOT_DONE = { renew: 'renewed', confirm: 'confirmed', ignore: 'ignored', complete: 'completed' };

export const TEST_RECEIVED: Wording = ['Received: your answer to the test message reached watchers.'];

/** The possible confirmations for `event`, which is one of `total` events in the message that was answered. */
export function confirmationsFor(event: WatcherEvent, total: number, zone: string) {
  const title = titleOf(event.loop ?? event.watchers[0] ?? { title: '' });
  const titles = total > 1 ? `${title} and ${total - 1} more` : title;
  const expiryOf = (entry: Entry) => formatLocal(Date.parse(entry.expires_at), zone);
  return {
    notUnderstood: (): Wording => [
      `Not understood: ${titles}`,
      'Reply with one of these as the first line: done, snooze, snooze 3d, renew, yes to a maybe, ignore to a change, or complete to a loop.',
    ],
    snoozed: (until: Instant): Wording => [`Snoozed until ${formatLocal(until, zone)}: ${titles}`],
    renewed: (entry: Entry, firesAgain: boolean): Wording => [
      `Watching until ${expiryOf(entry)}: ${titles}`,
      ...(firesAgain
        ? [
            'If it is still so, it fires again at once. Then deal with it first, and tap Keep watching afterwards.',
          ]
        : []),
    ],
    confirmed: (entry: Entry): Wording => [
      `Confirmed: ${titles}`,
      ...(entry.escalate ? [entry.escalate] : []),
      hasEnded(entry) ? 'No longer watched.' : `Still watched until ${expiryOf(entry)}.`,
    ],
    ignored: (entry: Entry, learnt: readonly string[]): Wording => [
      `Ignored from now on: ${titles}`,
      ...learnt.slice(0, 10).map((line) => `- ${cut(line, 120)}`),
      ...(learnt.length > 10 ? [`- and ${learnt.length - 10} more lines`] : []),
      hasEnded(entry) ? 'No longer watched.' : `Still watched until ${expiryOf(entry)}.`,
    ],
    cleared: (): Wording => [`Done: ${titles}`],
    stillOpen: (): Wording => [
      `Still open: ${title}`,
      'The notice is cleared. When the thing itself is done, reply: complete',
    ],
    completed: ({ status, due }: Loop): Wording => [
      `Completed: ${title}`,
      ...(status === 'open' && due ? [`The next is due ${formatLocal(Date.parse(due), zone)}.`] : []),
    ],
    refused: (action: keyof typeof NOT_DONE, why: string): Wording => [
      `Not ${NOT_DONE[action]}: ${title}`,
      why,
    ],
  };
}
