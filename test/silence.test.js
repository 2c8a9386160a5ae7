import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, eventually, HOUR, iso, MINUTE, summary, TestHome } from './support/home.js';
import { receiver, webServer } from './support/servers.js';

const CONFIG = '.watchers/config.toml';

async function setUp(sweep = '', forChannel = '') {
  const hook = await receiver('hook', forChannel);
  const config = `[sweep]\n${sweep}\n${hook.config}`;
  return { hook, config, t: new TestHome(config) };
}

const here = (t, id, more) => t.handWritten(id, 'file_exists', { path: t.write('here') }, more);

async function expectUnhealthy(t, words) {
  expect(await t.run('status')).toMatchObject({ code: 1, stdout: expect.stringContaining(words) });
}

test('with the config empty, triggers stay owed, and from the second sweep on its last channels are told @long', async () => {
  const { hook, config, t } = await setUp();
  const id = await t.add('file_exists', t.write('here'));
  t.config('');
  expect((await t.run('sweep')).stdout).toBe('');
  expect(hook.told()).toEqual([]);
  await expectUnhealthy(t, 'no channel any more');
  await t.run('sweep');
  t.config(config);
  await t.ok('sweep');
  expect(hook.told()).toEqual(['could_not_check', `triggered ${id}`]);
});

test('a syntax error is told once through the last good config, whose copy is private and cannot be watched', async () => {
  const { hook, config, t } = await setUp();
  await t.ok('sweep');
  const copy = t.path('.watchers/config.last-good.toml');
  expect(fs.statSync(copy).mode & 0o777).toBe(0o600);
  await t.refuses(['add', 'log_line', copy, '--match', '.', '--then', 'x'], 'secrets');
  t.write(CONFIG, `${config}\n[oops`);
  for (let sweeps = 0; sweeps < 2; sweeps++) expect((await t.run('sweep')).code).toBe(2);
  expect(hook.taken().map(({ text }) => text)).toEqual([expect.stringContaining('not valid TOML')]);
  expect(t.read(copy)).toBe(config);
});

test('text that looks like our own stand-in for a large number stays text', async () => {
  const t = new TestHome();
  const escalate = '\u0000number:1.2.3';
  await t.ok(
    'add',
    '--from',
    t.write('in.json', JSON.stringify({ kind: 'file_exists', config: { path: 'x' }, escalate })),
  );
  expect(t.registry[0].escalate).toBe(escalate);
  const deep = JSON.parse(`${'['.repeat(63)}${']'.repeat(63)}`);
  t.write('in.json', JSON.stringify({ kind: 'file_exists', config: { path: 'x' }, escalate, deep }));
  await t.refuses(['add', '--from', 'in.json'], 'nested deeper');
});

test('sweeps that all fall in quiet hours are named, and nothing is held past a day', async () => {
  const { hook, t } = await setUp('every = "24h"', 'quiet_hours = "22:00-07:00"');
  t.travelTo('2027-01-05T00:00:00Z');
  t.registry = [here(t, 'w-1'), t.handWritten('w-2', 'file_mtime', { path: 'x', unchanged_for: '1h' })];
  expect(await t.told()).toEqual([]);
  await expectUnhealthy(t, 'falls in the quiet hours of hook');
  expect((await t.run('doctor', '--this-environment')).stdout).toContain('falls in the quiet hours');
  t.travel(DAY);
  await t.run('sweep');
  expect(hook.told()).toEqual(['triggered w-1', 'could_not_check w-2']);
});

test('a date goes while a slow check still runs, unless that check is its unless target', async () => {
  const { hook, t } = await setUp();
  const { promise: released, resolve: release } = withResolvers();
  const site = await webServer(() => released.then(() => ({})));
  const date = (id, more) => t.handWritten(id, 'date_reached', { date: iso(t.now - MINUTE) }, more);
  const over = (id) => here(t, id, { expires_at: iso(t.now - MINUTE) });
  t.registry = [
    t.handWritten('slow', 'http', { url: site.url }),
    date('due'),
    date('yields', { unless: 'slow' }),
    over('x-1'),
    over('x-2'),
  ];
  const sweep = t.start(['sweep']);
  await eventually(() => expect(hook.told()).toEqual(['triggered due', 'expired x-1 x-2']));
  release();
  expect((await sweep.done).code).toBe(0);
  expect(hook.told()).toEqual(['triggered due', 'expired x-1 x-2', 'triggered slow']);
  expect(t.entry('yields').status).toBe('cancelled');
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((done) => (resolve = done)), resolve };
}

test('sweeps that keep dying are reported by the next, before it checks anything @long', async () => {
  const { hook, t } = await setUp();
  let sweep;
  const site = await webServer(() => void sweep.child.kill('SIGKILL'));
  t.registry = [t.handWritten('fatal', 'http', { url: site.url })];
  const told = [];
  for (let deaths = 0; deaths < 4; deaths++) {
    sweep = t.start(['sweep']);
    expect((await sweep.done).signal).toBe('SIGKILL');
    told.push(hook.taken().length);
  }
  expect(told).toEqual([0, 0, 1, 1]);
  await expectUnhealthy(t, 'sweeps died before their end');
  await t.ok('cancel', 'fatal');
  await t.ok('sweep');
  await t.ok('status');
});

test('a channel that refuses everything is asked about a few in turn, fills no journal, and gets all when mended @long', async () => {
  const { hook, t } = await setUp();
  const ids = Array.from({ length: 9 }, (_, index) => `w-${index}`);
  t.registry = ids.map((id) => here(t, id));
  hook.answers(400);
  const tried = async () => {
    hook.requests.length = 0;
    await t.run('sweep');
    t.travel(15 * MINUTE);
    return summary(hook.arrived())
      .filter((line) => line.startsWith('triggered'))
      .map((line) => line.at(-1))
      .join('');
  };
  expect([await tried(), await tried(), await tried(), await tried()]).toEqual([
    '012345678',
    '012',
    '345',
    '678',
  ]);
  const { size } = fs.statSync(t.journalFile);
  expect([await tried(), await tried()]).toEqual(['012', '345']);
  expect(fs.statSync(t.journalFile).size).toBe(size);
  hook.answers(200);
  await tried();
  expect(hook.told().toSorted()).toEqual(ids.map((id) => `triggered ${id}`));
  await t.ok('status');
  await t.ok('prune', '--older-than', '0s');
  expect(t.read(t.journalFile)).not.toContain('"failure"');
});

test('a sweep that is killed during a retry which the journal does not have repeats it marked @long', async () => {
  const { hook, t } = await setUp();
  t.registry = [here(t, 'w-1')];
  hook.answers(403);
  for (let sweeps = 0; sweeps < 3; sweeps++) await t.run('sweep');
  const sweep = t.start(['sweep']);
  hook.reply = () => void sweep.child.kill('SIGKILL');
  await sweep.done;
  hook.answers(200);
  await t.ok('sweep');
  expect(hook.taken()).toMatchObject([{ type: 'triggered', possible_repeat: true }]);
});

test('only a change of the question arms a watcher anew', async () => {
  const t = new TestHome();
  const log = t.write('app.log');
  const [edited, byHand] = [
    await t.add('log_line', log, '--match', 'done'),
    await t.add('log_line', log, '--match', 'done', '--check-timeout', '9s'),
  ];
  fs.appendFileSync(log, 'done\n');
  await t.ok('edit', edited, '--check-timeout', '2m');
  t.editByHand(byHand, { config: { ...t.entry(byHand).config, check_timeout: '2m' } });
  expect(await t.told()).toEqual([`triggered ${edited}`, `triggered ${byHand}`]);
});

test("a repeating watcher's last event says so, and how to go on", async () => {
  const t = new TestHome();
  const id = await t.add('file_mtime', t.write('file'), '--max-events', '2');
  const texts = [];
  for (const content of ['a', 'bb']) {
    t.write('file', content);
    texts.push((await t.sweep())[0].text);
  }
  expect(
    texts.map((text) =>
      text.includes(`last of its 2 events.\nNo longer watched. To go on: watchers renew ${id}\n`),
    ),
  ).toEqual([false, true]);
});

test("a watcher's own channel hears of its expiry and its problems, and of no other's", async () => {
  const [me, team] = [await receiver('me'), await receiver('team')];
  const t = new TestHome(`[sweep]\nnotify = ["me"]\n${me.config}${team.config}`);
  t.registry = [['mine'], ['ours', ['team']]].flatMap(([id, notify]) => [
    here(t, `${id}-over`, { notify, expires_at: iso(t.now - MINUTE) }),
    t.handWritten(`${id}-broken`, 'shell', { command: 'true' }, { notify }),
  ]);
  await t.sweep();
  await t.sweep();
  expect(me.told()).toEqual(['expired mine-over ours-over', 'could_not_check mine-broken ours-broken']);
  expect(team.told()).toEqual(['expired ours-over', 'could_not_check ours-broken']);
});

test("an expiry tells what is true: a job's result, and that a log was not all read", async () => {
  const t = new TestHome();
  t.leaveJobsToSweeps();
  const { stdout } = await t.ok(
    'add',
    'run',
    '--json',
    '--then',
    'Ship it.',
    '--expires',
    '10m',
    '--',
    'sh',
    '-c',
    'echo broke; exit 3',
  );
  await eventually(async () => expect(await t.answer(JSON.parse(stdout).id)).toBe('yes'));
  const log = t.write('app.log');
  const id = await t.add('log_line', log, '--match', 'line', '--max-events', '9', '--expires', '10m');
  t.editByHand(JSON.parse(stdout).id, { next_check_at: iso(t.now + DAY), starts_at: iso(t.now + MINUTE) });
  fs.appendFileSync(log, `${'line '.repeat(20)}\n`.repeat(9000));
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(HOUR);
  const [{ text }] = await t.sweep();
  expect(text).toMatch(/exited 3; its output ends:\n +broke\n +Ship it\.[^]*not all had been read/);
});

test('a heartbeat whose id the service does not know is a problem @long', async () => {
  const service = await webServer(() => ({ body: 'OK (not found)' }));
  const { hook, t } = await setUp(`heartbeat_url = "${service.url}/ping/mistyped"`);
  expect((await t.run('sweep')).code).toBe(1);
  await expectUnhealthy(t, 'OK (not found)');
  await t.run('sweep');
  expect(hook.told()).toEqual(['could_not_check']);
  service.reply = () => ({ body: 'OK' });
  await t.ok('sweep');
  await t.ok('status');
});

test('what would silently not be what was meant gets a warning, and a made-up title follows its date', async () => {
  const t = new TestHome();
  const warned = async (...args) => (await t.ok('add', ...args)).stderr;
  expect(await warned('date_reached', '9d', '--max-events', '12', '--every', '30d', '--then', 'x')).toContain(
    'does not repeat',
  );
  expect(await warned('file_exists', 'a', '--then', 'x', '--every', '1h', '--every', '2h')).toContain(
    '--every was given more than once',
  );
  const entry = { kind: 'file_exists', config: { path: 'a' }, escalate: 'x', every: '1h', expires: '2w' };
  expect(await warned('--from', t.write('in.json', JSON.stringify(entry)))).toMatch(
    /"cadence_minutes"[^]*"expires_at"/,
  );
  const { title } = await t.json('renew', t.registry[0].id, '--date', '100d');
  expect(title).toContain(iso(t.now + 100 * DAY).slice(0, 10));
});

test('damage that was mended and comes back the same day is told again, but a site that comes and goes is not @long', async () => {
  const { hook, config, t } = await setUp();
  let isUp;
  const site = await webServer(() => ({ status: isUp ? 200 : 403, body: 'Sold out' }));
  t.registry = [t.handWritten('w-1', 'http', { url: site.url, text: 'In stock' })];
  const damages = [
    () => t.config(`${config}\n[oops`),
    () => t.write('.watchers/state/ledger.json', '{'),
    () => t.write(t.registryFile, '['),
  ];
  const causes = () => hook.taken().map(({ text }) => /TOML|ledger\.json|watchers\.json|403/.exec(text)?.[0]);
  for (let round = 0; round < 2; round++) {
    isUp = true;
    await t.sweep();
    const registry = t.read(t.registryFile);
    for (const damage of damages) {
      damage();
      await t.sweep();
      t.config(config);
      t.write(t.registryFile, registry);
      t.write('.watchers/state/ledger.json', '{"version": 1, "loops": []}');
    }
    isUp = false;
    await t.sweep();
  }
  const all = ['TOML', 'ledger.json', 'watchers.json'];
  expect(causes()).toEqual([...all, '403', ...all]);
});

test('sweeps that cannot save are named by status at once, and told of again after one that could @long', async () => {
  const { hook, t } = await setUp();
  t.registry = Array.from({ length: 20 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: 'x' }),
  );
  const wrapper = ['sh', '-c', 'ulimit -f 2; exec "$@"', 'sh'];
  for (let round = 0; round < 2; round++) {
    await t.sweep();
    await t.ok('status');
    await t.sweep({ wrapper });
    await expectUnhealthy(t, 'watchers.json cannot be saved');
    t.travel(MINUTE);
  }
  expect(hook.told()).toEqual(['could_not_check', 'could_not_check']);
});

test('loops that leave the ledger are told of and kept, each time, even if it is saved before the next sweep @long', async () => {
  const { hook, t } = await setUp();
  const state = (name) => `.watchers/state/${name}.json`;
  const titlesIn = (name) => JSON.parse(t.read(state(name))).loops.map(({ title }) => title);
  await t.ok('ledger', 'add', 'Rent');
  const stale = t.read(state('ledger'));
  await t.ok('ledger', 'add', 'Quote');
  t.write(state('ledger'), stale);
  await t.ok('ledger', 'add', 'Passport');
  await expectUnhealthy(t, 'has lost 1 open loop: "Quote"');
  await t.sweep();
  fs.rmSync(t.path(state('ledger')));
  await t.sweep();
  await t.sweep();
  expect(hook.taken().map(({ text }) => /open loops?: (.*)\./.exec(text)?.[1])).toEqual([
    '"Quote"',
    '"Rent", "Passport"',
  ]);
  expect(['ledger.lost', 'ledger.lost-2'].map(titlesIn)).toEqual([
    ['Rent', 'Quote'],
    ['Rent', 'Passport'],
  ]);
});

test('a deleted journal or registry is one notice, which doubts no message that arrived @long', async () => {
  const { hook, t } = await setUp();
  const fired = await t.add('file_exists', t.write('here'));
  const waiting = await t.add('file_exists', 'x');
  await t.sweep();
  for (const file of [t.journalFile, t.registryFile]) {
    fs.rmSync(file);
    await t.sweep();
    await t.sweep();
  }
  expect(hook.told()).toEqual([`triggered ${fired}`, 'could_not_check', `could_not_check ${waiting}`]);
  expect(hook.taken()[2].text).toContain('watchers.lost.json');
});

test('a channel that was failing when the journal went is still named while quiet hours hold its message', async () => {
  const { hook, t } = await setUp('', 'quiet_hours = "22:00-07:00"');
  t.travelTo('2027-01-05T21:40:00Z');
  t.registry = [here(t, 'w-1')];
  hook.answers(403);
  await t.run('sweep');
  fs.rmSync(t.journalFile);
  t.travel(30 * MINUTE);
  await t.run('sweep');
  await expectUnhealthy(t, 'Messages are stuck for hook');
});

test('an expiry that stands in for a date or a late notice is sent, though expiry notices are off', async () => {
  const { hook, t } = await setUp('expired = []');
  const date = await t.add('date_reached', '2d', '--expires', '3d');
  const late = await t.add(
    'file_exists',
    t.path('a'),
    '--by',
    '1d',
    '--otherwise',
    'Chase them.',
    '--expires',
    '3d',
  );
  await t.add('file_exists', t.path('b'), '--expires', '3d');
  await t.ok('sweep');
  t.travel(5 * DAY);
  await t.ok('sweep');
  expect(hook.told()).toEqual([`expired ${date} ${late}`]);
  expect(hook.taken()[0].text).toMatch(
    /Do the next thing\.[^]*It was expected by .*\. If it has not happened: Chase them\./,
  );
});

test("a channel's variable that sweeps lack shows in status and the heartbeat before a message needs it", async () => {
  const [hook, beat] = [await receiver('hook'), await receiver('beat')];
  const t = new TestHome(
    `[sweep]\nheartbeat_url = "${beat.url}"\n[channels.hook]\ntype = "webhook"\nurl = { env = "HOOK" }\n`,
  );
  const env = { HOOK: hook.url };
  await t.ok('sweep');
  expect(await t.run('status', { env })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('channels.hook.url cannot be read: the variable HOOK is not set'),
  });
  await t.ok('sweep', { env });
  await t.ok('status');
  expect(beat.requests.map(({ url }) => url.endsWith('/fail'))).toEqual([true, false]);
});

test('a home that has had a channel and never used it keeps a trigger when the config and its copy go', async () => {
  const { hook, config, t } = await setUp();
  const id = await t.add('file_exists', t.path('here'));
  await t.ok('sweep');
  for (const name of [CONFIG, '.watchers/config.last-good.toml']) fs.rmSync(t.path(name));
  t.write('here');
  expect(await t.told()).toEqual([]);
  t.config(config);
  await t.ok('sweep');
  expect(hook.told()).toEqual([`triggered ${id}`]);
});

test('a pause that was set while the clock was a year ahead holds nothing', async () => {
  const { hook, t } = await setUp();
  const id = await t.add('file_exists', t.write('here'));
  t.travel(365 * DAY);
  await t.ok('pause', '--until', '1d');
  t.travel(-365 * DAY);
  await t.ok('sweep');
  expect(hook.told()).toEqual([`triggered ${id}`]);
});
