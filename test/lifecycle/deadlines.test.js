import { expect, test } from 'vitest';
import { DAY, HOUR, TestHome } from '../support/home.js';

test('a watcher that has fired is not late', async () => {
  const t = new TestHome();
  const id = await t.add('file_mtime', t.write('report'), '--by', '2d', '--max-events', '3');
  t.write('report', 'new');
  expect(await t.told()).toEqual([`triggered ${id}`]);
  t.travel(3 * DAY);
  expect(await t.told()).toEqual([]);
  expect((await t.ok('list')).stdout).not.toContain('late');
  expect((await t.json('today')).needs_you.map(({ type }) => type)).toEqual(['event']);
});

test('cancelling stops a nag, of a trigger and of a late notice', async () => {
  const t = new TestHome();
  const fired = await t.add('file_exists', '/', '--max-events', '3', '--nag', '1h');
  const late = await t.add('file_exists', 'never', '--by', '1h', '--nag', '1h');
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual([`triggered ${fired}`, `late ${late}`]);
  t.travel(HOUR);
  expect(await t.told()).toEqual([`reminder ${fired}`, `reminder ${late}`]);
  await t.ok('cancel', fired, late);
  t.travel(HOUR);
  expect(await t.told()).toEqual([]);
});
