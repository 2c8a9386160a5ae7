import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, eventually, HOUR, iso, MINUTE, summary, TestHome } from './support/home.js';
import { receiver } from './support/servers.js';

async function setUp() {
  const hook = await receiver();
  return { hook, t: new TestHome(hook.config) };
}

test.each([
  ['cut off mid-string', (text) => text.slice(0, text.indexOf('active') + 3), /line \d+, column \d+/],
  ['empty', () => '', /is empty/],
  ['an object', () => '{}', /not a JSON array/],
  [
    'in Latin-1',
    (text) => Buffer.from(text.replace('Do the', 'Déjà'), 'latin1'),
    /not UTF-8 text at line \d+/,
  ],
  ['nested without end', () => '['.repeat(1_000_000), /limit of 64/],
])(
  'a registry that is %s is left alone, and the human is told once a day @long',
  async (_name, damage, cause) => {
    const { hook, t } = await setUp();
    const id = await t.add('file_exists', t.write('here'));
    const damaged = Buffer.from(damage(t.read(t.registryFile)));
    t.write(t.registryFile, damaged);
    expect(await t.refuses(['sweep'], 'watchers.last-good.json')).toMatch(cause);
    for (const args of [['sweep'], ['list'], ['add', 'timer', '1h']]) await t.refuses(args);
    expect(hook.taken()).toMatchObject([
      { type: 'could_not_check', text: expect.stringContaining('watchers.last-good.json') },
    ]);
    t.travel(DAY + MINUTE);
    await t.refuses(['sweep']);
    expect(fs.readFileSync(t.registryFile).equals(damaged)).toBe(true);

    fs.copyFileSync(t.path('.watchers/state/watchers.last-good.json'), t.registryFile);
    await t.ok('sweep');
    expect(hook.told()).toEqual(['could_not_check', 'could_not_check', `triggered ${id}`]);
  },
);

test('files saved with a byte order mark, CRLF, tabs, blank lines and accents work as clean ones do', async () => {
  const { hook, t } = await setUp();
  const asSaved = (text) => `\ufeff\r\n${text.replaceAll('\n', '\r\n')}\r\n\r\n`;
  t.config(asSaved(`# Café\n${hook.config.replaceAll(' = ', '\t=\t')}`));
  t.write(
    t.registryFile,
    asSaved(
      JSON.stringify(
        [t.handWritten('w-1', 'file_exists', { path: t.write('reçu') }, { title: 'Reçu 🧾' })],
        null,
        '\t',
      ),
    ),
  );
  await t.ok('sweep');
  expect(hook.taken().map(({ subject }) => subject)).toEqual(['Reçu 🧾']);
});

test('input past a limit is refused by name, without being read', async () => {
  const t = new TestHome();
  fs.truncateSync(t.write('huge.json'), 5 * 2 ** 30);
  await t.refuses(['add', '--from', 'huge.json'], '256 MiB');
  await t.refuses(['add', '--from', '/dev/zero'], '256 MiB');
  fs.truncateSync(t.write(t.registryFile), 5 * 2 ** 30);
  expect(await t.run('list')).toMatchObject({ code: 2, stderr: expect.stringContaining('256 MiB') });
});

test.each([
  ['registry', (t, id) => t.editByHand(id, { _state: { v: 5 } })],
  ['journal', (t) => fs.appendFileSync(t.journalFile, '{"v":5,"type":"new"}\n')],
])('a %s from a newer version is refused, untouched', async (_name, upgrade) => {
  const { hook, t } = await setUp();
  upgrade(t, await t.add('file_exists', t.write('here')));
  const journal = t.read(t.journalFile);
  await t.refuses(['sweep'], 'newer version');
  await t.refuses(['add', 'timer', '1h'], 'newer version');
  expect(t.read(t.journalFile)).toBe(journal);
  expect(hook.told()).toEqual(['could_not_check']);
});

test('a torn last line of the journal is dropped; a damaged one in the middle is reported once', async () => {
  const { hook, t } = await setUp();
  const id = await t.add('file_exists', t.write('here'));
  fs.appendFileSync(t.journalFile, '{"v":1,"type":"event","ev');
  await t.ok('sweep');
  for (const line of t.read(t.journalFile).trimEnd().split('\n')) expect(JSON.parse(line).v).toBe(4);
  fs.appendFileSync(t.journalFile, 'garbage\n');
  await t.ok('sweep');
  t.travel(2 * DAY);
  fs.rmSync(t.path('.watchers/state/checkpoint.json'));
  await t.ok('sweep');
  expect(hook.told()).toEqual([`triggered ${id}`, 'could_not_check']);
});

test('a restored backup repeats nothing, loses nothing owed, undoes no cancel, and what it drops is reported once @long', async () => {
  const { hook, t } = await setUp();
  const [sent, owed, cancelled] = [
    await t.add('file_exists', t.write('a')),
    await t.add('file_exists', 'b'),
    await t.add('file_exists', 'c'),
  ];
  const backup = t.registry;
  await t.ok('sweep');
  await t.ok('cancel', cancelled);
  const later = await t.add('file_exists', 'd');
  t.write('b');
  t.write('c');
  hook.answers(400);
  await t.sweep();
  fs.rmSync(t.path('b'));
  hook.answers(200);

  t.registry = backup.map((entry) => ({ ...entry, title: 'Retitled in the editor' }));
  await t.sweep();
  t.travel(2 * DAY);
  await t.sweep();
  expect(hook.told()).toEqual([`triggered ${sent}`, `triggered ${owed}`, `could_not_check ${later}`]);
  expect(t.registry.map(({ status, title }) => `${status} ${title}`)).toEqual(
    ['triggered', 'triggered', 'cancelled'].map((status) => `${status} Retitled in the editor`),
  );
});

test('an entry that fired, was deleted and comes back with an old backup does not fire again', async () => {
  const t = new TestHome();
  const backup = [t.handWritten('w-1', 'file_exists', { path: t.write('here') })];
  t.registry = backup;
  expect(await t.told()).toEqual(['triggered w-1']);
  t.registry = [];
  await t.add('timer', '1h');
  await t.sweep();
  expect(t.read('.watchers/state/checkpoint.json')).not.toContain('w-1"');
  t.registry = [...backup, ...t.registry];
  expect(await t.told()).toEqual([]);

  t.travel(MINUTE);
  t.registry = [t.handWritten('w-1', 'file_exists', { path: t.path('here') }), t.registry[1]];
  expect(await t.told()).toEqual(['triggered w-1']);
});

test('setting a fired entry back to active re-arms it, once for each time that it is done', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.write('here'));
  await t.sweep();
  t.editByHand(id, { status: 'active' });
  const editorsBuffer = t.registry;
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.registry = editorsBuffer;
  expect(await t.told()).toEqual([]);
});

test('changing the config by hand clears the memory; reordering its keys does not', async () => {
  const t = new TestHome();
  const command = t.allowedScript('show', 'cat "$1"');
  t.write('a', 'one');
  t.write('b', 'two');
  const id = await t.add('shell', `${command} a`, '--changed');
  t.editByHand(id, { config: { ...t.entry(id).config, command: `${command} b` } });
  expect(await t.told()).toEqual([]);
  t.editByHand(id, { config: Object.fromEntries(Object.entries(t.entry(id).config).toReversed()) });
  t.write('b', 'three');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('what a person changed in a stale copy still counts: a later expiry, or another question', async () => {
  const t = new TestHome();
  const [extended, changed] = [
    await t.add('file_exists', 'a', '--expires', '1h'),
    await t.add('file_exists', t.write('b')),
  ];
  const [first, second] = t.registry;
  t.travel(2 * HOUR);
  await t.sweep();
  t.registry = [
    { ...first, expires_at: iso(t.now + DAY) },
    { ...second, config: { path: t.write('a') } },
  ];
  expect(await t.told()).toEqual([`triggered ${extended}`, `triggered ${changed}`]);
});

test('during a slow check: another sweep yields, add does not wait, and a cancelled or edited watcher does not fire @long', async () => {
  const { hook, t } = await setUp();
  const command = t.allowedScript(
    'slow',
    'touch "$HOME/started"; until [ -e "$HOME/go" ]; do sleep 0.05; done',
  );
  t.registry = ['kept', 'cancelled', 'edited'].map((id) => t.handWritten(id, 'shell', { command }));
  const slow = t.start(['sweep']);
  await eventually(() => expect(t.exists('started')).toBe(true));
  expect((await t.ok('sweep')).stderr).toContain('Another sweep is running');
  const added = await t.add('file_exists', t.write('here'));
  await t.ok('cancel', 'cancelled');
  t.editByHand('edited', { kind: 'file_exists', config: { path: 'never' } });
  t.write('go');
  expect((await slow.done).code).toBe(0);
  await t.ok('sweep');
  expect(hook.told()).toEqual(['triggered kept', `triggered ${added}`]);
});

test('a sweep that holds the lock past its deadline is reported; once it is killed the next needs no clean-up', async () => {
  const { hook, t } = await setUp();
  t.registry = [
    t.handWritten('w-1', 'shell', {
      command: t.allowedScript('slow', '[ -e "$HOME/started" ] || { touch "$HOME/started"; sleep 3; }'),
    }),
  ];
  const stuck = t.start(['sweep']);
  await eventually(() => expect(t.exists('started')).toBe(true));
  stuck.child.kill('SIGSTOP');
  t.travel(15 * MINUTE);
  expect([(await t.run('sweep')).code, (await t.run('sweep')).code]).toEqual([1, 1]);
  stuck.child.kill('SIGKILL');
  await stuck.done;
  await t.ok('sweep');
  expect(hook.told()).toEqual(['could_not_check', 'triggered w-1']);
});

test('many adds and sweeps at once drop nothing and double nothing', async () => {
  const { hook, t } = await setUp();
  const file = t.write('here');
  const [ids, keyed] = await Promise.all([
    Promise.all(Array.from({ length: 8 }, () => t.add('file_exists', file))),
    Promise.all(Array.from({ length: 4 }, () => t.add('file_exists', 'never', '--key', 'same'))),
    ...Array.from({ length: 4 }, () => t.ok('sweep')),
  ]);
  await t.ok('sweep');
  expect(new Set(keyed).size).toBe(1);
  expect(t.registry).toHaveLength(9);
  expect(hook.told().toSorted()).toEqual(ids.map((id) => `triggered ${id}`).toSorted());
});

test('a short write keeps the old registry whole, sends no trigger, and tells the human once', async () => {
  const { hook, t } = await setUp();
  const path = t.write('here');
  t.registry = Array.from({ length: 200 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: index === 0 ? path : 'x' }),
  );
  // Node writes its compile cache as it exits, when this limit would kill the process with a signal.
  const limited = { wrapper: ['sh', '-c', 'ulimit -f 20; NODE_DISABLE_COMPILE_CACHE=1 exec "$@"', 'sh'] };
  await t.refuses(['sweep', limited], 'EFBIG');
  await t.refuses(['sweep', limited], 'EFBIG');
  await t.refuses(['add', 'timer', '1h', limited], 'EFBIG');
  expect(hook.taken()).toMatchObject([
    { type: 'could_not_check', text: expect.stringContaining('state cannot be saved') },
  ]);
  fs.rmSync(path);
  await t.ok('sweep');
  expect(hook.told()).toEqual(['could_not_check', 'triggered w-0']);
  expect(
    fs.readdirSync(t.path('.watchers/state')).filter((name) => name.startsWith('watchers.json')),
  ).toEqual(['watchers.json']);
});

test('a read-only home is told of under one id a day, and the trigger follows once it is writable', async () => {
  const { hook, t } = await setUp();
  t.registry = [t.handWritten('w-1', 'file_exists', { path: t.write('here') })];
  t.dropPrivileges();
  fs.chmodSync(t.path('.watchers/state'), 0o500);
  t.env.TMPDIR = t.path('nowhere');
  t.travelTo(`${iso(t.now + DAY).slice(0, 10)}T08:00:00Z`);
  for (const hours of [0, 1, 24]) {
    t.travel(hours * HOUR);
    await t.refuses(['sweep'], 'cannot be saved');
  }
  const [first, second, third] = hook.taken().map(({ id }) => id);
  expect([second === first, third === first]).toEqual([true, false]);
  fs.chmodSync(t.path('.watchers/state'), 0o700);
  expect(summary(await t.sweep())).toEqual(['triggered w-1']);
});

test('a sweep reads the journal only from its checkpoint on, and does without one @long', async () => {
  const { hook, t } = await setUp();
  await t.add('file_exists', t.write('a'));
  await t.ok('sweep');
  const owed = await t.add('file_exists', t.write('b'));
  hook.answers(400);
  await t.sweep();
  const journal = t.read(t.journalFile);
  t.write(t.journalFile, `xxxx${journal.slice(4)}`);
  expect(await t.json('status')).toMatchObject({ problems: [expect.stringContaining('stuck')] });
  t.write(t.journalFile, journal);
  t.write('.watchers/state/checkpoint.json', '{"cut off');
  hook.answers(200);
  expect(await t.told()).toEqual([`triggered ${owed}`]);
});

test('status and doctor try a write, and so find a full disk', async () => {
  const t = new TestHome('[channels.out]\ntype = "stdout"');
  await t.sweep();
  const env = { TEST_FAULT: JSON.stringify({ at: 1, how: 'full', witness: t.path('witness') }) };
  for (const command of [['status'], ['doctor', '--this-environment']]) {
    expect((await t.run(...command)).code).toBe(0);
    expect(await t.run(...command, { env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('ENOSPC'),
    });
  }
});
