// These are the answers to what is typed on a phone.

import type { Reminded, Undone } from '../core/reports.js';
import { cut } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { formatLocal } from '../core/zone.js';
import type { Confirmation } from './confirmation.js';

const HOW_TO_WRITE = 'Write it like this: remind friday 9am: call the dentist';
const COMMANDS = [
  'remind friday 9am: call the dentist',
  'remind every weekday 8am: stand-up',
  'today',
  'list',
  'stop dentist',
  'move dentist: monday 10am',
  'undo',
];
const MOST_REMINDERS = 30;

/** Says what was understood, so that a misread time shows at once. */
export function remindedLine({ next, repeat }: Reminded, zone: string): string {
  const [first, ...later] = next.map((at) => formatLocal(Date.parse(at), zone));
  return repeat ? `${repeat}. Next: ${[first, ...later].join(', ')}` : String(first);
}

const reminderLines = (all: readonly { title: string; at: Instant; repeat?: string }[], zone: string) => [
  ...all
    .slice(0, MOST_REMINDERS)
    .map(
      ({ title, at, repeat }) =>
        `- ${cut(title, 100)}: ${formatLocal(at, zone)}${repeat ? `, ${repeat}` : ''}`,
    ),
  ...(all.length > MOST_REMINDERS ? [`…and ${all.length - MOST_REMINDERS} more.`] : []),
];
type Listable = Parameters<typeof reminderLines>[0];

export const PHONE_ANSWERS = {
  reminded: (made: Reminded, zone: string, verb = 'set'): Confirmation => [
    `Reminder ${verb}: ${made.text}`,
    `${made.repeat ? 'It repeats' : 'For'} ${remindedLine(made, zone)}.`,
  ],
  refused: (why: string): Confirmation => ['No reminder was made', why, HOW_TO_WRITE],
  unchanged: (why: string): Confirmation => ['Nothing was changed', why],
  today: (lines: string[]): Confirmation => [
    'Today',
    ...(lines.length > 0 ? lines : ['Nothing needs you, and nothing is due in the next 7 days.']),
  ],
  list: (all: Listable, zone: string): Confirmation => [
    'Your reminders',
    ...(all.length > 0 ? reminderLines(all, zone) : ['There are none.']),
  ],
  which: (all: Listable, zone: string): Confirmation => [
    'Which one? Give more of its words',
    ...reminderLines(all, zone),
  ],
  stopped: (title: string): Confirmation => [`Stopped: ${title}`],
  undone: ({ text, restored }: Undone): Confirmation => [`Undone: ${text}`, ...restored],
  help: (): Confirmation => ['You can write', ...COMMANDS],
  hint: (): Confirmation => [
    'Not understood',
    `${HOW_TO_WRITE}. Or write: help. To deal with a message, reply to that message.`,
  ],
  tooMany: (most: number, until: Instant, zone: string): Confirmation => [
    `Not taken: over ${most} messages came in a day`,
    `Nothing more is taken until ${formatLocal(until, zone)}. Send yours again then. If they were not yours, change the topic or the token.`,
  ],
};
