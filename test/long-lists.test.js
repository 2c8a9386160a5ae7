import { expect, test } from 'vitest';
import { TestHome } from './support/home.js';

test('a long table is cut to its newest and says so, and its JSON is whole @long', async () => {
  const t = new TestHome();
  const ids = Array.from({ length: 1003 }, (_, index) => `w-${1000 + index}`);
  t.registry = ids.map((id) => t.handWritten(id, 'file_exists', { path: t.directory }));
  await t.ok('sweep');

  for (const [command, watcherOf] of [
    ['inbox', ({ watchers }) => watchers[0].id],
    ['history', ({ watcher }) => watcher],
  ]) {
    const json = await t.run(command, '--json');
    const items = JSON.parse(json.stdout);
    expect([json.stdout, json.stderr]).toEqual([`${JSON.stringify(items, null, 2)}\n`, '']);
    expect(
      items
        .filter(({ type }) => type === 'triggered')
        .map(watcherOf)
        .toSorted(),
    ).toEqual(ids);
    expect(await t.json(command, '--limit', '200')).toEqual(items.slice(-200));

    const table = await t.run(command);
    expect(table.stderr).toBe(`${items.length - 1000} older ones are left out. For more, raise --limit.\n`);
    const rows = table.stdout.split('\n').filter((line) => /^\S/.test(line));
    expect(rows).toHaveLength(1000);
    expect(rows.at(-1)).toContain(items.at(-1).id ?? items.at(-1).watcher);
  }
});
