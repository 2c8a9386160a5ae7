// This file computes a loop's due dates and the times of its notices.
import { DAY } from './duration.js';
import { UserError } from './errors.js';
import type { Loop } from './loop.js';
import { quoted } from './text.js';
import { parseTime, stamp, timeIfValid, type Instant } from './time.js';
import { atMinuteOfDay, plusCalendar } from './zone.js';

type Step = { days: number; months?: 0 } | { months: number; days?: 0 };

const NAMED: Record<string, string | undefined> = {
  daily: '1 day',
  weekly: '1 week',
  fortnightly: '2 weeks',
  monthly: '1 month',
  quarterly: '3 months',
  yearly: '1 year',
  annually: '1 year',
};
const LEAD_MINUTE = 9 * 60;

export function parseRepeat(typed: string): Step {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/^every /, '');
  const [, amount = '1', unit] =
    /^(?:([1-9]\d{0,2}) ?)?(d|days?|w|weeks?|mos?|months?|y|years?)$/.exec(
      (Object.hasOwn(NAMED, text) && NAMED[text]) || text,
    ) ?? [];
  if (!unit)
    throw new UserError(
      `${quoted(typed)} is not a way to repeat. Give weekly, monthly, yearly, or such as "3 months".`,
    );
  if (/^[dw]/.test(unit)) return { days: Number(amount) * (unit.startsWith('w') ? 7 : 1) };
  return { months: Number(amount) * (unit.startsWith('y') ? 12 : 1) };
}

/**
 * Yields a loop's due date, then each later date if the loop repeats. Dates are counted from the first, so
 * that the 31st comes back after February.
 */
export function* occurrences(
  { due, repeat_every: repeat, repeat_from: from }: Loop,
  zone: string,
): Generator<Instant> {
  if (!due) return;
  const current = parseTime(due);
  yield current;
  if (!repeat) return;
  const first = parseTime(from ?? due);
  const { days = 0, months = 0 } = parseRepeat(repeat);
  // No interval is longer than `longestStep`, so the count cannot start past the next due date.
  const longestStep = (days + 31 * months) * DAY + DAY;
  for (let count = Math.max(1, Math.floor((current - first) / longestStep)); ; count++) {
    const next = plusCalendar(first, { days: days * count, months: months * count }, zone);
    if (next > current) yield next;
  }
}

/** Gives the time of the notice that comes `lead` days before a due date. */
export const leadTime = (due: Instant, lead: number, zone: string) =>
  atMinuteOfDay(plusCalendar(due, { days: -lead }, zone), LEAD_MINUTE, zone);

export interface LoopNotice {
  at: Instant;
  due: Instant;
  /** How many days before the due date the notice comes. It is undefined for the notice that the date has passed. */
  lead: number | undefined;
}

/**
 * Finds a loop's latest notices that are due. Earlier notices that were missed are skipped, since they would
 * add nothing. There are several when the lead days of two dates fall together.
 */
export function latestNotices(loop: Loop, zone: string, now: Instant): LoopNotice[] {
  // Every date gets a notice on its own day. A reminder's one notice is at its very time.
  const leads = loop.reminder ? [] : [...new Set([...(loop.lead_days ?? []), 0])].sort((a, b) => a - b);
  const reach = (Math.max(0, ...leads) + 2) * DAY;
  const since = timeIfValid(loop.dated_at ?? loop.created_at) ?? 0;
  let latest: LoopNotice[] = [];
  for (const due of occurrences(loop, zone)) {
    if (due - reach > now) break;
    const all = leads.map((lead) => ({ at: leadTime(due, lead, zone), due, lead }));
    // If leads had begun when the user set the date, the shortest of them gives its notice at once.
    const begun = due === timeIfValid(loop.due) ? all.find(({ at }) => at < since) : undefined;
    const ahead = begun ? [...all, { ...begun, at: since }] : all;
    for (const notice of [
      ...ahead.filter(({ at }) => at >= since && at < due),
      { at: due, due, lead: undefined },
    ])
      if (notice.at <= now && notice.at >= (latest[0]?.at ?? -Infinity))
        latest = [...latest.filter(({ at }) => at === notice.at), notice];
  }
  return latest;
}

/** Moves a reminder past the dates that have come, since nobody has to complete those. Any other loop stays as it is. */
export function asItStands(loop: Loop, zone: string, now: Instant): Loop {
  if (!loop.reminder || loop.status !== 'open' || (timeIfValid(loop.due) ?? Infinity) > now) return loop;
  for (const date of occurrences(loop, loop.due_zone ?? zone))
    if (date > now)
      return { ...loop, due: stamp(date), repeat_from: loop.repeat_from ?? loop.due ?? undefined };
  return { ...loop, status: 'completed' };
}
