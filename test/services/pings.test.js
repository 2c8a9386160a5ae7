import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { parseExpectation } from '../../src/core/expectation.ts';
import { parsePing } from '../../src/store/pings.ts';
import { startLive } from '../live/running.js';
import { DAY, eventually, has, HOUR, start, TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { receiver } from '../support/servers.js';

const short = (messages) =>
  messages.map(({ type, watchers }) => [type, watchers[0]?.outcome].filter(Boolean).join(' '));

test('each ping on this machine is an event, and its text is watched text', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  await t.add('ping', 'import', '--ongoing');
  await t.ok('ping', 'import', 'code=0', '14 rows');
  await t.ok('ping', 'Import', 'code=3', 'password=hunter2hunter2');
  await t.refuses(['ping', 'imprt'], 'import');
  expect(await t.sweep()).toEqual([]);
  expect(hook.taken().map(({ watchers: [{ outcome, seen }] }) => [outcome, seen])).toEqual([
    [null, 'ok: 14 rows'],
    ['failed', expect.stringMatching(/^failed with code 3: password=/)],
  ]);
  expect(t.stateText()).not.toContain('hunter2');
});

test('each failure is told, wherever its code stands, and a success ends it @long', async () => {
  const hook = await receiver('hook', 'group = true');
  const t = new TestHome(hook.config);
  await t.add('ping', 'backup', '--expect-every', 'daily', '--ongoing', '--recovered');
  const states = [];
  for (const words of ['code=0', 'failed code=1', 'code=2', 'all well']) {
    await t.ok('ping', 'backup', words);
    await t.sweep();
    states.push(/backup, (\w+)/.exec((await t.ok('list')).stdout)[1]);
  }
  expect(states).toEqual(['on', 'failed', 'failed', 'on']);
  expect([short(hook.taken()), await t.json('inbox')]).toEqual([
    ['triggered failed', 'triggered failed', 'recovered'],
    [],
  ]);
});

test.each([
  ['hourly', '2027-03-26T12:00Z', '2027-03-26T13:06Z'],
  ['daily', '2027-03-26T12:00Z', '2027-03-27T14:24Z'],
  ['monthly', '2027-03-26T12:00Z', '2027-04-29T12:00Z'],
  ['24h', '2027-03-26T12:00Z', '2027-03-27T12:00Z'],
  ['every 8 hours', '2027-03-26T12:00Z', '2027-03-26T20:00Z'],
  ['weekday 10:00', '2027-03-25T08:00Z', '2027-03-26T09:00Z'],
  ['weekday 10:00', '2027-03-26T08:00Z', '2027-03-29T08:00Z'],
  ['weekday 10:00', '2027-03-01T10:00Z', '2027-03-02T09:00Z'],
  ['the 1st of every month', '2027-03-01T12:00Z', '2027-04-01T21:59Z'],
])('expecting %s, a silence since %s is too long at %s', (typed, since, due) => {
  const expected = parseExpectation(typed, Date.parse('2027-03-01T10:00Z'), 'Europe/Berlin');
  expect(new Date(expected.dueAfter(Date.parse(since)))).toEqual(new Date(due));
});

test('a weekday report is not missed at the weekend, and is due by the new clock @long', async () => {
  const t = new TestHome('timezone = "Europe/Berlin"\n');
  t.travelTo('2027-03-25T12:00Z');
  const { stdout } = await t.ok(
    'add',
    'ping',
    'report',
    '--expect-every',
    'weekday 10:00',
    '--ongoing',
    '--recovered',
  );
  expect(stdout).toContain('expected every weekday by 10:00, first by Fri 2027-03-26 10:00');
  const at = async (time, pings) => {
    t.travelTo(`2027-03-${time}Z`);
    if (pings) await t.ok('ping', 'report');
    return short(await t.sweep()).join();
  };
  const times = [
    ['26T08:50', true],
    ['26T09:10'],
    ['28T12:00'],
    ['29T07:55'],
    ['29T08:05'],
    ['30T07:00', true],
    ['31T07:55'],
    ['31T08:05'],
  ];
  const told = [];
  for (const each of times) told.push(await at(...each));
  expect(told).toEqual(['', '', '', '', 'triggered', 'recovered', '', 'triggered']);
});

describe.runIf(hasNtfy && has('curl'))('from another machine', () => {
  async function withJob(more = '') {
    const ntfy = await ntfyServer({ isOpen: true });
    const url = `${ntfy.url}/pings-8Kq2mZx71`;
    const t = new TestHome(`${more}[pings]\nurl = "${url}"\n`);
    const { stdout } = await t.ok(
      'add',
      'ping',
      'backup',
      '--expect-every',
      'daily',
      '--ongoing',
      '--recovered',
    );
    expect(stdout).not.toContain('8Kq2');
    const env = { PATH: process.env.PATH, WATCHERS_PINGS: url };
    const job = (code) =>
      start('/bin/sh', ['-c', `(exit ${code}); ${/curl .*/.exec(stdout)[0]}`], { env }).done;
    return { t, url, job };
  }

  test('a job succeeds, fails, stops and comes back, also across a gap @long', async () => {
    const { t, url, job } = await withJob();
    const after = async (hours, code) => {
      t.travel(hours * HOUR);
      if (code !== undefined) await job(code);
      return short(await t.sweep()).join();
    };
    for (let round = 0; round < 2; round++) {
      const told = [
        await after(10, 0),
        await after(10, 2),
        await after(10),
        await after(10),
        await after(10),
        await after(1, 0),
      ];
      expect(told).toEqual(['', 'triggered failed', '', '', 'triggered', 'recovered']);
      expect([await after(30), await after(1), await after(10), await after(10), await after(1, 0)]).toEqual([
        'maybe',
        '',
        '',
        'triggered',
        'recovered',
      ]);
    }
    for (let index = 0; index < 300; index++) await fetch(url, { method: 'POST', body: `stray${index} x` });
    expect((await after(1, 1)).split(',').toSorted()).toEqual(['could_not_check', 'triggered failed']);
    t.travel(DAY / 4);
    await fetch(url, { method: 'POST', body: 'stray1' });
    expect([await after(1, 0), t.stateText().includes('8Kq2')]).toEqual(['recovered', false]);
  });

  test('live takes a ping at once @long', async () => {
    const hook = await receiver();
    const { t, job } = await withJob(hook.config);
    await startLive(t, 'pings is connected');
    for (const count of [1, 2]) {
      await job(0);
      await job(count);
      await eventually(() =>
        expect(short(hook.taken()).filter((each) => each !== 'recovered')).toEqual(
          Array(count).fill('triggered failed'),
        ),
      );
    }
  });

  test('old pings do not count again when the server has not stored the last one @long', async () => {
    const hook = await receiver();
    const { t, url, job } = await withJob(hook.config);
    const live = await startLive(t, 'pings is connected');
    const isTold = (...told) => eventually(() => expect(short(hook.taken())).toEqual(told));
    await job(1);
    await isTold('triggered failed');
    // The server dates its messages by the second.
    await setTimeout(1000);
    await fetch(url, { method: 'POST', body: 'backup 0', headers: { cache: 'no' } });
    await isTold('triggered failed', 'recovered');
    await eventually(async () => expect((await t.json('status')).owed).toEqual([]));
    live.child.kill();
    await live.done;
    t.travel(HOUR);
    expect(await t.told()).toEqual([]);
    await job(2);
    t.travel(HOUR);
    expect([short(await t.sweep()), await t.told()]).toEqual([['triggered failed'], []]);
  });
});

test.each([
  ['backup', '0', ''],
  ['backup 0', '0', ''],
  ['backup 1', '1', ''],
  ['backup 255', '255', ''],
  ['backup Failed', 'Failed', ''],
  ['backup 412', '0', '412'],
  ['backup 3 files', '0', '3 files'],
  ['backup code=0 3', '0', '3'],
  ['backup 0 failed', '0', '0 failed'],
])('the ping "%s" has the code %s', (words, code, text) =>
  expect(parsePing(words)).toEqual({ name: 'backup', code, text }),
);
