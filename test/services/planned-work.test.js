import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, TestHome } from '../support/home.js';
import { receiver, webServer } from '../support/servers.js';

test('planned work ends with one service still down, and only that is told, twice over @long', async () => {
  const down = new Set();
  const site = await webServer(({ url }) => ({ status: down.has(url) ? 503 : 200 }));
  const t = new TestHome();
  const service = (path, project) =>
    t.add('http', site.url + path, '--down', '--ongoing', '--recovered', '--urgent', '--project', project);
  const [, db, blog] = [
    await service('/web', 'shop'),
    await service('/db', 'shop'),
    await service('/blog', 'blog'),
  ];
  await t.refuses(['mute', '--project', 'shop', '--until', '8d'], '7-day cap');
  await t.refuses(['mute', '--project', 'shpo', '--until', '1h'], 'shop');
  for (const end of [async () => t.travel(2 * HOUR), () => t.ok('resume', '--project', 'shop')]) {
    await t.ok('mute', '--project', 'shop', '--until', '2h');
    expect((await t.run('status')).stdout + (await t.ok('list')).stdout).toMatch(
      /Muted +project shop[^]*muted; that ends/,
    );
    for (const path of ['/web', '/db', '/blog']) down.add(path);
    expect(await t.told()).toEqual([`triggered ${blog}`]);
    for (const path of ['/web', '/blog']) down.delete(path);
    expect(await t.told()).toEqual([`recovered ${blog}`]);
    await end();
    expect(await t.told()).toEqual([`triggered ${db}`]);
    down.clear();
    expect(await t.told()).toEqual([`recovered ${db}`]);
    t.travel(DAY);
  }
});

test('a watcher that fires once is told after its mute, and its problems wait too', async () => {
  const site = await webServer();
  const t = new TestHome();
  const [file, page] = [await t.add('file_exists', t.path('x')), await t.add('http', site.url, '--down')];
  await t.ok('mute', file, page, '--until', '1h');
  t.write('x', 'x');
  site.reply = () => ({ status: 403 });
  expect(await t.told()).toEqual([]);
  await t.ok('resume', file, page);
  expect(await t.told()).toEqual([`triggered ${file}`, `could_not_check ${page}`]);
});

test('a second person hears only when the first has not answered, and a project has its own channels @long', async () => {
  const [first, second, other] = [await receiver('ann'), await receiver('bob'), await receiver('other')];
  const site = await webServer();
  const t = new TestHome(`${first.config}${second.config}${other.config}[projects.shop]\nnotify = ["ann"]\n`);
  const flags = ['http', site.url, '--down', '--ongoing', '--project', 'shop', '--nag-to', 'bob'];
  await t.refuses(['add', ...flags], '--nag-to needs --nag');
  const id = await t.add(...flags, '--nag', '20m');
  const after = async (status, time) => {
    site.reply = () => ({ status });
    t.travel(time);
    await t.sweep();
    return [first, second, other].map((hook) => {
      const types = hook.taken().map(({ type }) => type);
      hook.requests.length = 0;
      return types.join();
    });
  };
  expect(await after(500, 0)).toEqual(['triggered', '', '']);
  await t.ok('ack', id);
  expect([await after(500, HOUR), await after(200, HOUR)].flat().join('')).toBe('');
  expect(await after(500, HOUR)).toEqual(['triggered', '', '']);
  expect(await after(500, 21 * MINUTE)).toEqual(['reminder', 'reminder', '']);
  await t.ok('ack', id);
  await after(200, HOUR);
  first.answers(400);
  expect(await after(500, HOUR)).toEqual(['', '', expect.any(String)]);
  expect((await after(500, 21 * MINUTE))[1]).toContain('reminder');
});

test('an ongoing watcher that its unless cancels says so, and add warns of that', async () => {
  const t = new TestHome();
  const host = await t.add('file_exists', t.path('host'), '--ongoing');
  const { stderr } = await t.ok(
    'add',
    'file_exists',
    t.path('shop'),
    '--title',
    'Shop',
    '--then',
    'x',
    '--ongoing',
    '--unless',
    host,
  );
  expect(stderr).toContain('ends for good');
  t.write('host', 'x');
  expect((await t.sweep()).map(({ type, subject }) => (type === 'custom' ? subject : type))).toEqual([
    'triggered',
    'No longer watched: Shop',
  ]);
  expect(await t.sweep()).toEqual([]);
});
