import { execFileSync, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { datesOf } from '../../src/core/repeat/dates.js';
import { sayRepeat } from '../../src/core/repeat/rule.js';
import { fromWallClock } from '../../src/core/zone.js';
import { calendarRules } from './dates.js';

const PYTHON = '/usr/bin/python3';
const hasDateutil =
  Boolean(process.env.WATCHERS_TEST_ALL) || spawnSync(PYTHON, ['-c', 'import dateutil']).status === 0;
const ZONES = [
  'Europe/Berlin',
  'America/New_York',
  'Australia/Lord_Howe',
  'America/Santiago',
  'Asia/Kolkata',
];

// The two differences from RFC 5545 are made here: a missing day is the month's last, and a skipped time moves forward.
const ORACLE = `
import json, sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo
from dateutil import rrule as r
def days(rule):
    common = dict(dtstart=datetime(2027, 1, 1), until=datetime(2036, 12, 31), interval=rule['every'], bymonth=rule.get('month'))
    freq = dict(day=r.DAILY, week=r.WEEKLY, month=r.MONTHLY, year=r.YEARLY)[rule['unit']]
    if 'days' not in rule:
        return r.rrule(freq, byweekday=[d - 1 for d in rule.get('weekdays', [])] or None, **common)
    def parts(nth, of):
        if of == 'day': return dict(bymonthday=range(28, nth + 1), bysetpos=-1) if nth > 28 else dict(bymonthday=nth)
        return dict(byweekday=range(5) if of == 'working day' else of - 1, bysetpos=nth)
    return {day for each in rule['days'] for day in r.rrule(freq, **parts(**each), **common)}
def dates(rule, zone):
    return sorted({int((day + timedelta(minutes=time)).replace(tzinfo=ZoneInfo(zone)).timestamp()) for day in days(rule) for time in rule['times']})
json.dump([dates(*each) for each in json.load(sys.stdin)], sys.stdout)
`;

test.skipIf(!hasDateutil)("the dates agree with dateutil's over ten years in five zones @long", () => {
  const nightly = { unit: 'day', every: 1, times: [0, 135] };
  const cases = [nightly, ...fc.sample(calendarRules, { seed: 1, numRuns: 40 })].flatMap((rule) =>
    ZONES.map((zone) => [rule, zone]),
  );
  const expected = JSON.parse(
    execFileSync(PYTHON, ['-c', ORACLE], { input: JSON.stringify(cases), maxBuffer: 1e8 }),
  );
  cases.forEach(([rule, zone], index) => {
    const first = fromWallClock(Date.UTC(2027, 0), zone, { exact: true });
    const until = Date.UTC(2036, 11, 31, 23, 59);
    const dates = Array.from(datesOf({ ...rule, until }, first, zone, 0), (date) => date / 1000);
    expect(dates, `${sayRepeat(rule)} in ${ZONES[index % ZONES.length]}`).toEqual(expected[index]);
  });
});
