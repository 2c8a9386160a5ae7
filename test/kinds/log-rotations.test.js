import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { DAY, MINUTE, TestHome } from '../support/home.js';

test('a line is found however often its log has been rotated since', async () => {
  const t = new TestHome();
  const log = t.write('app.log', 'started\n');
  const id = await t.add('log_line', log, '--match', 'done');
  for (let turn = 1; turn <= 30; turn++) {
    fs.appendFileSync(log, turn === 1 ? 'done\n' : `turn ${turn}\n`);
    const writtenAt = new Date(Date.now() + turn * 10);
    fs.utimesSync(log, writtenAt, writtenAt);
    fs.renameSync(log, `${log}.${100 - turn}`);
  }
  t.write(log, 'latest\n');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

/** One home with a log for each name, watched both by its path and by a glob. */
async function watching(contents, match = 'done') {
  const t = new TestHome();
  const entries = Object.entries(contents).flatMap(([name, content]) => {
    t.write(`${name}/app.log`, content);
    return [
      t.handWritten(name, 'log_line', { path: `~/${name}/app.log`, match }, { max_events: 9 }),
      t.handWritten(`${name}-glob`, 'log_line', { glob: `~/${name}/*.log`, match }, { max_events: 9 }),
    ];
  });
  t.registry = entries;
  expect(await t.told()).toEqual([]);
  const log = (name, suffix = '') => t.path(`${name}/app.log${suffix}`);
  /** By name: what was told of it, which must be the same for the path and the glob. */
  const news = async () => {
    const told = {};
    for (const { type, watchers } of await t.sweep())
      for (const { id, data } of watchers)
        (told[id] ??= []).push(...(type === 'triggered' ? data.lines : [type]));
    for (const name of Object.keys(contents)) {
      expect(told[`${name}-glob`], name).toEqual(told[name]);
      delete told[`${name}-glob`];
    }
    return told;
  };
  return { t, log, news, append: (name, text, suffix) => fs.appendFileSync(log(name, suffix), text) };
}

/** As the compressors do, it keeps the file's time. Only gzip's bytes are ever looked at. */
function compress(file, to) {
  fs.writeFileSync(to, gzipSync(fs.readFileSync(file)));
  const modified = fs.statSync(file).mtimeMs / 1000;
  fs.utimesSync(to, modified, modified);
  fs.rmSync(file);
}

test('a program that still holds the rotated file is heard, once, through later rotations too @long', async () => {
  const names = ['renamed', 'zipped', 'empty'];
  const { log, news, append } = await watching({ renamed: 'old done\n', zipped: 'old done\n', empty: '' });
  const rotate = (name) => [fs.renameSync(log(name), log(name, '.1')), append(name, '')];
  names.forEach(rotate);
  expect(await news()).toEqual({});
  for (const name of names) append(name, 'done 1\n', '.1');
  expect(await news()).toEqual({ renamed: ['done 1'], zipped: ['done 1'], empty: ['done 1'] });
  for (const name of names) append(name, 'done 2\n', '.1');
  compress(log('zipped', '.1'), log('zipped', '.2.gz'));
  for (const name of ['renamed', 'empty']) fs.renameSync(log(name, '.1'), log(name, '.2'));
  names.forEach(rotate);
  expect(await news()).toEqual({ renamed: ['done 2'], zipped: ['done 2'], empty: ['done 2'] });
  append('renamed', 'done 3\n', '.2');
  fs.rmSync(log('empty', '.2'));
  expect(await news()).toEqual({ renamed: ['done 3'] });
});

test('a program that held the rotated file before the watcher came is heard too', async () => {
  const t = new TestHome();
  const old = t.write('app.log.1', 'old done\n');
  await t.add('log_line', t.write('app.log'), '--match', 'done');
  fs.appendFileSync(old, 'done\n');
  expect((await t.sweep()).map(({ watchers }) => watchers[0].data.lines)).toEqual([['done']]);
});

test('a rotation that cannot be followed is told once, unless nothing can have been missed', async () => {
  const names = ['xz', 'quiet', 'moved', 'deleted', 'anew', 'delayed'];
  const { t, log, news, append } = await watching(
    Object.fromEntries(names.map((name) => [name, 'started\n'])),
  );
  for (const name of ['xz', 'moved', 'deleted', 'delayed']) append(name, 'more\n');
  for (const name of ['xz', 'quiet']) compress(log(name), log(name, '.1.xz'));
  fs.renameSync(log('moved'), t.path('elsewhere'));
  fs.rmSync(log('deleted'));
  fs.renameSync(log('delayed'), log('delayed', '.1'));
  for (const name of names) t.write(log(name), 'again\n');
  const problem = ['could_not_check'];
  expect(await news()).toEqual({ xz: problem, moved: problem, deleted: problem, anew: problem });
  expect(t.entry('xz').last_near_miss).toMatch(/app\.log\.1\.xz .* cannot be read/);

  compress(log('delayed', '.1'), log('delayed', '.2.zst'));
  fs.renameSync(log('moved'), t.path('elsewhere'));
  append('moved', 'a third\n');
  t.write(log('anew'), 'all done\n');
  t.travel(2 * DAY);
  const messages = await t.sweep();
  expect(messages.map(({ watchers }) => watchers.map(({ seen }) => seen))).toEqual(
    Array(2).fill([`all done\n(${log('anew')} was written anew, so lines may have been missed)`]),
  );
  expect(t.entry('moved').last_near_miss).toContain('may have been missed');
});

test('a log that is copied elsewhere and emptied is told of once a week, also if it was empty before', async () => {
  const names = ['full', 'empty'];
  const { t, log, news, append } = await watching({ full: 'started\n', empty: '' });
  const both = { full: ['could_not_check'], empty: ['could_not_check'] };
  for (const [days, told] of [
    [0, both],
    [6, {}],
    [2, both],
    [1, {}],
  ]) {
    t.travel(days * DAY);
    for (const name of names) {
      append(name, 'done\n');
      fs.copyFileSync(log(name), t.path(`${name}.saved`));
      fs.truncateSync(log(name));
    }
    expect(await news()).toEqual(told);
    for (const name of names) expect(t.entry(name).last_near_miss).toContain('lines may have been missed');
  }
});

test('a last line with no end counts once the log is quiet, and not again when it goes on', async () => {
  const { t, log, news, append } = await watching({
    last: 'started\n',
    only: '',
    old: 'done',
    zipped: 'a\n',
  });
  for (const name of ['last', 'only', 'zipped']) append(name, 'done');
  t.travel(2 * MINUTE);
  expect(await news()).toEqual({});
  for (const name of ['old', 'zipped']) {
    compress(log(name), log(name, '.gz'));
    append(name, '');
  }
  expect(await news()).toEqual({ last: ['done'], only: ['done'], zipped: ['done'] });
  append('last', ' at last\ndone again\n');
  t.write(log('only'), 'done');
  expect(await news()).toEqual({ last: ['done again'] });
  expect(await news()).toEqual({ only: ['done'] });
});

test('UTF-16 and a byte order mark are read, and another encoding is told of if the pattern has accents', async () => {
  const little = (text) => Buffer.from(text, 'utf16le');
  const big = (text) => little(text).swap16();
  const before = '\ufeffterminé\r\n';
  const { t, news, append } = await watching(
    { little: little(before), big: big(before), marked: '', latin: '' },
    '^terminé$',
  );
  const text = '\u0a0a\u0100\r\nterminé\r\n';
  append('little', little(text));
  append('big', big(text));
  append('marked', before);
  append('latin', Buffer.from('terminé\n', 'latin1'));
  const line = ['terminé'];
  expect(await news()).toEqual({ little: line, big: line, marked: line, latin: ['could_not_check'] });
  const { stderr } = await t.ok('add', 'log_line', 'latin/app.log', '--match', 'é', '--then', 'x');
  expect(stderr).toContain('not UTF-8');
});

test('an expiry notice says when the log was written after the last check', async () => {
  const { t, append } = await watching({ quiet: 'a\n', written: 'a\n' });
  t.travel(30 * DAY - MINUTE);
  await t.sweep();
  append('written', 'done\n');
  t.travel(2 * MINUTE);
  const [{ watchers }] = await t.sweep();
  expect(watchers.map(({ seen }) => /^not seen|^not all had been read/.exec(seen)?.[0])).toEqual([
    ...Array(2).fill('not seen'),
    ...Array(2).fill('not all had been read'),
  ]);
});

test('a trigger says so if the lines before it were copied away unread', async () => {
  const t = new TestHome();
  const log = t.write('app.log', 'INFO start\n');
  await t.add('log_line', log, '--match', 'ERROR');
  fs.appendFileSync(log, 'ERROR unread\n');
  t.write('elsewhere/app.log', t.read(log));
  fs.writeFileSync(log, 'ERROR later\n');
  expect(await t.sweep()).toMatchObject([
    { text: expect.stringMatching(/ERROR later[^]*may have been missed/) },
  ]);
});
