import { expect, test } from 'vitest';
import { DAY, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';

const ids = (items) => items.map(({ id }) => id);

test('two projects share a home, a key and a title without seeing each other @long', async () => {
  const t = new TestHome();
  const build = (project, code) =>
    t.add(
      'run',
      '--project',
      project,
      '--key',
      'build',
      '--',
      'sh',
      '-c',
      `until [ -e go ]; do sleep 0.05; done; exit ${code}`,
    );
  const [a, b] = [await build('a', 0), await build('b', 7)];
  expect(await build('a', 0)).toBe(a);
  await t.refuses(
    ['add', 'run', '--project', 'a', '--key', 'build', '--then', 'x', '--', 'touch', 'ran'],
    'another command',
  );
  await t.refuses(['show', 'build'], 'fits 2 watchers');
  const inB = (...args) => t.start([...args, '--json'], { env: { WATCHERS_PROJECT: 'b' } }).done;
  expect(ids(JSON.parse((await inB('list')).stdout))).toEqual([b]);
  t.write('go');
  const waited = await inB('wait', 'build', '--keep', '--exit-status');
  expect([waited.code, JSON.parse(waited.stdout)]).toMatchObject([
    1,
    { project: 'b', watchers: [{ id: b, project: 'b', data: { exit_code: 7 } }] },
  ]);
  expect((await t.run('wait', 'build', '--project', 'a', '--keep', '--exit-status')).code).toBe(0);
  expect((await t.json('today', '--project', 'a')).needs_you.map(({ watcher }) => watcher)).toEqual([a]);
  expect((await t.json('ack', '--all', '--project', 'a')).acknowledged).toHaveLength(1);
  expect((await t.json('inbox')).map(({ project }) => project)).toEqual(['b']);
  expect(t.exists('ran')).toBe(false);
});

test('a dot is the repository, a key that asks something else warns, and each project gets its own expiry notice', async () => {
  const t = new TestHome();
  t.write('repo/.git/HEAD');
  t.write('repo/src/x');
  const add = (file) =>
    t.start(['add', 'file_exists', file, '--project', '.', '--key', 'k', '--then', 'x', '--json'], {
      cwd: t.path('repo/src'),
    }).done;
  expect(JSON.parse((await add('a')).stdout).project).toBe(t.path('repo'));
  expect((await add('a')).stderr).toBe('');
  expect((await add('b')).stderr).toMatch(/belongs to w-\w+, which has another path\./);
  const timer = ['add', 'timer', '40d', '--key', 'k'];
  await t.ok(...timer);
  t.travel(DAY);
  expect((await t.ok(...timer)).stderr).toBe('');
  await t.add('file_exists', 'c');
  t.travel(31 * DAY);
  const { messages } = await t.json('sweep');
  expect(messages.map(({ type, project }) => [type, project])).toEqual([
    ['expired', t.path('repo')],
    ['expired', undefined],
  ]);
});

test('an MCP server with a project sees and changes only its own @long', async () => {
  const t = new TestHome();
  const loop = await t.json('ledger', 'add', 'Theirs', '--due', '1d', '--project', 'b');
  const failing = await t.add('http', 'http://127.0.0.1:1/', '--text', 'x', '--project', 'b');
  const theirs = await t.add('file_exists', '/', '--project', 'b', '--key', 'k');
  const [event] = (await t.json('sweep', '--force')).messages;
  const { call, refusal } = await connect(t, '--project', 'a');
  const own = { kind: 'file_exists', config: { path: 'x' }, escalate: 'x' };
  const { entry } = await call('add', { ...own, key: 'k' });
  expect(ids((await call('list', { all: true })).watchers)).toEqual([entry.id]);
  const seen = JSON.stringify([
    await call('today'),
    await call('inbox'),
    await call('status'),
    await call('ledger_list'),
  ]);
  for (const id of [failing, theirs, loop.id, event.id]) expect(seen).not.toContain(id);
  for (const tool of ['show', 'check', 'cancel', 'renew', 'edit', 'logs', 'ack', 'snooze'])
    expect(await refusal(tool, { id: theirs })).toContain('There is no');
  for (const [tool, input] of [
    ['ack', { id: event.id }],
    ['wait', { ids: [theirs] }],
    ['ledger_update', { id: loop.id, status: 'cancelled' }],
    ['add', { ...own, loop: loop.id }],
    ['add', { ...own, unless: failing }],
    ['add', { ...own, kind: 'watcher_status', config: { id: theirs } }],
  ])
    expect(await refusal(tool, input)).toContain('There is no');
  expect(await refusal('add', { ...own, project: 'b' })).toContain('has only "a"');
  expect(await refusal('edit', { id: 'k', unset: ['project'] })).toContain('has only one');
  expect(await call('ack', { all: true })).toEqual({ acknowledged: [] });
  expect(ids(await t.json('inbox'))).toEqual([event.id]);
});

test('a key that was used again means its latest run @long', async () => {
  const t = new TestHome();
  for (const run of ['first', 'second']) {
    const id = await t.add('run', '--project', 'a', '--key', 'tests', '--', 'echo', run);
    await t.ok('wait', id);
  }
  expect((await t.ok('wait', 'tests', '--project', 'a')).stdout).toContain('OUTPUT=second');
  expect((await t.ok('logs', 'tests', '--project', 'a')).stdout).toBe('second\n');
  await t.ok('wait', await t.add('run', '--project', 'b', '--key', 'tests', '--', 'true'));
  await t.refuses(['logs', 'tests'], 'fits 3 watchers');
});
