import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../support/home.js';
import { homeWithPhone } from '../support/phone.js';

const CACHE = '.watchers/state/inbox.json';

test('the inbox is the same with its cache as without, whatever closes or comes back', async () => {
  const { t, phone } = await homeWithPhone();
  const add = (name, ...more) => t.add('file_exists', t.path(name), '--title', name, '--key', name, ...more);
  for (const name of ['old', 'open', 'blip']) t.write(name);
  await add('old');
  await phone.after(HOUR);
  await t.ok('ack', 'old');
  const spent = t.read(t.journalFile);
  const [old] = /e-\w{10}/.exec(spent);
  await add('open');
  await add('blip', '--ongoing', '--recovered');
  const { id: loop, due } = await t.json('ledger', 'add', 'Tax', '--due', '3d', '--lead', '5d');
  await phone.after(HOUR);

  let copies = 0;
  /** Adds enough events that are over for the next reading to write the cache. */
  function pad() {
    const lines = spent.split('\n').filter((line) => line.includes(old));
    const copy = (id) =>
      `${lines
        .join('\n')
        .replaceAll(old, id)
        .replaceAll(/"watcher":"[^"]*","mark"/g, '"was"')}\n`;
    fs.appendFileSync(t.journalFile, Array.from({ length: 250 }, () => copy(`e-${copies++}`)).join(''));
  }
  async function expectInbox(...expected) {
    const cached = await t.json('inbox');
    const cache = t.read(CACHE);
    fs.rmSync(t.path(CACHE));
    expect(cached).toEqual(await t.json('inbox'));
    t.write(CACHE, cache);
    expect(cached.map(({ watchers, loop: about }) => about?.title ?? watchers[0].title).toSorted()).toEqual(
      expected,
    );
  }

  pad();
  await expectInbox('Tax', 'blip', 'open');
  expect(t.read(CACHE)).not.toContain(old);
  await t.ok('ledger', 'update', loop, '--due', '60d');
  fs.rmSync(t.path('blip'));
  await phone.after(HOUR);
  pad();
  await expectInbox('open');
  await t.ok('ledger', 'update', loop, '--due', due);
  await expectInbox('Tax', 'open');
  await t.ok('ack', '--undo', old);
  await expectInbox('Tax', 'old', 'open');

  t.travel(40 * DAY);
  pad();
  await expectInbox();
  t.travel(-40 * DAY);
  await expectInbox('Tax', 'old', 'open');
  t.write(CACHE, t.read(CACHE).replace('"open"', '"shut"'));
  await expectInbox('Tax', 'old', 'open');
  await t.ok('prune');
  expect(t.exists(CACHE)).toBe(false);
});
