import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, MINUTE, summary, TestHome } from './support/home.js';
import { webServer } from './support/servers.js';

test('one 503 wakes nobody; an outage is told once it has held, and so is its end @long', async () => {
  const site = await webServer(() => ({ status: 200 }));
  const t = new TestHome('[sweep]\nerrors_after = 9\n');
  const id = await t.add('http', site.url, '--down', '--for', '20m', '--recovered');
  const follower = await t.add('watcher_status', id);
  const after = async (status) => {
    site.reply = () => ({ status });
    t.travel(15 * MINUTE);
    return (await t.json('sweep')).messages;
  };
  const throttled = 429;
  for (const status of [503, 200, throttled, 503]) expect(await after(status)).toEqual([]);
  expect(await t.json('check', id)).toMatchObject({
    answer: 'not_yet',
    seen: expect.stringContaining('of the 20m that it must hold'),
  });
  expect(await after(throttled)).toEqual([]);
  expect(await after(503)).toEqual([]);
  expect(summary(await after(503))).toEqual([`triggered ${id}`]);
  expect(t.entry(id).status).toBe('active');
  expect((await t.json('wait', id)).type).toBe('triggered');
  expect((await t.json('wait', id)).type).toBe('triggered');
  expect(summary(await after(throttled))).toEqual([`triggered ${follower}`]);
  expect(await after(503)).toEqual([]);
  const messages = await after(200);
  expect(summary(messages)).toEqual([`recovered ${id}`]);
  expect(messages[0].text).toMatch(
    /^No longer so: .* is down\nSeen: .*200[^]*It lasted about 1h 30m\.\nNo longer watched/,
  );
  expect(t.entry(id).status).toBe('triggered');
  expect(await after(503)).toEqual([]);
});

test('each spell of a repeating watcher has its recovery, and an expiry says that it is still so', async () => {
  const t = new TestHome();
  const id = await t.add(
    'file_exists',
    'a',
    '--absent',
    '--recovered',
    '--max-events',
    '2',
    '--expires',
    '1d',
  );
  const dropped = await t.add('file_exists', 'b', '--absent', '--recovered');
  expect(await t.told()).toEqual([`triggered ${id}`, `triggered ${dropped}`]);
  expect((await t.json('edit', dropped, '--unset', 'recovered')).status).toBe('triggered');
  t.write('a');
  expect(await t.told()).toEqual([`recovered ${id}`]);
  fs.rmSync(t.path('a'));
  t.travel(DAY - 10 * MINUTE);
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(15 * MINUTE);
  const { messages } = await t.json('sweep');
  expect(summary(messages)).toEqual([`expired ${id}`]);
  expect(messages[0].text).toContain('it is still so as of');
  await t.ok('renew', id);
  t.write('a');
  expect(await t.told()).toEqual([`recovered ${id}`]);
  expect(t.entry(id).status).toBe('active');
});

test('a waiter fires when the yes has held, and a watcher of an event takes neither option', async () => {
  const t = new TestHome();
  t.write('a');
  const { watchers } = await t.json('add', 'file_exists', 'a', '--for', '1s', '--every', '1h', '--wait');
  expect(watchers[0].seen).toMatch(/It has been so for/);
  const add = (...words) => ['add', ...words, '--then', 'x'];
  await t.refuses(add('file_mtime', 'a', '--for', '5m'), '--for needs a state');
  await t.refuses(add('date_reached', '3d', '--recovered'), '--recovered needs a state');
  await t.refuses(add('file_exists', 'b', '--for', '5d', '--expires', '2d'), 'Give a later --expires');
});
