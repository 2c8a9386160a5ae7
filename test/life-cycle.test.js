import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR, summary, TestHome } from './support/home.js';
import { receiver } from './support/servers.js';

test('a repeating watcher fires on each change from no to yes, up to max_events; an error is no "no" @long', async () => {
  const t = new TestHome('[sweep]\nerrors = []');
  const id = await t.add(
    'shell',
    t.allowedScript('probe', 'exit "$(cat code)"'),
    '--max-events',
    '3',
    '--no-check',
  );
  const fired = [];
  for (const code of '0090101010') {
    t.write('code', code);
    fired.push((await t.sweep()).length);
  }
  expect(fired.join('')).toBe('1000010100');
  expect(t.entry(id).status).toBe('triggered');
});

test('nothing is checked before --starts, even by force', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.write('here'), '--starts', '40d');
  expect(await t.told()).toEqual([]);
  t.travel(41 * DAY);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('--unless yields in a tie, even if the other watcher was not due', async () => {
  const t = new TestHome();
  const reply = await t.add('file_exists', 'reply', '--every', '7d');
  const reminder = await t.add('timer', '1d', '--unless', reply);
  t.registry = t.registry.toReversed();
  await t.ok('sweep');
  t.write('reply');
  t.travel(DAY + HOUR);
  expect(await t.json('sweep')).toMatchObject({ triggered: [reply], cancelled: [reminder] });
  await t.refuses(['add', 'timer', '1d', '--unless', reply], 'fired already');
  await t.refuses(['add', 'timer', '1d', '--unless', 'w-none'], 'w-none');
  await t.refuses(['renew', reminder, '--date', '2d'], 'cancelled at once');
});

test('--key returns the active watcher, and a new one once that has ended', async () => {
  const t = new TestHome();
  const add = () => t.add('file_exists', 'x', '--key', 'deploy');
  const first = await add();
  expect(await add()).toBe(first);
  await t.ok('cancel', first);
  expect(await add()).not.toBe(first);
  await t.refuses(['renew', first], '"deploy"');
});

test('watcher_status fires when the status is reached, or says that it never will be', async () => {
  const t = new TestHome();
  const other = await t.add('file_exists', 'x');
  const ids = [await t.add(`watcher-state:${other}:cancelled`), await t.add('watcher_status', other)];
  expect(await t.told()).toEqual([]);
  await t.ok('cancel', other);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual(ids.map((id) => `triggered ${id}`));
  expect(messages[1].text).toMatch(/^Was cancelled, not triggered - /);
});

test('the renew command in an expiry notice works as pasted, and the watcher carries on from its memory', async () => {
  const t = new TestHome();
  const env = { WATCHERS_HOME: t.path('other') };
  const id = await t.add('file_mtime', t.write('file', 'a'), '--expires', '1h', { env });
  t.travel(2 * HOUR);
  const [{ text }] = await t.sweep({ env });
  t.write('file', 'changed while expired');
  await t.ok(.../watchers (renew .*)/.exec(text)[1].split(' '));
  expect(await t.told({ env })).toEqual([`triggered ${id}`]);
});

test('renew extends an active watcher and carries on with a fired one; a past date needs a new one @long', async () => {
  const t = new TestHome();
  const [file, date] = [await t.add('file_mtime', t.write('file', 'a')), await t.add('timer', '1h')];
  const before = Date.parse(t.entry(file).expires_at);
  expect(Date.parse((await t.json('renew', file)).expires_at) - before).toBe(30 * DAY);
  await t.refuses(['renew', file, '--expires', '400d'], '366');
  t.write('file', 'bb');
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual([`triggered ${file}`, `triggered ${date}`]);
  t.write('file', 'ccc');
  await t.ok('renew', file);
  await t.refuses(['renew', date], '--date');
  await t.ok('renew', date, '--date', '1h');
  expect(await t.told()).toEqual([`triggered ${file}`]);
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual([`triggered ${date}`]);
});

test("edit reads times in the given zone, keeps the memory unless the question changes, and is held to add's rules @long", async () => {
  const t = new TestHome();
  t.travelTo('2027-01-06T09:00:00Z');
  const date = await t.add('date_reached', '2027-01-10');
  expect(
    (await t.json('edit', date, '--date', '2027-01-12 10:00', '--timezone', 'Asia/Tokyo')).config.date,
  ).toBe('2027-01-12T01:00:00Z');
  expect(
    (await t.json('edit', date, '--expires', '2027-01-20 10:00', '--timezone', 'Asia/Tokyo')).expires_at,
  ).toBe('2027-01-20T01:00:00Z');

  const [retitled, moved] = [
    await t.add('file_mtime', t.write('a')),
    await t.add('file_mtime', 'a', '--on-expiry', 'x'),
  ];
  t.write('a', 'changed');
  await t.ok('edit', retitled, '--title', 'New title');
  expect(await t.json('edit', moved, '--path', t.write('b'), '--unset', 'on-expiry')).not.toHaveProperty(
    'on_expiry',
  );
  expect((await t.sweep()).map(({ subject }) => subject)).toEqual(['New title']);

  await t.refuses(
    ['edit', await t.add('shell', t.allowedScript('ok', 'exit 1')), '--command', 'touch x'],
    'allowlist',
  );
  await t.refuses(['edit', moved, '--query', 'x'], 'not a flag of file_mtime');
  await t.refuses(['edit', moved], 'Nothing to change');
});

test("history tells a watcher's life; prune removes only what ended long ago, with nothing owed and nobody depending on it @long", async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const old = await t.add('file_exists', t.write('a'));
  await t.ok('sweep');
  expect((await t.json('history', old)).map(({ type }) => type)).toEqual(['added', 'triggered', 'sent']);
  const [owed, needed] = [await t.add('file_exists', t.write('b')), await t.add('file_exists', 'never')];
  const active = await t.add('file_exists', 'never', '--unless', needed, '--expires', '300d');
  await t.ok('cancel', needed);
  hook.answers(404);
  await t.sweep();
  expect(await t.json('prune')).toEqual({ removed: [] });
  t.travel(91 * DAY);
  expect(await t.json('prune')).toEqual({ removed: [old] });
  expect(t.registry.map(({ id }) => id)).toEqual([owed, needed, active]);
  expect(t.stateText()).not.toContain(old);
  hook.answers(200);
  expect(await t.told()).toEqual([`triggered ${owed}`]);
});

test.each(['with', 'without'])('a home of format 1 opens whole, %s its checkpoint', async (checkpoint) => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/format-1'), t.home, { recursive: true });
  if (checkpoint === 'without') fs.rmSync(t.path('.watchers/state/checkpoint.json'));
  t.travelTo('2027-01-04T12:00:00Z');
  const stored = t.registry;
  expect(await t.json('list', '--all')).toEqual(stored.map((entry) => ({ ...entry, _state: undefined })));
  expect(summary(await t.json('inbox'))).toEqual(['expired expired', 'triggered sent', 'triggered in-doubt']);
  expect((await t.json('history')).length).toBe(18);
  expect(await t.json('ledger', 'list')).toMatchObject([
    { title: 'The quote', notes: [{ watcher: 'sent' }], watchers: [{ id: 'sent' }] },
  ]);

  // Dated before the watcher was armed, so that only its memory can tell that this is a change.
  fs.utimesSync(t.write('report.txt', 'changed since'), new Date('2021-01-01'), new Date('2021-01-01'));
  await t.run('sweep');
  expect(hook.told()).toEqual(['triggered in-doubt', 'triggered remembering']);
  expect(hook.taken().map(({ possible_repeat }) => possible_repeat)).toEqual([true, false]);
});

test('a home in format 2 opens whole: its nag, snooze and pause carry on', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/format-2'), t.home, { recursive: true });
  t.travelTo('2027-01-04T14:00:00Z');
  expect(summary(await t.json('inbox'))).toEqual([
    'triggered nagging',
    'triggered snoozed',
    'triggered held',
  ]);
  expect(await t.told()).toEqual([]);
  t.travelTo('2027-01-06T12:00:00Z');
  expect(await t.told()).toEqual(['triggered held', 'reminder nagging', 'reminder snoozed']);
  expect(hook.taken()[1].reminder.number).toBe(2);
});

test('a key or a title goes wherever an id does, several at once, and two that fit are listed @long', async () => {
  const t = new TestHome();
  const date = await t.add('date_reached', '9d', '--title', 'VAT return');
  const keyed = await t.add('file_exists', t.write('here'), '--key', 'Build', '--max-events', '9');
  const twins = [
    await t.add('file_exists', 'a/x'),
    await t.add('file_exists', 'b/x', '--unless', 'vat RETURN'),
  ];
  expect(t.entry(twins[1]).unless).toBe(date);
  await t.refuses(['cancel', 'build', 'x exists'], ...twins);
  await t.sweep();
  const { stdout } = await t.ok('list');
  expect(stdout).toMatch(new RegExp(`${keyed}.*\\n  true now\\n[^]*\\n${date} .* fires in 9d`));
  expect((await t.json('list', 'vat')).map(({ id }) => id)).toEqual([date]);
  expect((await t.json('wait', 'BUILD')).watchers[0].id).toBe(keyed);
  expect((await t.json('renew', 'build', 'VAT return')).map(({ id }) => id)).toEqual([keyed, date]);
  expect((await t.json('cancel', 'build', ...twins)).map(({ status }) => status)).toEqual(
    Array(3).fill('cancelled'),
  );
});
