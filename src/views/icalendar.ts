import ical, { ICalAlarmType } from 'ical-generator';
import type { Instant } from '../core/time.js';
import type { CalendarItem } from './calendar.js';

const LINE_BYTES = 75;
/** A calendar must hold at least one component, and a zone shows nothing. */
const UTC_ZONE = [
  'BEGIN:VTIMEZONE',
  'TZID:UTC',
  'BEGIN:STANDARD',
  'DTSTART:19700101T000000',
  'TZOFFSETFROM:+0000',
  'TZOFFSETTO:+0000',
  'END:STANDARD',
  'END:VTIMEZONE',
];

/** Folds a long line, but never inside an escape such as `\n`: Google Calendar is reported to drop such an event. */
function fold(line: string): string {
  const parts = [''];
  for (const [unit] of line.matchAll(/\\?./gsu)) {
    const longer = `${parts.at(-1)}${unit}`;
    if (Buffer.byteLength(longer) > LINE_BYTES) parts.push(` ${unit}`);
    else parts[parts.length - 1] = longer;
  }
  return parts.join('\r\n');
}

/**
 * Writes times in UTC or as whole days. Given a zone, the library writes no definition of the zone, and
 * calendar apps are then hours off.
 */
export function toICalendar(items: readonly CalendarItem[], now: Instant): string {
  const calendar = ical({ name: 'watchers', prodId: { company: 'watchers', product: 'watchers' } });
  for (const { uid, title, next, at, day, alarms, sequence, url } of items) {
    calendar.createEvent({
      id: uid,
      sequence,
      stamp: new Date(now),
      start: new Date(day ?? at),
      allDay: day !== null,
      summary: title,
      description: next || null,
      url,
      alarms: alarms.map((alarm) => ({ type: ICalAlarmType.display, trigger: new Date(alarm) })),
    });
  }
  const lines = calendar.toString().replaceAll('\r\n ', '').split('\r\n');
  if (items.length === 0) lines.splice(-1, 0, ...UTC_ZONE);
  return `${lines.map(fold).join('\r\n')}\r\n`;
}
