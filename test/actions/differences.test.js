import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { perform } from '../../src/actions/perform.js';
import { readCode } from '../../src/engine/outbox/codes.js';
import { actOnTap } from '../../src/replies/taps.js';
import { today } from '../../src/views/today.js';
import { DAY, eventually, HOUR, iso, isRunning, MINUTE, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { serve } from '../web/serving.js';
import { emptyScene, fullScene } from './scene.js';

const file = (path, more) => ({
  watcher: { kind: 'file_exists', config: { path }, title: 'The file', escalate: 'Act.', ...more },
});
const inInbox = (scene, id) => scene.inbox().some((each) => each.id === id);

test('ignoring an old change again does not take back the real change that followed', async () => {
  const { act, events, pages, sweep, stored, t } = await fullScene();
  await act('ignore', { name: events.change });
  pages['/change'] = 'New prices apply\nClosed for good';
  expect([...(await sweep()), ...(await sweep())]).toEqual([expect.stringContaining('Title of change')]);
  const before = stored();
  await act('ignore', { name: events.change });
  expect(stored()).toEqual(before);
  expect(t.entry('change').status).toBe('triggered');
  expect(await sweep()).toEqual([]);
});

test('an ongoing watcher that has fired has one row in today', async () => {
  const { act, t, sweep, home } = await emptyScene();
  await act('add', file('here', { ongoing: true }));
  t.write('here');
  expect(await sweep()).toEqual([expect.stringContaining('The file')]);
  expect(today(home()).needs_you.map(({ title }) => title)).toEqual(['The file']);
});

describe('undo', () => {
  test('of a confirmation brings back the watcher that was cancelled, and both are named', async () => {
    const { act, t } = await fullScene();
    const { cancelled } = await act('confirm', { name: 'maybe' });
    expect(cancelled.map(({ title }) => title)).toEqual(['Fallback']);
    expect((await act('undo')).restored.join('\n')).toContain('“Fallback” is watched until');
    expect(t.entry(cancelled[0].id).status).toBe('active');
  });

  test('goes back step by step, also over several actions on one thing', async () => {
    const { act, events, loop, stored, sweep } = await fullScene();
    const states = [];
    for (const step of [
      ['snooze', { names: events.fired }],
      ['ack', { names: events.fired }],
      ['snooze', { names: events.fired, until: '3d' }],
      ['renew', { names: ['waiting'] }],
      ['cancel', { names: ['waiting'] }],
      ['renew', { names: ['waiting'] }],
      ['updateLoop', { name: loop, status: 'completed' }],
      ['snooze', { names: events.maybe }],
      ['confirm', { name: 'maybe' }],
      ['ack', { all: true }],
      ['ignore', { name: events.change }],
      ['cancel', { names: ['change'] }],
    ]) {
      states.push([step[0], stored()]);
      await act(...step);
    }
    for (const [action, before] of states.toReversed()) {
      expect(await act('undo')).toMatchObject({ action });
      expect.soft(stored(), action).toEqual(before);
    }
    await expect(act('undo')).rejects.toThrow('This cannot be undone: Added “Fallback”');
    expect(await sweep()).toEqual([]);
  });

  test('refuses what has changed since', async () => {
    const { act, events, loop, stored } = await fullScene();
    for (const [mine, theirs] of [
      [
        ['renew', { names: ['waiting'] }],
        ['edit', { name: 'waiting', changes: { title: 'Theirs' } }],
      ],
      [
        ['snooze', { names: events.fired }],
        ['ack', { names: events.fired }],
      ],
      [
        ['cancel', { names: [loop] }],
        ['updateLoop', { name: loop, note: 'Rang them' }],
      ],
    ]) {
      await act(...mine);
      await act(...theirs, { source: 'other' });
      const before = stored();
      await expect(act('undo')).rejects.toThrow('has changed since');
      expect(stored()).toEqual(before);
    }
  });

  test('sees only its own source and project, and only the past day', async () => {
    const { act, home, t } = await emptyScene();
    const mine = () => home({ source: 'command' }, 'shop');
    await perform(mine(), 'remind', { when: 'in 3 days', text: 'Mine' });
    for (const other of [
      home({ source: 'mcp' }, 'shop'),
      home({ source: 'command' }, 'blog'),
      home({ source: 'command' }),
    ])
      await expect(perform(other, 'undo', {})).rejects.toThrow('nothing to undo');
    await act('remind', { when: 'in 3 days', text: 'Theirs' });
    await perform(mine(), 'undo', {});
    t.travel(DAY + MINUTE);
    await expect(act('undo')).rejects.toThrow('nothing to undo');
    expect(t.registry.map(({ title }) => title)).toEqual(['Theirs']);
  });

  test('of a cancel tells what happened meanwhile, and does not repeat a trigger that has gone out', async () => {
    const { act, t, sweep } = await emptyScene();
    await act('add', file('one', { title: 'Owed', ongoing: true }));
    await act('add', file('two', { title: 'Meanwhile' }));
    await act('pause', { until: '1h' });
    t.write('one');
    expect(await sweep()).toEqual([]);
    await act('cancel', { names: ['Owed', 'Meanwhile'] });
    t.write('two');
    t.travel(2 * HOUR);
    expect(await sweep()).toEqual(['Owed']);
    await act('undo');
    expect(await sweep()).toEqual(['Meanwhile']);
    expect(await sweep()).toEqual([]);
  });

  test('does not bring back a watcher that would be cancelled again at once', async () => {
    const { act, loop, stored } = await fullScene();
    for (const { name, action, input } of [
      { name: 'waiting', action: 'updateLoop', input: { name: loop, status: 'completed' } },
      { name: 'Fallback', action: 'confirm', input: { name: 'maybe' } },
    ]) {
      await act('cancel', { names: [name] });
      await act(action, input, { source: 'other' });
      const before = stored();
      await expect(act('undo')).rejects.toThrow('would be cancelled again at once');
      expect(stored()).toEqual(before);
    }
  });

  test.each([
    ['ack', { all: true }],
    ['snooze', { names: 'The file' }],
  ])('of %s leaves a message owed that had not been sent', async (action, input) => {
    const { act, t, sweep } = await emptyScene();
    await act('add', file(t.write('here')));
    await act('pause', { until: '1h' });
    expect(await sweep()).toEqual([]);
    await act(action, input);
    t.travel(2 * HOUR);
    expect(await sweep()).toEqual([]);
    await act('undo');
    expect(await sweep()).toEqual(['The file']);
    expect(await sweep()).toEqual([]);
  });

  test.each(['ack', 'cancel'])('of %s lets the nags go on', async (action) => {
    const { act, t, sweep } = await emptyScene();
    await act('add', file(t.write('here'), { nag: '1h', ongoing: true }));
    expect(await sweep()).toEqual(['The file']);
    await act(action, { names: ['The file'] });
    t.travel(2 * HOUR);
    expect(await sweep()).toEqual([]);
    await act('undo');
    expect(await sweep()).toEqual([expect.stringMatching(/Reminder.*The file/)]);
    expect(await sweep()).toEqual([]);
  });

  test("of a completion sends the loop's notice that was dropped meanwhile", async () => {
    const { act, t, sweep } = await emptyScene();
    await act('addLoop', { title: 'Quote', due: iso(t.now - DAY) });
    await act('pause', { until: '1h' });
    expect(await sweep()).toEqual([]);
    await act('updateLoop', { name: 'Quote', status: 'completed' });
    t.travel(2 * HOUR);
    expect(await sweep()).toEqual([]);
    await act('undo');
    expect(await sweep()).toEqual([expect.stringContaining('Quote')]);
    expect(await sweep()).toEqual([]);
  });

  test("refuses a job's cancel @long", async () => {
    const t = new TestHome();
    const { id } = JSON.parse(
      (
        await t.ok(
          'add',
          'run',
          '--json',
          '--then',
          'Act.',
          '--',
          t.script('job', 'echo $$ > pid; exec sleep 60'),
        )
      ).stdout,
    );
    await eventually(() => expect(t.read('pid')).toContain('\n'));
    await t.ok('cancel', id);
    await eventually(() => expect(isRunning(Number(t.read('pid')))).toBe(false));
    await t.refuses(['undo'], 'its command was stopped');
  });
});

describe('a button', () => {
  test.each([
    ['undo', () => ({ id: 'old' })],
    ['reopen', (id) => ({ names: [id] })],
  ])('works anew after %s, but its old tap does not', async (action, inputFor) => {
    const scene = await fullScene();
    const id = scene.events.fired;
    const signed = readCode(scene.codeOf('Title of fired', 'Done'), scene.summary().codeKey);
    const tap = (name) => actOnTap({ channel: 'phone', ids: [name], signed }, scene.home());
    await tap('old');
    await tap('impatient');
    expect(inInbox(scene, id)).toBe(false);
    await scene.act(action, inputFor(id), { source: 'command' });
    await tap('old');
    await tap('impatient');
    expect(inInbox(scene, id)).toBe(true);
    await tap('new');
    expect(inInbox(scene, id)).toBe(false);
    expect(await scene.sweep()).toEqual([]);
  });

  test('snoozes after Done', async () => {
    const { act, t, sweep, tap } = await emptyScene();
    await act('add', file(t.write('here')));
    expect(await sweep()).toEqual([expect.stringContaining('The file')]);
    expect(await tap('The file', 'Done')).toEqual([]);
    expect(await tap('The file', 'Snooze')).toEqual([expect.stringContaining('Snoozed')]);
    t.travel(DAY + HOUR);
    expect(await sweep()).toEqual([expect.stringMatching(/Reminder.*The file/)]);
    expect(await sweep()).toEqual([]);
  });

  test('does nothing unless its code has the right signature', async () => {
    const scene = await emptyScene();
    await scene.act('add', file(scene.t.write('here')));
    await scene.sweep();
    const code = scene.codeOf('The file', 'Done');
    scene.phone.write(code.slice(0, -1) + (code.endsWith('0') ? '1' : '0'));
    scene.phone.write(code.replace('.d', '.s'));
    expect(await scene.sweep()).toEqual([]);
    expect(scene.inbox()).toHaveLength(1);
    expect(await scene.tap('The file', 'Done')).toEqual([]);
    expect(scene.inbox()).toEqual([]);
  });
});

test('a sleep of the machine does not count towards --for', async () => {
  const { act, t, sweep } = await emptyScene();
  await act('add', file(t.write('here'), { for: '1h', every: '15m' }));
  expect(await sweep()).toEqual([]);
  for (const gap of [8 * HOUR, 15 * MINUTE, 15 * MINUTE]) {
    t.travel(gap);
    expect(await sweep()).toEqual([]);
  }
  t.travel(15 * MINUTE);
  expect(await sweep()).toEqual([expect.stringContaining('The file')]);
});

test("a loop's name works in show, edit, cancel and history, and a watcher of that name comes first @long", async () => {
  const t = new TestHome();
  const { id } = await t.json('ledger', 'add', 'Quote', '--due', iso(t.now - DAY));
  expect(await t.sweep()).toMatchObject([{ type: 'ledger' }]);
  expect(await t.json('show', 'Quote')).toMatchObject({ id });
  await t.ok('edit', 'Quote', '--title', 'Offer');
  const watcher = await t.add('file_exists', 'absent', '--title', 'Offer');
  await t.ok('cancel', 'Offer');
  expect(t.entry(watcher).status).toBe('cancelled');
  await t.ok('edit', id, '--title', 'Bid');
  expect(await t.json('show', 'Bid')).toMatchObject({ id, status: 'open' });
  await t.ok('cancel', 'Bid');
  expect(await t.json('show', id)).toMatchObject({ status: 'cancelled' });
  expect((await t.json('history', 'Bid'))[0]).toMatchObject({ type: 'overdue', watcher: id });
});

test('a form that comes again after the server has restarted counts once @long', async () => {
  const t = new TestHome();
  for (const server of [await serve(t), await serve(t)])
    expect((await server.submit('remind', { when: 'in 3 hours', text: 'Ring', once: '1' })).text).toContain(
      'A reminder of',
    );
  expect(t.registry).toHaveLength(1);
  expect((await (await serve(t)).submit('undo', { id: 'forgotten' })).text).toContain('Nothing was undone');
});

test("an agent's job is allowed by the same rule as a shell watcher @long", async () => {
  const t = new TestHome();
  t.script('t.sh', 'echo fine');
  t.script('bin/only-here', 'echo fine');
  await t.ok('allow', './t.sh');
  fs.appendFileSync(t.path('.watchers/allowlist'), 'only-here\n');
  t.env.PATH = `${t.path('bin')}:${t.env.PATH}`;
  const { call, refusal } = await connect(t);
  const request = (kind, command) => ({ kind, config: { command }, escalate: 'Act.' });
  for (const kind of ['shell', 'run'])
    expect(await call('add', request(kind, './t.sh'))).toMatchObject({ created: true });
  const cause = "is only on this process's PATH";
  expect(await refusal('add', request('run', 'only-here'))).toContain(cause);
  expect((await call('add', request('shell', 'only-here'))).first_look).toMatchObject({
    answer: 'could_not_check',
    seen: expect.stringContaining(cause),
  });
});
