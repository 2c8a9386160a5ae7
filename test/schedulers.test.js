import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useScratchCrontab } from './support/crontab.js';
import { eventually, has, isRoot, start, TestHome } from './support/home.js';

const mayRunSystemd =
  has('systemctl') &&
  isRoot &&
  spawnSync('unshare', ['--mount', '--pid', '--cgroup', '--fork', 'true']).status === 0;

/** Starts a systemd of the home's own. `inside` runs a program in its namespaces, since systemctl checks its peer's pid. */
async function startSystemd(t) {
  t.env.XDG_RUNTIME_DIR = t.path('run');
  fs.mkdirSync(t.env.XDG_RUNTIME_DIR, { mode: 0o700 });
  const script = path.join(import.meta.dirname, 'support/systemd-up.sh');
  const { child, output } = start('/bin/sh', [script, t.env.XDG_RUNTIME_DIR], { env: t.env });
  await eventually(() => expect(t.exists('run/systemd/private'), output.stderr).toBe(true));
  const first = fs.readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
  const wrapper = ['nsenter', '--target', first, '--mount', '--pid'];
  const systemctl = async (...args) =>
    (await start('nsenter', [...wrapper.slice(1), 'systemctl', '--user', ...args], { env: t.env }).done)
      .stdout;
  return { wrapper, systemctl };
}

test.runIf(mayRunSystemd)(
  'under systemd, the timer sweeps, a woken agent outlives the sweep, and live is kept running @long',
  async () => {
    const t = new TestHome();
    t.home = t.path('my 100% $home');
    t.env.WATCHERS_HOME = t.home;
    const agent = t.script('agent', `sleep 4; echo woken >> ${t.path('woken')}`);
    t.write(
      `${t.home}/config.toml`,
      `[channels.agent]\ntype = "command"\ncommand = ["${agent}"]\ndetach = true`,
    );
    const table = useScratchCrontab(t);
    const { wrapper, systemctl } = await startSystemd(t);
    await t.ok('cron', 'install', '--with', 'cron');
    await t.add('file_exists', '/');

    expect((await t.ok('cron', 'install', { wrapper })).stdout).toContain('Installed in your systemd units');
    expect(t.read(table)).toBe('');
    const [, unit] = /(watchers-\w+)\.timer/.exec(await systemctl('list-timers'));
    await systemctl('start', `${unit}.service`);
    await eventually(() => expect(t.exists('woken')).toBe(true));

    await t.ok('cron', 'install', '--live', { wrapper });
    await eventually(async () => expect((await t.json('status')).live).toBe(true));
    await t.ok('cron', 'remove', { wrapper });
    expect([
      (await t.json('status')).live,
      await systemctl('list-unit-files', 'watchers-*', '--no-legend'),
    ]).toEqual([false, '']);
  },
);

test.runIf(has('python3'))('the launch agents are property lists whose command runs', async () => {
  const t = new TestHome();
  t.script('bin/launchctl', 'echo "$1" >> ~/asked');
  t.env.PATH = `${t.path('bin')}:${t.env.PATH}`;
  useScratchCrontab(t);
  await t.ok('cron', 'install', '--with', 'launchd', '--live', '--home', 'a <b> & c');
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const folder = t.path('Library/LaunchAgents');
  const [live, sweep] = fs
    .readdirSync(folder)
    .map((name) => JSON.parse(spawnSync('python3', ['-c', read, path.join(folder, name)]).stdout));
  expect([live.KeepAlive, sweep.StartInterval, sweep.AbandonProcessGroup]).toEqual([true, 900, true]);
  await start(sweep.ProgramArguments[0], sweep.ProgramArguments.slice(1), { env: {} }).done;
  expect(t.exists('a <b> & c/state/last-sweep.json')).toBe(true);
  await t.ok('cron', 'remove', '--home', 'a <b> & c');
  expect([fs.readdirSync(folder), t.read('asked').match(/bootstrap/g).length]).toEqual([[], 2]);
});
