import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE, TestHome } from '../support/home.js';

const backdate = (file, by) => fs.utimesSync(file, new Date(Date.now() - by), new Date(Date.now() - by));

test('a path is literal, a glob is a pattern, and absent waits for it to go', async () => {
  const t = new TestHome();
  const cwd = t.path('odd (dir) [1]');
  t.write('lock');
  fs.mkdirSync(cwd);
  const [literal, gone] = [
    await t.add('file_exists', 'r (1).pdf'),
    await t.add('file_exists', 'lock', '--absent'),
  ];
  const pattern = await t.add('file_exists', '--glob', 'scans/**/*.pdf', { cwd });
  t.write(`${cwd}/scans/a.txt`);
  expect(await t.told()).toEqual([]);
  t.write('r (1).pdf');
  t.write(`${cwd}/scans/deep/b.pdf`);
  fs.rmSync(t.path('lock'));
  expect(await t.told()).toEqual([literal, gone, pattern].map((id) => `triggered ${id}`));
});

test('unchanged_for waits until a download has stopped growing', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.write('big.iso'), '--unchanged-for', '2m');
  expect(await t.told()).toEqual([]);
  t.travel(2 * MINUTE);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('in a folder that we may not enter, absent is neither yes nor no', async () => {
  const t = new TestHome();
  t.write('private/job.lock');
  t.registry = [
    t.handWritten('w-path', 'file_exists', { path: '~/private/job.lock', absent: true }),
    t.handWritten('w-glob', 'file_exists', { glob: '~/private/*.lock', absent: true }),
  ];
  t.dropPrivileges();
  fs.chmodSync(t.path('private'), 0);
  expect(await t.told()).toEqual(['could_not_check w-path w-glob']);
});

test("file_mtime fires on a copy that keeps last year's time, even after --no-check, and not on chmod", async () => {
  const t = new TestHome();
  const file = t.write('report', 'old');
  const ids = [await t.add('file_mtime', file), await t.add('file_mtime', file, '--no-check')];
  fs.chmodSync(file, 0o600);
  expect(await t.told()).toEqual([]);
  backdate(t.write('copy', 'new'), 365 * DAY);
  fs.renameSync(t.path('copy'), file);
  expect(await t.told()).toEqual(ids.map((id) => `triggered ${id}`));
});

test('a hand-written file_mtime counts changes from when it was created; relative paths start at the home', async () => {
  const t = new TestHome();
  backdate(t.write('.watchers/before'), 2 * HOUR);
  t.write('.watchers/after');
  t.registry = ['before', 'after'].map((path) =>
    t.handWritten(path, 'file_mtime', { path }, { created_at: iso(t.now - HOUR) }),
  );
  expect(await t.told()).toEqual(['triggered after']);
});

test('staleness goes by the newest match, and a missing file is an error', async () => {
  const t = new TestHome();
  backdate(t.write('backups/1.dump'), 9 * DAY);
  t.write('backups/2.dump');
  const stale = await t.add('file_mtime', '--glob', 'backups/*.dump', '--unchanged-for', '26h');
  const missing = await t.add('file_mtime', 'nowhere', '--unchanged-for', '26h', '--expires', '1d');
  expect(await t.told()).toEqual([`could_not_check ${missing}`]);
  t.travel(27 * HOUR);
  expect(await t.told()).toEqual([`triggered ${stale}`, `expired ${missing}`]);
});
