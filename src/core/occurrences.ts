// This file computes a loop's due dates and the times of its notices.

import { DAY } from './duration.js';
import type { Loop } from './loop.js';
import { datesOf, longestGap, parseRepeat } from './repeat/dates.js';
import { sayRepeat, type Repeat } from './repeat/rule.js';
import { parseTime, stamp, timeIfValid, type Instant } from './time.js';
import { atMinuteOfDay, plusCalendar } from './zone.js';

const LEAD_MINUTE = 9 * 60;

/** Parsing is slow, and a sweep asks about each loop several times. */
const repeats = new Map<string, Repeat>();

export function repeatOf({ repeat_every: words }: Pick<Loop, 'repeat_every'>): Repeat | undefined {
  if (words && !repeats.has(words)) repeats.set(words, parseRepeat(words));
  return words ? repeats.get(words) : undefined;
}

/** Yields a loop's due date, and then each later date that is not before `from`. */
export function* occurrences(loop: Loop, zone: string, from = 0): Generator<Instant> {
  const { due, repeat_from: first } = loop;
  if (!due) return;
  const current = parseTime(due);
  yield current;
  const repeat = repeatOf(loop);
  if (repeat && !repeat.afterDone)
    yield* datesOf(repeat, parseTime(first ?? due), zone, Math.max(current, from - 1));
}

/** Says how a loop repeats. */
export function repeatInWords(loop: Pick<Loop, 'repeat_every'>): string | undefined {
  const repeat = repeatOf(loop);
  return repeat && sayRepeat(repeat);
}

/** A loop's next three dates at most. */
export function nextDates(loop: Loop, zone: string): Instant[] {
  const [first, second, third] = occurrences(loop, loop.due_zone ?? zone);
  return [first, second, third].filter((date) => date !== undefined);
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

/** Yields a loop's notices, date by date. Those of the dates before `from` may be left out. */
export function* noticesOf(loop: Loop, zone: string, from: Instant, upTo: Instant): Generator<LoopNotice> {
  // Every date gets a notice on its own day. A reminder's is at its very time.
  const leads = [...new Set([...(loop.lead_days ?? []), ...(loop.reminder ? [] : [0])])].sort(
    (a, b) => a - b,
  );
  const reach = leads.length > 0 ? (Math.max(...leads) + 2) * DAY : 0;
  const since = timeIfValid(loop.dated_at ?? loop.created_at) ?? 0;
  for (const due of occurrences(loop, zone, from)) {
    if (due - reach > upTo) break;
    const all = leads.map((lead) => ({ at: leadTime(due, lead, zone), due, lead }));
    // If leads had begun when the user set the date, the shortest of them gives its notice at once.
    const begun = due === timeIfValid(loop.due) ? all.find(({ at }) => at < since) : undefined;
    const ahead = begun ? [...all, { ...begun, at: since }] : all;
    yield* [...ahead.filter(({ at }) => at >= since && at < due), { at: due, due, lead: undefined }].filter(
      ({ at }) => at <= upTo,
    );
  }
}

/**
 * Finds a loop's latest notices that are due. Earlier notices that were missed are skipped, since they would
 * add nothing. There are several when the lead days of two dates fall together.
 */
export function latestNotices(loop: Loop, zone: string, now: Instant): LoopNotice[] {
  const repeat = repeatOf(loop);
  const from = repeat ? Math.min(now, (repeat.until ?? Infinity) - DAY) - longestGap(repeat) : 0;
  let latest: LoopNotice[] = [];
  for (const notice of noticesOf(loop, zone, from, now))
    if (notice.at >= (latest[0]?.at ?? -Infinity))
      latest = [...latest.filter(({ at }) => at === notice.at), notice];
  return latest;
}

/** Moves a reminder past the dates that have come, since nobody has to complete those. Any other loop stays as it is. */
export function asItStands(loop: Loop, zone: string, now: Instant): Loop {
  if (!loop.reminder || loop.status !== 'open' || (timeIfValid(loop.due) ?? Infinity) > now) return loop;
  for (const date of occurrences(loop, loop.due_zone ?? zone, now))
    if (date > now)
      return { ...loop, due: stamp(date), repeat_from: loop.repeat_from ?? loop.due ?? undefined };
  return { ...loop, status: 'completed' };
}
