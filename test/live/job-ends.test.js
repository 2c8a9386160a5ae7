import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, isRunning, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';

const UNTIL_GO = ['sh', '-c', 'until [ -e go ]; do sleep 0.02; done'];

/** A home whose messages go to a webhook and wake a command, which goes on after it has noted its message. */
async function wakingHome(reply) {
  const hook = await webServer(reply);
  const t = new TestHome(`
    [channels.hook]
    type = "webhook"
    url = "${hook.url}"
    [channels.agent]
    type = "command"
    detach = true
    command = 'echo "$WATCHERS_PROJECT $WATCHERS_TYPE $(wc -l)" >> woken'`);
  const jobOf = (id) => JSON.parse(t.read(`.watchers/state/jobs/${t.entry(id).config.token}/job.json`));
  async function expectOnce(id, type = 'triggered', { wakes = true } = {}) {
    const woken = () => (t.exists('.watchers/woken') ? t.read('.watchers/woken') : '');
    await eventually(() => expect([hook.requests.length, woken() !== '']).toEqual([1, wakes]));
    await eventually(async () => expect((await t.json('status')).owed).toEqual([]));
    expect(await t.told()).toEqual([]);
    const messages = hook.requests.map(({ body }) => JSON.parse(body));
    expect(messages).toMatchObject([{ type, possible_repeat: false, watchers: [{ id }] }]);
    expect(woken()).toBe(wakes ? `shop ${type} 1\n` : '');
    return messages[0];
  }
  return {
    t,
    hook,
    jobOf,
    expectOnce,
    isWaitedOn: () =>
      eventually(() => expect(fs.readdirSync(t.path('.watchers/state/waiters'))).toHaveLength(1)),
    run: (...flags) => t.add('run', '--project', 'shop', ...flags, '--', ...UNTIL_GO),
  };
}

test("a job's end reaches a webhook and a detached command once, with no sweep", async () => {
  const { t, run, expectOnce } = await wakingHome();
  const id = await run();
  t.write('go');
  await expectOnce(id);
});

// A waiter that gets the event first stands in for the woken command, so the order is fixed and both orders are tried.
test.each(['before', 'after'])(
  'and once when sweeps race it, and a waiter that comes %s the end, while the webhook is slow @long',
  async (order) => {
    const answer = {};
    answer.promise = new Promise((resolve) => (answer.resolve = resolve));
    const { t, hook, run, expectOnce, isWaitedOn } = await wakingHome(() => answer.promise);
    const id = await run();
    const wakes = order === 'after';
    let waiter = wakes ? undefined : t.run('wait', id);
    if (waiter) await isWaitedOn();
    const sweeps = [t.run('sweep', '--force')];
    t.write('go');
    await eventually(() => expect([hook.requests.length, t.exists('.watchers/woken')]).toEqual([1, wakes]));
    waiter ??= t.run('wait', id);
    sweeps.push(t.run('sweep'));
    expect((await waiter).code).toBe(0);
    // These commands give the second sweep time to meet the send that still waits for its answer.
    await t.ok('list');
    await t.ok('list');
    answer.resolve({});
    await Promise.all(sweeps);
    await expectOnce(id, 'triggered', { wakes });
  },
);

test('and once when its supervisor is killed, as a job that vanished', async () => {
  const { t, run, jobOf, expectOnce } = await wakingHome();
  const id = await run();
  process.kill(jobOf(id).keeper.pid, 'SIGKILL');
  t.write('go');
  expect((await expectOnce(id)).watchers[0].outcome).toBe('Vanished');
});

test('its expiry stops it and is told, with no sweep @long', async () => {
  const { run, jobOf, expectOnce } = await wakingHome();
  const id = await run('--expires', '3s');
  expect((await expectOnce(id, 'expired')).text).toContain('the command had not finished, and runs no more');
  await eventually(() => expect(isRunning(jobOf(id).command.pid)).toBe(false));
});

test("a waiter prints its own job's end in the channels' place, and they get it if the waiter is killed @long", async () => {
  const { t, hook, expectOnce, isWaitedOn } = await wakingHome();
  await t.ok('add', 'run', '--wait', '--', 'true');
  const waiter = t.start(['add', 'run', '--wait', '--project', 'shop', '--', ...UNTIL_GO]);
  await isWaitedOn();
  waiter.child.kill('SIGKILL');
  await waiter.done;
  expect(hook.requests).toEqual([]);
  const [{ id }] = await t.json('list');
  t.write('go');
  await expectOnce(id);
});

test('what cannot go from beside the job stays owed, and is no failure', async () => {
  const [open, secret] = [await webServer(), await webServer()];
  const t = new TestHome(`
    [channels.log]
    type = "stdout"
    [channels.secret]
    type = "webhook"
    url = { env = "HOOK" }
    [channels.open]
    type = "webhook"
    url = "${open.url}"`);
  t.env.HOOK = secret.url;
  await t.add('run', '--', 'true');
  await eventually(async () =>
    expect((await t.json('status')).owed).toMatchObject([
      { to: 'log', error: null },
      { to: 'secret', error: null },
    ]),
  );
  await t.ok('sweep');
  expect([open, secret].map(({ requests }) => requests.length)).toEqual([1, 1]);
});

test('a detached command outlives the sweep, and a quick failure is a refusal', async () => {
  const t = new TestHome(`
    [channels.agent]
    type = "command"
    detach = true
    command = 'test -e ready || { echo no agent >&2; exit 4; }; until [ -e go ]; do sleep 0.05; done; cat > got'`);
  const id = await t.add('file_exists', '/');
  expect((await t.json('sweep')).unsent).toMatchObject([
    { error: 'channels.agent.command exited 4: no agent' },
  ]);
  t.write('.watchers/ready');
  expect((await t.json('sweep')).messages[0].watchers[0].id).toBe(id);
  t.write('.watchers/go');
  await eventually(() => expect(JSON.parse(t.read('.watchers/got')).watchers[0].id).toBe(id));
});
