import { expect, test } from 'vitest';
import { DAY, HOUR, iso, summary, TestHome } from './support/home.js';

const LEDGER = '.watchers/state/ledger.json';
const openLoop = async (t, ...args) => (await t.json('ledger', 'add', ...args)).id;
const notesOf = async (t, loop) => (await t.json('ledger', 'show', loop)).notes.map(({ text }) => text);

test('a linked watcher that fires or expires leaves one note, even if acknowledged at once, and the loop stays open @long', async () => {
  const t = new TestHome();
  const loop = await openLoop(t, 'Quote');
  const fired = await t.add('file_exists', t.write('quote.pdf'), '--loop', loop, '--title', 'File');
  const expired = await t.add('file_exists', 'never', '--loop', loop, '--title', 'Other', '--expires', '1h');
  await t.add('timer', '9d');
  await t.ok('wait', fired);
  await t.ok('ack', fired);
  t.travel(2 * HOUR);
  expect([await t.told(), await t.told()]).toEqual([[`expired ${expired}`], []]);
  expect(await notesOf(t, loop)).toEqual([
    `File fired: ${t.path('quote.pdf')} exists`,
    expect.stringMatching(/^Other expired: not checked since/),
  ]);
  expect(await t.json('ledger', 'show', loop)).toMatchObject({
    id: loop,
    status: 'open',
    watched: false,
    watchers: [{ id: fired }, { id: expired }],
  });
  expect((await t.json('list', '--all', '--loop', loop)).map(({ id }) => id)).toEqual([fired, expired]);
});

test('the list has overdue loops first, says what watches each, and prints text as text @long', async () => {
  const t = new TestHome();
  await openLoop(t, 'Someday \u001b[2J');
  const soon = await openLoop(t, 'Soon', '--due', '3d', '--owner', 'roofer');
  await openLoop(t, 'Late', '--due', '1h');
  const id = await t.add('timer', '9d', '--loop', soon, '--title', 'Reply');
  await t.ok('ledger', 'update', soon, '--note', 'Rang \u001b]0;x\u0007them');
  t.travel(DAY);
  const { stdout } = await t.ok('ledger', 'list');
  expect(
    stdout
      .replace(/l-\w+ +/g, '')
      .replace(/ +/g, ' ')
      .split('\n')
      .slice(1),
  ).toEqual([
    'Late OVERDUE 23h ago',
    ' ! nothing is watching this',
    'Soon roofer in 2d',
    ` watched by ${id}: Reply`,
    ' last note: Rang them',
    'Someday',
    ' ! nothing is watching this',
    '',
  ]);
  expect((await t.ok('ledger', 'show', soon)).stdout).not.toContain('\u001b');
});

test('an overdue loop gets one notice for each due date @long', async () => {
  const t = new TestHome();
  const loop = await openLoop(t, 'Quote', '--due', '1d');
  expect(await t.sweep()).toEqual([]);
  t.travel(2 * DAY);
  expect(await t.sweep()).toMatchObject([{ type: 'ledger', subject: 'Overdue: Quote', loop: { id: loop } }]);
  t.travel(2 * DAY);
  expect(await t.sweep()).toEqual([]);
  await t.ok('ledger', 'update', loop, '--due', '1d');
  t.travel(2 * DAY);
  expect(await t.told()).toEqual(['ledger']);
});

test('closing a loop, by command or by hand, cancels its watchers and fires those that wait for it @long', async () => {
  const t = new TestHome();
  const [done, dropped] = [await openLoop(t, 'Done'), await openLoop(t, 'Dropped')];
  const file = t.write('here');
  const cancelled = [
    await t.add('file_exists', file, '--loop', done),
    await t.add('file_exists', file, '--loop', dropped),
    await t.add('file_exists', file, '--unless', dropped),
  ];
  const waiting = [
    await t.add(`task-completed:${done}`, '--loop', done),
    await t.add('loop_status', dropped),
  ];
  expect((await t.json('ledger', 'update', done, '--status', 'completed')).cancelled).toEqual([cancelled[0]]);
  t.write(LEDGER, t.read(LEDGER).replace('"open"', '"cancelled"'));
  const messages = await t.sweep();
  expect(summary(messages)).toEqual(waiting.map((id) => `triggered ${id}`));
  expect(messages.map(({ watchers }) => watchers[0].outcome)).toEqual([null, 'Was cancelled, not completed']);
  expect(cancelled.map((id) => t.entry(id).status)).toEqual(['cancelled', 'cancelled', 'cancelled']);
  await t.refuses(['add', 'timer', '1h', '--loop', done], 'completed');
});

test('an unknown loop is refused at add; in a hand-written entry it holds nothing back and is reported once @long', async () => {
  const t = new TestHome();
  await t.refuses(['add', 'timer', '1h', '--loop', 'l-none'], '--loop "l-none"');
  await t.refuses(['add', 'loop_status', 'l-none', '--escalate', 'x', '--no-check'], 'l-none');
  await t.refuses(['ledger', 'update', await openLoop(t, 'x'), '--status', 'done'], 'completed');
  t.registry = [t.handWritten('w-1', 'file_exists', { path: t.write('here') }, { linked_loop: 'l-none' })];
  expect(await t.told()).toEqual(['triggered w-1', 'could_not_check w-1']);
  t.travel(2 * DAY);
  expect(await t.json('sweep')).toMatchObject({ messages: [], exit_code: 0 });
});

test.each([
  ['cut off', (text) => text.slice(0, 60)],
  ['invalid', (text) => text.replace('"open"', '"opne"')],
  ['from a newer version', (text) => text.replace('"version": 1', '"version": 2')],
])(
  'a ledger that is %s is never overwritten and stops no watcher, and its note stays owed @long',
  async (_name, damage) => {
    const t = new TestHome();
    const loop = await openLoop(t, 'Quote');
    const id = await t.add('file_exists', t.write('here'), '--loop', loop);
    const whole = t.read(LEDGER);
    t.write(LEDGER, damage(whole));
    expect([await t.told(), await t.told()]).toEqual([[`triggered ${id}`, 'could_not_check'], []]);
    await t.refuses(['ledger', 'add', 'Another'], 'ledger.json');
    expect(t.read(LEDGER)).toBe(damage(whole));
    t.write(LEDGER, `\ufeff${whole}`);
    await t.ok('sweep');
    expect(await notesOf(t, loop)).toHaveLength(1);
  },
);

test('with [ledger] command any loop name goes, and the note is retried like a message', async () => {
  const t = new TestHome('[ledger]\ncommand = "test -e ~/up && cat >> ~/notes"');
  const id = await t.add('file_exists', t.write('here'), '--loop', 'JIRA-12');
  expect(await t.json('sweep')).toMatchObject({ exit_code: 1, triggered: [id] });
  t.write('up');
  expect([await t.told(), await t.told()]).toEqual([[], []]);
  expect(JSON.parse(t.read('notes'))).toMatchObject({
    type: 'triggered',
    watchers: [{ id, linked_loop: 'JIRA-12' }],
  });
  expect(t.exists(LEDGER)).toBe(false);
});

test('a due date with no offset is UTC in the file, and the end of the day in your zone when typed', async () => {
  const t = new TestHome('timezone = "Asia/Tokyo"');
  expect((await t.json('ledger', 'add', 'x', '--due', '2027-01-12')).due).toBe('2027-01-12T14:59:59Z');
  t.write(
    LEDGER,
    JSON.stringify({
      version: 1,
      loops: [{ id: 'mine', title: 'x', status: 'open', due: iso(t.now + HOUR).slice(0, -1), tag: 'kept' }],
    }),
  );
  expect(await t.json('ledger', 'update', 'mine', '--note', 'n')).toMatchObject({
    overdue: false,
    tag: 'kept',
  });
});

test('going back to a date that was completed by mistake moves no later date @long', async () => {
  const t = new TestHome();
  await t.ok('ledger', 'add', 'Rent', '--due', '2041-01-31', '--repeat', 'monthly');
  const update = (...flags) => t.json('ledger', 'update', 'Rent', ...flags);
  for (const flags of [
    ['--status', 'completed'],
    ['--status', 'completed'],
    ['--due', '2041-02-28'],
  ])
    await update(...flags);
  expect((await update('--status', 'completed')).occurrence).toBe('2041-03-31');
});
