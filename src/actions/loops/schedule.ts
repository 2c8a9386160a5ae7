// This file holds the changes that `ledger add` and `ledger update` make to a loop's dates.
import { DAY, parseDuration } from '../../core/duration.js';
import { UserError, withField } from '../../core/errors.js';
import type { Loop } from '../../core/loop.js';
import { occurrences, parseRepeat } from '../../core/occurrences.js';
import type { LoopChanges } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { type Instant, parseTime, preciseStamp, stamp } from '../../core/time.js';
import { atMinuteOfDay, localDay, minuteOfDay, zoneName } from '../../core/zone.js';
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
  if (repeat !== undefined && repeat !== 'none') withField('repeat', () => parseRepeat(repeat));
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
    if (repeat !== undefined) loop.repeat_every = repeat === 'none' ? undefined : repeat.trim();
    const needsDate = loop.repeat_every ? 'repeat' : loop.lead_days ? 'lead' : undefined;
    if (needsDate && !loop.due)
      throw new UserError(
        (name) =>
          `${name(needsDate)} needs a date to count from. Give ${name('due')}, or ${name(needsDate)} none.`,
      );
    if ((due ?? repeat) !== undefined && !staysInStep)
      loop.repeat_from = loop.repeat_every ? (loop.due ?? undefined) : undefined;
    if (needsDate && (timezone !== undefined || !loop.due_zone)) loop.due_zone = zoneName(input.zone);
    if ((due ?? lead) !== undefined) loop.dated_at = stamp(input.now);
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
  const [current, next] = occurrences(loop, zone);
  const dateOf = (moment: Instant) => localDay(moment, zone).date;
  const date = dateOf(current as Instant);
  if (day !== undefined && day !== date) {
    if (day < date && isOccurrence(loop, day, zone)) return undefined;
    throw new UserError(
      (name) => `${name('occurrence')} ${day} is not the date that is open. Complete ${date} first.`,
    );
  }
  loop.repeat_from ??= loop.due ?? undefined;
  loop.due = stamp(next as Instant);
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
