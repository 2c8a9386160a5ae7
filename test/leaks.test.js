import fs from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, TestHome } from './support/home.js';
import { receiver, webServer } from './support/servers.js';

const LEAKS = [
  'ERROR login password=hunter2 failed',
  'ERROR postgres://app:hunter2@db.example/shop is down',
  'ERROR sent Bearer hunter2.Zk3pQ9xL2',
  'ERROR {"user":"ada","password":"hunter2"}',
];

test("the passwords in a log, a command's output, a page and a job reach no message", async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const site = await webServer(() => ({ body: LEAKS[1] }));
  const script = t.allowedScript('show', 'cat ~/log');
  const ids = await Promise.all([
    t.add('log_line', t.write('log'), '--match', 'ERROR'),
    t.add('shell', script, '--match', 'ERROR'),
    t.add('shell', script, '--changed'),
    t.add('http', site.url, '--match', 'ERROR'),
  ]);
  t.write('log', `${LEAKS.join('\n')}\n`);
  const job = await t.add('run', '--', script);
  await t.sweep();
  await eventually(() =>
    expect(hook.told().toSorted()).toEqual([...ids, job].map((id) => `triggered ${id}`).toSorted()),
  );
  for (const { text } of hook.taken()) expect(text).toContain('[secret]');
  const shown = [hook.taken(), t.read(t.journalFile), await t.ok('logs', job), await t.ok('diff', ids[2])];
  expect(JSON.stringify(shown)).not.toContain('hunter2');
});

test('a password that changes is told, and not shown, however long its line is', async () => {
  const t = new TestHome();
  const write = (password) =>
    t.write('env', `${'x '.repeat(100)}password=${'s3cr3t-'.repeat(9)}${password}\n`);
  write('hunter2');
  const id = await t.add('shell', t.allowedScript('show', 'cat ~/env'), '--changed');
  write('hunter3');
  const messages = await t.sweep();
  expect(messages).toMatchObject([{ type: 'triggered', watchers: [{ id }] }]);
  expect(JSON.stringify(messages)).not.toMatch(/hunter|s3cr3t/);
});

test.each([
  ['shell', 'command = "mysql --password=hunter2"'],
  ['shell', 'command = ["mysql", "--password", "hunter2"]'],
  ['http', 'url = ["https://ada:hunter2@a.example/"]'],
])('a refusal does not repeat a secret: %s %s', async (kind, line) => {
  const t = new TestHome();
  const file = t.write('watch.toml', `[watch.db]\nkind = "${kind}"\nthen = "Look."\n${line}\n`);
  expect(await t.refuses(['apply', file], 'in [watch.db]', '[secret]')).not.toContain('hunter2');
});

test('the notice of an invalid entry does not repeat its secret', async () => {
  const t = new TestHome();
  t.registry = [t.handWritten('w-1', 'http', { url: ['https://ada:hunter2@a.example/'] })];
  const messages = await t.sweep();
  expect(messages).toMatchObject([
    { type: 'could_not_check', text: expect.stringContaining('ada:[secret]@') },
  ]);
});

test("a detached command's log has none of the config's secrets", async () => {
  const t = new TestHome();
  const agent = t.script('agent', 'printf "using correct-"; sleep 0.1; echo horse-77 >/dev/stderr');
  t.config(
    `[channels.agent]\ntype = "command"\ncommand = ["${agent}"]\ndetach = true\n[github]\ntoken = "correct-horse-77"`,
  );
  await t.ok('notify-test');
  const log = `${t.home}/state/detached/channels.agent.log`;
  await eventually(() => expect(fs.readFileSync(log, 'utf8')).toBe('using [secret]\n'));
});
