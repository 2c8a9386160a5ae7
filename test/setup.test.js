import fs from 'node:fs';
import { expect, test } from 'vitest';
import { useScratchCrontab } from './support/crontab.js';
import { HOUR, start, TestHome } from './support/home.js';
import { mailbox } from './support/imap.js';
import { receiver, smtpServer, webServer } from './support/servers.js';

test("init writes a config that is valid, has the user's PATH, and is never overwritten", async () => {
  const t = new TestHome();
  await t.ok('init', { env: { PATH: '/opt/tools:.:/usr/bin', TZ: 'Asia/Tokyo' } });
  const written = t.read('.watchers/config.toml');
  expect(written).toMatch(/timezone = "Asia\/Tokyo"[^]*path = \["\/opt\/tools", "\/usr\/bin", /);
  t.config(written.replace(/^# (?=\[|\w+ = )/gm, ''));
  expect((await t.json('status')).channels).toEqual(['phone', 'me']);
  await t.ok('list');
  expect(await t.json('init')).toMatchObject({ created: false });
  expect(t.read('.watchers/config.toml')).toContain('\n[channels.phone]');
});

test('cron install and remove are idempotent, and leave other lines as they were, byte for byte @long', async () => {
  const t = new TestHome();
  const table = useScratchCrontab(t);
  expect((await t.ok('cron', 'install')).stderr).toContain('No channel is configured');
  const others = Buffer.from('MAILTO=ada\n\n# caf\xe9\n0 3 * * * backup\n', 'latin1');
  fs.writeFileSync(table, others);
  await t.ok('cron', 'install', '--home', 'second');
  await t.ok('cron', 'install');
  expect(await t.json('cron', 'install')).toMatchObject({ changed: false });
  t.config('[sweep]\nevery = "5m"');
  await t.ok('cron', 'install');
  expect(t.read(table).match(/^\S+(?= .*sweep)/gm)).toEqual(['*/15', '*/5']);
  for (const home of ['.watchers', '.watchers', 'second']) await t.ok('cron', 'remove', '--home', home);
  expect(fs.readFileSync(table)).toEqual(others);

  t.script('bin/crontab', '[ "$1" = -l ] && { echo "not allowed" >&2; exit 1; }; touch "$HOME/overwritten"');
  await t.refuses(['cron', 'install'], 'not allowed');
  expect(t.exists('overwritten')).toBe(false);
  t.config('[sweep]\nevery = "7m"');
  await t.refuses(['cron', 'print'], 'sweep.every');
});

test('the line uses the link to node, works for a home with a space and a %, and keeps its log bounded', async () => {
  const t = new TestHome();
  useScratchCrontab(t);
  fs.symlinkSync(process.execPath, t.path('bin/node'));
  t.env.WATCHERS_HOME = t.path('my 100% home');
  await t.add('file_exists', t.write('here'));
  const { line } = await t.json('cron', 'install');
  expect(line.split(' ')[5]).toBe(t.path('bin/node'));
  expect(line).not.toMatch(/[^\\]%/);

  const log = t.write('my 100% home/state/cron.log', 'x'.repeat(600_000));
  const asCronRunsIt = line.split(' ').slice(5).join(' ').replaceAll('\\%', '%');
  expect(await start('/bin/sh', ['-c', asCronRunsIt], { env: {} }).done).toMatchObject({
    code: 0,
    stdout: '',
    stderr: '',
  });
  expect(t.read(log)).toMatch(
    /^\S+Z here exists: Do the next thing\.\n.*\nNo longer watched.*\nWhen it is done: watchers ack .*\n$/,
  );

  fs.rmSync(t.path('bin/node'));
  // The sweep above has only just run, so the missing Node is a failure only once that sweep is forgotten.
  expect(await t.json('doctor')).toContainEqual(
    expect.objectContaining({ check: 'cron', status: 'warning' }),
  );
  fs.rmSync(t.path('my 100% home/state/last-sweep.json'));
  expect(await t.json('doctor')).toContainEqual(
    expect.objectContaining({ check: 'cron', status: 'failed', detail: expect.stringContaining('is gone') }),
  );
});

test('status is unhealthy with no sweep, no channel, a failing check or sweeps that stopped @long', async () => {
  const t = new TestHome();
  const problems = async () => {
    const { code, stdout } = await t.run('status', '--json');
    const report = JSON.parse(stdout);
    expect(code).toBe(report.healthy ? 0 : 1);
    return report.problems.map((problem) => problem.split(' ').slice(0, 3).join(' '));
  };
  expect(await problems()).toEqual(['No sweep has', 'No channel is']);
  t.config('[channels.log]\ntype = "stdout"');
  await t.add('file_mtime', 'late', '--unchanged-for', '9d');
  await t.sweep();
  expect(await problems()).toEqual(['1 watcher cannot']);
  await t.add('file_mtime', 'late', '--unchanged-for', '8d');
  await t.sweep();
  expect((await t.json('status')).problems).toEqual(['2 watchers cannot be checked or have a fault.']);
  t.write('late');
  await t.sweep();
  expect((await t.ok('status')).stdout).toMatch(/^Working\./);
  t.travel(HOUR);
  expect(await problems()).toEqual(['The last sweep']);
});

test('the heartbeat says /fail when messages are stuck or state is damaged, and is not sent by a dry run @long', async () => {
  const [hook, monitor] = [await receiver(), await webServer()];
  const t = new TestHome(`[sweep]\nheartbeat_url = "${monitor.url}/ping/abc?rid=1"\n${hook.config}`);
  await t.ok('sweep');
  await t.ok('sweep', '--dry-run');
  await t.add('file_exists', t.write('here'));
  hook.answers(404);
  await t.sweep();
  hook.answers(200);
  await t.sweep();
  t.write(t.registryFile, '[');
  await t.sweep();
  expect(monitor.requests.map(({ url }) => url)).toEqual(
    ['', '/fail', '', '/fail'].map((end) => `/ping/abc${end}?rid=1`),
  );
});

test('doctor tries secrets, logins and programs as cron will see them, and gives a fix for each failure', async () => {
  const [box, relay, hook] = [
    await mailbox(),
    await smtpServer(),
    await receiver('hook', 'secret = { env = "KEY" }'),
  ];
  const config = (smtp, imap) =>
    `${box.config(`password = "${imap}"`)}${relay.config(`security = "none"\nuser = "ada"\npassword = "${smtp}"`)}${hook.config}[channels.run]\ntype = "command"\ncommand = "notifier --loud"\n`;
  const t = new TestHome(config('wrong-one', 'wrong-two'));
  const table = useScratchCrontab(t);
  t.env.KEY = 'only-in-the-shell';
  t.script('bin/notifier', 'true');
  t.script('bin/probe', 'touch ~/ran');
  await t.ok('allow', 'probe');
  const id = await t.add('shell', 'probe');

  const { code, stdout } = await t.run('doctor', '--json');
  const failed = JSON.parse(stdout).filter(({ status }) => status === 'failed');
  expect(code).toBe(1);
  expect(failed.map(({ check }) => check)).toEqual([
    'channels.me',
    'channels.hook',
    'channels.run',
    'mail.work',
    id,
  ]);
  for (const { fix } of failed) expect(fix.length).toBeGreaterThan(20);
  expect(stdout).not.toMatch(/wrong-one|wrong-two|only-in-the-shell/);

  t.config(`path = ["~/bin", "/usr/bin"]\n${config('smtp-password', 'secret')}`);
  t.write(table, 'KEY="from the crontab"\n');
  await t.ok('doctor');
  expect([relay.mails, hook.requests, t.exists('ran')]).toEqual([[], [], false]);
});

test.each([
  ['timezon = "UTC"', '"timezon"', '"timezone"'],
  ['[sweep]\nremind_evry = "1h"', 'sweep.remind_evry', '"remind_every"'],
  ['[sweep]\nevery = "15"', 'sweep.every', 'unit'],
  ['[sweep]\nerrors = ["hok"]', 'sweep.errors', '"hook"'],
  ['[channels.b]\ntype = "slak"', 'channels.b.type', '"slack"'],
  ['[mail.a]\nhost = "127.0.0.1"\nuser = "u"\npasword = "hunter2-secret"', 'mail.a.pasword', '"password"'],
  ['[github]\ntoken = { evn = "X" }', 'github.token.evn', '"env"'],
])(
  'the typo %j is exit 2 with the nearest valid name; a sweep still runs, and reports it once @long',
  async (typo, key, nearest) => {
    const hook = await receiver();
    const t = new TestHome(`${typo}\n${hook.config}`);
    t.registry = [t.handWritten('w-1', 'file_exists', { path: t.write('here') })];
    await t.refuses(['add', 'timer', '1h'], key, nearest);
    expect([(await t.run('sweep')).code, (await t.run('sweep')).code]).toEqual([2, 2]);
    expect(hook.told()).toEqual(['triggered w-1', 'could_not_check']);
    expect(hook.taken()[1].text).toContain(key);
    expect(JSON.stringify(hook.taken()) + t.stateText()).not.toContain('hunter2');
  },
);

test.each([
  ['is not TOML', (config) => `${config}secret = "hunter2-secret`, /line \d+/],
  [
    'has its only channel under a mistyped table',
    (config) => config.replace('channels.', 'channel.'),
    /"channels"/,
  ],
  ['has a typo in its only channel', (config) => `${config}quiet_hour = "1:00-2:00"`, /"quiet_hours"/],
])('while the config %s, a trigger stays owed and is not spent on a log', async (_name, spoil, cause) => {
  const hook = await receiver();
  const t = new TestHome(spoil(hook.config));
  t.registry = [t.handWritten('w-1', 'file_exists', { path: t.write('here') })];
  const { code, stdout, stderr } = await t.run('sweep');
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(cause)]);
  expect(stderr).not.toContain('hunter2');
  fs.rmSync(t.path('here'));
  t.config(hook.config);
  await t.ok('sweep');
  expect(hook.told()).toEqual(['triggered w-1']);
});

test('notify-test names the channel that failed, and the nearest to a mistyped one', async () => {
  const [good, bad] = [await receiver('good'), await receiver('bad')];
  const t = new TestHome(good.config + bad.config);
  bad.answers(404);
  expect(await t.run('notify-test')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Sent to good\nNOT sent to bad: .*404/),
  });
  await t.refuses(['notify-test', 'god'], 'Did you mean "good"');
});
