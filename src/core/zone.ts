import type * as Luxon from 'luxon';
import { DAY, formatRelative } from './duration.js';
import { UserError } from './errors.js';
import { onFirstUse } from './on-first-use.js';
import { quoted } from './text.js';
import { memoised } from './values.js';

const luxon = onFirstUse<typeof Luxon>('luxon');

/** The name that luxon gives the machine's own zone. */
export const SYSTEM_ZONE = 'system';

export function checkZone(zone: string): string {
  // Luxon also knows a zone's aliases, but asking it loads ICU's formatters, which an idle sweep has no other use for.
  if (
    zone === 'UTC' ||
    Intl.supportedValuesOf('timeZone').includes(zone) ||
    luxon().IANAZone.isValidZone(zone)
  )
    return zone;
  throw new UserError(`${quoted(zone)} is not a time zone. Use a name such as Europe/Berlin or UTC.`);
}

function inZone(instant: number, zone: string): Luxon.DateTime {
  // Naming a locale saves luxon from asking ICU for the system's locale, which takes half the time of its first call.
  return luxon().DateTime.fromMillis(instant, { zone, locale: 'en-US' });
}

/** Luxon asks ICU anew each time, which is slow. Node reads the system's zone again only when `TZ` is set. */
const systemZoneName = memoised((_variable: string | undefined) => inZone(0, SYSTEM_ZONE).zoneName ?? 'UTC');

export const zoneName = (zone: string): string =>
  zone === SYSTEM_ZONE ? systemZoneName(process.env.TZ) : zone;

export function offsetMinutes(instant: number, zone: string): number {
  return inZone(instant, zone).offset;
}

/** The instant at which clocks in `zone` show what UTC clocks show at `wallClock`. */
export function fromWallClock(wallClock: number, zone: string, { exact }: { exact: boolean }): number {
  const shown = inZone(wallClock, 'UTC');
  const local = shown.setZone(zone, { keepLocalTime: true });
  const readings = local.getPossibleOffsets();
  const text = `${shown.toFormat('yyyy-MM-dd HH:mm')} in ${zoneName(zone)}`;
  if (exact && (local.hour !== shown.hour || local.minute !== shown.minute)) {
    throw new UserError(`${text} does not exist: the clocks skip it. Pick another time.`);
  }
  if (exact && readings.length > 1) {
    const offsets = readings.map((reading) => reading.toFormat('ZZ')).join(' or ');
    throw new UserError(`${text} happens twice as the clocks go back. Add the offset: ${offsets}.`);
  }
  return Math.min(...readings.map((reading) => reading.toMillis()));
}

export function minusCalendarDays(instant: number, days: number, zone: string): number {
  return days === 0 || zone === 'UTC'
    ? instant - days * DAY
    : inZone(instant, zone).minus({ days }).toMillis();
}

export function minuteOfDay(instant: number, zone: string): number {
  const local = inZone(instant, zone);
  return local.hour * 60 + local.minute;
}

/** Formats a time like "Tue 2027-01-12 10:00 Asia/Tokyo". */
export function formatLocal(instant: number, zone: string): string {
  return `${inZone(instant, zone).toFormat('ccc yyyy-MM-dd HH:mm')} ${zoneName(zone)}`;
}

/** Formats a time like "10:00". */
export function formatClock(instant: number, zone: string): string {
  return inZone(instant, zone).toFormat('HH:mm');
}

/** The first time after `instant` at which the zone's clocks show this minute of the day. */
export function nextMinuteOfDay(minute: number, instant: number, zone: string): number {
  const today = atMinuteOfDay(instant, minute, zone);
  return today > instant ? today : atMinuteOfDay(plusCalendar(instant, { days: 1 }, zone), minute, zone);
}

export function plusCalendar(
  instant: number,
  span: { days?: number; months?: number },
  zone: string,
): number {
  return inZone(instant, zone).plus(span).toMillis();
}

/** `weekday` is 1 for Monday, and `text` is like "31 Jan 2027". */
export function calendarDay(instant: number, zone: string): { weekday: number; text: string } {
  const local = inZone(instant, zone);
  return { weekday: local.weekday, text: local.toFormat('d LLL yyyy') };
}

/** `date` is like "2027-01-31", and `weekday` is 1 for Monday. */
export function localDay(instant: number, zone: string): { date: string; weekday: number } {
  const local = inZone(instant, zone);
  return { date: local.toFormat('yyyy-MM-dd'), weekday: local.weekday };
}

/** Formats a time like "Tue 12 Jan 10:00". */
export function formatShort(instant: number, zone: string): string {
  return inZone(instant, zone).toFormat('ccc dd LLL HH:mm');
}

/** The time on the day of `instant` at which the zone's clocks show this minute. */
export function atMinuteOfDay(instant: number, minute: number, zone: string): number {
  return inZone(instant, zone)
    .set({ hour: Math.floor(minute / 60), minute: minute % 60, second: 0, millisecond: 0 })
    .toMillis();
}

export function calendarDaysBetween(from: number, to: number, zone: string): number {
  return (Date.parse(localDay(to, zone).date) - Date.parse(localDay(from, zone).date)) / DAY;
}

/** Formats the distance from now as `formatRelative` does, but counts days as a calendar does. */
export function formatDistance(moment: number, now: number, zone: string): string {
  const rounded = formatRelative(moment, now);
  if (!/\dd\b/.test(rounded)) return rounded;
  const days = calendarDaysBetween(now, moment, zone);
  return days > 0 ? `in ${days}d` : `${-days}d ago`;
}

/** Formats a day like "Fri 8 Jan", with its year if that is not the present one. */
export function shortDay(instant: number, zone: string, now: number): string {
  const { date } = localDay(instant, zone);
  const text = new Date(date).toUTCString().replace(/, 0?/, ' ').split(' ');
  return text.slice(0, date.slice(0, 4) === localDay(now, zone).date.slice(0, 4) ? 3 : 4).join(' ');
}
