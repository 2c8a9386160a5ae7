/* oxlint-disable unicorn/no-thenable -- `then` is a key of the add tool */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { github } from '../support/github.js';
import { TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { webServer } from '../support/servers.js';

test("the manual's words work, and other words get a corrected call that works", async () => {
  const [repo, site] = [await github(), await webServer(() => ({ body: '{"state":null}' }))];
  const t = new TestHome(repo.config);
  const { call, refusal } = await connect(t);
  const ready = t.allowedScript('ready', 'exit 7');
  expect(await call('add', { kind: 'until', config: { command: [ready] }, then: 'Go on.' })).toMatchObject({
    entry: { escalate: 'Go on.' },
    first_look: { answer: 'not_yet' },
  });
  const cases = [
    [{ kind: 'log_line', config: { path: t.write('log'), pattern: 'ERROR' } }, { match: 'ERROR' }],
    [{ kind: 'http', config: { url: site.url, json_path: '$.state' }, until: '2w' }, { jq: '.state' }],
    [{ kind: 'github_pr', config: { pr: 'acme/shop#12', when: 'reviewed' } }, { when: 'activity' }],
    [{ kind: 'http', url: site.url, down: true }, { down: true }],
  ];
  for (const [guess, config] of cases) {
    const [, corrected] = /Call again with: (.*)/.exec(await refusal('add', { ...guess, then: 'x' }));
    expect((await call('add', JSON.parse(corrected))).entry.config).toMatchObject(config);
  }
  const added = await call('add', {
    kind: 'github_pr',
    config: { pr: 'acme/shop#12' },
    title: 'CI ends',
    then: 'x',
  });
  expect(Object.entries(added)[0]).toEqual(['fires_when', 'acme/shop#12 is merged; once']);
  expect(await refusal('add', { kind: 'file_exists', config: { path: '/x' } })).toMatch(/^then is missing/);
});

test('today and inbox are bounded, and say how to get the rest', async () => {
  const t = new TestHome();
  t.registry = Array.from({ length: 40 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: t.directory }),
  );
  await t.sweep();
  const { call } = await connect(t);
  for (const [tool, key] of [
    ['today', 'needs_you'],
    ['inbox', 'events'],
  ]) {
    const result = await call(tool, {});
    expect([result[key].length + result.left_out, result.rest]).toEqual([
      40,
      expect.stringContaining('limit'),
    ]);
    expect(JSON.stringify(result).length).toBeLessThan(9000);
    expect((await call(tool, { limit: 50 }))[key]).toHaveLength(40);
  }
});

test('a list has at most 200 watchers, unless more are asked for', async () => {
  const t = new TestHome();
  t.registry = Array.from({ length: 203 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: '/no' }),
  );
  const { call } = await connect(t);
  const { watchers, left_out: leftOut } = await call('list', {});
  expect([watchers.length, leftOut]).toEqual([200, 3]);
  expect((await call('list', { limit: 500 })).watchers).toHaveLength(203);
});

test('the main checkout inherits the events of a worktree that was removed', async () => {
  const t = new TestHome();
  t.write('shop/.git/HEAD');
  t.write('fix/.git', `gitdir: ${t.path('shop/.git/worktrees/fix')}\n`);
  await t.ok('add', 'file_exists', t.directory, '--project', '.', '--then', 'x', { cwd: t.path('fix') });
  await t.sweep();
  const inMain = () =>
    t
      .ok('inbox', '--json', '--project', '.', { cwd: t.path('shop') })
      .then(({ stdout }) => JSON.parse(stdout));
  expect(await inMain()).toEqual([]);
  fs.rmSync(t.path('fix'), { recursive: true });
  expect(await inMain()).toHaveLength(1);
});

test("another tool's flags get the corrected line, a recipe is found by its path, and defaults take a kind", async () => {
  const site = await webServer(() => ({ body: '{"state":"done"}' }));
  const t = new TestHome();
  await t.refuses(['add', 'tmux', 'build', '--pattern', 'ok'], 'watchers add tmux build --match ok');
  await t.refuses(['add', 'tmux', 'build', '--stable', '30'], 'watchers add tmux build --unchanged-for 30s');
  expect((await t.run('recipe', 'recipes/wait-for-json-value.recipe.sh')).stderr).not.toContain(
    'neither a file',
  );
  const file = t.write(
    'w.toml',
    `[defaults]\nkind = "http"\ndown = true\n[watch.a]\nurl = "${site.url}"\n[watch.b]\nkind = "file_exists"\npath = "x"\nthen = "x"\n`,
  );
  await t.ok('apply', file);
  expect(t.registry.map(({ kind, config }) => [kind, config.down])).toEqual([
    ['http', true],
    ['file_exists', undefined],
  ]);
});
