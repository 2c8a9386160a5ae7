import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { history } from '../../src/views/history.js';
import { startLive } from '../live/running.js';
import { DAY, eventually, isRunning, ROOT, TestHome } from '../support/home.js';
import { receiver, webServer } from '../support/servers.js';
import { fullScene } from './scene.js';

const awaiting = (t, id, more) => t.handWritten(id, 'file_exists', { path: t.path(id) }, more);

test.each(['SIGTERM', 'SIGKILL'])(
  'live goes on through two upgrades, and %s then ends all of it @long',
  async (signal) => {
    const hook = await receiver();
    const t = new TestHome(hook.config);
    function install() {
      for (const name of ['dist', 'package.json']) {
        fs.rmSync(t.path(`package/${name}`), { recursive: true, force: true });
        fs.cpSync(path.join(ROOT, name), t.path(`package/${name}`), { recursive: true });
      }
    }
    install();
    fs.symlinkSync(path.join(ROOT, 'node_modules'), t.path('package/node_modules'));
    t.main = t.path('package/dist/main.cjs');
    t.registry = ['w-1', 'w-2'].map((id) => awaiting(t, id));
    const live = await startLive(t);
    const told = [];
    for (const round of [1, 2]) {
      install();
      t.write(`w-${round}`);
      told.push(`triggered w-${round}`);
      await live.logged('Watching', round + 1);
      await eventually(() => expect(hook.told()).toEqual(told));
    }
    const children = execFileSync('pgrep', ['-P', String(live.child.pid)], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .map(Number);
    onTestFinished(() => children.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
    expect(children).toHaveLength(1);
    live.child.kill(signal);
    await eventually(() => expect([live.child.pid, ...children].filter(isRunning)).toEqual([]));
    expect(await live.done).toMatchObject(signal === 'SIGTERM' ? { code: 0 } : { signal });
    expect(hook.told()).toEqual(told);
  },
);

test('live tells of a file while a sweep from cron waits for a page @long', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const held = [];
  const site = await webServer((_request, response) => void held.push(response));
  t.registry = [t.handWritten('page', 'http', { url: site.url }), awaiting(t, 'file', { urgent: true })];
  const sweep = t.start(['sweep']);
  await eventually(() => expect(held).toHaveLength(1));
  await startLive(t);
  t.write('file');
  await eventually(() => expect(hook.told()).toEqual(['triggered file']));
  expect([held[0].destroyed, sweep.child.exitCode]).toEqual([false, null]);
});

test('live writes no checkpoint for each event of a pause @long', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const ids = Array.from({ length: 8 }, (_, index) => `w-${index}`);
  t.registry = ids.map((id) => awaiting(t, id));
  await t.ok('pause', '--until', '1d');
  const live = await startLive(t);
  const versions = new Set();
  for (const id of ids) {
    t.write(id);
    await live.logged(`Title of ${id}`);
    versions.add(fs.statSync(t.path('.watchers/state/checkpoint.json'), { throwIfNoEntry: false })?.mtimeMs);
  }
  // The round with which live starts may end after the first event.
  expect(versions.size).toBeLessThanOrEqual(2);
  expect(hook.told()).toEqual([]);
});

test('the compaction of a sweep keeps the history, the inbox, the buttons, the ids and the summary', async () => {
  const scene = await fullScene();
  const { t, act, events, sweep } = scene;
  const remind = () => act('remind', { when: 'in 9 days', text: 'Ring' }, { source: 'page', ids: ['form'] });
  const first = await remind();
  // The record that lets a renewal be undone holds the whole watcher twice, so a long field soon fills the journal.
  t.editByHand('waiting', { mine: 'x'.repeat(20_000) });
  await sweep();
  t.travel(2 * DAY);
  await sweep();
  const start = t.now;
  t.travel(-2 * DAY);
  for (let days = 40; days < 48; days++) await act('renew', { names: ['waiting'], expires: `${days}d` });
  t.travelTo(new Date(start).toISOString());
  await act('ack', { names: events.change });
  const all = () => {
    const { openEvents, toRemind, answerable, revisions, codeKey, loopNotices, reminders } = scene.summary();
    const summary = { openEvents, toRemind, answerable, revisions, codeKey, loopNotices, reminders };
    return { summary, stored: scene.stored(), inbox: scene.inbox(), history: history(scene.home()) };
  };
  const [before, size] = [all(), fs.statSync(t.journalFile).size];
  expect(await sweep({})).toEqual([]);
  expect(fs.statSync(t.journalFile).size).toBeLessThan(size / 2);
  expect(all()).toEqual(before);
  fs.rmSync(t.path('.watchers/state/checkpoint.json'), { force: true });
  expect(all()).toEqual(before);
  expect(await remind()).toEqual(first);
  expect(await act('undo')).toMatchObject({ action: 'ack' });
  expect(await scene.tap('Title of expired', 'Keep watching')).toHaveLength(1);
  expect(t.entry('expired').status).toBe('active');
});
