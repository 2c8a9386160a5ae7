import { MINUTE, SECOND } from './duration.js';
import { UserError } from './errors.js';
import { quoted } from './text.js';
import { fromWallClock } from './zone.js';
import { memoised } from './values.js';

/** Milliseconds since 1970, UTC. */
export type Instant = number;

export interface TimeReading {
  /** The zone of a time that has no offset. Default: UTC. */
  zone?: string;
  /** A date with no time means the last second of that day, not the first. */
  endOfDay?: boolean;
}

const STAMP =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(?:(Z|UTC|GMT)|([+-])(\d\d)(?::?(\d\d))?)?)?$/i;
// This matches our own timestamps on days 1 to 28. `Date.parse` is much quicker, but would accept 30 February.
const PLAIN_STAMP = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?Z$/;
const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const DAY_THEN_MONTH = /^(?:[a-z]{3,9},? )?(?<day>\d\d?)\.?[ -](?<month>[a-z]{3,9})\.?[ -](?<year>\d{4})/i;
const MONTH_THEN_DAY = /^(?:[a-z]{3,9},? )?(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})/i;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})/;

/** Rewrites other spellings of a full date so that the year comes first. */
function yearFirst(text: string): string {
  const named = DAY_THEN_MONTH.exec(text) ?? MONTH_THEN_DAY.exec(text);
  if (named?.groups) {
    const { year, month = '', day } = named.groups;
    const number = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
    return `${year}-${number}-${day}${text.slice(named[0].length)}`;
  }
  return text.replace(YEAR_LAST, (date, first: string, second: string, year: string) => {
    if (Number(first) > 12) return `${year}-${second}-${first}`;
    if (Number(second) > 12 || Number(first) === Number(second)) return `${year}-${first}-${second}`;
    throw new UserError(
      `${quoted(date)} is ambiguous: the day or the month could come first. Write it as YYYY-MM-DD.`,
    );
  });
}

/** A full date with an optional time; undefined if the text has another form. Throws if no such moment exists. */
export function tryTime(text: string, reading?: TimeReading): Instant | undefined {
  return PLAIN_STAMP.test(text) ? Date.parse(text) : tryOtherForms(text, reading);
}

function tryOtherForms(
  text: string,
  { zone = 'UTC', endOfDay = false }: TimeReading = {},
): Instant | undefined {
  const match = STAMP.exec(text) ?? (text.length < 80 ? STAMP.exec(yearFirst(text.trim())) : null);
  if (!match) return undefined;
  const [
    ,
    year,
    month,
    day,
    hours,
    minutes = 0,
    seconds = 0,
    fraction = '',
    half,
    utc,
    sign,
    offsetHours = 0,
    offsetMinutes = 0,
  ] = match;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hours ?? 0);
  const midnight = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  const exists =
    Number(year) >= 1900 &&
    midnight.getUTCMonth() === Number(month) - 1 &&
    Number(hours ?? 0) <= (half ? 12 : 23) &&
    Number(minutes) < 60 &&
    Number(seconds) < 60 &&
    Number(offsetHours) <= 14 &&
    Number(offsetMinutes) < 60;
  if (!exists)
    throw new UserError(`${quoted(text)} is not on the calendar or the clock. Check each of its numbers.`);

  const wholeDay = hours === undefined;
  const secondOfDay = wholeDay && endOfDay ? 86_399 : (hour * 60 + Number(minutes)) * 60 + Number(seconds);
  const wallClock = midnight.getTime() + secondOfDay * SECOND + Number(fraction.padEnd(3, '0').slice(0, 3));
  if (sign)
    return wallClock - Number(`${sign}1`) * (Number(offsetHours) * 60 + Number(offsetMinutes)) * MINUTE;
  return utc || zone === 'UTC' ? wallClock : fromWallClock(wallClock, zone, { exact: !wholeDay });
}

export function parseTime(text: string, reading?: TimeReading): Instant {
  const instant = tryTime(text, reading);
  if (instant === undefined)
    throw new UserError(`${quoted(text)} is not a time. Write it like 2027-01-31T09:00:00Z.`);
  return instant;
}

/** Parses a time from a file that has not been validated. An invalid value gives undefined. */
export function timeIfValid(value: unknown): Instant | undefined {
  try {
    return typeof value === 'string' ? tryTime(value) : undefined;
  } catch {
    return undefined;
  }
}

export function preciseStamp(instant: Instant): string {
  return new Date(instant).toISOString();
}

/** Formats a time in whole seconds, because jq's `fromdate` cannot read fractions. */
export const stamp = memoised((instant: Instant) => `${preciseStamp(instant).slice(0, -5)}Z`);

export function wholeSeconds(instant: Instant): Instant {
  return Math.floor(instant / SECOND) * SECOND;
}
