import { execFileSync, spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { latestNotices, occurrences } from '../src/core/occurrences.js';
import { sweep } from '../src/runner/sweep.js';
import { openHome } from '../src/home/home.js';
import { realWorld } from '../src/system/world.js';
import { updateLoop } from './support/actions.js';
import { DAY, HOUR, iso, MINUTE, summary, TestHome } from './support/home.js';
import { webServer } from './support/servers.js';

const BERLIN = 'timezone = "Europe/Berlin"\n';

test('a late watcher is looked at afresh, told of once, and still fires; one that came in time is not late @long', async () => {
  const site = await webServer(() => ({ status: 404 }));
  const t = new TestHome();
  const by = ['--by', '3d', '--every', '20d', '--otherwise', 'Chase them.'];
  const [slept, late] = [await t.add('file_exists', 'a', ...by), await t.add('file_exists', 'b', ...by)];
  const unsure = await t.add('http', site.url, ...by);
  expect(Date.parse(t.entry(late).expires_at) - Date.parse(t.entry(late).late_at)).toBe(30 * DAY);
  await t.ok('sweep');
  t.write('a');
  site.reply = () => ({ status: 403 });
  t.travel(5 * DAY);
  const { messages } = await t.json('sweep');
  expect(summary(messages)).toEqual([
    `triggered ${slept}`,
    `late ${late}`,
    `late ${unsure}`,
    `could_not_check ${unsure}`,
  ]);
  expect(messages[1].text).toMatch(
    /^Late: b exists: Chase them\.\nSeen: .* does not exist\nIt was expected by/,
  );
  expect(messages[2].text).toMatch(
    /^May be late, but could not be checked[^]*answered 403, so it may have happened/,
  );
  expect((await t.json('today')).needs_you.filter(({ type }) => type === 'late').map(({ id }) => id)).toEqual(
    [late, unsure],
  );
  expect(await t.told()).toEqual([]);
  await t.ok('edit', late, '--by', '1d');
  t.travel(DAY + MINUTE);
  await t.ok('cancel', unsure);
  expect(await t.told()).toEqual([`late ${late}`]);
  t.write('b');
  expect(await t.told()).toEqual([`triggered ${late}`]);
  expect((await t.json('wait', late)).type).toBe('triggered');
});

test('a deadline or a repeat that cannot work is refused with its fix @long', async () => {
  const t = new TestHome();
  const add = (...flags) => ['add', 'file_exists', 'x', '--then', 'x', ...flags];
  await t.refuses(add('--by', 'yesterday'), '--by', 'in the past');
  await t.refuses(add('--by', '9d', '--expires', '2d'), 'Give a later --expires');
  await t.refuses(add('--otherwise', 'x'), 'Give --by too');
  await t.refuses(['ledger', 'add', 'Rent', '--repeat', 'monthly'], 'Give --due');
  await t.refuses(
    ['ledger', 'add', 'Rent', '--due', '9d', '--repeat', 'often'],
    '"often"',
    'every monday 9am',
  );
  await t.refuses(
    ['add', 'date_reached', '2039-05-01', '--lead-days', '90', '--then', 'Renew the passport.'],
    "watchers ledger add 'Renew the passport.' --due 2039-05-01 --lead 90d",
  );
  expect(await t.json('ledger', 'list')).toEqual([]);
});

test.each([
  ['monthly', '2027-01-31', ['2027-02-28', '2027-03-31', '2027-04-30']],
  ['yearly', '2028-02-29', ['2029-02-28', '2030-02-28', '2031-02-28', '2032-02-29']],
  ['3 months', '2027-11-30', ['2028-02-29', '2028-05-30']],
  ['weekly', '2027-03-22', ['2027-03-29']],
])('%s from %s', (repeat_every, first, later) => {
  const dates = occurrences({ due: `${first}T23:59:59+01:00`, repeat_every }, 'Europe/Berlin');
  const local = () => new Date(dates.next().value).toLocaleString('sv', { timeZone: 'Europe/Berlin' });
  expect([first, ...later].map(local)).toEqual([first, ...later].map((date) => `${date} 23:59:59`));
});

test('a lead that had begun when the date was given has its notice at once', () => {
  const loop = { due: '2027-03-01T23:59:59Z', lead_days: [90, 30], dated_at: '2027-01-15T00:00:00Z' };
  const leadAt = (time) => latestNotices(loop, 'UTC', Date.parse(time))[0]?.lead;
  expect(['2027-01-15T00:00Z', '2027-01-30T08:59Z', '2027-01-30T09:00Z'].map(leadAt)).toEqual([90, 90, 30]);
});

test('a far date is heard of on its lead days, and after a sleep only of the latest @long', async () => {
  const t = new TestHome(BERLIN);
  await t.ok('ledger', 'add', 'Passport', '--due', '2039-05-01', '--lead', '180d,90d', '--lead', '30d');
  const at = async (time) => {
    t.travelTo(time);
    return (await t.sweep()).map(({ subject }) => subject);
  };
  const times = [
    '2038-11-02T08:50+01:00',
    '2038-11-02T09:00+01:00',
    '2038-11-03T09:00+01:00',
    '2039-04-11T12:00+02:00',
    '2039-04-12T12:00+02:00',
  ];
  const sent = [];
  for (const time of times) sent.push(await at(time));
  expect(sent).toEqual([[], ['Due in 180 days: Passport'], [], ['Due in 20 days: Passport'], []]);
});

test('four years of a monthly loop from 31 January, with some months never completed @long', async () => {
  const t = new TestHome(BERLIN);
  t.travelTo('2027-01-04T12:00Z');
  const watchers = openWatchersIn(t);
  await t.ok('ledger', 'add', 'Rent', '--due', '2027-01-31', '--repeat', 'monthly', '--lead', '3d');
  const ends = Array.from({ length: 48 }, (_, month) => Date.UTC(2027, month + 1, 0, 12));
  let completed = 0;
  for (const [month, end] of ends.entries()) {
    const date = iso(end).slice(0, 10);
    const [lead] = await watchers.sweepAt(end - 3 * DAY, 1);
    const isBehind = completed < month;
    if (month % 10 !== 5) {
      const occurrence = iso(ends[completed++]).slice(0, 10);
      for (const expected of [occurrence, null])
        expect((await watchers.complete('Rent', occurrence)).completed).toBe(expected);
    }
    const overdue = await watchers.sweepAt(end + 13 * HOUR, completed <= month ? 1 : 0);
    for (const { text } of [lead, ...overdue]) expect(text).toContain(`${date} 23:59 Europe/Berlin`);
    expect(lead.text.includes('An earlier one is still open')).toBe(isBehind);
  }
  expect((await t.json('ledger', 'show', 'Rent')).occurrence).toBe(iso(ends[43]).slice(0, 10));
});

/** The operations in this process, since two hundred commands would take a minute. */
function openWatchersIn(t) {
  const home = () =>
    openHome({ ...realWorld(), env: t.env, now: () => t.now, print: async () => {} }, t.home);
  return {
    async sweepAt(time, expected) {
      t.travelTo(iso(time));
      const { messages } = await sweep(home());
      expect(messages).toHaveLength(expected);
      return messages;
    },
    complete: (id, occurrence) => updateLoop(home(), id, { status: 'completed', occurrence }),
  };
}

test('completing one date counts as completed for what was armed before, and not for what is armed after @long', async () => {
  const t = new TestHome();
  const { id } = await t.json('ledger', 'add', 'VAT', '--due', '9d', '--repeat', 'yearly');
  const linked = await t.add('file_exists', 'x', '--loop', 'vat');
  const each = await t.add('loop_status', 'VAT', '--max-events', '5');
  expect(await t.json('ledger', 'update', id, '--status', 'completed')).toMatchObject({
    status: 'open',
    cancelled: [linked],
  });
  const after = await t.add('file_exists', 'x', '--unless', id);
  expect([await t.told(), await t.told(), t.entry(after).status]).toEqual([
    [`triggered ${each}`],
    [],
    'active',
  ]);
  await t.refuses(
    ['ledger', 'update', id, '--status', 'completed', '--occurrence', '2099-01-01'],
    'is not the date that is open',
  );
  await t.ok('ledger', 'update', id, '--status', 'completed');
  expect([await t.told(), t.entry(after).status]).toEqual([[`triggered ${each}`], 'cancelled']);
});

const READ_BACK = `import icalendar, json, sys
events = icalendar.Calendar.from_ical(sys.stdin.buffer.read()).walk('VEVENT')
print(json.dumps([[e['uid'], e['summary'], e.decoded('dtstart').isoformat(), e['description']] for e in events]))`;
const hasReader =
  process.env.WATCHERS_TEST_ALL || spawnSync('/usr/bin/python3', ['-c', 'import icalendar']).status === 0;

test.runIf(hasReader)(
  'the calendar is read back whole by another program, and its ids stay the same @long',
  async () => {
    const t = new TestHome(BERLIN);
    t.travelTo('2027-01-04T12:00Z');
    const title = `Tax, rent; ${'🎉 grüß '.repeat(12)}\\ end`;
    const date = await t.add(
      'date_reached',
      '2027-07-01 10:00',
      '--lead-days',
      '3',
      '--title',
      `${title}\nnext\u0007`,
    );
    await t.add('file_exists', 'x', '--by', '2027-01-08', '--otherwise', 'Ring them,\nthen write.');
    await t.ok('ledger', 'add', 'Passport', '--due', '2031-05-01');
    const read = async () =>
      JSON.parse(
        execFileSync('/usr/bin/python3', ['-c', READ_BACK], { input: (await t.ok('calendar')).stdout }),
      );
    const events = await read();
    expect(events.map((event) => event.slice(1))).toEqual([
      ['Expected: x exists', '2027-01-08', expect.stringContaining('Ring them,\nthen write.')],
      [`${title} next`, '2027-07-01T08:00:00+00:00', 'Do the next thing.'],
      ['Passport', '2031-05-01', expect.stringContaining('--status completed')],
    ]);
    await t.ok('edit', date, '--date', '2027-08-01', '--title', 'Other');
    expect((await read()).map(([uid]) => uid)).toEqual(events.map(([uid]) => uid));
  },
);

test('the calendar has a component when it is empty, the coming dates of a loop with their alarms, and updates @long', async () => {
  const t = new TestHome(BERLIN);
  t.travelTo('2027-01-04T12:00Z');
  const text = async () => (await t.ok('calendar')).stdout;
  expect(await text()).toMatch(/BEGIN:VTIMEZONE[^]*END:VTIMEZONE\r\nEND:VCALENDAR\r\n$/);

  await t.ok('ledger', 'add', 'Rent', '--due', '2027-01-31', '--repeat', '3 months', '--lead', '7d,1d');
  const date = await t.add('date_reached', '2027-02-01', '--escalate', 'a\n'.repeat(120));
  const lines = (await text()).split('\r\n');
  expect(lines.filter((line) => line.endsWith('\\') || Buffer.byteLength(line) > 75)).toEqual([]);
  expect(lines.filter((line) => line.startsWith('DTSTART')).map((line) => line.slice(-8))).toEqual([
    '20270131',
    '20270201',
    '20270430',
    '20270731',
    '20271031',
  ]);
  expect(lines.filter((line) => line.startsWith('TRIGGER')).slice(0, 2)).toEqual([
    'TRIGGER;VALUE=DATE-TIME:20270124T080000Z',
    'TRIGGER;VALUE=DATE-TIME:20270130T080000Z',
  ]);

  const sequences = async () =>
    [...(await text()).matchAll(/SEQUENCE:(\d+)/g)].map(([, each]) => Number(each));
  const before = await sequences();
  t.travel(60_000);
  await t.ok('ledger', 'update', 'Rent', '--due', '2027-01-30');
  await t.ok('edit', date, '--date', '2027-02-02');
  expect((await sequences()).map((each, index) => each > before[index])).toEqual(before.map(() => true));
});
