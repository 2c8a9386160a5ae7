import fs from 'node:fs';
import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';

test.each(
  [
    ['file_exists', 'disk/new.log'],
    ['file_exists', '--glob', 'disk/new*.log'],
    ['file_mtime', 'disk/new.log'],
    ['file_mtime', '--glob', 'disk/new*.log'],
    ['file_mtime', '--glob', 'disk/*.log'],
    ['log_line', 'disk/new.log', '--match', 'ERROR'],
    ['log_line', '--glob', 'disk/new*.log', '--match', 'ERROR'],
    ['log_line', '--glob', 'disk/*.log', '--match', 'ERROR'],
  ].map((words) => [words]),
)('%j cannot be checked while its directory is gone, and fires when that is back @long', async (words) => {
  const t = new TestHome('[sweep]\nerrors_after = 1');
  t.write('disk/old.log', 'fine\n');
  const id = await t.add(...words);
  fs.renameSync(t.path('disk'), t.path('away'));
  expect(await t.sweep()).toMatchObject([
    {
      type: 'could_not_check',
      text: expect.stringContaining(`the directory ${t.path('disk')} existed and is gone`),
    },
  ]);
  t.write('away/new.log', 'ERROR\n');
  fs.renameSync(t.path('away'), t.path('disk'));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a directory that is yet to be made is only not yet', async () => {
  const t = new TestHome('[sweep]\nerrors_after = 1');
  await t.add('file_exists', 'later/a');
  await t.add('file_mtime', '--glob', 'later/*');
  await t.add('log_line', 'later/a', '--match', 'ERROR');
  expect([await t.told(), await t.told()]).toEqual([[], []]);
});

test('a file that went with its directory says so', async () => {
  const t = new TestHome();
  const lock = t.write('disk/lock');
  await t.add('file_exists', lock, '--absent');
  fs.rmSync(t.path('disk'), { recursive: true });
  expect((await t.sweep()).map(({ type, watchers }) => [type, watchers[0].seen])).toEqual([
    [
      'triggered',
      `${lock} is gone, and so is the directory ${t.path('disk')}: check that its disk is mounted`,
    ],
  ]);
});
