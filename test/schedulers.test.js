import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useScratchCrontab } from './support/crontab.js';
import { eventually, has, isRoot, ROOT, start, TestHome } from './support/home.js';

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

/** A launchctl whose `bootout` returns while the job is still ending, and whose `bootstrap` fails until the job is gone. */
function useLaunchctl(t) {
  t.script(
    'bin/launchctl',
    `echo "$1" >> ~/asked; mkdir -p ~/loaded; job=~/loaded/$(basename "\${3:-$2}" .plist)
case $1 in
  print) case $2 in gui/*/*) ;; *) exit 0 ;; esac
    [ -e "$job" ] || exit 113
    case $(cat "$job") in ending) echo ended > "$job" ;; ended) rm "$job" ;; esac ;;
  bootout) [ -e "$job" ] || exit 3; echo ending > "$job" ;;
  bootstrap) [ -e "$job" ] && { echo "Bootstrap failed: 5: Input/output error" >&2; exit 5; }; echo running > "$job" ;;
esac`,
  );
  useScratchCrontab(t);
}

function launchAgents(t) {
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const folder = t.path('Library/LaunchAgents');
  return fs
    .readdirSync(folder)
    .map((name) => JSON.parse(spawnSync('python3', ['-c', read, path.join(folder, name)]).stdout));
}

test('a second install under launchd waits for the old job to go', async () => {
  const t = new TestHome();
  useLaunchctl(t);
  await t.ok('cron', 'install', '--with', 'launchd');
  await t.ok('cron', 'install', '--with', 'launchd');
  expect(fs.readdirSync(t.path('loaded')).map((label) => t.read(`loaded/${label}`))).toEqual(['running\n']);
});

test.runIf(has('python3'))('under launchd, a sweep that is stuck is ended', async () => {
  const t = new TestHome();
  useLaunchctl(t);
  await t.ok('cron', 'install', '--with', 'launchd');
  const [program, ...args] = launchAgents(t)[0].ProgramArguments;
  // No time passes in this `sleep`, and the sweep never returns to its event loop.
  t.script('bin/sleep', `echo "$1" >> ${t.path('slept')}`);
  const stuck = t.write('stuck.cjs', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20_000)');
  const { signal } = await start(program, args, { env: { ...t.env, NODE_OPTIONS: `--require ${stuck}` } })
    .done;
  expect(signal).toBe('SIGKILL');
  expect(
    t
      .read('slept')
      .split('\n')
      .reduce((sum, seconds) => sum + Number(seconds), 0),
  ).toBe(20 * 60);
});

test('the schedule outlives the version of Node under which it was installed', async () => {
  const t = new TestHome();
  useScratchCrontab(t);
  const inVersion = (version, file = '') => t.path(`my nvm/versions/node/${version}/${file}`);
  for (const name of ['dist', 'package.json'])
    fs.cpSync(path.join(ROOT, name), inVersion('v22.1.0', `lib/watchers/${name}`), { recursive: true });
  fs.symlinkSync(path.join(ROOT, 'node_modules'), inVersion('v22.1.0', 'lib/watchers/node_modules'));
  fs.mkdirSync(inVersion('v22.1.0', 'bin'));
  fs.symlinkSync(process.execPath, inVersion('v22.1.0', 'bin/node'));
  t.script(inVersion('v16.0.0', 'bin/node'), 'exit 1');
  t.env.PATH = `${inVersion('v22.1.0', 'bin')}:${t.env.PATH}`;
  t.main = inVersion('v22.1.0', 'lib/watchers/dist/main.cjs');
  const { line } = await t.json('cron', 'install');
  const asCron = () => start('/bin/sh', ['-c', line.split(' ').slice(5).join(' ')], { env: {} }).done;
  expect(line.length).toBeLessThan(1000);

  fs.renameSync(inVersion('v22.1.0'), inVersion('v24.3.0'));
  expect([await asCron(), t.exists('.watchers/state/last-sweep.json')]).toMatchObject([
    { code: 0, stderr: '' },
    true,
  ]);
  fs.rmSync(inVersion('v24.3.0'), { recursive: true });
  expect(await asCron()).toMatchObject({
    code: 127,
    stderr: expect.stringContaining('watchers cron install'),
  });
});

test.runIf(has('python3'))('the launch agents are property lists whose command runs', async () => {
  const t = new TestHome();
  useLaunchctl(t);
  await t.ok('cron', 'install', '--with', 'launchd', '--live', '--home', 'a <b> & c');
  const [live, sweep] = launchAgents(t);
  expect([live.KeepAlive, sweep.StartInterval, sweep.AbandonProcessGroup]).toEqual([true, 900, true]);
  await start(sweep.ProgramArguments[0], sweep.ProgramArguments.slice(1), { env: {} }).done;
  expect(t.exists('a <b> & c/state/last-sweep.json')).toBe(true);
  await t.ok('cron', 'remove', '--home', 'a <b> & c');
  expect([launchAgents(t), t.read('asked').match(/bootstrap/g).length]).toEqual([[], 2]);
});
