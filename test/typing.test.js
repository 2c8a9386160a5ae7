import { expect, test } from 'vitest';
import { parseTypedTime } from '../src/core/typed-time.js';
import { Secrets } from '../src/secrets/secrets.js';
import { useScratchCrontab } from './support/crontab.js';
import { HOUR, iso, TestHome } from './support/home.js';

// A Friday afternoon in Berlin.
const reading = { now: Date.parse('2027-01-29T15:20:00+01:00'), zone: 'Europe/Berlin' };

test.each([
  ['31.01.2027', '2027-01-31T00:00+01:00'],
  ['31.1.2027 09:30', '2027-01-31T09:30+01:00'],
  ['in 3 months', '2027-04-29T15:20+02:00'],
  ['3mo', '2027-04-29T15:20+02:00'],
  ['in a month', '2027-02-28T15:20+01:00'],
  ['in 4 years', '2031-01-29T15:20+01:00'],
  ['4y', '2031-01-29T15:20+01:00'],
  ['in four years', '2031-01-29T15:20+01:00'],
  ['a year', '2028-01-29T15:20+01:00'],
  ['half an hour', '2027-01-29T15:50+01:00'],
  ['in 1 hour and 30 minutes', '2027-01-29T16:50+01:00'],
  ['day after tomorrow', '2027-01-31T00:00+01:00'],
  ['the day after tomorrow at 5pm', '2027-01-31T17:00+01:00'],
  ['in 3 business days', '2027-02-03T15:20+01:00'],
  ['in two working days', '2027-02-02T23:59:59+01:00', true],
  ['next business day', '2027-02-01T00:00+01:00'],
  ['next business day 9:00', '2027-02-01T09:00+01:00'],
  ['2027-01-31 09:00 UTC+2', '2027-01-31T07:00Z'],
  ['tomorrow 9:00 GMT-5:30', '2027-01-30T14:30Z'],
  ['2027-07-01 09:00 Europe/London', '2027-07-01T08:00Z'],
  ['monday 9am America/New_York', '2027-02-01T14:00Z'],
  ['tonight at midnight', '2027-01-30T00:00+01:00'],
  ['midnight', '2027-01-30T00:00+01:00'],
  ['tonight at 1am', '2027-01-30T01:00+01:00'],
  ['tomorrow night at 2', '2027-01-31T02:00+01:00'],
  ['tonight at 2', '2027-01-30T02:00+01:00'],
  ['tonight at 12', '2027-01-30T00:00+01:00'],
  ['tonight at 12:30', '2027-01-30T00:30+01:00'],
  ['tonight at 9', '2027-01-29T21:00+01:00'],
  ['monday night at 1', '2027-02-02T01:00+01:00'],
  ['EOD', '2027-01-29T23:59:59+01:00'],
  ['monday end of day', '2027-02-01T23:59:59+01:00'],
  ['in a fortnight', '2027-02-12T15:20+01:00'],
  ['end of month', '2027-01-31T00:00+01:00'],
  ['end of next month', '2027-02-28T00:00+01:00'],
  ['friday midnight', '2027-01-30T00:00+01:00'],
  ['midnight on monday', '2027-02-02T00:00+01:00'],
  ['Sun 31 Jan 2027', '2027-01-31T00:00+01:00'],
  ['this friday', '2027-01-29T23:59:59+01:00', true],
  ['this sat at 5pm', '2027-01-30T17:00+01:00'],
  ['last friday', '2027-01-22T00:00+01:00'],
  ['last Monday 9:00', '2027-01-25T09:00+01:00'],
  ['the 15th', '2027-02-15T00:00+01:00'],
  ['30th at 9am', '2027-01-30T09:00+01:00'],
  ['15th March', '2027-03-15T00:00+01:00'],
  ['end of the year', '2027-12-31T23:59:59+01:00', true],
  ['20270205', '2027-02-05T00:00+01:00'],
  ['Feb  5 09:00:00 2027 GMT', '2027-02-05T09:00Z'],
  ['29 Jan', '2027-01-29T23:59:59+01:00', true],
  ['28 Jan', '2028-01-28T23:59:59+01:00', true],
])('%s is %s', async (typed, meant, endOfDay = false) =>
  expect(iso(await parseTypedTime(typed, { ...reading, endOfDay }))).toBe(iso(Date.parse(meant))),
);

test.each([
  ['Mon 31 Jan 2027', 'is a Sunday'],
  ['Monday, January 31 at 9am', 'is a Sunday'],
  ['01.02.2027', 'ambiguous'],
  ['tomorrow 9:00 Europe/Lundon', 'not a time zone'],
  ['1M', 'not a duration'],
  ['never', 'every watcher ends'],
  ['the 32nd', 'not a time'],
  ['daily', 'not a time'],
  ['last friday of january', '"last friday of january" is not'],
])('%s is refused', (typed, why) => expect(parseTypedTime(typed, reading)).rejects.toThrow(why));

test('1y is within the cap on expiries, even across a leap day and a change of the clocks', async () => {
  const now = Date.parse('2027-10-30T12:00+02:00');
  expect(await parseTypedTime('1y', { ...reading, now })).toBe(now + 366 * 24 * HOUR);
});

test("the fix for a secret's missing file is to make it", async () => {
  const secret = { file: '/nowhere/mail' };
  await expect(new Secrets([secret], '/', {}).reveal(secret, 'mail.main.password')).rejects.toMatchObject({
    message: 'mail.main.password cannot be read: /nowhere/mail is missing',
    fix: expect.stringMatching(/^Put the secret in a file/),
  });
});

test('entries that can mean only one thing are swept, once, also when a script writes them again', async () => {
  const t = new TestHome();
  const here = (id, more) => t.handWritten(id, 'file_exists', { path: t.write('here') }, more);
  const entries = [
    here('status', { status: 'Active' }),
    here('cadence', { cadence_minutes: '60' }),
    here('undated', { created_at: undefined }),
    here('nameless', { id: undefined, created_at: undefined }),
    here('over', { status: 'Canceled' }),
    t.handWritten('half', 'date_reached', { date: iso(t.now + 11 * HOUR), lead_days: 0.5 }),
    t.handWritten('early', 'date_reached', { date: iso(t.now + 13 * HOUR), lead_days: '0.5' }),
  ];
  t.registry = entries;
  expect((await t.sweep()).map(({ subject }) => subject).toSorted()).toEqual(
    ['cadence', 'half', 'nameless', 'status', 'undated'].map((id) => `Title of ${id}`),
  );
  t.travel(HOUR / 2);
  t.registry = entries;
  expect(await t.told()).toEqual([]);
});

test('a timer takes a duration of several words, and a cadence may be a word', async () => {
  const t = new TestHome();
  await t.ok('add', 'timer', '1h', '30m', 'bread');
  await t.ok('add', 'timer', '10', 'minutes', '2', 'eggs');
  await t.ok('add', 'timer', '5m', '3d', 'print');
  await t.add('file_exists', 'x', '--every', 'daily');
  expect(t.registry.slice(0, 3).map(({ title, escalate }) => [title, escalate])).toEqual([
    ['Timer (1h 30m)', 'bread'],
    ['Timer (10 minutes)', '2 eggs'],
    ['Timer (5m)', '3d print'],
  ]);
  expect(t.registry[3].cadence_minutes).toBe(1440);
});

test('a slip is answered with what was meant, or with nothing', async () => {
  const t = new TestHome('timezone = "Europe/Berlin"');
  await t.refuses(['add', '127.0.0.1:1', '--down'], 'watchers add port_open 127.0.0.1:1');
  t.travelTo('2027-01-04T12:00:00Z');
  const id = await t.add('date_reached', '2027-01-31', '--title', 'Send the VAT return');
  await t.refuses(['cancel', 'VAT'], `Did you mean "${id}" ("Send the VAT return")?`);
  expect(await t.refuses(['cancel', 'rent'])).not.toContain(id);
  expect((await t.ok('show', id)).stdout).toMatch(/date +Sun 2027-01-31 00:00 Europe\/Berlin/);
});

test('just after cron install, status says when the first sweep comes; and later, that it did not', async () => {
  const t = new TestHome('[channels.log]\ntype = "stdout"');
  useScratchCrontab(t);
  t.travelTo('2027-01-04T12:05:00Z');
  await t.ok('cron', 'install');
  expect((await t.ok('status')).stdout).toContain('First sweep Mon 2027-01-04 12:15');
  t.travel(HOUR);
  expect(await t.run('status')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('is scheduled, but'),
  });
});

test("after a sweep by hand, status calls cron's first sweep the next one", async () => {
  const t = new TestHome('[channels.log]\ntype = "stdout"');
  useScratchCrontab(t);
  t.travelTo('2027-01-04T12:05:00Z');
  await t.ok('cron', 'install');
  await t.ok('sweep');
  expect((await t.ok('status')).stdout).toMatch(/^Last sweep .*\nNext sweep  Mon 2027-01-04 12:15/m);
});

test('a loop that is taken for a watcher, and a line of shell that is taken for a program, are named as such', async () => {
  const t = new TestHome();
  const { id } = await t.json('ledger', 'add', 'Renew passport');
  await t.refuses(['check', id], `that is the loop ${id}`, 'watchers ledger');
  await t.refuses(['renew', 'renew passport'], `that is the loop ${id}`);
  await t.refuses(['add', 'run', '--then', 'Ship.', '--', 'make && make test'], 'sh -c');
  expect((await t.ok('add', 'run', '--help')).stdout).toContain('--cwd <path>');
});

test('a pattern that the shell has filled in gets a warning', async () => {
  const t = new TestHome();
  const add = async (glob) => (await t.ok('add', 'file_mtime', '--glob', glob, '--then', 'Look.')).stderr;
  expect(await add(t.write('backups/1.dump'))).toContain('has no wildcard');
  expect(await add(t.path('backups/*.dump'))).not.toContain('has no wildcard');
});
