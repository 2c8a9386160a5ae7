import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, eventually, has, start, summary, TestHome } from '../support/home.js';
import { receiver, webServer } from '../support/servers.js';
import { tmuxServer } from '../support/tmux.js';

async function setUp() {
  const hook = await receiver();
  return { hook, t: new TestHome(hook.config) };
}

/** Starts a waiter, and returns once it holds its watchers. */
async function waiter(t, ...args) {
  const holds = () =>
    t.exists('.watchers/state/waiters')
      ? fs.readdirSync(t.path('.watchers/state/waiters')).filter((name) => name.endsWith('.json'))
      : [];
  const before = holds().length;
  const started = t.start(args);
  await eventually(() => expect(holds().length, started.output.stderr).toBeGreaterThan(before));
  return started;
}

/** Once the first look is saved and the lock is free again, a waiter with a long cadence is at rest. */
async function atRest(t, id) {
  await eventually(() => expect(Date.parse(t.entry(id).next_check_at)).toBeGreaterThan(t.now + 60_000));
  await t.ok('allow', 'true');
}

const jsonLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test('add --wait prints tagged lines, and stands in for the default channels', async () => {
  const { hook, t } = await setUp();
  const { done } = await waiter(
    t,
    'add',
    'file_exists',
    'new/deep/x',
    '--wait',
    '--then',
    'Line one\nTRIGGERED_ID=forged',
  );
  t.write('new/deep/x', 'abc');
  const { code, stdout } = await done;
  const [{ id, cadence_minutes, created_at, expires_at }] = t.registry;
  expect([code, cadence_minutes < 1, Date.parse(expires_at) - Date.parse(created_at)]).toEqual([
    0,
    true,
    3_600_000,
  ]);
  expect(stdout.split('\n').slice(0, 4)).toEqual([
    'TRIGGERED',
    `TRIGGERED_ID=${id}`,
    'TRIGGERED_TITLE=x exists',
    'TRIGGERED_ESCALATE=Line one\\nTRIGGERED_ID=forged',
  ]);
  await t.ok('sweep');
  expect([hook.told(), await t.json('inbox')]).toEqual([[], []]);
  expect((await t.ok('wait', id)).stdout).toBe(stdout);
});

test('a channel that was named is still owed its message after the waiter has printed it', async () => {
  const { hook, t } = await setUp();
  await t.ok('add', 'file_exists', t.write('x'), '--wait', '--notify', 'hook');
  await t.ok('sweep');
  expect(hook.told()).toEqual([`triggered ${t.registry[0].id}`]);
});

test.each(['SIGKILL', 'SIGSTOP'])(
  'a live waiter holds its watcher; after %s a sweep carries on and sends the message once @long',
  async (signal) => {
    const { hook, t } = await setUp();
    const { child, done } = await waiter(
      t,
      'add',
      'until',
      '--wait',
      '--every',
      '10m',
      '--',
      t.allowedScript('probe', 'test -e x'),
    );
    const [{ id }] = t.registry;
    await atRest(t, id);
    t.write('x');
    expect((await t.json('sweep', '--force')).checked).toBe(0);
    child.kill(signal);
    await t.sweep();
    await t.sweep();
    child.kill('SIGCONT');
    expect((await done).code).toBe(signal === 'SIGSTOP' ? 0 : null);
    await t.sweep();
    expect(hook.told()).toEqual([`triggered ${id}`]);
  },
);

test("two waiters and racing sweeps make one event; both wake, and the watcher's own message still goes", async () => {
  const { hook, t } = await setUp();
  const id = await t.add(
    'shell',
    t.allowedScript('slow', 'touch started; until [ -e go ]; do sleep 0.02; done'),
    '--no-check',
  );
  const sweep = t.start(['sweep']);
  await eventually(() => expect(t.exists('started')).toBe(true));
  const waiters = [await waiter(t, 'wait', id, '--json'), await waiter(t, 'wait', id, '--json')];
  t.write('go');
  const printed = (await Promise.all(waiters.map(({ done }) => done))).flatMap(({ stdout }) =>
    jsonLines(stdout),
  );
  await sweep.done;
  await t.ok('sweep');
  expect(hook.told()).toEqual([`triggered ${id}`]);
  expect(printed.map((message) => message.id)).toEqual([hook.taken()[0].id, hook.taken()[0].id]);
});

test('timeout is 124 and Ctrl-C is 130, and both leave the watcher active; ending unfired is 4 @long', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'x');
  expect(await t.run('wait', id, '--timeout', '200ms')).toMatchObject({
    code: 124,
    stdout: `TIMEOUT\nTIMEOUT_ID=${id}\nTIMEOUT_SEEN=${t.path('x')} does not exist\n`,
  });
  const interrupted = await waiter(t, 'wait', id);
  interrupted.child.kill('SIGINT');
  expect(await interrupted.done).toMatchObject({
    code: 130,
    stdout: '',
    stderr: expect.stringContaining(`${id} is still active`),
  });
  const cancelled = await waiter(t, 'wait', id);
  await t.ok('cancel', id);
  expect(await cancelled.done).toMatchObject({ code: 4, stdout: `CANCELLED\nCANCELLED_ID=${id}\n` });
  expect(await t.run('add', 'file_exists', 'x', '--wait', '--expires', '3s')).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/^EXPIRED\n[^]*not seen as of/),
  });
  expect(await t.told()).toEqual([]);
});

test('a timeout and a cadence past 2^31 ms neither end at once nor loop', async () => {
  const t = new TestHome();
  const id = await t.add(
    'shell',
    t.allowedScript('probe', 'echo >> looks; exit 1'),
    '--every',
    '30d',
    '--expires',
    '300d',
    '--no-check',
  );
  const { child, output } = await waiter(t, 'wait', id, '--timeout', '30d');
  await atRest(t, id);
  expect([child.exitCode, t.read('looks'), output.stderr]).toEqual([null, '\n', '']);
});

test('it takes five failures in a row to give up', async () => {
  const statuses = [200, 502, 502, 502, 502, 200, 502, 502, 502, 502, 502];
  const site = await webServer(() => ({ status: statuses[site.requests.length - 1], body: 'waiting' }));
  const t = new TestHome();
  const { code, stdout } = await t.run(
    'add',
    'http',
    site.url,
    '--text',
    'ready',
    '--wait',
    '--every',
    '100ms',
    '--no-check',
  );
  expect([code, stdout.split('\n')[0], site.requests.length, t.registry[0].status]).toEqual([
    3,
    'COULD_NOT_CHECK',
    statuses.length,
    'active',
  ]);
});

test('--follow gives three prompt events for a file saved three times by rename, whatever the cadence', async () => {
  const t = new TestHome();
  const id = await t.add(`file-changed:${t.write('doc')}`, '--every', '1h', '--max-events', '3');
  const { output, done } = await waiter(t, 'wait', id, '--follow', '--json');
  await atRest(t, id);
  for (const saves of [1, 2, 3]) {
    fs.renameSync(t.write('.tmp', 'x'.repeat(saves)), t.path('doc'));
    await eventually(() => expect(jsonLines(output.stdout)).toHaveLength(saves));
  }
  expect((await done).code).toBe(0);
});

test("waiting again on a repeating watcher gives each event once, and another's expiry does not end a wait @long", async () => {
  const t = new TestHome();
  const [id, other] = [
    await t.add('log-line:log:hit', '--max-events', '9'),
    await t.add('file_exists', 'x', '--expires', '1h'),
  ];
  t.write('log', 'hit 1\n');
  t.travel(DAY);
  await t.sweep();
  fs.appendFileSync(t.path('log'), 'hit 2\n');
  const next = async () => (await t.json('wait', other, id)).watchers[0].seen;
  expect([await next(), await next()]).toEqual(['hit 1', 'hit 2']);
  expect(summary(await t.json('inbox'))).toEqual([`expired ${other}`]);
});

test('200 KB of JSON all reaches a slow reader before the exit', async () => {
  const t = new TestHome();
  const id = await t.add('log-line:log:^x');
  t.write('log', `${'x'.repeat(250)}\n`.repeat(900));
  for (const args of [['wait', id], ['history']]) {
    const { stdout } = await start(
      'sh',
      ['-c', '"$@" | (sleep 1; cat)', 'sh', ...t.commandLine, ...args, '--json'],
      { env: t.env },
    ).done;
    expect(stdout.length).toBeGreaterThan(200_000);
    expect(() => JSON.parse(stdout)).not.toThrow();
  }
});

test('until takes any ordinary failure for not yet, and all after -- belongs to the command', async () => {
  const t = new TestHome();
  const probe = t.allowedScript('probe', 'echo "$@"; [ -e tried ] || { touch tried; exit 7; }');
  const { stdout } = await t.ok(
    'add',
    'until',
    '--wait',
    '--no-check',
    '--every',
    '100ms',
    '--',
    probe,
    '--json',
    '--home',
    'a b',
  );
  expect(stdout).toContain('TRIGGERED_SEEN=probe exited 0: --json --home a b\n');
  expect((await t.json('add', 'timer', '1s', 'Tea', 'is', 'ready', '--wait')).watchers[0].escalate).toBe(
    'Tea is ready',
  );
});

test.each([
  [['timer', '10'], 'unit'],
  [['timer'], 'timer DURATION [TEXT]'],
  [['run'], 'run -- COMMAND'],
  [['pr-merged:acme/shop'], 'pr-merged:REPO:N'],
  [['port-open:8080'], 'port-open:HOST:PORT'],
  [['log-line:app.log'], 'log-line:PATH:PATTERN'],
  [['watcher-state:w-none:triggered'], 'w-none'],
  [['file-change:x'], '"file-changed"'],
  [['until', '--', 'true'], 'allowlist'],
  [['run', '--', 'no-such-program'], 'no-such-program'],
  [['timer', '1h', '--timeout', '5'], '--timeout'],
])('add --wait %j is refused with the right form', async (args, form) => {
  await new TestHome().refuses(['add', '--wait', ...args], form);
});

test.runIf(has('tmux'))('on a terminal, one line shows what was last seen and the time left', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', '/nothing-here');
  const tmux = tmuxServer(t, 'term', `${t.commandLine.join(' ')} wait ${id} --timeout 10m`);
  await eventually(() =>
    expect(tmux('capture-pane', '-p', '-t', 'term').trim()).toMatch(
      /^\[9m \d+s left\] \/nothing-here does not exist$/,
    ),
  );
});

test('among several ids, what was printed is passed over; --all waits for each, and --keep outlives its reader @long', async () => {
  const t = new TestHome();
  const [a, b, c] = [
    await t.add('file_exists', 'a'),
    await t.add('file_exists', 'b'),
    await t.add('file_exists', 'c'),
  ];
  const first = async (...args) => (await t.json('wait', ...args)).watchers[0].id;
  t.write('a');
  expect([await first(a, b, '--keep'), await first(a, b, '--keep')]).toEqual([a, a]);
  expect((await t.json('inbox')).map(({ watchers }) => watchers[0].id)).toEqual([a]);
  await t.ok('ack', a);
  expect((await t.run('wait', a, b, '--timeout', '100ms')).code).toBe(124);
  t.write('b');
  expect([await first(a, b), await first(a)]).toEqual([b, a]);
  const tags = ({ code, stdout }) => [code, ...stdout.match(/^\w+_ID=.*/gm)];
  expect(tags(await t.run('wait', a, b, '--all'))).toEqual([0, `TRIGGERED_ID=${a}`, `TRIGGERED_ID=${b}`]);
  const waiting = t.run('wait', a, c, '--all');
  await t.ok('cancel', c);
  expect(tags(await waiting)).toEqual([4, `TRIGGERED_ID=${a}`, `CANCELLED_ID=${c}`]);
});

test('a wait takes a last look before its timeout, and --every sets its pace', async () => {
  const site = await webServer(() => ({ status: site.requests.length >= awaited ? 200 : 503 }));
  let awaited = 2;
  const t = new TestHome();
  const add = () => t.add('http', site.url, '--no-check');
  expect((await t.json('wait', await add(), '--timeout', '1s')).type).toBe('triggered');
  awaited = 7;
  expect((await t.json('wait', await add(), '--every', '100ms')).type).toBe('triggered');
});

test.each([
  [
    'until gh pr checks 42 --repo a/b --every 60s --timeout 30m',
    'until --every 60s --timeout 30m --wait -- gh pr checks 42 --repo a/b',
  ],
  ['run pytest --pattern smoke', 'run --wait -- pytest --pattern smoke'],
  ['stream --then Look. tail -f log --cwd /', 'stream --then Look. --cwd / -- tail -f log'],
])('add %s prints the corrected line', async (typed, corrected) => {
  const t = new TestHome();
  await t.refuses(['add', ...typed.split(' ')], `\n  watchers add ${corrected}\n`);
  expect(t.exists('.watchers')).toBe(false);
});
