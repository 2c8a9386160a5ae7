import { describe, expect, test } from 'vitest';
import { actions } from '../../src/actions/table.js';
import { openWatchers } from '../../src/index.js';
import { actOnTyped } from '../../src/replies/typed.js';
import { HOUR, iso } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { serve } from '../web/serving.js';
import { fullScene } from './scene.js';

/** A row has an action's input, and how each front end that offers the action asks for the same. */
function rowsFor({ t, events, loop }) {
  const path = t.path('awaited');
  const watcher = { kind: 'file_exists', config: { path }, title: 'New', escalate: 'Act.' };
  const file = t.write('watch.toml', `[watch.new]\nkind = "file_exists"\npath = "${path}"\nthen = "Act."\n`);
  const reminder = { when: 'in 3 hours', text: 'Ring Ada' };
  const bins = { title: 'Bins', escalate: 'Bins' };
  const withReminder = [
    'addEntries',
    { entries: [t.handWritten('bins', 'date_reached', { date: iso(t.now + 2 * HOUR) }, bins)] },
  ];
  const onEvent = (action, name, label, title, input = { name }) => ({
    action,
    input,
    undoable: true,
    command: [action, name],
    mcp: [action, { id: name }],
    library: (w) => w[action](name),
    page: [action, { id: name }],
    tap: [`Title of ${title}`, label],
  });
  return [
    {
      action: 'add',
      input: { watcher },
      command: ['add', 'file_exists', path, '--title', 'New', '--then', 'Act.'],
      mcp: ['add', watcher],
      library: (w) => w.add(watcher),
      page: ['add', { kind: 'file_exists', 'config.path': path, title: 'New', escalate: 'Act.' }],
    },
    {
      action: 'addEntries',
      input: { entries: [watcher] },
      command: ['add', '--from', t.write('new.json', JSON.stringify(watcher))],
    },
    {
      action: 'remind',
      input: reminder,
      undoable: true,
      command: ['remind', reminder.when, reminder.text],
      mcp: ['remind', reminder],
      library: (w) => w.remind(reminder.when, reminder.text),
      page: ['remind', reminder],
    },
    {
      action: 'remind',
      input: { ...reminder, notify: ['phone'] },
      undoable: true,
      command: ['remind', reminder.when, reminder.text, '--notify', 'phone'],
      typed: `remind ${reminder.when}: ${reminder.text}`,
    },
    {
      action: 'move',
      first: withReminder,
      input: { id: 'bins', when: 'in 5 hours' },
      undoable: true,
      command: ['snooze', 'bins', '--until', '5h'],
      typed: 'move bins: in 5 hours',
    },
    { action: 'cancel', first: withReminder, input: { names: ['bins'] }, undoable: true, typed: 'stop bins' },
    {
      action: 'edit',
      input: { name: 'waiting', changes: { title: 'Mine' } },
      command: ['edit', 'waiting', '--title', 'Mine'],
      mcp: ['edit', { id: 'waiting', title: 'Mine' }],
      library: (w) => w.edit('waiting', { title: 'Mine' }),
      page: ['edit', { id: 'waiting', title: 'Mine', 'was.title': 'Title of waiting' }],
    },
    {
      action: 'renew',
      input: { names: ['waiting'] },
      undoable: true,
      command: ['renew', 'waiting'],
      mcp: ['renew', { id: 'waiting' }],
      library: (w) => w.renew('waiting'),
      page: ['renew', { id: 'waiting' }],
    },
    {
      action: 'renew',
      input: { names: ['expired'], answers: [events.expired] },
      undoable: true,
      page: ['keep', { id: events.expired, watcher: 'expired' }],
      tap: ['Title of expired', 'Keep watching'],
    },
    ...['waiting', 'maybe', loop].map((id) => ({
      action: 'cancel',
      input: { names: [id] },
      undoable: true,
      command: ['cancel', id],
      mcp: ['cancel', { id }],
      library: (w) => w.cancel(id),
      page: [id === loop ? 'end' : 'cancel', { id }],
    })),
    onEvent('confirm', events.maybe, 'That was it', 'maybe'),
    onEvent('ignore', events.change, 'Ignore this', 'change'),
    { action: 'apply', input: { file }, command: ['apply', file], library: (w) => w.apply(file) },
    ...['fired', 'snoozed'].flatMap((id) => [
      onEvent('ack', events[id], 'Done', id, { names: [events[id]] }),
      onEvent('snooze', events[id], 'Snooze', id, { names: [events[id]] }),
    ]),
    {
      action: 'reopen',
      input: { names: [events.snoozed] },
      command: ['ack', '--undo', events.snoozed],
      page: ['wake', { id: events.snoozed }],
    },
    {
      action: 'pause',
      input: { until: '2d' },
      command: ['pause', '--until', '2d'],
      library: (w) => w.pause({ until: '2d' }),
    },
    {
      action: 'resume',
      first: ['pause', { until: '2d' }],
      input: {},
      command: ['resume'],
      library: (w) => w.resume(),
    },
    {
      action: 'mute',
      input: { names: ['waiting'], until: '2h' },
      command: ['mute', 'waiting', '--until', '2h'],
      mcp: ['mute', { id: 'waiting', until: '2h' }],
      library: (w) => w.mute(['waiting'], { until: '2h' }),
      page: ['mute', { id: 'waiting', until: '2h' }],
    },
    {
      action: 'resume',
      first: ['mute', { names: ['waiting'], until: '2h' }],
      input: { names: ['waiting'] },
      command: ['resume', 'waiting'],
      library: (w) => w.resume(['waiting']),
    },
    {
      action: 'notify',
      input: { text: 'Hello' },
      sends: ['Hello'],
      storesNothing: true,
      command: ['notify', 'Hello'],
      mcp: ['notify', { text: 'Hello' }],
      library: (w) => w.notify('Hello'),
    },
    { action: 'answer', input: {}, storesNothing: true, typed: 'today' },
    {
      action: 'addLoop',
      input: { title: 'Tax' },
      command: ['ledger', 'add', 'Tax'],
      mcp: ['ledger_add', { title: 'Tax' }],
      library: (w) => w.ledger.add('Tax'),
      page: ['ledger', { title: 'Tax' }],
    },
    {
      action: 'updateLoop',
      input: { name: loop, status: 'completed' },
      undoable: true,
      command: ['ledger', 'update', loop, '--status', 'completed'],
      mcp: ['ledger_update', { id: loop, status: 'completed' }],
      library: (w) => w.ledger.update(loop, { status: 'completed' }),
      page: ['complete', { id: loop }],
      tap: ['Quote', 'Complete'],
    },
    {
      action: 'undo',
      first: ['cancel', { names: ['waiting'] }],
      input: {},
      command: ['undo'],
      library: (w) => w.undo(),
    },
  ];
}

/** These actions follow a check or the reading of a mailbox, so the tests of the page and the follow-up folder cover them. */
const WITHOUT_FRONT_END = ['mended', 'takeFollowUps'];

let forms = 0;
/** Each front end gives `take`. One whose requests have an id gives a `take` that repeats the request. */
const FRONT_ENDS = {
  input: ({ act }) => ({
    source: 'test',
    async take(input, { action }) {
      const once = () => act(action, input, { source: 'test', ids: ['one'] });
      const first = await once();
      expect.soft(await once(), action).toEqual(first);
    },
  }),
  library({ t }) {
    const watchers = openWatchers({ home: t.home });
    return { source: 'library', take: (call) => call(watchers), undo: () => watchers.undo() };
  },
  tap: ({ tap, sweep }) => ({
    source: 'channel phone',
    async take([title, label]) {
      expect.soft(await tap(title, label), label).toHaveLength(label === 'Done' ? 0 : 1);
      expect.soft(await sweep({}), label).toEqual([]);
    },
  }),
  typed: ({ home, t, sweep }) => ({
    source: 'channel phone',
    async take(text) {
      for (const answers of [1, 0]) {
        await actOnTyped('phone', { id: 'one', text, at: t.now }, home());
        expect.soft(await sweep({}), text).toHaveLength(answers);
      }
    },
  }),
  command: ({ t }) => ({ source: 'command', take: (args) => t.ok(...args), undo: () => t.ok('undo') }),
  async mcp({ t }) {
    const { call } = await connect(t);
    return { source: 'mcp', take: (request) => call(...request) };
  },
  async page({ t }) {
    const { post } = await serve(t);
    let done;
    return {
      async take([address, fields]) {
        const form = { ...fields, once: String(++forms) };
        const { location } = (await post(address, form)).headers;
        expect.soft((await post(address, form)).headers.location, address).toBe(location);
        done = /done=(\w+)/.exec(location)?.[1];
      },
      undo: () => post('undo', { id: done }),
    };
  },
};

async function expectContract(name) {
  const scene = await fullScene();
  const { act, phone } = scene;
  const restore = scene.keep();
  const { source, take, undo = () => act('undo', {}, { source }) } = await FRONT_ENDS[name](scene);
  // A reminder from a phone is marked as such, and is otherwise the same.
  const stored = () =>
    JSON.parse(JSON.stringify(scene.stored(), (key, value) => (key === 'from_phone' ? undefined : value)));
  const rows = rowsFor(scene);
  expect(new Set([...rows.map(({ action }) => action), ...WITHOUT_FRONT_END])).toEqual(
    new Set(Object.keys(actions)),
  );
  for (const row of rows.filter((each) => each[name])) {
    const label = `${row.action} ${JSON.stringify(row.input)}`;
    const begin = async () => {
      restore();
      if (row.first) await act(...row.first, { source });
      return stored();
    };
    const before = await begin();
    await act(row.action, row.input, { source });
    // A tap is read by a sweep, which also sends what the action has made owed.
    if (name === 'tap') await scene.sweep({});
    const expected = stored();
    if (!row.storesNothing) expect.soft(expected, label).not.toEqual(before);
    await begin();
    await take(row[name], row);
    expect.soft(stored(), label).toEqual(expected);
    expect
      .soft(
        phone.sent.map(({ title }) => title),
        label,
      )
      .toEqual(row.sends ?? []);
    expect(Boolean(actions[row.action].isUndoable?.(row.input)), label).toBe(Boolean(row.undoable));
    if (!row.undoable) continue;
    await undo();
    expect.soft(stored(), `undo of ${label}`).toEqual(before);
    expect.soft(await scene.sweep({}), `after the undo of ${label}`).toEqual([]);
  }
}

describe('every action stores the same, counts once for one id, and is undone in full', () => {
  test('by perform', () => expectContract('input'));
  test.each(['tap', 'typed'])('when it comes from a phone: %s', expectContract);
  test.each(['library', 'command', 'mcp', 'page'])('by the %s @long', expectContract);
});
