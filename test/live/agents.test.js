import { expect, test } from 'vitest';
import { eventually, ROOT, start, summary, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';

test("the MCP server offers the operations but not allow, in a short list, and a kind's keys on request", async () => {
  const { client, call } = await connect(new TestHome());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'add remind kinds list show check cancel renew edit wait logs today inbox ack confirm diff ignore snooze mute notify status ledger_add ledger_list ledger_show ledger_update',
  );
  expect(tools.filter(({ outputSchema }) => !outputSchema)).toEqual([]);
  const listed = JSON.stringify(tools.map(({ outputSchema: _left, ...tool }) => tool));
  expect(Buffer.byteLength(listed)).toBeLessThan(16_000);
  const [{ config }] = (await call('kinds', { kind: 'date_reached' })).kinds;
  expect(config.properties).toHaveProperty('lead_days');
  expect((await call('status')).healthy).toBe(false);
});

test("a wait outlasts the client's own timeout, kept alive by progress @long", async () => {
  const t = new TestHome();
  const { client } = await connect(t);
  const heard = [];
  const onprogress = ({ message }) => heard.push(message) === 6 && t.write('late');
  const { structuredContent: result } = await client.callTool(
    { name: 'add', arguments: { kind: 'file_exists', config: { path: 'late' }, timeout: '1m' } },
    { timeout: 5000, resetTimeoutOnProgress: true, onprogress },
  );
  expect(result).toMatchObject({ created: true, outcome: 'triggered', entry: { status: 'triggered' } });
  expect(heard[5]).toMatch(/late does not exist$/);
});

test("a job's long output is cut to fit, and logs gives all of it in parts @long", async () => {
  const t = new TestHome();
  const { call, refusal } = await connect(t);
  t.write('work/here');
  const command = t.allowedScript('noisy', 'ls; seq -f "línea número %g" 20000; exit 3');
  const job = { kind: 'stream', config: { command, cwd: 'work' }, key: 'noisy', escalate: 'Read it.' };
  const { entry } = await call('add', job);
  await eventually(() => expect(t.entry(entry.id).status).toBe('triggered'));
  const [event] = (await call('wait', { ids: ['noisy'], keep: true })).events;
  for (const each of [event, ...(await call('inbox')).events, ...(await call('today')).needs_you]) {
    expect(Buffer.byteLength(JSON.stringify(each, null, 2))).toBeLessThan(8000);
    expect(each.cut).toContain(`call logs with the id ${entry.id}`);
  }
  expect(event.text).toMatch(/^Failed: exited 3 - .*: Read it\./);
  expect(event.watchers[0].data.lines.at(-1)).toBe('línea número 20000');
  const lines = [];
  for (let before = 1e6; before > 1;) {
    const part = await call('logs', { id: 'noisy', before });
    lines.unshift(...part.lines);
    before = part.first_line;
  }
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([20_001, 'here', 'línea número 20000']);
  expect((await t.ok('logs', 'noisy', '--tail', '1')).stdout).toBe('línea número 20000\n');
  expect(await refusal('edit', { id: 'noisy', config: { token: 'j-other' } })).toContain('cannot be changed');
  expect(await refusal('show', { id: 'nothing' })).toMatch(/See: the list tool, with all$/);
});

test("in the library's types, a mistyped key does not compile, and a plain string does", async () => {
  const t = new TestHome();
  const caller = `
    import { openWatchers, type NewWatcher } from ${JSON.stringify(`${ROOT}/dist/types/index.js`)};
    declare const [kind, config, whole]: [string, Record<string, unknown>, NewWatcher];
    const { add } = openWatchers();
    const widened = { pr: 'a/b#1', when: 'merged' };
    add({ kind: 'file_exists', config: { path: 'x', absent: true } });
    add({ kind: 'shell', config: { command: ['a'], not_yet_codes: [2] } });
    add({ kind: 'github_pr', config: widened });
    add({ kind, config: { anything: 1 } });
    add({ kind: 'http', config });
    add(whole);
    // @ts-expect-error
    add({ kind: 'file_exists', config: { path: 'x', abesnt: true } });
    // @ts-expect-error
    add({ kind: 'http', config: { url: 3 } });`;
  const flags = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    t.write('caller.mts', caller),
  ];
  expect(await start(`${ROOT}/node_modules/.bin/tsc`, flags, { env: process.env }).done).toMatchObject({
    code: 0,
    stdout: '',
  });
});

test('an agent opens a loop, adds, waits, and a later one reads the inbox @long', async () => {
  const t = new TestHome();
  const { call, refusal } = await connect(t);
  const loop = await call('ledger_add', { title: 'Report', due: '3d' });
  const {
    entry: { id },
  } = await call('add', {
    kind: 'file_exists',
    config: { path: 'report' },
    escalate: 'Read it.',
    loop: loop.id,
  });
  expect(await call('check', { id })).toMatchObject({ answer: 'not_yet' });
  expect(await call('wait', { ids: [id], timeout: '100ms' })).toMatchObject({
    outcome: 'timeout',
    watchers: [{ id, status: 'active' }],
  });
  const waiting = call('wait', { ids: [id] });
  expect((await call('list')).watchers).toMatchObject([{ id }]);
  t.write('report');
  expect(summary((await waiting).events)).toEqual([`triggered ${id}`]);

  await call('renew', { id });
  expect(await t.told()).toEqual([`triggered ${id}`, `triggered ${id}`]);
  const events = (await call('inbox')).events.map((event) => event.id);
  expect([events.length, await call('ack', { id }), await call('inbox')]).toEqual([
    2,
    { acknowledged: events },
    { events: [] },
  ]);
  expect((await call('ledger_show', { id: loop.id })).notes).toHaveLength(2);
  await call('ledger_update', { id: loop.id, status: 'completed' });
  expect([
    await call('ledger_list'),
    (await call('cancel', { id })).status,
    (await call('show', { id })).id,
  ]).toEqual([{ loops: [] }, 'triggered', id]);

  expect(await refusal('add', { kind: 'file_exists', config: { pth: 'x' }, escalate: 'x' })).toContain(
    'Did you mean "path"',
  );
  expect(await refusal('wait', { ids: [id], timout: '1s' })).toContain(
    '"timout" is not one of its keys. Did you mean "timeout"',
  );
  expect(await refusal('add', { kind: 'htp', config: {} })).toContain(
    'kind cannot be "htp". Did you mean "http"',
  );
  expect(await refusal('add', { kind: 'date_reached', config: { date: '900d' }, escalate: 'Go' })).toContain(
    'the ledger_add tool, with title Go, with due',
  );
  expect(await refusal('wait', { ids: [id], timeout: '2h' })).toContain('1h');
});

test.each([
  ['drops the call', 1],
  ['calls again', 0],
])(
  'the event of a wait stays in the inbox, and a client that %s leaves %i for the channels',
  async (_, owed) => {
    const t = new TestHome();
    const { call } = await connect(t);
    // A client that has dropped a call looks like one that has its result and says no more.
    const { entry } = await call('add', { kind: 'file_exists', config: { path: '/' }, timeout: '1m' });
    if (!owed) await call('list');
    const trigger = `triggered ${entry.id}`;
    expect([await t.told(), summary(await t.json('inbox'))]).toEqual([owed ? [trigger] : [], [trigger]]);
  },
);

test('no MCP call starts a program outside the allowlist', async () => {
  const t = new TestHome();
  const { call, refusal } = await connect(t);
  for (const kind of ['shell', 'run', 'stream']) {
    expect(await refusal('add', { kind, config: { command: ['touch', 'ran'] }, escalate: 'x' })).toContain(
      'allowlist',
    );
  }
  await refusal('add', { kind: 'job', config: { token: 'j-a' }, escalate: 'x' });
  const { entry } = await call('add', {
    kind: 'run',
    config: { command: t.allowedScript('ok', 'echo fine') },
    wait: true,
  });
  expect((await call('wait', { ids: [entry.id] })).events[0].watchers[0].data).toEqual({
    exit_code: 0,
    output: 'fine',
  });
  expect(t.exists('ran')).toBe(false);
});

test('the library does what the commands do, and lets its process end', async () => {
  const t = new TestHome();
  const script = `
    import { openWatchers, UserError } from ${JSON.stringify(`${ROOT}/dist/index.js`)};
    const watchers = openWatchers();
    const { entry } = await watchers.add({ kind: 'file_exists', config: { path: '/' }, escalate: 'Go.', expires: '2d' });
    const { outcome } = await watchers.wait([entry.id], { timeout: '1m' });
    const refused = await watchers.show('w-none').catch((error) => error instanceof UserError);
    console.log(outcome, refused, (await watchers.list()).length);`;
  expect(await start(process.execPath, [t.write('use.mjs', script)], { env: t.env }).done).toMatchObject({
    code: 0,
    stdout: 'triggered true 1\n',
    stderr: '',
  });
});
