import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MINUTE, TestHome } from '../support/home.js';

async function setUp(match, before = 'done\n') {
  const t = new TestHome();
  const log = t.write('app.log', before);
  const id = await t.add('log_line', log, '--match', match, '--max-events', '99');
  const lines = async () => (await t.sweep()).map(({ watchers }) => watchers[0].data.lines);
  return { t, id, log, lines, append: (text) => fs.appendFileSync(log, text) };
}

test('only whole lines written since it was armed count', async () => {
  const { lines, append } = await setUp('done$');
  append('done');
  expect(await lines()).toEqual([]);
  append(' badly\n');
  expect(await lines()).toEqual([]);
  append('one done\r\nother\ntwo done\n');
  expect([await lines(), await lines()]).toEqual([[['one done', 'two done']], []]);
});

test.each([
  ['a log', ['app.log']],
  ['a glob', ['--glob', '*.log']],
])('a new pattern for %s is tried on the lines that are unread, and on no others', async (_name, target) => {
  const t = new TestHome();
  const log = t.write('app.log', '');
  const id = await t.add('log_line', ...target, '--match', 'ERROR', '--ongoing');
  const lines = async () => (await t.sweep()).map(({ watchers }) => watchers[0].data.lines);
  fs.appendFileSync(log, 'FATAL read\n');
  expect(await lines()).toEqual([]);
  fs.appendFileSync(log, 'ERROR unread\nFATAL unread\n');
  expect((await t.run('edit', id, '--match', 'ERROR|FATAL')).stderr).not.toContain('starts afresh');
  expect([await lines(), await lines()]).toEqual([[['ERROR unread', 'FATAL unread']], []]);

  const other = t.write('other.txt', 'ERROR old\n');
  expect((await t.run('edit', id, '--path', other)).stderr).toContain('starts afresh');
  fs.appendFileSync(other, 'ERROR new\n');
  expect(await lines()).toEqual([['ERROR new']]);
});

test('stray bytes, colour codes and an endless line hide no match', async () => {
  const { lines, append } = await setUp('ready in \\d+');
  append(Buffer.from([0xff, 0xfe, 0x00, 0x0a]));
  append(`${'x'.repeat(3_000_000)}\nready in \u001b[1;32m412\u001b[0m ms\n`);
  expect(await lines()).toEqual([['ready in 412 ms']]);
});

test.each([
  ['renaming', (log) => fs.renameSync(log, `${log}.1`)],
  ['copying and truncating', (log) => [fs.copyFileSync(log, `${log}-20270104`), fs.truncateSync(log)]],
  ['compressing', (log) => [fs.writeFileSync(`${log}.1.gz`, gzipSync(fs.readFileSync(log))), fs.rmSync(log)]],
])('rotation by %s loses no line and repeats none @long', async (_name, rotate) => {
  const { t, log, lines, append } = await setUp('done', 'old done\n');
  t.write('app.log.2', 'older done\n');
  fs.utimesSync(t.path('app.log.2'), 1, 1);
  append('done before\n');
  rotate(log);
  append('a new file that is longer than the old one was, done after\n');
  expect([await lines(), await lines()]).toEqual([
    [['done before', 'a new file that is longer than the old one was, done after']],
    [],
  ]);
});

test('a log that is overwritten is read from its start, and one that stays away is an error', async () => {
  const { t, id, log, lines } = await setUp('done');
  t.write(log, 'second run\nall done\n');
  expect(await lines()).toEqual([['all done']]);
  fs.rmSync(log);
  expect(await t.told()).toEqual([]);
  t.travel(15 * MINUTE);
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
});

test('a log that does not exist yet is read from its first line', async () => {
  const t = new TestHome();
  const id = await t.add('log-line:logs/new.log:listening on :80');
  expect(await t.told()).toEqual([]);
  t.write('logs/new.log', 'listening on :80\n');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('of a 5 GB log only what is new is read', async () => {
  const t = new TestHome();
  const log = t.write('big.log', 'done\n');
  fs.truncateSync(log, 5e9);
  fs.appendFileSync(log, '\n');
  await t.add('log_line', log, '--match', 'done');
  fs.appendFileSync(log, 'now done\n');
  expect((await t.sweep()).map(({ watchers }) => watchers[0].seen)).toEqual(['now done']);
});

test('the config and secret files are refused, under any name', async () => {
  const t = new TestHome('[github]\ntoken = { file = "~/token" }');
  fs.linkSync(t.write('token', 'abc'), t.path('innocent.log'));
  await t.refuses(['add', 'log_line', '.watchers/config.toml', '--match', '.', '--escalate', 'x'], 'secrets');
  t.registry = [t.handWritten('w-1', 'log_line', { path: '~/innocent.log', match: '.' })];
  expect(await t.told()).toEqual(['could_not_check w-1']);
});

test('a log that is written anew to the same length and ending is read again, and one that is only touched is not', async () => {
  const ending = `${'-'.repeat(300)}\n`;
  const { t, log, lines } = await setUp('OK', `run 1: NO\n${ending}`);
  t.write(log, `run 2: OK\n${ending}`);
  expect(await lines()).toEqual([['run 2: OK']]);
  fs.utimesSync(log, new Date(), new Date());
  expect(await lines()).toEqual([]);
  t.write(log, `run 2: OK\n${ending}`);
  expect([await lines(), await lines()]).toEqual([[['run 2: OK']], []]);
});

test("a link that moves on to later days' files loses no line", async () => {
  const t = new TestHome();
  const link = (day, text) => {
    fs.rmSync(t.path('current'), { force: true });
    fs.symlinkSync(t.write(`days/2027-01-0${day}.log`, text), t.path('current'));
  };
  link(1, 'started\n');
  await t.add('log_line', 'current', '--match', 'done');
  fs.appendFileSync(t.path('current'), 'done 1\n');
  fs.utimesSync(t.path('current'), 1, 1);
  link(2, 'started\ndone 2\n');
  link(3, 'started\ndone 3\n');
  expect((await t.sweep())[0].watchers[0].data.lines).toEqual(['done 1', 'done 2', 'done 3']);
});

test('a glob follows every log that fits it, through rotation into and out of the pattern', async () => {
  const t = new TestHome();
  const [a, b] = [t.write('app-a.log', 'old done a\n'), t.write('app-b.log', 'old done b\n')];
  t.write('app-z.log.gz', gzipSync('old done z\n'));
  await t.add('log_line', '--glob', 'app-*.{log,gz}', '--match', 'done', '--max-events', '9');
  const lines = async () => (await t.sweep()).map(({ watchers }) => watchers[0].data.lines.toSorted());
  expect(await lines()).toEqual([]);
  fs.appendFileSync(a, 'done a\n');
  fs.appendFileSync(b, 'done b\n');
  fs.renameSync(a, `${a}.1`);
  t.write(`${b}.gz`, gzipSync(fs.readFileSync(b)));
  fs.rmSync(b);
  t.write('app-c.log', 'done c\n');
  expect([await lines(), await lines()]).toEqual([[['done a', 'done b', 'done c']], []]);
});

test('a match far into a line is found, a line past the limit is reported, and an unended one is a near miss', async () => {
  const { t, id, append } = await setUp('needle');
  append(`${'x'.repeat(2_000_000)} needle\n`);
  expect((await t.sweep()).map(({ text }) => text)).toEqual([expect.stringContaining('x needle')]);
  append(`${'x'.repeat(9_000_000)} needle ${'x'.repeat(600_000)}\nneedle`);
  expect((await t.sweep()).map(({ text }) => text)).toEqual([expect.stringContaining('limit of 8 MiB')]);
  expect((await t.ok('show', id)).stdout).toMatch(/near miss .* has not been ended: needle/);
  t.travel(31 * 24 * 60 * MINUTE);
  expect((await t.sweep()).map(({ text }) => text)).toEqual([
    expect.stringContaining('Near miss: the last line'),
  ]);
});

test('each line past the limit is a problem, for a sweep, check and wait @long', async () => {
  const { t, id, append } = await setUp('needle');
  const long = `${'x'.repeat(9_000_000)}\n`;
  append(long);
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  append(long);
  expect(await t.json('check', id)).toMatchObject({ answer: 'could_not_check', cause: 'too_large' });
  const { stdout, stderr } = await t.run('wait', id, '--timeout', '1s');
  expect([stdout, stderr]).toEqual(Array(2).fill(expect.stringContaining('limit of 8 MiB')));
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
});

test('the match is shown when a long secret comes before it', async () => {
  const token = 'k3y'.repeat(150);
  const t = new TestHome(`[github]\ntoken = "${token}"`);
  const log = t.write('app.log');
  await t.add('log_line', log, '--match', 'refused');
  t.write(log, `${token} was refused ${'.'.repeat(600)}\n`);
  const [{ watchers }] = await t.sweep();
  expect(watchers[0].data.line).toContain('was refused');
  expect(watchers[0].data.line).not.toContain('k3y');
});

test.each([
  ['app.log', '[ERROR]', 'write \\[ERROR\\]'],
  ['app.log.gz', 'ERROR', 'is compressed'],
  ['$HOME/app.log', 'ERROR', '"$HOME" too'],
  ['file:///var/log/app.log', 'ERROR', '"file:" too'],
])('add says what is amiss with %s and %s', async (path, match, advice) => {
  const { stdout, stderr } = await new TestHome().run(
    'add',
    'log_line',
    path,
    '--match',
    match,
    '--then',
    'x',
  );
  expect(stdout + stderr).toContain(advice);
});

test.each(['path', 'glob'])(
  'a touch and a read make an old line a maybe, for a %s, and a new line still fires',
  async (key) => {
    const t = new TestHome();
    const log = t.write('app.log', 'ERROR old\n');
    const id = await t.add('log_line', ...(key === 'glob' ? ['--glob', '*.log'] : [log]), '--match', 'ERROR');
    for (const [ahead, told] of [
      [1000, [`maybe ${id}`]],
      [3000, []],
    ]) {
      fs.utimesSync(log, new Date(Date.now() + ahead + 500), new Date(Date.now() + ahead));
      expect(await t.told()).toEqual(told);
    }
    fs.appendFileSync(log, 'ERROR new\n');
    expect((await t.sweep()).map(({ watchers }) => watchers[0].seen)).toEqual(['ERROR new']);
  },
);
