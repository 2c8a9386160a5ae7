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
])('rotation by %s loses no line and repeats none', async (_name, rotate) => {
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
