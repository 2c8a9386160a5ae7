import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, TestHome } from '../support/home.js';
import { homeWithPhone, labelsOf } from '../support/phone.js';
import { receiver } from '../support/servers.js';

const MONDAY = '2027-02-08T07:00:00Z';

test('a repeating reminder is listed, edited, snoozed and cancelled like any other, and has a lead and a nag @long', async () => {
  const { t, phone } = await homeWithPhone();
  t.travelTo(MONDAY);
  const { stdout } = await t.ok('remind', 'every wednesday', 'Bins', '--nag', '2h');
  expect(stdout).toMatch(
    /repeats +every Wednesday at 09:00\n.*2027-02-10 .*\n.*2027-02-17 .*\n.*2027-02-24 /,
  );
  expect((await t.ok('list')).stdout).toContain('repeats every Wednesday at 09:00');
  expect(await t.json('list')).toEqual([]);
  await t.ok('edit', 'Bins', '--lead-days', '1');
  expect(await phone.titlesAfter(DAY + 3 * HOUR)).toEqual(['Due tomorrow: Bins']);
  await t.ok('ack', 'Bins');
  await t.ok('snooze', 'Bins', '--until', 'thursday');
  expect((await t.json('show', 'Bins')).due).toBe('2027-02-11T09:00:00Z');
  await t.ok('edit', 'Bins', '--unset', 'lead-days');
  const [bins] = await phone.after(2 * DAY);
  expect([bins.title, labelsOf(bins), bins.message]).toEqual([
    'Bins',
    ['Done', 'Snooze', 'Stop'],
    expect.not.stringContaining('watchers'),
  ]);
  expect(await phone.titlesAfter(2 * HOUR)).toEqual(['Reminder: Bins']);
  expect((await t.json('show', 'Bins')).due).toBe('2027-02-17T09:00:00Z');
  phone.tap(bins, 'Stop');
  expect(await phone.titlesAfter(MINUTE)).toEqual(['Stopped: Bins']);
  expect(await phone.titlesAfter(8 * DAY)).toEqual([]);
});

test("a loop's repeat may give its first date, end, and count from completion", async () => {
  const t = new TestHome();
  t.travelTo(MONDAY);
  const complete = (name) => t.json('ledger', 'update', name, '--status', 'completed');
  expect((await t.json('ledger', 'add', 'Report', '--repeat', 'every friday 2 times')).due).toBe(
    '2027-02-12T23:59:59Z',
  );
  expect(await complete('Report')).toMatchObject({ status: 'open', due: '2027-02-19T23:59:59Z' });
  expect(await complete('Report')).toMatchObject({ status: 'completed' });
  await t.ok('ledger', 'add', 'Filter', '--due', '2027-02-09', '--repeat', '3 months after done');
  t.travel(10 * DAY);
  expect((await complete('Filter')).due).toBe('2027-05-18T23:59:59Z');
  await t.refuses(['ledger', 'add', 'Pill', '--due', '1d', '--repeat', 'every 8 hours'], 'only a reminder');
  await t.refuses(['remind', 'tomorrow at 2:30', 'Call'], 'morning or evening');
});

test('what is typed on a channel reaches only the reminders of that channel @long', async () => {
  const hook = await receiver();
  const { t, phone } = await homeWithPhone(hook.config);
  t.travelTo(MONDAY);
  await t.ok('remind', '2d', 'Call the bank', '--notify', 'hook');
  await t.add('file_exists', 'none', '--title', 'Call sheet');
  await phone.after();
  const answerTo = async (...texts) => {
    for (const text of texts) phone.write(text);
    return (await phone.after(MINUTE)).map(({ title, message }) => `${title}: ${message}`);
  };
  await answerTo('remind friday: Call Ann', 'remind every monday 8pm: Call Bob');
  expect(await answerTo('list', 'stop call', 'stop bank', 'stop sheet')).toEqual([
    'Your reminders: - Call Bob: 20:00, every Monday at 20:00\n- Call Ann: Fri 12 Feb 09:00',
    expect.stringMatching(/^Which one.*Bob.*\n.*Ann/),
    expect.stringContaining('Nothing was changed'),
    expect.stringContaining('Nothing was changed'),
  ]);
  expect((await answerTo('today'))[0]).not.toContain('bank');
  expect(await answerTo('move ann: tomorrow 3pm', 'stop bob', 'undo')).toEqual([
    'Reminder moved: Call Ann: For Tue 9 Feb 15:00.',
    expect.stringContaining('Stopped: Call Bob'),
    expect.stringContaining('Undone: Cancelled “Call Bob”'),
  ]);
  const [gap, ...rest] = (await phone.after(2 * DAY)).toSorted(
    (a, b) => (a.priority ?? 3) - (b.priority ?? 3),
  );
  expect([gap.priority, gap.title, labelsOf(gap)]).toEqual([
    1,
    'What you typed or tapped may have been lost',
    [],
  ]);
  expect(rest.map(({ title }) => title).toSorted()).toEqual(['Call Ann', 'Call Bob']);
  expect(hook.taken().map(({ subject }) => subject)).toEqual(['Call the bank']);
});

test('Wait again gives a late watcher as long as it had at first, each time @long', async () => {
  const { t, phone } = await homeWithPhone();
  await t.add('file_exists', 'paid', '--by', '5h', '--title', 'Paid');
  for (let round = 0; round < 2; round++) {
    expect(await phone.titlesAfter(4 * HOUR)).toEqual([]);
    const [late] = await phone.after(3 * HOUR);
    expect(late.title).toBe('Late: still waiting for “Paid”');
    phone.tap(late, 'Wait again');
    expect(await phone.titlesAfter()).toEqual([expect.stringContaining('Waiting until')]);
    expect((await t.json('today')).needs_you).toEqual([]);
  }
});
