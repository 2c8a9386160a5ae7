import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { isRoot, isRunning, summary, TestHome } from './support/home.js';

/** Mounts a FUSE file system that nobody serves, so that every call on it waits. False if this machine forbids it. */
function mountDead(directory) {
  if (!isRoot || !fs.existsSync('/dev/fuse')) return false;
  fs.mkdirSync(directory);
  const device = fs.openSync('/dev/fuse', 'r+');
  const options = 'fd=3,rootmode=40000,user_id=0,group_id=0';
  const { status } = spawnSync('mount', ['-i', '-t', 'fuse', '-o', options, 'dead', directory], {
    stdio: ['ignore', 'ignore', 'ignore', device],
  });
  onTestFinished(() => {
    // Closing the device lets go of whatever still waits.
    fs.closeSync(device);
    if (status === 0) execFileSync('umount', ['-l', directory]);
  });
  return status === 0;
}

function processesNaming(text) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text) && isRunning(pid)
      );
    } catch {
      return false;
    }
  });
}

test('a dead mount costs only the checks that lead into it, and no process piles up @long', async ({
  skip,
}) => {
  const t = new TestHome();
  if (!mountDead(t.path('nas'))) skip('it needs root, and leave to mount FUSE');
  fs.symlinkSync(t.path('nas/file'), t.path('link'));
  fs.mkdirSync(t.path('links'));
  fs.symlinkSync(t.path('nas'), t.path('links/nas'));
  const dead = [
    t.handWritten('path', 'file_exists', { path: t.path('nas/file') }),
    t.handWritten('glob', 'file_exists', { glob: t.path('nas/*.pdf') }),
    t.handWritten('link', 'file_mtime', { path: t.path('link') }),
    t.handWritten('glob-through-link', 'file_exists', { glob: t.path('links/*/*.pdf') }),
    t.handWritten('log', 'log_line', { path: t.path('nas/app.log'), match: 'done' }),
  ];
  const beside = t.handWritten('beside-link', 'file_exists', { glob: t.path('links/*.pdf') });
  t.registry = [...dead, beside, t.handWritten('sound', 'file_exists', { path: t.write('here') })];
  const ids = dead.map(({ id }) => id);
  const sweep = async () => {
    const { signal, stdout } = await t.run('sweep', '--force', '--json', {
      timeout: 25_000,
      killSignal: 'SIGKILL',
    });
    expect(signal, 'the sweep ends').toBe(null);
    const { failed, messages } = JSON.parse(stdout);
    expect(failed.map(({ id }) => id).toSorted()).toEqual(ids.toSorted());
    return summary(messages);
  };
  expect(await sweep()).toEqual(['triggered sound', `could_not_check ${ids.join(' ')}`]);
  expect(await sweep()).toEqual([]);
  expect(await t.run('check', 'glob-through-link', { timeout: 25_000, killSignal: 'SIGKILL' })).toMatchObject(
    { signal: null, stdout: expect.stringContaining('does not answer') },
  );
  expect(processesNaming(t.path('nas')).length).toBeLessThanOrEqual(1);
  expect(await t.run('status')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('does not answer'),
  });
});
