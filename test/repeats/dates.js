import fc from 'fast-check';
import { setRepeat } from '../../src/actions/loops/schedule.js';
import { occurrences } from '../../src/core/occurrences.js';
import { isRepeat, parseTypedRepeat } from '../../src/core/repeat/grammar.js';
import { formatLocal } from '../../src/core/zone.js';

/** A Wednesday, at noon in Berlin. */
export const NOW = Date.parse('2027-02-10T11:00:00Z');

/** The loop that `remind` makes of a phrase. */
export function reminderFor(phrase, zone = 'Europe/Berlin') {
  if (!isRepeat(phrase)) throw new Error(`"${phrase}" is taken for a single time`);
  const loop = { reminder: true };
  loop.repeat_from = setRepeat(loop, parseTypedRepeat(phrase), { now: NOW, zone }, false);
  return loop;
}

export function datesFor(phrase, most = 4, zone = 'Europe/Berlin') {
  const dates = [];
  for (const date of occurrences(reminderFor(phrase, zone), zone))
    if (dates.push(formatLocal(date, zone).slice(4, 20)) === most) break;
  return dates;
}

const some = (values, most) => fc.uniqueArray(values, { minLength: 1, maxLength: most });
const ascending = (values, most) => some(values, most).map((all) => all.toSorted((a, b) => a - b));
const weekday = fc.integer({ min: 1, max: 7 });
const nth = (max) => fc.oneof(fc.integer({ min: 1, max }), fc.constant(-1));
const daysOfOneSort = fc.oneof(
  some(nth(31), 3).map((all) => all.map((each) => ({ nth: each, of: 'day' }))),
  fc
    .tuple(some(nth(4), 2), fc.oneof(weekday, fc.constant('working day')))
    .map(([all, of]) => all.map((each) => ({ nth: each, of }))),
);
const calendar = (unit, more = {}) =>
  fc.record({
    unit: fc.constant(unit),
    every: fc.integer({ min: 1, max: 4 }),
    times: ascending(
      fc.nat(95).map((quarter) => quarter * 15),
      2,
    ),
    ...more,
  });

export const calendarRules = fc.oneof(
  calendar('day'),
  calendar('week', { weekdays: ascending(weekday, 7) }),
  calendar('month', { days: daysOfOneSort }),
  calendar('year', {
    days: daysOfOneSort.filter((days) => days.every((day) => day.nth < 29)),
    month: fc.integer({ min: 1, max: 12 }),
  }),
);

export const rules = fc
  .tuple(
    fc.oneof(
      { weight: 4, arbitrary: calendarRules },
      fc.record({ unit: fc.constant('minute'), every: fc.integer({ min: 15, max: 3000 }) }),
      fc.record({
        unit: fc.constantFrom('day', 'week', 'month', 'year'),
        every: fc.integer({ min: 1, max: 99 }),
        afterDone: fc.constant(true),
      }),
    ),
    fc.record(
      {
        until: fc.nat(1e6).map((minute) => Date.UTC(2027, 0) + minute * 60_000),
        zone: fc.constantFrom('UTC', 'America/Argentina/Buenos_Aires', 'Asia/Tokyo'),
      },
      { requiredKeys: [] },
    ),
  )
  .map(([rule, more]) => ({ ...rule, ...more }));
