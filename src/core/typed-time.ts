import { DAY, parseDuration, SECOND, tryDuration } from './duration.js';
import { UserError } from './errors.js';
import { WEEKDAY_NAMES } from './repeat/rule.js';
import { UNCLEAR_HALF } from './repeat/words.js';
import { quoted } from './text.js';
import { parseTime, tryTime, wholeSeconds, type Instant, type TimeReading } from './time.js';
import { tryMonths, tryYears, withDaySpelledOut } from './typed-days.js';
import { atMinuteOfDay, calendarDay, checkZone, formatClock, offsetMinutes, plusCalendar } from './zone.js';

type TypedReading = TimeReading & { zone: string; now: Instant };

const FORMS = 'Write it like 2027-01-31 09:00, 3d, "in 2 weeks", "tomorrow 9:00" or friday.';

const NAMED_ZONE = /,? \(?([A-Za-z_]+(?:\/[\w+-]+)+)\)?$/;
const OFFSET_ZONE = / ?(?:UTC|GMT) ?([+-])(\d\d?)(?::?([0-5]\d))?$/i;
const MIDNIGHT = /^(?:at )?(?:12 )?midnight(?: on)?(?: |$)|,? (?:at )?(?:12 )?midnight$/i;
const END_OF_DAY = /^(?:eod|end of (?:the )?day)(?: on)?(?: |$)|,? (?:eod|end of (?:the )?day)$/i;

const UNCLEAR_HOUR = /(?:^| )[1-6]:\d\d(?!:| ?[ap]\.?m)/i;
export const MORNING = 9 * 60;

/** Parses a time at which somebody wants to be told. A day with no time of day means 09:00. */
export async function parseTimeToTell(words: string, { now, zone }: TypedReading): Promise<Instant> {
  const start = await parseTypedTime(words, { now, zone });
  const end = await parseTypedTime(words, { now, zone, endOfDay: true });
  if (start === end) return start;
  // A weekday that is today means today only while its morning is still ahead.
  const morning = atMinuteOfDay(end, MORNING, zone);
  return morning > now ? morning : atMinuteOfDay(start, MORNING, zone);
}

/** Parses a time as a person types it. The result is in whole seconds. */
export async function parseTypedTime(typed: string, given: TypedReading): Promise<Instant> {
  const { text: words, zone = given.zone } = splitOffZone(
    typed
      .trim()
      .replace(/\s+/g, ' ')
      .replace(/^(by|until) /i, '')
      .replace(/\ba fortnight\b/i, '2 weeks'),
  );
  if (/^(hour|dai|week)ly$/i.test(words)) throw new UserError(`${quoted(words)} is not a time. ${FORMS}`);
  if (/^(never|forever|none)$/i.test(words))
    throw new UserError(`${quoted(words)} is not a time, and every watcher ends. The longest life is 1y.`);
  if (UNCLEAR_HOUR.test(words) && !/morning|afternoon|evening|night/i.test(words))
    throw new UserError(`${quoted(words)} ${UNCLEAR_HALF}. Add am or pm, or write the hour with two digits.`);
  const reading = { ...given, zone };
  const { now, endOfDay } = reading;
  const byCalendar = tryMonths(words, now, zone) ?? tryYears(words, now);
  if (byCalendar !== undefined) return wholeSeconds(byCalendar);
  const distance = words.replace(/^(in |\+)/i, '');
  // A number with a short unknown unit is refused here, because chrono would guess: it reads "1M" as a minute.
  if (
    tryDuration(distance) !== undefined ||
    /^(?!20\d{6}$)\d*\.?\d+ ?(?!([ap]m|st|nd|rd|th)$)[a-z]{0,2}$/i.test(distance)
  ) {
    const duration = parseDuration(distance);
    // A short duration is rounded up, so that a timer never ends early. A long one is rounded down, so that
    // 366d is within the cap.
    return wholeSeconds(now + duration + (duration < DAY ? SECOND - 1 : 0));
  }
  if (MIDNIGHT.test(words)) {
    // People mean the midnight that ends the day which they name.
    const day = words
      .replace(MIDNIGHT, '')
      .replace(/^(tonight)?$/i, 'today')
      .replace(/ night$/i, '');
    if (/:|\d ?[ap]m/i.test(day)) throw new UserError(`${quoted(words)} names two times. ${FORMS}`);
    return (await parseTypedTime(day, { ...reading, endOfDay: true })) + SECOND;
  }
  if (END_OF_DAY.test(words))
    return parseTypedTime(words.replace(END_OF_DAY, '') || 'today', { ...reading, endOfDay: true });
  let text = withDaySpelledOut(words, now, zone);
  // "In 3 business days" is at this time of day, as "in 3 days" is.
  if (/^(in|\+|\d).* (business|work|week).*days?$/i.test(words) && !endOfDay)
    text += ` ${formatClock(now, zone)}`;
  const exact = tryTime(text, reading);
  if (exact === undefined) return wholeSeconds(await parseWords(text, reading));
  requireWeekday(text, tryTime(/^.*?\d{4}/.exec(text)?.[0] ?? ''));
  return wholeSeconds(exact);
}

/** Splits off a zone that the text itself names, as in "09:00 Europe/London" and "09:00 UTC+2". */
function splitOffZone(text: string): { text: string; zone?: string } {
  const named = NAMED_ZONE.exec(text);
  if (named?.[1]) return { text: text.slice(0, named.index), zone: checkZone(named[1]) };
  const offset = OFFSET_ZONE.exec(text);
  if (!offset || Number(offset[2]) > 14) return { text };
  return { text: text.slice(0, offset.index), zone: `UTC${offset[1]}${offset[2]}:${offset[3] ?? '00'}` };
}

/** Throws if the text names a weekday on which its date does not fall. `day` is the date's midnight in UTC. */
function requireWeekday(text: string, day: Instant | undefined): void {
  const named = /\b(mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day|s|rs?)?\b/i.exec(text)?.[1]?.toLowerCase();
  const actual = day === undefined ? undefined : WEEKDAY_NAMES[calendarDay(day, 'UTC').weekday - 1];
  if (named && actual && !actual.toLowerCase().startsWith(named))
    throw new UserError(`${quoted(text)} is a ${actual}. Correct the weekday or the date.`);
}

async function parseWords(text: string, reading: TypedReading): Promise<Instant> {
  const refuse = (why: string) => new UserError(`${quoted(text)} ${why}. ${FORMS}`);
  if (text.length > 80) throw refuse('is not a time');
  if (/(^|[^\d:/.-])\d\d?[/.-]\d\d?(?![\d:]| ?[ap]m)/i.test(text)) throw refuse('is ambiguous');

  const { casual } = await import('chrono-node/en');
  const reference = { instant: new Date(reading.now), timezone: offsetMinutes(reading.now, reading.zone) };
  const [result] = casual.parse(text, reference, { forwardDate: true });
  // chrono skips what it does not understand: "next fridy at 5pm" would be today.
  if (!result || result.end || result.text.replace(/^(on|at) /i, '') !== text.replace(/^(on|at) /i, ''))
    throw refuse('is not a time that can be read whole');

  const { start } = result;
  if (start.isCertain('timezoneOffset')) {
    if (/\b(now|in \S+ \w+|utc|gmt)$|[+-]\d\d:?\d\d$/i.test(text)) return start.date().getTime();
    throw new UserError(
      (name) =>
        `${quoted(text)} names its zone by an abbreviation, which is ambiguous; use ${name('timezone')}. ${FORMS}`,
    );
  }
  const hasClock = start.isCertain('hour');
  const hasDay = start.isCertain('day') || start.isCertain('weekday');
  if (!hasDay && !hasClock) throw refuse('names no day');
  if (!hasClock && /morning|afternoon|evening|night|weekend/i.test(text)) throw refuse('names no exact time');
  let hour = start.get('hour') ?? 0;
  const isAtNight = /\b(to)?night\b/i.test(text);
  // chrono takes "night at 2" for the afternoon.
  if (hasClock && isAtNight && hour >= 12 && hour < 18 && !/p\.?m|\b1[3-7]:/i.test(text)) hour -= 12;
  const isSmallHour = isAtNight && hour < 6;
  if (
    hasClock &&
    hour <= 12 &&
    !isSmallHour &&
    !start.isCertain('meridiem') &&
    !/:|noon|midnight/i.test(text)
  ) {
    throw refuse('could be morning or evening');
  }

  const parts = [hour, start.get('minute'), start.get('second')];
  const clock = hasClock ? ` ${parts.map((part) => String(part ?? 0).padStart(2, '0')).join(':')}` : '';
  const day = Date.UTC(start.get('year') ?? 0, (start.get('month') ?? 1) - 1, start.get('day') ?? 1);
  const on = (date: number) => parseTime(new Date(date).toISOString().slice(0, 10) + clock, reading);
  if (start.isCertain('day') && start.isCertain('weekday')) requireWeekday(text, day);
  // Once noon is past, chrono puts today's day and month in the next year.
  if (start.isCertain('day') && !start.isCertain('year')) {
    const yearBefore = plusCalendar(day, { months: -12 }, 'UTC');
    if (on(yearBefore) > reading.now) return on(yearBefore);
  }
  if (isSmallHour) return on(day + DAY);
  if (start.isCertain('day') || !start.isCertain('weekday') || /next|last|this|past/i.test(text))
    return on(day);
  // A bare weekday means its next occurrence that is still ahead, whatever the time of day is now.
  return [day - 7 * DAY, day].map(on).find((moment) => moment > reading.now) ?? on(day + 7 * DAY);
}
