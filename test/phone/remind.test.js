import { expect, test } from 'vitest';
import { perform } from '../../src/actions/perform.js';
import { emptyScene } from '../actions/scene.js';
import { DAY, iso, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';

const MONDAY_NOON = Date.parse('2027-01-04T12:00Z');

async function read(when) {
  const { home } = await emptyScene();
  const real = home();
  return perform({ ...real, world: { ...real.world, now: () => MONDAY_NOON } }, 'remind', {
    when,
    text: 'Bins',
  });
}

test.each([
  ['friday', '2027-01-08T09:00'],
  ['monday', '2027-01-11T09:00'],
  ['friday 5pm', '2027-01-08T17:00'],
  ['in 2 hours', '2027-01-04T14:00'],
  ['2031-05-01', '2031-05-01T09:00'],
  ['every monday', '2027-01-11T09:00', '2027-01-18'],
  ['7pm every Monday', '2027-01-04T19:00', '2027-01-11'],
  ['every other friday at 8am', '2027-01-08T08:00', '2027-01-22'],
  ['every day at 18:30', '2027-01-04T18:30', '2027-01-05'],
  ['every weekday', '2027-01-05T09:00', '2027-01-06'],
  ['every monday and friday', '2027-01-08T09:00', '2027-01-11'],
  ['the 1st of every month', '2027-02-01T09:00', '2027-03-01'],
  ['every month on the 15th at 6pm', '2027-01-15T18:00', '2027-02-15'],
  ['every 3 months from 31 January', '2027-01-31T09:00', '2027-04-30'],
  ['every 3 March', '2027-03-03T09:00', '2028-03-03'],
])('%s is %s, and then %s', async (text, first, second) => {
  const { at, next } = await read(text);
  expect([at, next[1]]).toEqual([`${first}:00Z`, second && `${second}${first.slice(10)}:00Z`]);
});

test.each([
  ['at 5', 'morning or evening'],
  ['3/4', 'ambiguous'],
  ['today', 'in the past'],
  ['every monday except holidays', 'except'],
])('%s is refused: %s', (text, why) => expect(read(text)).rejects.toThrow(why));

async function subjectsAt(t, ...times) {
  const told = [];
  for (const time of times) {
    t.travelTo(`2027-${time}Z`);
    told.push((await t.sweep()).map(({ subject }) => subject));
  }
  return told;
}

test('a reminder comes once for each date, and is never overdue @long', async () => {
  const t = new TestHome();
  t.travelTo(iso(MONDAY_NOON));
  expect((await t.ok('remind', 'friday', 'Call the dentist')).stdout).toContain('Fri 2027-01-08 09:00');
  const { id } = await t.json('remind', 'every tuesday 7pm', 'Bins');
  expect(
    await subjectsAt(t, '01-05T18:45', '01-05T19:00', '01-06T09:00', '01-08T09:00', '01-12T19:10'),
  ).toEqual([[], ['Bins'], [], ['Call the dentist'], ['Bins']]);
  expect(await t.json('ledger', 'list')).toMatchObject([{ overdue: false, due: '2027-01-19T19:00:00Z' }]);
  const { needs_you: needs, news } = await t.json('today');
  expect([needs, news.map(({ title }) => title).toSorted()]).toEqual([[], ['Bins', 'Call the dentist']]);
  await t.ok('ledger', 'update', id, '--status', 'cancelled');
  expect(await subjectsAt(t, '01-19T19:10')).toEqual([[]]);

  await t.ok('remind', '2029-06-01', 'Passport');
  t.travelTo('2029-06-01T09:05Z');
  expect([(await t.sweep()).map(({ subject }) => subject), await t.json('ledger', 'list')]).toEqual([
    ['Passport'],
    [],
  ]);
});

test('remind is a tool too, and a command that only sounds right names the line to use @long', async () => {
  const t = new TestHome();
  const { id } = await (await connect(t)).call('remind', { when: 'in 3 days', text: 'Stretch' });
  expect(t.entry(id)).toMatchObject({ kind: 'date_reached', title: 'Stretch' });
  await t.refuses(['ls'], 'watchers list');
  await t.refuses(['rm', id], `watchers cancel ${id}`);
  await t.refuses(['add', 'remind', 'friday', 'Call'], 'watchers remind friday Call');
  await t.refuses(['add', 'ann@roofer.example'], 'watchers add reply ann@roofer.example');
  await t.refuses(['remind', 'friday', '5pm', 'Call'], 'quotes');
});

test('a loop is told on its day, a lead that has begun is told now, and completing clears the notices', async () => {
  const t = new TestHome();
  t.travelTo(iso(MONDAY_NOON));
  await t.ok('ledger', 'add', 'Tax', '--due', '2027-01-08', '--lead', '30d,7d');
  expect(await subjectsAt(t, '01-04T12:15', '01-07T09:00', '01-08T09:00', '01-09T00:00')).toEqual([
    ['Due in 4 days: Tax'],
    [],
    ['Due today: Tax'],
    ['Overdue: Tax'],
  ]);
  await t.ok('ledger', 'update', 'Tax', '--status', 'completed');
  expect(await t.json('inbox')).toEqual([]);
});

test('ack --undo puts an event back, and its reminders go on', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', '/', '--nag', '1d');
  const [{ id: event }] = await t.sweep();
  await t.ok('ack', '--all');
  await t.refuses(['ack', '--undo', 'e-nothing'], 'no acknowledged event');
  expect(await t.json('ack', '--undo', id)).toEqual({ reopened: [event] });
  t.travel(DAY);
  expect([(await t.json('inbox')).map((each) => each.id), await t.told()]).toEqual([
    [event],
    [`reminder ${id}`],
  ]);
});

test('a repeating reminder keeps its time on another day, lists one notice, and is not completed by mistake @long', async () => {
  const t = new TestHome();
  t.travelTo('2027-03-01T08:00:00Z');
  const { id } = await t.json('remind', 'every monday 7pm', 'Bins');
  expect((await t.json('ledger', 'update', id, '--due', 'wednesday')).due).toBe('2027-03-03T19:00:00Z');
  for (const day of ['03', '10']) {
    t.travelTo(`2027-03-${day}T19:05:00Z`);
    expect(await t.told()).toEqual(['ledger']);
  }
  const { needs_you: needs, news } = await t.json('today');
  expect([needs, news.map(({ title }) => title)]).toEqual([[], ['Bins']]);
  await t.refuses(['ledger', 'update', id, '--status', 'completed'], 'It only reminds');
});
