// This file holds the changes that `ledger add` and `ledger update` make to a loop's dates.

import { DAY, parseDuration, SECOND } from '../../core/duration.js';
import { UserError, withField } from '../../core/errors.js';
import type { Loop } from '../../core/loop.js';
import { occurrences, repeatOf } from '../../core/occurrences.js';
import { datesOf, scheduleFor, spelledOut } from '../../core/repeat/dates.js';
import { parseTypedRepeat, type TypedRepeat } from '../../core/repeat/grammar.js';
import { sayRepeat, type Repeat } from '../../core/repeat/rule.js';
import type { LoopChanges } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { parseTime, preciseStamp, stamp, timeIfValid, type Instant } from '../../core/time.js';
import { MORNING } from '../../core/typed-time.js';
import { withoutUndefined } from '../../core/values.js';
import {
  atMinuteOfDay,
  calendarDaysBetween,
  localDay,
  minuteOfDay,
  plusCalendar,
  zoneName,
} from '../../core/zone.js';
import type { TypedInput } from '../typed-input.js';

const MOST_LEADS = 20;
const LONGEST_LEAD = 3660;

function leadDays(typed: readonly string[]): number[] {
  const days = typed
    .flatMap((each) => each.trim().split(/\s*[,;]\s*|(?<=[a-z])\s+(?:and\s+)?(?=\d)/i))
    .map((text) => {
      const months = /^\s*(\d+) ?(mos?|months?)\s*$/i.exec(text)?.[1];
      const amount = months ? 30 * Number(months) : parseDuration(text, { zero: true }) / DAY;
      if (!Number.isInteger(amount) || amount > LONGEST_LEAD)
        throw new UserError(
          `${quoted(text)} is not a whole number of days up to ${LONGEST_LEAD}. Write it like 90d,30d.`,
        );
      return amount;
    });
  if (days.length > MOST_LEADS) throw new UserError(`there are more than ${MOST_LEADS}. Give fewer.`);
  return [...new Set(days)].sort((a, b) => b - a);
}

/** Whether a repeating loop has this date anyway. Going back to 28 February must not move the 31st of later months. */
function isDateOf(loop: Loop, at: Instant, zone: string): boolean {
  for (const date of occurrences({ ...loop, due: loop.repeat_from }, loop.due_zone ?? zone))
    if (date >= at) return date === at;
  return false;
}

const END_OF_DAY = DAY / SECOND - 1;

/**
 * Gives a loop its repeat. A repeat that names its days or its start also gives the due date, unless that was typed too.
 * Returns the date from which the later ones are then counted.
 */
export function setRepeat(
  loop: Loop,
  typed: TypedRepeat,
  { now, zone: own }: TypedInput,
  hasDue: boolean,
): string | undefined {
  const { starting, repeat: asked } = typed;
  const zone = asked.zone ?? loop.due_zone ?? own;
  if (asked.unit === 'minute' && !loop.reminder)
    throw new UserError('only a reminder repeats in hours or minutes. See: watchers remind --help');
  if (asked.afterDone && loop.reminder)
    throw new UserError('"after done" is for a loop, which is completed. See: watchers ledger add --help');
  if (hasDue && starting)
    throw new UserError('"starting" and the due date both give the first date. Keep one.');
  const keepsDue = hasDue || (loop.due ? !(starting ?? asked.weekdays ?? asked.days ?? asked.times) : false);
  if (!loop.due && !loop.reminder && !(starting ?? asked.weekdays ?? asked.days ?? asked.times))
    return undefined;
  const times =
    asked.times ??
    (loop.reminder && asked.unit !== 'minute'
      ? [loop.due ? minuteOfDay(parseTime(loop.due), zone) : MORNING]
      : undefined);
  const schedule = scheduleFor(
    { ...typed, repeat: withoutUndefined({ ...asked, times }) as Repeat },
    {
      now,
      zone,
      usualTime: loop.reminder ? MORNING * 60 : END_OF_DAY,
      due: keepsDue ? timeIfValid(loop.due) : undefined,
    },
  );
  if (loop.reminder) loop.repeat_every = sayRepeat(spelledOut(schedule, zone));
  else if (starting ?? schedule.repeat.until) loop.repeat_every = sayRepeat(schedule.repeat);
  if (asked.zone) loop.due_zone = asked.zone;
  if (keepsDue) return undefined;
  loop.due = stamp(schedule.due);
  return stamp(schedule.first);
}

/** Reads the typed dates, and returns the change to make once the ledger is locked. */
export async function datesFrom(
  { due, lead, repeat, timezone }: LoopChanges,
  input: TypedInput,
): Promise<(loop: Loop) => void> {
  // A bare date means the end of that day: "needed by Friday" lasts until Friday is over.
  const dueAt =
    due === undefined || due === 'none' ? undefined : await input.time('due', due, { endOfDay: true });
  const typedLeads = [lead ?? []].flat();
  const leads =
    lead === undefined || String(lead) === 'none' ? [] : withField('lead', () => leadDays(typedLeads));
  const typed =
    repeat === undefined || repeat === 'none'
      ? undefined
      : withField('repeat', () => parseTypedRepeat(repeat));
  const isBareDay = due !== undefined && dueAt !== undefined && dueAt !== (await input.time('due', due));
  // A reminder that is moved to another day keeps its time of day.
  const withTimeOfDay = (at: Instant, { reminder, due: former }: Loop) =>
    isBareDay && reminder && former
      ? atMinuteOfDay(at, minuteOfDay(parseTime(former), input.zone), input.zone)
      : at;
  return (loop) => {
    if ((due ?? lead ?? repeat) === undefined) return;
    const staysInStep = repeat === undefined && dueAt !== undefined && isDateOf(loop, dueAt, input.zone);
    if (due !== undefined) loop.due = dueAt === undefined ? null : stamp(withTimeOfDay(dueAt, loop));
    if (lead !== undefined) loop.lead_days = leads.length > 0 ? leads : undefined;
    if (repeat !== undefined) loop.repeat_every = typed && repeat.trim();
    const first = typed && withField('repeat', () => setRepeat(loop, typed, input, due !== undefined));
    const needsDate = loop.repeat_every ? 'repeat' : loop.lead_days ? 'lead' : undefined;
    if (needsDate && !loop.due)
      throw new UserError(
        (name) =>
          `${name(needsDate)} needs a date to count from. Give ${name('due')}, or ${name(needsDate)} none.`,
      );
    if ((due ?? repeat) !== undefined && !staysInStep)
      loop.repeat_from = loop.repeat_every ? (first ?? loop.due ?? undefined) : undefined;
    if (needsDate && !typed?.repeat.zone && (timezone !== undefined || !loop.due_zone))
      loop.due_zone = zoneName(input.zone);
    if ((due ?? lead ?? first) !== undefined) loop.dated_at = stamp(input.now);
  };
}

/**
 * Completes the date that is due, and moves `due` to the next date. If `day` was completed before, nothing
 * changes, so a retry is safe. Returns the local date that was completed now, if any.
 */
export function completeOccurrence(
  loop: Loop,
  day: string | undefined,
  zone: string,
  now: Instant,
): string | undefined {
  const [current = now, following] = occurrences(loop, zone);
  const dateOf = (moment: Instant) => localDay(moment, zone).date;
  const date = dateOf(current);
  if (day !== undefined && day !== date) {
    if (isOccurrence(loop, day, zone) && (day < date || repeatOf(loop)?.afterDone)) return undefined;
    throw new UserError(
      `${day} is not the date that is open. Complete ${date} first, by its own notice or with: watchers ledger update ${loop.id} --status completed`,
    );
  }
  const repeat = repeatOf(loop);
  const doneAt = plusCalendar(current, { days: calendarDaysBetween(current, now, zone) }, zone);
  const [next] = repeat?.afterDone ? datesOf(repeat, doneAt, zone, doneAt + DAY / 2) : [following];
  loop.repeat_from ??= loop.due ?? undefined;
  if (next === undefined) loop.status = 'completed';
  else loop.due = stamp(next);
  loop.last_completed_at = preciseStamp(now);
  loop.notes.push({ at: stamp(now), text: `Completed for ${date}.`, occurrence: date });
  return date;
}

function isOccurrence(loop: Loop, day: string, zone: string): boolean {
  return (
    loop.notes.some(({ occurrence }) => occurrence === day) ||
    day === localDay(parseTime(loop.repeat_from ?? '1970-01-01'), zone).date
  );
}
