import { expect, test } from 'vitest';
import { DAY, HOUR, summary, TestHome } from './support/home.js';

test.each([
  [['--path', 'other'], 'path, title'],
  [['--by', '2d', '--urgent'], 'by, urgent'],
  [['--expires', '2d'], 'expires'],
])('an old copy of the registry that undoes edit %j is told of once @long', async (flags, keys) => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.path('first'));
  const stale = t.registry;
  const { config, expires_at } = await t.json('edit', id, ...flags);
  t.registry = stale;
  expect((await t.json('status')).failing).toMatchObject([{ id }]);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`could_not_check ${id}`]);
  expect(messages[0].text).toContain(`from before the change of: ${keys}.`);
  const { entry } = (await t.json('history', id)).find(({ type }) => type === 'edited');
  expect(entry).toMatchObject({ config, expires_at });
  t.travel(DAY + HOUR);
  expect(await t.told()).toEqual([]);
});

test('an old copy that has the last edit, and lacks only a longer life, is no loss', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.path('first'));
  await t.ok('edit', id, '--path', 'other');
  const stale = t.registry;
  await t.ok('renew', id, '--expires', '90d');
  t.registry = stale;
  expect(await t.told()).toEqual([]);
});

test('an old copy of the ledger that undoes a new due date is told of once, and the date is kept aside', async () => {
  const t = new TestHome();
  const ledger = '.watchers/state/ledger.json';
  const { id } = await t.json('ledger', 'add', 'Tax', '--due', '90d');
  const stale = t.read(ledger);
  t.travel(HOUR);
  const { due } = await t.json('ledger', 'update', id, '--due', '10d');
  t.write(ledger, stale);
  expect((await t.sweep()).map(({ text }) => text)).toEqual([
    expect.stringContaining('has lost a change to the dates of 1 open loop: "Tax"'),
  ]);
  expect(JSON.parse(t.read('.watchers/state/ledger.lost.json')).loops).toMatchObject([{ due }]);
  expect(await t.told()).toEqual([]);
});
