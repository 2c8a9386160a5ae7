import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { plan } from '../src/engine/outbox/plan.js';
import { loadSettings } from '../src/home/config.js';
import { JournalSummary } from '../src/store/journal-summary.js';
import { DAY, HOUR, iso, MINUTE, scratchDirectory } from './support/home.js';

const NOW = Date.parse('2027-03-27T22:30:00Z');
const channel = (name, more = '') => `[channels.${name}]\ntype = "stdout"\n${more}\n`;
const PROBLEM = { key: 'p', category: 'c', detail: 'Broken', fix: 'Mend it.' };

const FIVE = ['e1', 'e2', 'e3', 'e4', 'e5'];
const event = (id, more = {}, ago = 0) => ({
  type: 'event',
  ago,
  event: { id, type: 'triggered', at: iso(NOW - ago), watchers: [{ id: `w-${id}` }], to: null, ...more },
});
const expiry = (id) => event(id, { type: 'expired' });
const send = (type, events, more = {}) => ({
  type,
  channel: 'a',
  message: events[0] ?? 'n',
  events,
  ...more,
});
const failed = (id, more) => [send('attempt', [id], more), send('failure', [id], { error: 'No', ...more })];
const inDoubt = (id, ago) => failed(id, { in_doubt: true, ago });

/** ["e1 a: hold quiet_hours 2027-03-28T05:00:00Z"] */
function planned({
  config = channel('a'),
  records = [event('e1')],
  problems = [],
  waitedOn = [],
  loops,
  sender,
}) {
  const file = path.join(scratchDirectory(), 'config.toml');
  fs.writeFileSync(file, `timezone = "Europe/Berlin"\n${config}`);
  const summary = new JournalSummary();
  records.forEach(({ ago, ...record }, index) =>
    summary.apply({ at: iso(NOW - (ago ?? 0)), seq: index + 1, ...record }),
  );
  const before = structuredClone(summary);
  const outstanding = {
    summary,
    problems,
    waitedOn: new Set(waitedOn),
    loops: loops && new Set(loops),
    sender,
  };
  const { events, notices } = plan(outstanding, loadSettings(file), NOW);
  expect(structuredClone(summary)).toEqual(before);
  return [...events, ...notices].map(({ destination, state: { name, reason, until }, ...content }) => {
    const what = content.events?.map(({ id }) => id) ?? content.problems.map(({ key }) => key);
    return [`${what.join('+')} ${destination.channel}:`, name, reason, until && iso(until)]
      .filter(Boolean)
      .join(' ');
  });
}

test.each([
  [
    'a new event goes to every channel',
    { config: channel('a') + channel('b') },
    ['e1 a: send', 'e1 b: send'],
  ],
  [
    'quiet hours hold it until morning, also on the night when the clocks change',
    { config: channel('a', 'quiet_hours = "22:00-07:00"') + channel('b', 'quiet_hours = "01:00-07:00"') },
    ['e1 a: hold quiet_hours 2027-03-28T05:00:00Z', 'e1 b: send'],
  ],
  ['a faulty table holds it', { config: channel('a', 'tpyo = 1') }, ['e1 a: hold config']],
  ['so does a config that cannot be read', { config: '[' }, ['e1 (config): hold config']],
  [
    'a live waiter holds only what it stands in for',
    { records: [event('e1', { attended: true }), event('e2')], waitedOn: ['w-e1', 'w-e2'] },
    ['e1 a: hold waiter', 'e2 a: send'],
  ],
  ['a waiter that has gone holds nothing', { records: [event('e1', { attended: true })] }, ['e1 a: send']],
  [
    'throttling holds all of the channel',
    { records: [event('e1'), event('e2'), ...failed('e1', { retry_at: NOW + HOUR })] },
    ['e1 a: hold throttled 2027-03-27T23:30:00Z', 'e2 a: hold throttled 2027-03-27T23:30:00Z'],
  ],
  [
    'but not for more than a day, which means that the clock went back',
    { records: [event('e1'), ...failed('e1', { retry_at: NOW + 2 * DAY })] },
    ['e1 a: send'],
  ],
  [
    'a wait that ends in quiet hours lasts until their end',
    {
      config: channel('a', 'quiet_hours = "00:00-01:00"'),
      records: [event('e1'), ...failed('e1', { retry_at: NOW + HOUR })],
    },
    ['e1 a: hold throttled 2027-03-28T00:00:00Z'],
  ],
  [
    'one send in doubt is repeated at once',
    { records: [event('e1'), ...inDoubt('e1', MINUTE)] },
    ['e1 a: send'],
  ],
  [
    'after two it backs off, and the other channel is told',
    {
      config: channel('a') + channel('b'),
      records: [event('e1', { to: ['a'] }), ...inDoubt('e1', 25 * MINUTE), ...inDoubt('e1', 10 * MINUTE)],
    },
    ['e1 a: hold backing_off 2027-03-27T22:48:00Z', ' a: done told', 'channel:a b: send'],
  ],
  [
    'expiries go last, as one notice',
    { records: [expiry('x1'), event('e1'), expiry('x2')] },
    ['e1 a: send', 'x1+x2 a: send'],
  ],
  [
    'a notice that may have arrived takes turns with a new one',
    { records: [expiry('x1'), ...inDoubt('x1', MINUTE), expiry('x2')] },
    ['x2 a: send', 'x1 a: hold next_notice'],
  ],
  [
    'quiet hours hold nothing for more than a day',
    {
      config: channel('a', 'quiet_hours = "22:00-07:00"'),
      records: [event('e1', {}, DAY), event('e2', {}, 23 * HOUR)],
    },
    ['e1 a: send', 'e2 a: hold quiet_hours 2027-03-27T23:28:00Z'],
  ],
  [
    'of those that were refused, three get their turn',
    { records: [...FIVE.map((id) => event(id)), ...['e2', 'e3', 'e4', 'e1'].flatMap((id) => failed(id))] },
    ['e1 a: hold refused', 'e2 a: send', 'e3 a: send', 'e4 a: send', 'e5 a: send'],
  ],
  [
    'a home that had a channel does not fall back on standard output',
    { config: '', records: [event('e1', { to: ['a'] })] },
    ['e1 (config): hold config', 'e1 a: hold config'],
  ],
  ['what was taken is done', { records: [event('e1'), send('receipt', ['e1'])] }, ['e1 a: done taken']],
  ...[
    ['ack', 'acknowledged'],
    ['printed', 'printed'],
  ].map(([type, reason]) => [
    `an event that was ${reason} still owes its loop a note`,
    { records: [event('e1', { note: 'l-1', attended: true }), { type, events: ['e1'] }], loops: ['l-1'] },
    [`e1 a: done ${reason}`, 'e1 (ledger): send'],
  ]),
  [
    'a note for an unknown loop is given up on',
    { records: [event('e1', { note: 'l-2', to: [] })], loops: ['l-1'] },
    ['e1 (ledger): done unknown_loop'],
  ],
  ['a new problem is told', { records: [], problems: [PROBLEM] }, ['p a: send']],
  [
    'but not twice in a day',
    { records: [send('receipt', [], { troubles: ['p'], ago: 23 * HOUR })], problems: [PROBLEM] },
    ['p a: done told'],
  ],
  [
    'and again after that',
    { records: [send('receipt', [], { troubles: ['p'], ago: DAY })], problems: [PROBLEM] },
    ['p a: send'],
  ],
  [
    'quiet hours hold that notice too',
    { config: channel('a', 'quiet_hours = "23:00-23:45"'), records: [], problems: [PROBLEM] },
    ['p a: hold quiet_hours 2027-03-27T22:45:00Z'],
  ],
])('%s', (_name, situation, expected) => expect(planned(situation)).toEqual(expected));

const PERSON = channel('a', 'group = true');
const of = (watcher, id, more, ago) => event(id, { watchers: [{ id: watcher }], ...more }, ago);
const thing = (id, more, ago) => of('w-log', id, { repeats: 'things', ...more }, ago);
const down = (id, watcher = `w-${id}`, more = {}, ago = 0) =>
  of(watcher, id, { repeats: 'state', ...more }, ago);
const up = (id, watcher, ago) => of(watcher, id, { type: 'recovered' }, ago);
const told = (record) => {
  const {
    ago,
    event: { id },
  } = record;
  return [
    record,
    ...['attempt', 'receipt'].map((type) => send(type, [id], { grouping: true, ago })),
    { type: 'settled', events: [id], ago },
  ];
};
const threeTold = (make) => ['t1', 't2', 't3'].flatMap((id) => told(make(id)));
const inMinutes = (minutes) => iso(NOW + minutes * MINUTE);

test.each([
  [
    'three go by themselves',
    FIVE.slice(0, 3).map((id) => down(id)),
    ['e1 a: send', 'e2 a: send', 'e3 a: send'],
  ],
  ['more than three go as one', FIVE.map((id) => down(id)), ['e1+e2+e3+e4+e5 a: send']],
  [
    'watchers that fire once are never grouped',
    [...threeTold(down), ...FIVE.map((id) => event(id))],
    FIVE.map((id) => `${id} a: send`),
  ],
  [
    'a fourth waits a minute',
    [...threeTold(down), down('e1'), down('e2')],
    [`e1+e2 a: hold allowance ${inMinutes(1)}`],
  ],
  [
    "but not in a sweep's last send",
    [...threeTold(down), down('e1'), down('e2')],
    ['e1+e2 a: send'],
    'last send',
  ],
  [
    'urgent ones are counted apart',
    [...threeTold(down), down('e1', 'w-1', { urgent: true })],
    ['e1 a: send'],
  ],
  [
    "a watcher's fourth thing waits an hour",
    [...threeTold(thing), thing('e1'), thing('e2')],
    [`e1+e2 a: hold allowance ${inMinutes(60)}`],
    'last send',
  ],
  [
    'or a quarter, if urgent',
    [...threeTold((id) => thing(id, { urgent: true })), thing('e1', { urgent: true })],
    [`e1 a: hold allowance ${inMinutes(15)}`],
  ],
  ['a trigger and its recovery go as one', [down('e1', 'w'), up('e2', 'w')], ['e1+e2 a: send']],
  [
    'a message in doubt is not merged, and goes first',
    [down('e1', 'w'), ...inDoubt('e1', MINUTE), ...inDoubt('e1', 0), up('e2', 'w')],
    ['e1 a: send', 'e2 a: send'],
  ],
  [
    'after flapping, good news waits for an hour',
    [...told(down('t', 'w', { flapping: true }, HOUR)), up('e1', 'w', 10 * MINUTE)],
    [`e1 a: hold flapping ${inMinutes(50)}`],
  ],
  [
    'and six hours at most',
    [...told(down('t', 'w', { flapping: true }, 6 * HOUR)), up('e1', 'w')],
    ['e1 a: send'],
  ],
  [
    'a trigger after a told recovery never waits',
    [...told(up('t', 'w', 2 * MINUTE)), down('e1', 'w', { flapping: true })],
    ['e1 a: send'],
  ],
  [
    'under live, an urgent message in doubt is repeated each minute',
    [event('e1', { urgent: true }), ...inDoubt('e1', MINUTE), ...inDoubt('e1', 0)],
    [`e1 a: hold backing_off ${inMinutes(1)}`],
    'live',
  ],
])('for a person: %s', (_name, records, expected, sender) =>
  expect(planned({ config: PERSON, records, sender }).filter((line) => !line.startsWith(' '))).toEqual(
    expected,
  ),
);

test('a program gets one message for each event', () =>
  expect(planned({ records: FIVE.map((id) => down(id)) })).toEqual(FIVE.map((id) => `${id} a: send`)));
