import fs from 'node:fs';
import { expect, test } from 'vitest';
import { busyHome } from './support/busy-home.js';
import { atEachEffect } from './support/faults.js';
import { TestHome } from './support/home.js';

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
