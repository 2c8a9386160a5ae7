// This file reads the typed days that chrono-node does not know, or gets wrong.
import type { Instant } from './time.js';
import { calendarDay, plusCalendar } from './zone.js';

const NUMBERS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const AMOUNT = `(\\d{1,4}|an?|${NUMBERS.join('|')})`;
const MONTHS = new RegExp(`^(?:in |\\+)?${AMOUNT} ?(?:mos?|mths?|months?)(?: from now)?$`, 'i');
const YEARS = new RegExp(`^(?:in |\\+)?${AMOUNT} ?(?:y|yrs?|years?)(?: from now)?$`, 'i');
const BUSINESS_DAYS = new RegExp(
  `^(?:(?:in |within |\\+)?${AMOUNT} |(?:the )?next )(?:business|work(?:ing)?|week) ?days?\\b(?: from now)?`,
  'i',
);
const DAY_AFTER_TOMORROW = /\b(?:the )?day after tomorrow\b/i;
const WEEKDAY =
  /\b(this|last|past) (mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day|s|rs?)?\b(?! of| in| \d+(?:st|nd|rd|th)? [a-z]{3})/i;
const DAY_OF_MONTH = /^(?:on )?(?:the )?(\d\d?)(?:st|nd|rd|th)\b(?=$|,? (?:at )?\d\d?(?::| ?[ap]m))/i;
const END_OF_YEAR = /^(?:the )?end of (?:the |this )?year\b/i;
/** Matches a date as openssl prints a certificate's expiry: "Jan 31 09:00:00 2027". */
const YEAR_AFTER_CLOCK = /^([a-z]{3} \d\d?) (\d\d:\d\d:\d\d) (\d{4})\b/i;
const WITHOUT_DASHES = /^(20\d\d)(\d\d)(\d\d)$/;
const WEEKDAYS = 'mon tue wed thu fri sat sun'.split(' ');
const SATURDAY = 6;
const MOST_YEARS = 1000;

const amountOf = (word = 'one') =>
  /^\d/.test(word) ? Number(word) : NUMBERS.indexOf(word.toLowerCase()) + 1 || 1;

/** Reads "in 3 months" by the calendar: a month after 31 January is 28 February. */
export function tryMonths(text: string, now: Instant, zone: string): Instant | undefined {
  const match = MONTHS.exec(text);
  return match && amountOf(match[1]) > 0
    ? plusCalendar(now, { months: amountOf(match[1]) }, zone)
    : undefined;
}

/**
 * Reads "in 4 years", leap days included. It counts in UTC, so that a change of the clocks cannot put 1y past
 * the 366-day cap.
 */
export function tryYears(text: string, now: Instant): Instant | undefined {
  const match = YEARS.exec(text);
  const years = match ? amountOf(match[1]) : 0;
  return years > 0 && years <= MOST_YEARS ? plusCalendar(now, { months: 12 * years }, 'UTC') : undefined;
}

/** Adds days, counting only Monday to Friday. Public holidays are not known. */
function plusBusinessDays(now: Instant, days: number, zone: string): Instant {
  let ahead = 0;
  const { weekday } = calendarDay(now, zone);
  for (let left = days; left > 0;) if (((weekday - 1 + ++ahead) % 7) + 1 < SATURDAY) left--;
  return plusCalendar(now, { days: ahead }, zone);
}

/** "This Friday" may be today; "last Friday" may not. */
function weekdayMeant(which: string, name: string, now: Instant, zone: string): Instant {
  const ahead = (WEEKDAYS.indexOf(name.toLowerCase()) + 8 - calendarDay(now, zone).weekday) % 7;
  return plusCalendar(now, { days: /this/i.test(which) ? ahead : ahead - 7 }, zone);
}

/** Finds the first date, from today on, whose day of the month is `number`. */
function nextNumbered(number: number, now: Instant, zone: string): Instant | undefined {
  const days = Array.from({ length: 62 }, (_, index) => plusCalendar(now, { days: index }, zone));
  return days.find((day) => parseInt(calendarDay(day, zone).text) === number);
}

/** Rewrites phrases such as "next business day", "this Friday" and "the 15th" as full dates. */
export function withDaySpelledOut(text: string, now: Instant, zone: string): string {
  const spelled = (day: Instant) => calendarDay(day, zone).text;
  return text
    .replace(BUSINESS_DAYS, (_all, amount?: string) => spelled(plusBusinessDays(now, amountOf(amount), zone)))
    .replace(WEEKDAY, (_all, which: string, name: string) => spelled(weekdayMeant(which, name, now, zone)))
    .replace(DAY_OF_MONTH, (all, number: string) => {
      const day = nextNumbered(Number(number), now, zone);
      return day === undefined ? all : spelled(day);
    })
    .replace(END_OF_YEAR, () => `${spelled(now).slice(-4)}-12-31`)
    .replace(YEAR_AFTER_CLOCK, '$1 $3 $2')
    .replace(WITHOUT_DASHES, '$1-$2-$3')
    .replace(DAY_AFTER_TOMORROW, () => spelled(plusCalendar(now, { days: 2 }, zone)));
}
