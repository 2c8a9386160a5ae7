import fs from 'node:fs';
import { expect, test } from 'vitest';
import { busyHome } from './support/busy-home.js';
import { atEachEffect } from './support/faults.js';
import { HOUR, summary, TestHome } from './support/home.js';
import { receiver, webServer } from './support/servers.js';

test.each([
  ['killed at', 'kill'],
  ['killed halfway through', 'torn'],
  ['out of space at', 'full'],
])(
  'a sweep that is %s any write or rename loses nothing, and repeats one marked message at most @long',
  { timeout: 600_000 },
  async (_name, how) => {
    const busy = await busyHome(1);
    const effects = await atEachEffect(busy.t, how, ['sweep'], {
      before: () => busy.reset(),
      after: () => busy.expectRecovery(),
    });
    expect(effects.length).toBeGreaterThan(20);
    expect(effects).toContain(how === 'torn' ? 'writeFileSync' : 'renameSync');
  },
);

test(
  'the same holds for one that is killed while it sends early, beside a slow check @long',
  { timeout: 600_000 },
  async () => {
    const busy = await busyHome(1, { slow: true });
    const wasEarly = [];
    await atEachEffect(busy.t, 'kill', ['sweep'], {
      before: () => busy.reset(),
      after() {
        wasEarly.push(busy.diedSendingEarly());
        return busy.expectRecovery();
      },
      // What follows the slow check's answer is an ordinary sweep's end.
      isEnough: () => wasEarly.includes(true) && !wasEarly.slice(-4).includes(true),
    });
    expect(wasEarly).toContain(true);
  },
);

test.each([
  ['send', false, 10],
  ['early or late send', true, 12],
])(
  'a sweep that is killed during any %s repeats that message, marked, under its id @long',
  async (_name, slow, messages) => {
    const busy = await busyHome(2, { slow });
    let killed = 0;
    let early = 0;
    for (let at = 1; ; at++) {
      busy.reset();
      const sweep = busy.t.start(['sweep']);
      let sends = 0;
      for (const hook of busy.hooks)
        hook.reply = () => (++sends === at ? void sweep.child.kill('SIGKILL') : {});
      if ((await sweep.done).signal !== 'SIGKILL') break;
      killed++;
      early += Number(busy.diedSendingEarly());
      expect(await busy.expectRecovery()).toBeGreaterThan(0);
    }
    expect(killed).toBe(messages);
    expect(early > 0).toBe(slow);
  },
);

test('an add that is killed anywhere is either all there or not at all, and raises no false alarm @long', async () => {
  const t = new TestHome();
  const effects = await atEachEffect(t, 'kill', ['add', 'file_exists', t.write('here'), '--escalate', 'x'], {
    before: () => fs.rmSync(t.home, { recursive: true, force: true }),
    async after() {
      const stored = t.exists(t.registryFile) ? t.registry : [];
      expect(await t.told()).toEqual(stored.map(({ id }) => `triggered ${id}`));
    },
  });
  expect(effects).toContain('renameSync');
});

test.each(['kill', 'torn', 'full'])(
  'a sweep that compacts the journal loses nothing at any write or rename (%s) @long',
  { timeout: 600_000 },
  async (how) => {
    const busy = await busyHome(1, { padded: true });
    const size = () => fs.statSync(busy.t.journalFile).size;
    const wasCompacted = new Set();
    await atEachEffect(busy.t, how, ['sweep'], {
      before() {
        busy.reset();
        expect(size()).toBeGreaterThan(256 * 1024);
      },
      async after() {
        wasCompacted.add(size() < 64 * 1024);
        await busy.expectRecovery();
        expect(size()).toBeLessThan(64 * 1024);
      },
    });
    expect(wasCompacted).toEqual(new Set([false, true]));
  },
);

/** Returns what puts the home's state back as it is now. */
function snapshot(t) {
  const [state, copy] = [t.path('.watchers/state'), t.path('snapshot')];
  fs.cpSync(state, copy, { recursive: true, preserveTimestamps: true });
  return () => {
    fs.rmSync(state, { recursive: true });
    fs.cpSync(copy, state, { recursive: true, preserveTimestamps: true });
  };
}

test.each([
  ['a cancel', 'kill', (id) => ['cancel', id]],
  ['a cancel', 'torn', (id) => ['cancel', id]],
  ['a completed loop', 'kill', (_id, loop) => ['ledger', 'update', loop, '--status', 'completed']],
])(
  'an undo of %s that dies anywhere (%s) is all there or can be asked for again @long',
  { timeout: 600_000 },
  async (_name, how, action) => {
    const hook = await receiver();
    const t = new TestHome(hook.config);
    const loop = (await t.json('ledger', 'add', 'Quote')).id;
    const id = await t.add('file_exists', '/', '--max-events', '5', '--nag', '1h', '--loop', loop);
    await t.sweep();
    await t.ok(...action(id, loop));
    t.travel(2 * HOUR);
    const effects = await atEachEffect(t, how, ['undo'], {
      before: snapshot(t),
      async after() {
        if ((await t.json('show', id)).status !== 'active') await t.ok('undo');
        expect(await t.told()).toEqual([`reminder ${id}`]);
        expect(t.entry(id).status).toBe('active');
        expect(JSON.parse(t.read('.watchers/state/ledger.json')).loops[0].status).toBe('open');
      },
    });
    expect(effects.length).toBeGreaterThan(1);
  },
);

test.each(['kill', 'torn'])(
  'a tap that completes a loop and ends its watcher does both, once, wherever its sweep dies (%s) @long',
  { timeout: 600_000 },
  async (how) => {
    const [published, taps] = [[], []];
    const ntfy = await webServer(({ method, url, body }) => {
      if (method === 'GET') return { body: url.includes('since=tap') ? '' : taps.join('') };
      published.push(JSON.parse(body));
      return { body: '{"id":"sent","event":"message"}' };
    });
    const hook = await receiver();
    const t = new TestHome(
      `${hook.config}[channels.phone]\ntype = "ntfy"\nurl = "${ntfy.url}/news"\nreplies = "${ntfy.url}/taps"\n`,
    );
    const loop = (await t.json('ledger', 'add', 'Quote', '--due', '1h')).id;
    const id = await t.add('file_exists', 'quote', '--loop', loop);
    t.travel(26 * HOUR);
    await t.sweep();
    const { body } = published.at(-1).actions.find(({ label }) => label === 'Complete');
    taps.push(`${JSON.stringify({ id: 'tap1', event: 'message', message: body })}\n`);
    const restore = snapshot(t);
    const effects = await atEachEffect(t, how, ['sweep'], {
      before() {
        restore();
        published.length = hook.requests.length = 0;
      },
      async after() {
        expect(await t.json('sweep')).toMatchObject({ skipped: false, errors: [], unsent: [] });
        expect(JSON.parse(t.read('.watchers/state/ledger.json')).loops[0].status).toBe('completed');
        expect(t.entry(id).status).toBe('cancelled');
        const records = t.read(t.journalFile).trim().split('\n').map(JSON.parse);
        expect(records.filter(({ ids }) => ids?.some((each) => each.includes('tap1')))).toHaveLength(1);
        expect(records.filter(({ event }) => event?.type === 'confirmation')).toHaveLength(1);
        expect([1, 2]).toContain(published.length);
        expect(summary(hook.arrived())).toEqual([]);
      },
    });
    expect(effects.length).toBeGreaterThan(5);
  },
);
