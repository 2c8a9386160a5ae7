import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, isRoot, isRunning, NOBODY, summary, TestHome } from '../support/home.js';

test('a command outside the allowlist never runs, also when it is written into the registry by hand', async () => {
  const t = new TestHome();
  await t.ok('allow', 'touch safe');
  const commands = [
    'touch ran',
    'touch safe-not',
    ['touch safe', 'ran'],
    'touch safe; touch ran',
    'touch safe && touch ran',
    'touch safe > ran',
    'touch safe $(touch ran)',
    '/usr/bin/env touch ran',
  ];
  t.registry = commands.map((command, index) =>
    t.handWritten(`w-${index}`, 'shell', { command, cwd: t.directory }),
  );
  expect(await t.told()).toEqual([`could_not_check ${commands.map((_, index) => `w-${index}`).join(' ')}`]);
  expect(fs.readdirSync(t.directory)).toEqual(['.watchers']);
});

test('arguments stay text, and the allowlist is asked again at every check', async () => {
  const t = new TestHome();
  t.write('.watchers/allowlist', '\ufeff# mine\r\n\r\n\techo\t"café au lait"  # why\r\n', 0o600);
  const id = await t.add('shell', `echo 'cafe\u0301 au lait' '; touch ran' $HOME *`);
  expect((await t.json('check', id)).seen).toContain('; touch ran $HOME *');
  t.write('.watchers/allowlist', 'echo "unclosed\n');
  expect((await t.json('check', id)).seen).toMatch(/not on the allowlist.*line 1/);
});

test('an allowlist or a cwd that others can write is refused', async () => {
  const t = new TestHome();
  const id = await t.add('shell', t.allowedScript('probe', 'exit 1'));
  const allowlist = t.path('.watchers/allowlist');
  fs.chmodSync(allowlist, 0o666);
  expect((await t.json('check', id)).seen).toContain('anyone may write');
  fs.chmodSync(allowlist, 0o600);
  fs.mkdirSync(t.path('open'));
  fs.chmodSync(t.path('open'), 0o777);
  await t.refuses(['add', 'shell', t.path('probe'), '--cwd', 'open', '--escalate', 'x'], 'anyone may write');
  if (!isRoot) return;
  fs.chownSync(allowlist, NOBODY, NOBODY);
  expect((await t.json('check', id)).seen).toContain('another user');
});

test('allow warns of a prefix that admits anything, and adds no line twice', async () => {
  const t = new TestHome();
  expect((await t.ok('allow', 'sh -c')).stderr).toContain('can run anything');
  expect((await t.ok('allow', '--', 'grep', '-q')).stderr).toBe('');
  await t.ok('allow', 'grep -q');
  expect(t.read('.watchers/allowlist')).toBe('sh -c\ngrep -q\n');
});

test("allow takes the prefix's own options as its words, and ours as ours", async () => {
  const t = new TestHome();
  await t.ok('allow', 'test', '-d', 'backups', '--home', 'other');
  await t.ok('allow', '--home', 'other', '--', 'df', '-h');
  expect(t.read('other/allowlist')).toBe('test -d backups\ndf -h\n');
});

test.each([
  ['exit 0', [], 'yes'],
  ['exit 1', [], 'not_yet'],
  ['exit 2', [], 'could_not_check'],
  ['exit 7', ['--not-yet-codes', '6,7'], 'not_yet'],
  ['kill -9 $$', ['--fails'], 'could_not_check'],
  ['exit 2', ['--fails'], 'yes'],
  ['exit 0', ['--fails'], 'not_yet'],
  ['echo state; echo ready', ['--match', '^ready$'], 'yes'],
  ['echo not ready', ['--match', '^ready$'], 'not_yet'],
  ['echo ready; exit 1', ['--match', 'ready'], 'not_yet'],
  ['head -c 2000000 /dev/zero | tr "\\0" x; echo ready', ['--match', 'ready'], 'could_not_check'],
])('`%s` with %j answers %s @long', async (body, flags, answer) => {
  const t = new TestHome();
  expect(await t.answer(await t.add('shell', t.allowedScript('probe', body), '--no-check', ...flags))).toBe(
    answer,
  );
});

test('changed shows what changed, and a failure moves no baseline', async () => {
  const t = new TestHome();
  t.write('price', 'name\n120\n');
  const id = await t.add('shell', t.allowedScript('probe', 'cat price || exit 9'), '--changed');
  fs.rmSync(t.path('price'));
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  t.write('price', 'name\n120\n');
  expect(await t.told()).toEqual([]);
  t.write('price', 'name\n99\n');
  expect((await t.sweep()).map(({ watchers }) => watchers[0].seen)).toEqual([
    'the output of probe changed as follows:\n  name\n- 120\n+ 99',
  ]);
});

test('a hung command, a noisy one and a catastrophic pattern cost no other watcher anything, and leave no process', async () => {
  const t = new TestHome();
  const entry = (id, body, more) =>
    t.handWritten(id, 'shell', { command: t.allowedScript(id, body), cwd: t.directory, ...more });
  t.registry = [
    entry('hung', 'trap "" TERM; sleep 600 & echo $! > hung.pid; wait', { check_timeout: '1s' }),
    entry('endless', 'yes', { check_timeout: '1s' }),
    entry('noisy', 'head -c 5000000 /dev/zero | tr "\\0" x >&2'),
    entry('daemon', 'sleep 600 & echo $! > daemon.pid'),
    entry('pattern', 'head -c 50000 /dev/zero | tr "\\0" a; echo "!"', { match: '^(a+)+$' }),
  ];
  const messages = await t.sweep();
  // Whichever ends first is sent first.
  expect(summary(messages).toSorted()).toEqual([
    'could_not_check hung endless',
    'triggered daemon',
    'triggered noisy',
  ]);
  expect(messages.find(({ watchers }) => watchers[0].id === 'noisy').watchers[0].seen).toBe('noisy exited 0');
  await eventually(() =>
    expect(['hung.pid', 'daemon.pid'].map((file) => isRunning(t.read(file).trim()))).toEqual([false, false]),
  );
});

test("programs are found on the config's path, and secrets are neither inherited nor repeated", async () => {
  const t = new TestHome(
    'path = ["~/bin", "/usr/bin", "/bin"]\n[github]\ntoken = { env = "MY_TOKEN" }\n[sweep]\n[mail.a]\nhost = "127.0.0.1"\nuser = "a"\npassword = { file = "~/pw" }',
  );
  t.env.MY_TOKEN = 'token-value';
  t.write('pw', 'file-password\n');
  t.script('bin/probe', 'echo "env=$MY_TOKEN file=$(cat "$HOME/pw")"');
  await t.ok('allow', 'probe');
  await t.add('shell', 'probe');
  expect((await t.sweep()).map(({ watchers }) => watchers[0].seen)).toEqual([
    'probe exited 0: env= file=[secret]',
  ]);
  expect(t.stateText()).not.toMatch(/file-password|token-value/);
});
