// A repeat as it is understood, and as it is said back. What is said back is also what the ledger stores.

import { MINUTE } from '../duration.js';
import { count } from '../text.js';

export const WEEKDAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WORKING_DAYS = [1, 2, 3, 4, 5];
export const LAST = -1;
/** People mean the midnight that ends the day which they name. */
export const MIDNIGHT_MINUTE = 24 * 60;

/** The nth day of a month, counting all days, working days, or one weekday, which is 1 for Monday. */
export interface DayInMonth {
  nth: number;
  of: 'day' | 'working day' | number;
}

/** What a repeat leaves out is as in its first date. */
export interface Repeat {
  unit: 'minute' | 'day' | 'week' | 'month' | 'year';
  every: number;
  weekdays?: number[];
  days?: DayInMonth[];
  /** 1 is January. */
  month?: number;
  /** Minutes of the day. */
  times?: number[];
  /** The last moment, as the zone's clocks show it, counted as if those were UTC's. */
  until?: number;
  zone?: string;
  /** The next date is counted from when the last was completed. */
  afterDone?: true;
}

const listOf = (words: string[]) => words.join(', ').replace(/, (?!.*, )/, ' and ');
const SPELT = ['first', 'second', 'third', 'fourth'];
const ordinal = (nth: number) =>
  `${nth}${(nth > 10 && nth < 14 ? '' : ['', 'st', 'nd', 'rd'][nth % 10]) || 'th'}`;

function dayInWords({ nth, of }: DayInMonth): string {
  if (of === 'day' && nth !== LAST) return ordinal(nth);
  return `${nth === LAST ? 'last' : (SPELT[nth - 1] ?? ordinal(nth))} ${typeof of === 'number' ? WEEKDAY_NAMES[of - 1] : of}`;
}

const clockOf = (minute: number) =>
  minute === MIDNIGHT_MINUTE ? 'midnight' : new Date(minute * MINUTE).toISOString().slice(11, 16);

function daysInWords({ unit, every, weekdays, days, month, afterDone }: Repeat): string {
  const [amount, name] = unit === 'minute' && every % 60 === 0 ? [every / 60, 'hour'] : [every, unit];
  if (afterDone) return `${count(amount, name)} after done`;
  const interval = `every ${amount === 1 ? name : `${amount} ${name}s`}`;
  if (weekdays) {
    const named = listOf(weekdays.map((day) => WEEKDAY_NAMES[day - 1] ?? ''));
    if (every > 1) return `${interval} on ${named}`;
    return `every ${String(weekdays) === String(WORKING_DAYS) ? 'weekday' : named}`;
  }
  if (!days) return interval;
  return `${interval} on the ${listOf(days.map(dayInWords))}${month ? ` of ${MONTH_NAMES[month - 1]}` : ''}`;
}

/** Says a repeat in words that parse to the same repeat. */
export function sayRepeat(repeat: Repeat): string {
  const { times, until, zone } = repeat;
  const last =
    until === undefined
      ? ''
      : new Date(until).toISOString().slice(0, 16).replace('T', ' ').replace(' 23:59', '');
  return [daysInWords(repeat), times && `at ${listOf(times.map(clockOf))}`, last && `until ${last}`, zone]
    .filter(Boolean)
    .join(' ');
}
