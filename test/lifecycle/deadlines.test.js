import { describe, expect, test } from 'vitest';
import { DAY, HOUR, summary, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

test('a watcher that has fired is not late', async () => {
  const t = new TestHome();
  const id = await t.add('file_mtime', t.write('report'), '--by', '2d', '--max-events', '3');
  t.write('report', 'new');
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([]);
  expect((await t.ok('list')).stdout).not.toContain('late');
  expect((await t.json('today')).needs_you.map(({ type }) => type)).toEqual(['event']);
});

test('cancelling stops a nag, of a trigger and of a late notice', async () => {
  const t = new TestHome();
  const fired = await t.add('file_exists', '/', '--max-events', '3', '--nag', '1h');
  const late = await t.add('file_exists', 'never', '--by', '1h', '--nag', '1h');
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual([`triggered ${fired}`, `late ${late}`]);
  t.travel(HOUR);
  expect(await t.told()).toEqual([`reminder ${fired}`, `reminder ${late}`]);
  await t.ok('cancel', fired, late);
  t.travel(HOUR);
  expect(await t.told()).toEqual([]);
});

test('a deadline is met only by an event after it was set', async () => {
  const t = new TestHome();
  const id = await t.add('file_mtime', t.write('report'), '--max-events', '3');
  t.write('report', 'new');
  expect(await t.told()).toEqual([`triggered ${id}`]);
  await t.ok('edit', id, '--by', '2d');
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([`late ${id}`]);
  expect((await t.ok('list')).stdout).toContain('late: it was expected');
  expect(await t.told()).toEqual([]);
});

test('renewing a watcher that met its deadline and goes on gives it no new one', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', '/', '--by', '2d', '--max-events', '3');
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(3 * DAY);
  await t.ok('renew', id);
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([]);
});

test('a renewal gives as long as the deadline that was set last, however old the watcher is @long', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'never');
  t.travel(10 * DAY);
  await t.ok('edit', id, '--by', '2d');
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([`late ${id}`]);
  await t.ok('renew', id);
  t.travel(DAY);
  expect(await t.told()).toEqual([]);
  t.travel(DAY + HOUR);
  expect(await t.told()).toEqual([`late ${id}`]);
});

describe('a timer whose unless cannot be checked at waking', () => {
  async function setUp(...flags) {
    const bank = await webServer(() => ({ body: 'open' }));
    const t = new TestHome('[sweep]\nerrors_after = 99\n');
    const paid = await t.add(
      'http',
      bank.url,
      '--text',
      'paid',
      '--title',
      'Payment',
      '--every',
      '1d',
      ...flags,
    );
    const timer = await t.add('timer', '2d', '--unless', paid);
    const after = async (time, reply) => {
      bank.reply = () => reply;
      t.travel(time);
      return (await t.json('sweep')).messages;
    };
    return { t, paid, timer, after };
  }
  const CAVEAT = 'First make sure that this has not happened';

  test('waits an hour for the answer, and then goes and says so @long', async () => {
    const { timer, after } = await setUp();
    expect(await after(3 * DAY, { status: 503 })).toEqual([]);
    expect(await after(HOUR / 2, { status: 503 })).toEqual([]);
    const messages = await after(HOUR / 2, { status: 503 });
    expect(summary(messages)).toEqual([`triggered ${timer}`]);
    expect(messages[0].text).toMatch(new RegExp(`${CAVEAT}.*Payment.*503`));
  });

  test('goes with no caveat once the answer is no @long', async () => {
    const { t, timer, after } = await setUp();
    expect(await after(3 * DAY, { status: 503 })).toEqual([]);
    const messages = await after(HOUR / 4, { body: 'open' });
    expect(summary(messages)).toEqual([`triggered ${timer}`]);
    expect(JSON.stringify([messages, await t.json('inbox')])).not.toContain(CAVEAT);
  });

  test('is withdrawn once the answer is yes @long', async () => {
    const { t, paid, timer, after } = await setUp();
    expect(await after(3 * DAY, { status: 503 })).toEqual([]);
    expect(summary(await after(HOUR / 4, { body: 'paid' }))).toEqual([`triggered ${paid}`]);
    expect(await after(2 * HOUR, { body: 'paid' })).toEqual([]);
    expect([t.entry(timer).status, summary(await t.json('inbox'))]).toEqual([
      'cancelled',
      [`triggered ${paid}`],
    ]);
  });

  test('does not take a failed check for an answer once that watcher is renewed @long', async () => {
    const { t, paid, timer, after } = await setUp('--expires', '50h');
    expect(await after(49.5 * HOUR, { status: 503 })).toEqual([]);
    expect(summary(await after(0.6 * HOUR, { status: 503 }))).toEqual([`expired ${paid}`]);
    await t.ok('renew', paid);
    const messages = await after(HOUR, { status: 503 });
    expect(summary(messages)).toEqual([`triggered ${timer}`]);
    expect(messages[0].text).toMatch(new RegExp(`${CAVEAT}.*Payment.*503`));
  });

  test('says so if that watcher expired unchecked', async () => {
    const { paid, timer, after } = await setUp('--expires', '60h');
    expect(summary(await after(3 * DAY, { body: 'paid' }))).toEqual([`expired ${paid}`]);
    const messages = await after(HOUR, { body: 'paid' });
    expect(summary(messages)).toEqual([`triggered ${timer}`]);
    expect(messages[0].text).toMatch(new RegExp(`${CAVEAT}.*expired unchecked`));
  });
});

test("a sweep with the clock a year ahead uses up none of a weekly loop's notices", async () => {
  const t = new TestHome();
  t.travelTo('2027-01-04T12:00:00Z');
  await t.ok('ledger', 'add', 'Bins', '--due', '2027-01-08', '--repeat', 'weekly', '--lead', '7d,0d');
  const at = async (time) => {
    t.travelTo(time);
    return (await t.sweep()).map(({ subject }) => subject);
  };
  expect(await at('2028-01-04T12:00:00Z')).toEqual(['Overdue: Bins']);
  expect(await at('2027-01-08T10:00:00Z')).toEqual(['Due today: Bins', 'Due in 7 days: Bins']);
  expect(await at('2027-01-09T10:00:00Z')).toEqual(['Overdue: Bins']);
  expect(await at('2027-01-09T11:00:00Z')).toEqual([]);
});

test('a trigger whose unless happens while it is held says so, and does not nag', async () => {
  const t = new TestHome();
  const paid = await t.add('file_exists', 'paid', '--title', 'Payment');
  const timer = await t.add('timer', '1d', '--unless', paid, '--nag', '1d');
  // A timer that is set during a pause is not held.
  t.travel(HOUR);
  await t.ok('pause', '--until', '3d');
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([]);
  t.write('paid');
  t.travel(2 * DAY);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`triggered ${timer}`, `triggered ${paid}`]);
  expect(messages[0].text).toMatch(/since this has happened: Payment\n[^]*\nThat was on /);
  t.travel(DAY);
  expect(await t.told()).toEqual([]);
});

test('add warns of an unless that expires first', async () => {
  const t = new TestHome();
  const paid = await t.add('file_exists', 'paid');
  const warns = async (time) =>
    (await t.ok('add', 'timer', time, '--unless', paid)).stderr.includes('expires first');
  expect([await warns('20d'), await warns('45d')]).toEqual([false, true]);
});
