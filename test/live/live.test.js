import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { DAY, eventually, iso, TestHome } from '../support/home.js';
import { receiver, webServer } from '../support/servers.js';
import { startLive } from './running.js';

async function setUp(more = '') {
  const hook = await receiver();
  const t = new TestHome(hook.config + more);
  const hears = (...told) => eventually(() => expect(hook.told()).toEqual(told));
  return { t, hook, hears };
}

test('live takes up new watchers and tells each once, while a check and another channel hang @long', async () => {
  const [silent, dead] = [await webServer(() => undefined), await receiver('dead')];
  dead.reply = () => undefined;
  const { t, hears } = await setUp(dead.config.replace('/hook"', '/hook"\ntimeout = "5m"'));
  const live = await startLive(t);
  await t.refuses(['live'], 'already running');
  expect((await t.json('status')).live).toBe(true);

  await t.add('http', silent.url, '--no-check', '--check-timeout', '5m');
  const log = await t.add('log_line', t.write('app.log'), '--match', 'ERROR', '--max-events', '5');
  const file = await t.add('file_exists', 'report.pdf');
  fs.appendFileSync(t.path('app.log'), 'ERROR private words\n');
  await hears(`triggered ${log}`);
  t.write('report.pdf');
  await hears(`triggered ${log}`, `triggered ${file}`);
  const date = await t.add('date_reached', '1s');
  await hears(`triggered ${log}`, `triggered ${file}`, `triggered ${date}`);

  expect(live.output.stderr.match(/ e-\w+ triggered /g)).toHaveLength(3);
  expect(live.output.stderr).not.toContain('private');
  live.child.kill('SIGKILL');
  await live.done;
  expect((await t.json('status')).live).toBe(false);
});

test('killed at random moments beside sweeps, live loses nothing, and marks every copy @long', async () => {
  const { t, hook } = await setUp();
  const names = Array.from({ length: 24 }, (_, index) => `w-${index}`);
  t.registry = names.map((id) => t.handWritten(id, 'file_exists', { path: t.path(`in/${id}`) }));
  let seed = 28;
  for (let round = 0; round < 8; round++) {
    const live = await startLive(t);
    const sweep = t.run('sweep', '--force');
    for (const id of names.slice(3 * round, 3 * round + 3)) t.write(`in/${id}`);
    await sleep((seed = (seed * 16_807) % 2_147_483_647) % 400);
    live.child.kill('SIGKILL');
    await Promise.all([live.done, sweep]);
  }
  await t.sweep();
  const triggers = hook.arrived().filter(({ type }) => type === 'triggered');
  const idsOf = (messages) => messages.map(({ watchers }) => watchers[0].id);
  expect([...new Set(idsOf(triggers))].toSorted()).toEqual(names.toSorted());
  expect(new Set(triggers.map(({ id }) => id)).size).toBe(names.length);
  const unmarked = idsOf(triggers.filter(({ possible_repeat: isCopy }) => !isCopy));
  expect(unmarked).toEqual([...new Set(unmarked)]);
});

test('SIGTERM during a send ends live, and the next sweep sends the message again @long', async () => {
  const { t, hook } = await setUp();
  hook.reply = () => undefined;
  const live = await startLive(t);
  await t.add('file_exists', '/');
  await eventually(() => expect(hook.requests).toHaveLength(1));
  live.child.kill('SIGTERM');
  expect((await live.done).code).toBe(0);
  hook.answers(200);
  await t.sweep();
  expect(hook.taken()).toMatchObject([{ id: hook.arrived()[0].id, possible_repeat: true }]);
});

test('a config or a registry that breaks is logged, and live goes on once it is mended', async () => {
  const { t, hook, hears } = await setUp();
  const [first, second] = [await t.add('file_exists', 'a'), await t.add('file_exists', 'b')];
  const live = await startLive(t);
  await eventually(() => expect(t.exists('.watchers/state/last-sweep.json')).toBe(true));
  t.config('[channels.hook');
  await live.logged('config.toml: ');
  t.write('a');
  await live.logged(' triggered ');
  t.config(hook.config);
  await hears(`triggered ${first}`);

  const registry = t.read(t.registryFile);
  t.write(t.registryFile, '[{');
  await live.logged('watchers.json');
  t.write('b');
  t.write(t.registryFile, registry);
  await hears(`triggered ${first}`, `triggered ${second}`);
});

test('after a sleep, expiry comes first, and what is due is checked @long', async () => {
  const site = await webServer(() => ({ status: 503 }));
  const { t, hook } = await setUp();
  const [short, long] = [await t.add('http', site.url, '--expires', '1d'), await t.add('http', site.url)];
  t.env.TEST_CLOCK_FILE = t.write('shift', '0');
  const live = await startLive(t);
  await eventually(() => expect(t.exists('.watchers/state/last-sweep.json')).toBe(true));
  live.child.kill('SIGSTOP');
  site.reply = () => ({});
  t.write('shift', String(2 * DAY));
  live.child.kill('SIGCONT');
  await eventually(() => expect(hook.told().toSorted()).toEqual([`expired ${short}`, `triggered ${long}`]));
});

test('the heartbeat and the could-not-check notice keep the pace of sweeps', async () => {
  const pings = await webServer();
  const { t, hears } = await setUp(`[sweep]\nheartbeat_url = "${pings.url}/ping/12345678"`);
  const broken = await webServer(() => ({ status: 403 }));
  t.registry = [t.handWritten('w-1', 'http', { url: broken.url }, { created_at: iso(t.now) })];
  await startLive(t);
  const told = ['could_not_check w-1'];
  await hears(...told);
  for (const name of ['a', 'b']) {
    told.push(`triggered ${await t.add('file_exists', t.write(name))}`);
    await hears(...told);
  }
  expect([pings.requests.length, broken.requests.length]).toEqual([1, 1]);
});

test('a live that is too old for the home does not count as running', async () => {
  const t = new TestHome();
  const live = await startLive(t);
  const isRunning = async () => JSON.parse((await t.run('status', '--json')).stdout).live;
  await eventually(async () => expect(await isRunning()).toBe(true));
  live.child.kill('SIGSTOP');
  t.write('.watchers/state/live.json', '{"replies":[]}');
  expect(await isRunning()).toBe(false);
});
