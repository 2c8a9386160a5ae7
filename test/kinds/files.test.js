import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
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
  expect((await t.told()).toSorted()).toEqual(
    [literal, gone, pattern].map((id) => `triggered ${id}`).toSorted(),
  );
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
  t.registry = ['before', 'after'].map((name) =>
    t.handWritten(name, 'file_mtime', { path: name }, { created_at: iso(t.now - HOUR) }),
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

test('a directory is judged by all that is in it', async () => {
  const t = new TestHome();
  const growing = t.write('upload/deep/video.mp4', 'start');
  for (const name of ['upload/deep/video.mp4', 'upload/deep', 'upload']) backdate(t.path(name), HOUR);
  const changed = await t.add('file_mtime', 'upload');
  await t.add('file_mtime', '~', '--starts', '1d');
  fs.appendFileSync(growing, 'more');
  const quiet = [
    await t.add('file_exists', 'upload', '--unchanged-for', '10m'),
    await t.add('file_mtime', 'upload', '--unchanged-for', '10m'),
  ];
  expect(await t.told()).toEqual([`triggered ${changed}`]);
  t.travel(11 * MINUTE);
  expect(await t.told()).toEqual(quiet.map((id) => `triggered ${id}`));
});

test("a directory's baseline that knows nothing of its contents fires only for what is written after its last check", async () => {
  const t = new TestHome();
  t.registry = ['earlier', 'later'].map((name) => {
    backdate(t.write(`${name}/file`), name === 'earlier' ? 2 * HOUR : MINUTE);
    backdate(t.path(name), DAY);
    const { mtimeMs: modified, size } = fs.statSync(t.path(name));
    const _state = { v: 1, memory: { file: t.path(name), modified, size } };
    const times = { created_at: iso(t.now - 5 * HOUR), last_checked_at: iso(t.now - HOUR) };
    return t.handWritten(name, 'file_mtime', { path: t.path(name) }, { _state, ...times });
  });
  expect([await t.told(), await t.told()]).toEqual([['triggered later'], []]);
});

test.each(['a.pdf.part', 'a.x8Yq_3Lb.pdf.part', 'a.pdf.crdownload'])(
  'an empty file beside %s is not there yet',
  async (partial) => {
    const t = new TestHome();
    backdate(t.write('in/a.pdf'), HOUR);
    t.write(`in/${partial}`, 'growing');
    const configs = [{ path: '~/in/a.pdf' }, { path: '~/in/a.pdf', unchanged_for: '1m' }, { glob: '~/in/*' }];
    t.registry = configs.map((config, index) => t.handWritten(`w-${index}`, 'file_exists', config));
    expect(await t.told()).toEqual([]);
    fs.renameSync(t.path(`in/${partial}`), t.path('in/a.pdf'));
    t.travel(2 * MINUTE);
    expect((await t.told()).toSorted()).toEqual(['triggered w-0', 'triggered w-1', 'triggered w-2']);
  },
);

test('a file dated next year hides no other, and a name that is not UTF-8 is found @long', async () => {
  const t = new TestHome();
  backdate(t.write('in/future.csv'), -365 * DAY);
  backdate(t.write('in/old.csv'), 2 * DAY);
  const stale = await t.add('file_mtime', '--glob', 'in/*.csv', '--unchanged-for', '1d');
  const changed = await t.add('file_mtime', '--glob', 'in/*.csv');
  const exists = await t.add('file_exists', '--glob', 'in/**/*.pdf');
  expect(await t.told()).toEqual([`triggered ${stale}`]);
  t.write('in/old.csv', 'new');
  const directory = Buffer.from(t.path('in/bücher'), 'latin1');
  fs.mkdirSync(directory);
  fs.writeFileSync(Buffer.concat([directory, Buffer.from('/reçu.pdf', 'latin1')]), 'x');
  expect((await t.told()).toSorted()).toEqual([changed, exists].map((id) => `triggered ${id}`).toSorted());
  execFileSync('rm', ['-r', t.path('in')]);
});

test.each([['file_exists'], ['file_exists', '--absent'], ['file_mtime'], ['log_line', '--match', 'x']])(
  'a pattern given as the path of %s is a problem that suggests glob',
  async (kind, ...flags) => {
    const t = new TestHome();
    const { stdout, stderr } = await t.ok('add', kind, 'app-*.log', ...flags, '--then', 'x', '--json');
    expect(stderr).toContain('--glob');
    expect(await t.told()).toEqual([`could_not_check ${JSON.parse(stdout).id}`]);
  },
);

test('staleness is ended by a write or an arrival, and not by a deletion, a chmod or a left-over file', async () => {
  const t = new TestHome();
  const doings = {
    deleted: (at) => fs.rmSync(at('1.dump')),
    renamed: (at) => fs.renameSync(at('1.dump'), at('0.dump')),
    chmod: (at) => [fs.chmodSync(at('2.dump'), 0o600), fs.rmSync(at('1.dump'))],
    litter: (at) =>
      ['3.dump.part', '.DS_Store', '3.tmp', 'new/.DS_Store'].map((name) => t.write(at(name), 'x')),
    written: (at) => t.write(at('3.dump'), 'data'),
    moved: (at) => fs.renameSync(t.path('older'), at('old.dump')),
    swapped: (at) => [fs.renameSync(t.path('newer'), at('3.dump')), fs.rmSync(at('1.dump'))],
  };
  const stale = (id, where, more) =>
    t.handWritten(id, 'file_mtime', { ...where, unchanged_for: '26h' }, more);
  backdate(t.write('older', 'data'), 9 * DAY);
  backdate(t.write('newer', 'data'), 24 * HOUR);
  for (const name of Object.keys(doings)) {
    for (const file of ['1.dump', '2.dump']) backdate(t.write(`${name}/${file}`, 'data'), 25 * HOUR);
    backdate(t.path(name), 25 * HOUR);
  }
  t.registry = [
    ...Object.keys(doings).map((name) => stale(name, { path: `~/${name}` })),
    stale('glob', { glob: '~/litter/*' }),
  ];
  expect(await t.told()).toEqual([]);
  for (const [name, doing] of Object.entries(doings)) doing((file) => t.path(`${name}/${file}`));
  // One that was checked before it had a memory goes on from what it saw then.
  t.registry = [...t.registry, stale('upgraded', { path: '~/deleted' }, { last_checked_at: iso(t.now) })];
  t.travel(3 * HOUR);
  expect((await t.told()).toSorted()).toEqual(
    ['chmod', 'deleted', 'glob', 'litter', 'renamed'].map((id) => `triggered ${id}`),
  );
});

test('an empty newest backup is a maybe, and a file that is only ever touched is not', async () => {
  const t = new TestHome();
  backdate(t.write('backups/1.dump', 'data'), HOUR);
  const places = {
    file: t.write('db.dump', 'data'),
    directory: t.path('backups'),
    touched: t.write('alive'),
  };
  t.registry = Object.entries(places).map(([id, place]) =>
    t.handWritten(id, 'file_mtime', { path: place, unchanged_for: '9d' }),
  );
  expect(await t.told()).toEqual([]);
  for (const name of ['backups/2.dump', 'db.dump', 'alive']) t.write(name);
  t.travel(15 * MINUTE);
  expect((await t.told()).toSorted()).toEqual(['maybe directory', 'maybe file']);
});

/** A directory of backups whose newest has come empty, which the watcher has told of. */
async function withEmptyBackup(...flags) {
  const t = new TestHome();
  const dump = (name, content) => {
    const time = new Date(t.now);
    fs.utimesSync(t.write(`backups/${name}`, content), time, time);
  };
  dump('1.dump', 'data');
  const id = await t.add('file_mtime', t.path('backups'), '--unchanged-for', '3d', ...flags);
  t.travel(HOUR);
  dump('2.dump');
  expect(await t.told()).toEqual([]);
  t.travel(15 * MINUTE);
  expect(await t.sweep()).toMatchObject([
    { type: 'maybe', watchers: [{ id, seen: expect.stringMatching(/2\.dump.* is empty/) }] },
  ]);
  return { t, id, dump };
}

test('a run of empty backups is one maybe, and a problem after a day', async () => {
  const { t, id, dump } = await withEmptyBackup();
  t.travel(12 * HOUR);
  dump('3.dump');
  expect([await t.told(), await t.answer(id)]).toEqual([[], 'maybe']);
  t.travel(13 * HOUR);
  dump('4.dump');
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
});

test('an empty backup after a good one is a new maybe', async () => {
  const { t, id, dump } = await withEmptyBackup();
  dump('3.dump', 'data');
  expect(await t.told()).toEqual([]);
  t.travel(HOUR);
  dump('4.dump');
  t.travel(HOUR);
  expect(await t.told()).toEqual([`maybe ${id}`]);
});

test('a backup that stops after an empty one still goes stale', async () => {
  const { t, id } = await withEmptyBackup();
  t.travel(4 * DAY);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('once an empty backup is confirmed, only one with content is the recovery', async () => {
  const { t, id, dump } = await withEmptyBackup('--recovered');
  await t.ok('confirm', id);
  t.travel(2 * DAY);
  dump('3.dump');
  expect(await t.told()).toEqual([]);
  t.travel(HOUR);
  dump('4.dump', 'data');
  expect(await t.told()).toEqual([`recovered ${id}`]);
});

test('a download under way and a lock file do not count; a copy that has been given its old date is finished', async () => {
  const t = new TestHome();
  const cases = [
    ['file_exists', { path: '~/0/a.iso' }, 'a.iso', 'a.iso.aria2'],
    ['file_exists', { glob: '~/1/*.iso' }, 'a.iso', 'a.iso.aria2'],
    ['file_exists', { glob: '~/2/**/*.pdf' }, 'a.pdf.download/a.pdf'],
    ['file_exists', { glob: '~/3/*' }, 'a.mkv.!qB'],
    ['file_exists', { glob: '~/4/*.docx' }, '~$a.docx'],
    ['file_exists', { glob: '~/5/.*ods*' }, '.~lock.a.ods#'],
    ['file_mtime', { glob: '~/6/*.docx' }, '~$a.docx'],
    ['file_exists', { path: '~/7/a.iso', unchanged_for: '10m' }, 'a.iso'],
    ['file_exists', { glob: '~/8/.~lock.*' }, '.~lock.a.ods#'],
    ['file_exists', { glob: '~/9/*.part' }, 'a.part'],
    ['file_exists', { path: '~/10/up', unchanged_for: '1ms' }, 'up/a.pdf', 'up/b.pdf.part'],
  ];
  t.registry = cases.map(([kind, config], index) => t.handWritten(`w-${index}`, kind, config));
  expect(await t.told()).toEqual([]);
  for (const [index, [, , ...names]] of cases.entries())
    for (const name of names) backdate(t.write(path.join(String(index), name), 'data'), DAY);
  expect((await t.told()).toSorted()).toEqual(['triggered w-7', 'triggered w-8', 'triggered w-9']);
  for (const index of [0, 1]) fs.rmSync(t.path(`${index}/a.iso.aria2`));
  expect((await t.told()).toSorted()).toEqual(['triggered w-0', 'triggered w-1']);
});

test('parentheses in a pattern are part of the name, and a date some hours ahead holds nothing back', async () => {
  const t = new TestHome();
  t.write('Scan (1)/a (2).pdf');
  backdate(t.write('ahead.pdf', 'data'), -9 * HOUR);
  t.registry = [
    t.handWritten('plain', 'file_exists', { glob: '~/Scan (1)/* (2).pdf' }),
    t.handWritten('choice', 'file_exists', { glob: '~/Scan (1)/*.@(png|pdf)' }),
    t.handWritten('ahead', 'file_exists', { path: '~/ahead.pdf', unchanged_for: '2m' }),
  ];
  t.travel(3 * MINUTE);
  expect((await t.told()).toSorted()).toEqual(['triggered ahead', 'triggered choice', 'triggered plain']);
});

test('a name in another case is a near miss for check, a late notice and an expiry notice', async () => {
  const t = new TestHome();
  t.write('in/Contract.PDF');
  // Where the disk ignores case, the path exists.
  const where = t.exists('in/contract.pdf') ? { glob: '~/in/c*.pdf' } : { path: '~/in/contract.pdf' };
  t.registry = [
    t.handWritten('path', 'file_exists', where, { expires_at: iso(t.now + 10 * MINUTE) }),
    t.handWritten('glob', 'file_exists', { glob: '~/in/*.pdf' }),
  ];
  expect((await t.json('check', 'glob')).near_miss).toContain('Contract.PDF');
  await t.ok('edit', 'glob', '--by', '5m');
  expect(await t.told()).toEqual([]);
  t.travel(11 * MINUTE);
  const messages = await t.sweep();
  expect(messages.map(({ type }) => type).toSorted()).toEqual(['expired', 'late']);
  for (const { text } of messages) expect(text).toMatch(/Near miss: .*Contract\.PDF/);
});

test.each([
  [['file_exists', 'Donwloads/a.pdf'], 'Donwloads does not exist'],
  [['file_mtime', '--glob', 'scnas/*.pdf'], 'scnas does not exist'],
  [['log_line', 'lgos/app.log', '--match', 'x'], 'lgos does not exist'],
  [['file_exists', 'db-%Y-%m-%d.dump'], '"%Y" is not filled in'],
])('add warns of %j', async (args, warning) => {
  expect((await new TestHome().ok('add', ...args, '--then', 'x')).stderr).toContain(warning);
});

test("rsync's temporary file is no arrival and no change", async () => {
  const t = new TestHome();
  fs.mkdirSync(t.path('in'));
  const ids = [await t.add('file_exists', '--glob', 'in/{.*,*}'), await t.add('file_mtime', 'in')];
  t.write('in/.db.dump.Xq3v9A', 'half');
  expect(await t.told()).toEqual([]);
  fs.renameSync(t.path('in/.db.dump.Xq3v9A'), t.path('in/db.dump'));
  expect((await t.told()).toSorted()).toEqual(ids.map((id) => `triggered ${id}`).toSorted());
});

test('a watcher of a pattern that goes on names each file that comes, whatever its date', async () => {
  const t = new TestHome();
  const put = (name, age = HOUR) => backdate(t.write(`in/${name}`, name), age);
  const seen = async () =>
    (await t.sweep()).map(({ watchers }) =>
      watchers[0].seen.replaceAll(t.path('in') + '/', '').replace(/;.*/, ''),
    );
  put('a.pdf');
  await t.add('file_exists', '--glob', 'in/*.pdf', '--max-events', '9');
  await t.add('file_mtime', '--glob', 'in/*.pdf', '--ongoing');
  expect(await seen()).toEqual(['a.pdf exists']);
  put('b.pdf', 50 * DAY);
  put('c.pdf', 60 * DAY);
  expect((await seen()).toSorted()).toEqual(['b.pdf, c.pdf changed', 'b.pdf, c.pdf exist']);
  fs.rmSync(t.path('in/b.pdf'));
  put('d.pdf', 70 * DAY);
  expect((await seen()).toSorted()).toEqual(['d.pdf changed', 'd.pdf exists']);
  put('a.pdf', MINUTE);
  expect(await seen()).toEqual(['a.pdf changed']);
  fs.rmSync(t.path('in/c.pdf'));
  expect(await seen()).toEqual([]);
});
