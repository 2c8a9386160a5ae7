import type { Reminded } from '../core/reports.js';
import type { Instant } from '../core/time.js';
import { formatLocal } from '../core/zone.js';
import type { Confirmation } from './confirmation.js';

// These are the answers to what is typed on a phone.

const HOW_TO_WRITE = 'Write it like this: remind friday 9am: call the dentist';

/** Says what was understood, so that a misread time shows at once. */
export function remindedLine({ at, repeat }: Reminded, zone: string): string {
  const when = formatLocal(Date.parse(at), zone);
  return repeat ? `${when}, and then ${repeat.replace(/^\d/, 'every $&')}` : when;
}

export const PHONE_ANSWERS = {
  reminded: (made: Reminded, zone: string): Confirmation => [
    `Reminder set: ${made.text}`,
    `For ${remindedLine(made, zone)} (${made.id}).`,
  ],
  refused: (why: string): Confirmation => ['No reminder was made', why, HOW_TO_WRITE],
  today: (lines: string[]): Confirmation => [
    'Today',
    ...(lines.length > 0 ? lines : ['Nothing needs you, and nothing is due in the next 7 days.']),
  ],
  hint: (): Confirmation => [
    'Not understood',
    `${HOW_TO_WRITE}. Or write: today. To deal with a message, reply to that message.`,
  ],
  tooMany: (most: number, until: Instant, zone: string): Confirmation => [
    `Not taken: over ${most} messages came in a day`,
    `Nothing more is taken until ${formatLocal(until, zone)}. Send yours again then. If they were not yours, change the topic or the token.`,
  ],
};
