// This file computes the dates of a repeat. Days are counted on UTC's calendar, and put into their zone last.

import { DAY, MINUTE, SECOND } from '../duration.js';
import { UserError } from '../errors.js';
import { quoted } from '../text.js';
import type { Instant } from '../time.js';
import { formatLocal, fromWallClock, localDay, offsetMinutes, plusCalendar } from '../zone.js';
import { parseTypedRepeat, type TypedRepeat } from './grammar.js';
import { LAST, MIDNIGHT_MINUTE, WEEKDAY_NAMES, type DayInMonth, type Repeat } from './rule.js';
import type { TypedDay } from './words.js';

/** A day's midnight, as if its zone were UTC. */
type Day = number;

const dayOf = (at: Instant, zone: string): Day => Date.parse(localDay(at, zone).date);
const weekdayOfDay = (day: Day) => new Date(day).getUTCDay() || 7;
const monthNumber = (day: Day) => 12 * new Date(day).getUTCFullYear() + new Date(day).getUTCMonth();
const wallClockOf = (at: Instant, zone: string) => at + offsetMinutes(at, zone) * MINUTE;
const inZone = (wallClock: number, zone: string) => fromWallClock(wallClock, zone, { exact: false });

/** A missing 31st is the month's last day. */
function dayIn(month: number, { nth, of }: DayInMonth): Day {
  const first = Date.UTC(0, month - 12 * 1900, 1);
  const length = (Date.UTC(0, month - 12 * 1900 + 1, 1) - first) / DAY;
  const fitting = Array.from({ length }, (_, index) => first + index * DAY).filter(
    (day) => of === 'day' || (of === 'working day' ? weekdayOfDay(day) <= 5 : weekdayOfDay(day) === of),
  );
  return (fitting[nth - 1] ?? fitting.at(-1)) as Day;
}

/** The days of the period that lies so many units after that of the first day. */
function daysOf({ unit, weekdays, days, month }: Repeat, first: Day, units: number): Day[] {
  if (unit === 'day') return [first + units * DAY];
  if (unit === 'week')
    return (weekdays ?? [weekdayOfDay(first)]).map(
      (weekday) => first + (7 * units + weekday - weekdayOfDay(first)) * DAY,
    );
  const start = monthNumber(first) + (month ? month - 1 - new Date(first).getUTCMonth() : 0);
  const own: DayInMonth = { nth: new Date(first).getUTCDate(), of: 'day' };
  return (days ?? [own])
    .map((day) => dayIn(start + units * (unit === 'year' ? 12 : 1), day))
    .sort((a, b) => a - b);
}

const LONGEST_UNIT = { minute: MINUTE, day: DAY, week: 7 * DAY, month: 31 * DAY, year: 366 * DAY };

/** No two dates of a repeat are further apart than this. */
export const longestGap = ({ unit, every }: Repeat) =>
  every * LONGEST_UNIT[unit] + (unit === 'minute' ? 0 : 7 * DAY);

/** Yields the dates after `after`. They are counted from `first`, so that the 31st comes back after February. */
export function* datesOf(
  repeat: Repeat,
  first: Instant,
  homeZone: string,
  after: Instant,
): Generator<Instant> {
  const { unit, every, times, zone = homeZone } = repeat;
  const until = repeat.until === undefined ? Infinity : inZone(repeat.until, zone) + MINUTE;
  const firstDay = dayOf(first, zone);
  const passed = Math.floor((after - first) / (every * LONGEST_UNIT[unit]));
  let latest = Math.max(after, first - 1);
  for (let period = Math.max(0, passed - 1); ; period++) {
    const dates =
      unit === 'minute'
        ? [first + period * every * MINUTE]
        : daysOf(repeat, firstDay, period * every).flatMap(
            (day) =>
              times?.map((time) => inZone(day + time * MINUTE, zone)) ??
              plusCalendar(first, { days: (day - firstDay) / DAY }, zone),
          );
    for (const date of dates) {
      if (!(date < until)) return;
      if (date > latest) yield (latest = date);
    }
  }
}

function plusInterval(at: Instant, { unit, every }: Pick<Repeat, 'unit' | 'every'>, zone: string): Instant {
  if (unit === 'minute') return at + every * MINUTE;
  const size = every * { day: 1, week: 7, month: 1, year: 12 }[unit];
  return plusCalendar(at, unit === 'day' || unit === 'week' ? { days: size } : { months: size }, zone);
}

/** The first day from `from` on that fits what was typed. */
function dayMeant({ year, month, day, weekday, ahead = 0 }: TypedDay, from: Day, today: Day): Day {
  const fits = (each: Day) =>
    (!month || new Date(each).getUTCMonth() === month - 1) &&
    (day
      ? new Date(each + (day === LAST ? DAY : 0)).getUTCDate() === Math.abs(day)
      : !weekday || weekdayOfDay(each) === weekday);
  let meant = year
    ? Date.UTC(year, (month ?? 1) - 1, day)
    : day || weekday
      ? Math.max(from, today + ahead * DAY)
      : today + ahead * DAY;
  while (!fits(meant)) meant += DAY;
  if (weekday && weekdayOfDay(meant) !== weekday)
    throw new UserError(
      `${new Date(meant).toISOString().slice(0, 10)} is a ${WEEKDAY_NAMES[weekdayOfDay(meant) - 1]}. Correct the weekday or the date.`,
    );
  return meant;
}

const lastMoment = (until: NonNullable<TypedRepeat['until']>, from: Day, today: Day) =>
  dayMeant(until, from, today) + (until.time ?? MIDNIGHT_MINUTE - 1) * MINUTE;

/** Reads a repeat as the ledger holds it. Its end, if it has one, is a whole date. */
export function parseRepeat(stored: string): Repeat {
  const { repeat, starting, until, span, count: most } = parseTypedRepeat(stored);
  if (starting || span || most || (until && !until.year))
    throw new UserError(
      `${quoted(stored)} has a bound that depends on when it was written. Give its end as "until 2027-06-30".`,
    );
  return until ? { ...repeat, until: lastMoment(until, 0, 0) } : repeat;
}

export interface Schedule {
  repeat: Repeat;
  /** The date from which the others are counted. It may have passed. */
  first: Instant;
  /** The next date. */
  due: Instant;
}

interface Setting {
  now: Instant;
  zone: string;
  /** The second of the day, for a repeat that names no time. */
  usualTime: number;
  /** The first date, if that is given apart. */
  due?: Instant;
}

function firstOfRepeat(
  { repeat, starting = {} }: TypedRepeat,
  { now, usualTime }: Setting,
  zone: string,
): Instant {
  const today = dayOf(now, zone);
  // A start of a few days ago is not the same day of next year.
  const day = dayMeant(starting, 0, starting.month ? today - 31 * DAY : today);
  const isLater = day !== today || starting.time !== undefined;
  if (repeat.unit === 'minute' && !isLater) return Math.floor(now / MINUTE + repeat.every) * MINUTE;
  const time = repeat.times?.[0] ?? starting.time;
  const start = inZone(
    day + (time === undefined ? usualTime * SECOND : Math.min(time, MIDNIGHT_MINUTE - 1) * MINUTE),
    zone,
  );
  if (!(repeat.weekdays ?? repeat.days)) return start;
  // "Every other monday" starts with the next Monday, whichever week that is in.
  const [first = start] = datesOf({ ...repeat, every: 1 }, start, zone, day < today ? 0 : now);
  return repeat.times?.[0] === MIDNIGHT_MINUTE ? first - MINUTE : first;
}

/** Fixes a typed repeat's first date and its end. */
export function scheduleFor(typed: TypedRepeat, setting: Setting): Schedule {
  const { repeat, until, span, count: most } = typed;
  const { now } = setting;
  const zone = repeat.zone ?? setting.zone;
  const first = setting.due ?? firstOfRepeat(typed, setting, zone);
  const [due = first] = setting.due === undefined ? datesOf(repeat, first, zone, now) : [];
  const from = dayOf(typed.starting ? Math.max(now, first) : now, zone);
  let end = until && lastMoment(until, from, dayOf(now, zone));
  if (span ?? most) {
    const stop = span ? plusInterval(due, span, zone) : Infinity;
    let [last, left] = [due, (most ?? Infinity) - 1];
    for (const date of datesOf(repeat, first, zone, due)) {
      if (date >= stop || left-- <= 0) break;
      last = date;
    }
    end = Math.floor(wallClockOf(last, zone) / MINUTE) * MINUTE;
  }
  if (end !== undefined && end + MINUTE <= wallClockOf(due, zone))
    throw new UserError(`it ends before its first date, ${formatLocal(due, zone)}. Give a later "until".`);
  return { repeat: end === undefined ? repeat : { ...repeat, until: end }, first, due };
}

/** Names the weekday or the day that a plain interval takes from its first date, so that moving one date moves no other. */
export function spelledOut({ repeat, first }: Schedule, zone: string): Repeat {
  const day = new Date(dayOf(first, repeat.zone ?? zone));
  if (repeat.unit === 'week') return { weekdays: [weekdayOfDay(day.getTime())], ...repeat };
  const days: DayInMonth[] = [{ nth: day.getUTCDate(), of: 'day' }];
  if (repeat.unit === 'year') return { days, month: day.getUTCMonth() + 1, ...repeat };
  return repeat.unit === 'month' ? { days, ...repeat } : repeat;
}
