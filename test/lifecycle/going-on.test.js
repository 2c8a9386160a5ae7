import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, summary, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

const outlook = ({ type, text, watchers: [{ watching }] }) => [
  type,
  watching,
  /(Still|No longer) watched/.exec(text)?.[1],
];

async function siteWatcher(...flags) {
  const site = await webServer(() => ({ status: 200 }));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--down', ...flags);
  const after = async (status, time = 15 * MINUTE) => {
    site.reply = () => ({ status });
    t.travel(time);
    return (await t.sweep()).map(outlook);
  };
  return { t, id, after };
}

test('the recovery says that a site is no longer watched, unless it was renewed during the outage @long', async () => {
  const { t, id, after } = await siteWatcher('--recovered');
  expect(await after(503)).toEqual([['triggered', true, 'Still']]);
  await t.ok('renew', id);
  expect(await after(503)).toEqual([]);
  expect(await after(200)).toEqual([['recovered', true, 'Still']]);
  expect(await after(503)).toEqual([['triggered', true, 'Still']]);
  expect(await after(200)).toEqual([['recovered', false, 'No longer']]);
  expect(await after(503)).toEqual([]);
  await t.ok('renew', id);
  expect(await after(503)).toEqual([['triggered', true, 'Still']]);
});

test('two failures with a sleep between them are no long outage @long', async () => {
  const { after } = await siteWatcher('--for', '20m');
  expect(await after(503)).toEqual([]);
  expect(await after(503, 3 * DAY)).toEqual([]);
  expect(await after(503)).toEqual([['triggered', false, 'No longer']]);
});

test('what came between a trigger and the renewal is news, but not what came after a cancel @long', async () => {
  const items = ['a'];
  const xml = () =>
    items.map((name) => `<item><guid>${name}</guid><title>Item ${name}</title></item>`).join('');
  const site = await webServer(({ url }) => ({
    body:
      url === '/feed'
        ? `<rss version="2.0"><channel><title>F</title>${xml()}</channel></rss>`
        : items.join('\n'),
  }));
  const t = new TestHome();
  const log = t.write('log');
  const ids = [
    await t.add('feed', `${site.url}/feed`),
    await t.add('http', site.url, '--changed'),
    await t.add('log_line', log, '--match', 'Item'),
  ];
  const comes = (name) => {
    items.push(name);
    fs.appendFileSync(log, `Item ${name}\n`);
    t.travel(HOUR);
  };
  const all = ids.map((id) => `triggered ${id}`).toSorted();
  comes('second');
  expect((await t.told()).toSorted()).toEqual(all);
  comes('third');
  await t.ok('renew', ...ids);
  const messages = await t.sweep();
  expect(summary(messages).toSorted()).toEqual(all);
  const news = ({ text }) => text.replace(/^ {4}second$/m, '').match(/second|third/g);
  expect(messages.map(news)).toEqual([['third'], ['third'], ['third']]);
  await t.ok('renew', ...ids);
  await t.ok('cancel', ...ids);
  comes('fourth');
  await t.ok('renew', ...ids);
  expect(await t.told()).toEqual([]);
});

test.each([
  ['200d', 200],
  ['2d', 30],
])('a watcher that had %s is renewed for %d days, each time @long', async (life, days) => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'never', '--expires', life);
  for (let round = 0; round < 2; round++) {
    t.travel(210 * DAY);
    expect(await t.told()).toEqual([`expired ${id}`]);
    expect(Math.round((Date.parse((await t.json('renew', id)).expires_at) - t.now) / DAY)).toBe(days);
  }
});

test('an edit that leaves a watcher no events ends it, and says so', async () => {
  const t = new TestHome();
  const id = await t.add('file_mtime', t.write('file'), '--max-events', '5');
  for (const text of ['a', 'bb']) {
    t.write('file', text);
    expect((await t.sweep()).map(outlook)).toEqual([['triggered', true, 'Still']]);
  }
  expect((await t.ok('edit', id, '--max-events', '1')).stderr).toContain('no longer watched');
  t.write('file', 'ccc');
  expect(await t.told()).toEqual([]);
  expect(t.entry(id).status).toBe('triggered');
});

test('a message that was held says whether its watcher goes on when it is sent @long', async () => {
  const t = new TestHome();
  const [ends, renewed] = [
    await t.add('file_exists', '/', '--max-events', '2', '--expires', '1d'),
    await t.add('file_mtime', t.write('file')),
  ];
  await t.ok('pause', '--until', '3d');
  t.write('file', 'new');
  expect(await t.told()).toEqual([]);
  await t.ok('renew', renewed);
  t.travel(4 * DAY);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`triggered ${ends}`, `triggered ${renewed}`, `expired ${ends}`]);
  expect(messages.map(({ watchers }) => watchers[0].watching)).toEqual([false, true, false]);
});

test('a second gap between backups is told, though the one good backup came during a sleep', async () => {
  const t = new TestHome();
  const write = (name) => fs.utimesSync(t.write(name, 'dump'), new Date(t.now), new Date(t.now));
  write('backups/1.dump');
  const id = await t.add(
    'file_mtime',
    '--glob',
    'backups/*.dump',
    '--unchanged-for',
    '26h',
    '--max-events',
    '9',
  );
  t.travel(27 * HOUR);
  expect(await t.told()).toEqual([`triggered ${id}`]);
  write('backups/2.dump');
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([]);
});
