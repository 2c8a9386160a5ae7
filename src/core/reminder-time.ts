import { UserError } from './errors.js';
import { parseRepeat } from './occurrences.js';
import { quoted } from './text.js';
import type { Instant } from './time.js';
import { parseTypedTime } from './typed-time.js';
import { atMinuteOfDay, formatLocal } from './zone.js';

// This file reads when a reminder is wanted, and how it repeats.

interface Moment {
  now: Instant;
  zone: string;
}

export interface ReminderTime {
  at: Instant;
  /** How the reminder repeats, as a loop's `repeat_every`. */
  repeat?: string;
}

const MORNING = 9 * 60;
const EVERY = '(?:every|each)';
const NAMED: Record<string, string> = {
  day: 'daily',
  week: 'weekly',
  month: 'monthly',
  year: 'yearly',
  fortnight: 'fortnightly',
};
const FROM = String.raw`(?:,? (?:on|from|starting(?: on)?)\b)?`;

/** Each form gives the way to repeat, and the words that name the first date. */
const FORMS: [RegExp, (...parts: string[]) => [repeat: string, first: string]][] = [
  [
    new RegExp(String.raw`^(?:on )?(?:the )?last(?: day)? of ${EVERY} month\b(.*)`),
    (rest) => ['monthly', `the 31st${rest}`],
  ],
  [
    new RegExp(String.raw`^(?:on )?(?:the )?(\d+\w\w|first) of ${EVERY} month\b(.*)`),
    (day, rest) => ['monthly', `the ${day.replace('first', '1st')}${rest}`],
  ],
  [
    new RegExp(String.raw`^${EVERY} (\d+(?:st|nd|rd|th))(?: of the month)?((?: at)?(?: \d.*)?)$`),
    (day, rest) => ['monthly', `the ${day}${rest}`],
  ],
  [
    new RegExp(String.raw`^${EVERY} (other )?((?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?)s?\b(.*)`),
    (other, day, rest) => [other ? '2 weeks' : 'weekly', day + rest],
  ],
  [
    new RegExp(String.raw`^${EVERY} (other |\d+ )?(day|week|fortnight|month|year)s?\b${FROM}(.*)`),
    (amount, unit, rest) => [
      amount ? `${amount.replace('other', '2')}${unit}s` : (NAMED[unit] ?? unit),
      rest,
    ],
  ],
  [
    new RegExp(String.raw`^(daily|weekly|fortnightly|monthly|quarterly|yearly|annually)\b${FROM}(.*)`),
    (repeat, rest) => [repeat, rest],
  ],
  [
    new RegExp(
      String.raw`^${EVERY} (\d+\w* [a-z]{3,}.*|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]* \d.*)`,
    ),
    (date) => ['yearly', date],
  ],
];

/** A day with no time of day means 09:00. */
async function momentOf(words: string, { now, zone }: Moment): Promise<Instant> {
  const start = await parseTypedTime(words, { now, zone });
  const end = await parseTypedTime(words, { now, zone, endOfDay: true });
  if (start === end) return start;
  // A weekday that is today means today only while its morning is still ahead.
  const morning = atMinuteOfDay(end, MORNING, zone);
  return morning > now ? morning : atMinuteOfDay(start, MORNING, zone);
}

export async function parseReminderTime(typed: string, moment: Moment): Promise<ReminderTime> {
  const words = typed.trim().replace(/\s+/g, ' ');
  // "9am every monday" says the same as "every monday 9am".
  const text = words.toLowerCase().replace(/^((?:at )?\d[\d:]* ?(?:[ap]m)?) (every .*|daily)$/, '$2 $1');
  for (const [form, read] of FORMS) {
    const parts = form.exec(text)?.slice(1);
    if (!parts) continue;
    const [repeat, first] = read(...parts.map((part: string | undefined) => part ?? ''));
    parseRepeat(repeat);
    if (/\b(and|or)\b|,.*day/.test(first)) break;
    return { repeat, at: await momentOf(first.trim() || 'today', moment) };
  }
  if (/\b(every|each|weekdays|hourly)\b/.test(text))
    throw new UserError(
      `${quoted(words)} is not a way to repeat. Write it like "every monday 9am", "every 2 weeks" or "the 1st of every month", with one day for each reminder.`,
    );
  const at = await momentOf(words, moment);
  if (at <= moment.now)
    throw new UserError(
      `${quoted(words)} is ${formatLocal(at, moment.zone)}, which is in the past. Give a later time.`,
    );
  return { at };
}
