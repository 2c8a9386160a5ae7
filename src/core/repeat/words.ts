// This file reads the small parts of a repeat: numbers, weekdays, times and dates. Each reader takes words only if they all fit.

import { UserError } from '../errors.js';
import { quoted } from '../text.js';
import { LAST, MIDNIGHT_MINUTE, MONTH_NAMES, WEEKDAY_NAMES, WORKING_DAYS } from './rule.js';

const NUMBER_WORDS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const ORDINAL_WORDS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const NUMBER = `(\\d{1,4}|${NUMBER_WORDS.join('|')})`;
export const ORDINAL = `(?:\\d\\d?(?:st|nd|rd|th)|${ORDINAL_WORDS.join('|')})`;
export const WEEKDAY =
  '(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mons?|tues?|weds?|thur?s?|fris?|sats?|suns?)';
export const WORKING_DAY = '(?:week|work|working|business) ?days?';
export const MONTH = `(?:${MONTH_NAMES.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`.toLowerCase()).join('|')}|sept)`;

const named = (names: string[], word: string) =>
  names.findIndex((name) => name.toLowerCase().startsWith(word.slice(0, 3))) + 1;
export const weekdayOf = (word: string) => named(WEEKDAY_NAMES, word);
export const monthOf = (word: string) => named(MONTH_NAMES, word);
export const numberOf = (word: string) =>
  parseFloat(word) || NUMBER_WORDS.indexOf(word) + 1 || ORDINAL_WORDS.indexOf(word) + 1;

const patterns = new Map<string, RegExp>();

/** A phrase, read from left to right. */
export class Words {
  at = 0;
  readonly #lower: string;

  constructor(readonly text: string) {
    this.#lower = text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  }

  /** Takes whole words that fit a pattern, and gives the match with its groups. `#` stands for a number. */
  take(pattern: string): (string | undefined)[] | undefined {
    const form =
      patterns.get(pattern) ?? new RegExp(` ?(${pattern.replaceAll('#', NUMBER)})(?![\\w:]|\\.\\d)`, 'y');
    patterns.set(pattern, form);
    form.lastIndex = this.at;
    const match = form.exec(this.#lower);
    if (match) this.at = form.lastIndex;
    return match?.slice(1);
  }

  /** Reads one thing or several, with commas or "and" between them. */
  list<T>(read: () => T[] | undefined): T[] | undefined {
    const all = read();
    while (all) {
      const { at } = this;
      this.at += /^(?:,? (?:and|&)(?= )| ?[,/&+])?/.exec(this.#lower.slice(at))?.[0].length ?? 0;
      const more = read();
      if (!more) {
        this.at = at;
        break;
      }
      all.push(...more);
    }
    return all;
  }

  /** The words that were taken since `start`, as they were typed. */
  since = (start: number) => this.text.slice(start, this.at).replace(/^[ ,]+/, '');
}

export function readWeekdays(words: Words): number[] | undefined {
  if (words.take(WORKING_DAY)) return [...WORKING_DAYS];
  if (words.take('weekends?(?: days?)?')) return [6, 7];
  const [, from, to = from] =
    words.take(`(${WEEKDAY})(?:(?: ?[-–] ?| (?:to|through|thru) )(${WEEKDAY}))?`) ?? [];
  if (!from || !to) return undefined;
  const length = ((weekdayOf(to) - weekdayOf(from) + 7) % 7) + 1;
  return Array.from({ length }, (_, index) => ((weekdayOf(from) + index - 1) % 7) + 1);
}

export const UNCLEAR_HALF = 'could be morning or evening';
export const PART_OF_DAY = '(morning|afternoon|evening|night)s?';

/** `part` is the part of the day that the phrase names, which says whether an hour is am or pm. */
export function readTime(words: Words, part: string | undefined): number[] | undefined {
  const start = words.at;
  const [word] = words.take('(?:at )?(?:12 )?(?:noon|midday|midnight)') ?? [];
  if (word) return [word.endsWith('midnight') ? MIDNIGHT_MINUTE : 12 * 60];
  const [, at, digits, minutes, half, oClock, ownPart = part] =
    words.take(
      `(at |@ ?)?(\\d\\d?)(?:[:.](\\d\\d))?(?: ?([ap])\\.?m\\.?)?( o['’]?clock)?(?: (?:in the|at) ${PART_OF_DAY})?`,
    ) ?? [];
  const isClock = minutes !== undefined && words.since(start).includes(':');
  if (digits === undefined || !(at || isClock || half || oClock)) {
    words.at = start;
    return undefined;
  }
  const hour = Number(digits);
  const typed = quoted(words.since(start));
  if (hour > (half ? 12 : 23) || Number(minutes ?? 0) > 59 || (half && hour === 0))
    throw new UserError(`${typed} is not on the clock.`);
  const byPart =
    ownPart && hour < 12 && !(ownPart === 'night' && hour < 6) && (ownPart === 'morning' ? 'a' : 'p');
  const meant = half ?? byPart;
  if (!meant && !digits.startsWith('0') && hour <= (minutes ? 6 : 12))
    throw new UserError(`${typed} ${UNCLEAR_HALF}. Add am or pm.`);
  const clock = (meant ? (hour % 12) + (meant === 'p' ? 12 : 0) : hour) * 60 + Number(minutes ?? 0);
  if (ownPart && ownPart !== 'night' && (ownPart === 'morning') !== clock < 12 * 60)
    throw new UserError(`${typed} is not in the ${ownPart}.`);
  return [clock];
}

/** A day as it was typed. What is missing is filled in by the first day that fits, from some day on. */
export interface TypedDay {
  year?: number;
  month?: number;
  day?: number;
  weekday?: number;
  /** So many days from today at the least. */
  ahead?: number;
}

export function readDate(words: Words): TypedDay | undefined {
  const start = words.at;
  const [, isoYear, isoMonth, isoDay] = words.take('(\\d{4})-(\\d\\d?)-(\\d\\d?)') ?? [];
  const [day, year] = [`(${ORDINAL}|\\d\\d?)`, '(?:,? (20\\d\\d))?'];
  const [, dayBefore, monthAfter, yearOne] =
    (!isoYear && words.take(`(?:the )?${day} (?:of )?(${MONTH})${year}`)) || [];
  const [, monthBefore, dayAfter, yearTwo] =
    (!isoYear && !dayBefore && words.take(`(${MONTH})\\.? (?:the )?${day}(?! ?[ap]m)${year}`)) || [];
  const typedDay = isoDay ?? dayBefore ?? dayAfter;
  if (!typedDay) return undefined;
  const date = {
    year: Number(isoYear ?? yearOne ?? yearTwo) || undefined,
    month: Number(isoMonth ?? monthOf(monthAfter ?? monthBefore ?? '')),
    day: numberOf(typedDay),
  };
  const exists =
    new Date(Date.UTC(date.year ?? 2000, date.month - 1, date.day)).getUTCMonth() === date.month - 1;
  if (!exists || (date.year ?? 2000) < 1970)
    throw new UserError(`${quoted(words.since(start))} is not on the calendar.`);
  return date;
}

/** Reads the day of a bound, such as "1 March", "tomorrow" or "next monday". */
export function readDay(words: Words): TypedDay | undefined {
  const [near] = words.take('today|now|tomorrow') ?? [];
  if (near) return { ahead: near === 'tomorrow' ? 1 : 0 };
  const [, next, name] = words.take(`(?:(next)|this)? ?(${WEEKDAY}),?`) ?? [];
  const weekday = name ? { weekday: weekdayOf(name), ahead: next ? 1 : 0 } : undefined;
  const date = readDate(words);
  if (date ?? weekday) return { ...weekday, ...date };
  const [end, month] = words.take(`(?:the )?end of (?:(${MONTH})|(?:the |this )?(?:month|year))`) ?? [];
  if (end) return { day: LAST, month: month ? monthOf(month) : end.endsWith('year') ? 12 : undefined };
  const [, day] = words.take(`the (${ORDINAL})(?! (?:of|${WEEKDAY}|day|${WORKING_DAY}))`) ?? [];
  return day ? { day: numberOf(day) } : undefined;
}
