import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { MAIN, ROOT, start, summary, TestHome } from '../support/home.js';

async function connect(t) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [MAIN, 'mcp'],
      env: t.env,
      cwd: t.directory,
    }),
  );
  onTestFinished(() => client.close());
  const attempt = (name, input = {}) => client.callTool({ name, arguments: input });
  return {
    client,
    async call(name, input) {
      const { isError, content, structuredContent } = await attempt(name, input);
      expect(isError, content[0].text).toBeFalsy();
      return structuredContent;
    },
    async refusal(name, input) {
      const { isError, content } = await attempt(name, input);
      expect(isError).toBe(true);
      return content[0].text;
    },
  };
}

test("the MCP server offers the operations but not allow, with the kinds' own schemas", async () => {
  const { tools } = await (await connect(new TestHome())).client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'add list show check cancel renew wait inbox ack ledger_add ledger_list ledger_show ledger_update',
  );
  expect(
    tools[0].inputSchema.properties.config.anyOf.find(({ title }) => title === 'date_reached').properties,
  ).toHaveProperty('lead_days');
});

test('an agent opens a loop, adds, waits, and a later one reads the inbox', async () => {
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
  const [event, ...others] = (await call('inbox')).events;
  expect([others, await call('ack', { id: event.id }), await call('inbox')]).toEqual([
    [],
    { acknowledged: [event.id] },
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
  expect(await refusal('wait', { ids: [id], timeout: '2h' })).toContain('1h');
});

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
