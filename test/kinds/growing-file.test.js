import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { MINUTE, TestHome } from '../support/home.js';

function keepWriting(file) {
  const timer = setInterval(() => fs.appendFileSync(file, 'more\n'), 50);
  onTestFinished(() => clearInterval(timer));
  return () => clearInterval(timer);
}

test('a file that is being written does not count, and one that was just finished does in the same sweep', async () => {
  const t = new TestHome();
  t.registry = [
    t.handWritten('path', 'file_exists', { path: '~/in/a.csv' }),
    t.handWritten('glob', 'file_exists', { glob: '~/in/*.csv' }),
  ];
  const stop = keepWriting(t.write('in/a.csv'));
  expect(await t.told()).toEqual([]);
  stop();
  expect(new Set(await t.told())).toEqual(new Set(['triggered path', 'triggered glob']));
});

test('a file that never rests becomes a maybe', async () => {
  const t = new TestHome();
  const file = t.write('app.log');
  t.travel(11 * MINUTE);
  t.registry = [t.handWritten('w-1', 'file_exists', { path: file })];
  // The file's times have to follow the command's clock.
  const timer = setInterval(() => fs.utimesSync(file, t.now / 1000, t.now / 1000), 50);
  onTestFinished(() => clearInterval(timer));
  expect(await t.told()).toEqual(['maybe w-1']);
});
