import { expect, test } from 'vitest';
import { DAY, eventually, HOUR, MINUTE, summary, TestHome } from '../support/home.js';
import { receiver } from '../support/servers.js';

const fires = (t, id, more) => t.handWritten(id, 'file_exists', { path: '/' }, more);

async function setUp() {
  const hook = await receiver();
  return { hook, t: new TestHome(hook.config) };
}

test('after a pause only what is still true is sent, and the history has what was dropped @long', async () => {
  const t = new TestHome();
  const [arrives, cancelled, moved, stillLate] = [
    await t.add('file_exists', 'report', '--by', '1d'),
    await t.add('file_exists', 'never', '--by', '1d'),
    await t.add('file_exists', 'never', '--by', '1d'),
    await t.add('file_exists', 'never', '--by', '1d'),
  ];
  const loop = await t.json('ledger', 'add', 'Quote', '--due', '1d');
  await t.ok('pause', '--until', '5d');
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([]);
  t.write('report');
  await t.ok('cancel', cancelled);
  await t.ok('edit', moved, '--by', '20d');
  await t.ok('ledger', 'update', loop.id, '--status', 'completed');
  t.travel(4 * DAY);
  expect(await t.told()).toEqual([`late ${stillLate}`, `triggered ${arrives}`]);
  const dropped = (await t.json('history')).filter(({ type }) => type === 'dropped');
  expect(dropped.map(({ watcher }) => watcher).toSorted()).toEqual(
    [arrives, cancelled, moved, loop.id].toSorted(),
  );
  expect(summary(await t.json('inbox'))).toEqual([`late ${stillLate}`, `triggered ${arrives}`]);
  await t.ok('ledger', 'update', loop.id, '--status', 'open');
  expect((await t.sweep()).map(({ subject }) => subject)).toEqual(['Overdue: Quote']);
});

test('a reminder that was held does not follow the recovery @long', async () => {
  const { hook, t } = await setUp();
  const id = await t.add('file_exists', 'up', '--absent', '--recovered');
  await t.sweep();
  await t.ok('snooze', id, '--until', '1h');
  hook.answers(400);
  t.travel(2 * HOUR);
  await t.sweep();
  t.write('up');
  hook.answers(200);
  expect(await t.told()).toEqual([`recovered ${id}`]);
});

test('an urgent message goes before a backlog', async () => {
  const { hook, t } = await setUp();
  t.registry = Array.from({ length: 30 }, (_, index) => fires(t, `w-${index}`));
  hook.answers(429, { 'retry-after': '60' });
  await t.sweep();
  t.registry = [...t.registry, fires(t, 'urgent', { urgent: true })];
  let allowed = 2;
  hook.reply = () => (allowed-- > 0 ? {} : { status: 429, headers: { 'retry-after': '60' } });
  t.travel(15 * MINUTE);
  await t.sweep();
  expect(hook.told()).toEqual(['triggered urgent', 'triggered w-0']);
});

test('a channel that takes a newer message gets the older one in that sweep @long', async () => {
  const { hook, t } = await setUp();
  t.config(`[sweep]\nerrors = []\n${hook.config}`);
  t.registry = [fires(t, 'old')];
  hook.answers(503);
  for (const hours of [0, 1, 1, 2, 4, 8]) {
    t.travel(hours * HOUR);
    await t.sweep();
  }
  hook.answers(200);
  t.travel(15 * MINUTE);
  expect(await t.told()).toEqual([]);
  t.registry = [...t.registry, fires(t, 'new')];
  expect(await t.told()).toEqual(['triggered new', 'triggered old']);
});

test('a short Retry-After is waited out within the sweep', async () => {
  const { hook, t } = await setUp();
  t.registry = [fires(t, 'w-1'), fires(t, 'w-2')];
  const times = [];
  hook.reply = () => (times.push(Date.now()) === 1 ? { status: 429, headers: { 'retry-after': '1' } } : {});
  expect(await t.json('sweep')).toMatchObject({ unsent: [], exit_code: 0 });
  expect(hook.told()).toEqual(['triggered w-1', 'triggered w-2']);
  expect(hook.taken().map((message) => message.possible_repeat)).toEqual([false, false]);
  expect(times[1] - times[0]).toBeGreaterThan(900);
});

test('cancel and ack name the messages that they drop @long', async () => {
  const { hook, t } = await setUp();
  t.registry = [fires(t, 'snoozed', { max_events: 2 }), fires(t, 'sent')];
  await t.sweep();
  await t.ok('snooze', 'snoozed');
  expect((await t.ok('cancel', 'snoozed')).stderr).toMatch(
    /^Dropped e-\w+, which was snoozed until .*: Title of snoozed\n$/,
  );
  t.registry = [...t.registry, fires(t, 'unsent')];
  hook.answers(400);
  await t.sweep();
  expect((await t.ok('ack', '--all')).stderr).toMatch(
    /^Dropped e-\w+, which was not yet sent to hook: Title of unsent\n$/,
  );
});

test('a detached command that outlasts a short timeout is started once', async () => {
  const t = new TestHome();
  const command = t.script('wake', 'echo started >> ~/starts; sleep 3');
  t.config(`[channels.agent]\ntype = "command"\ncommand = "${command}"\ndetach = true\ntimeout = "1s"\n`);
  t.registry = [fires(t, 'w-1')];
  expect([await t.told(), await t.told()]).toEqual([['triggered w-1'], []]);
  await eventually(() => expect(t.read('starts')).toBe('started\n'));
});
