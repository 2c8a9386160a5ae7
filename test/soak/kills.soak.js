import { expect, test } from 'vitest';
import { busyHome } from '../support/busy-home.js';

const KILLS = Number(process.env.KILLS ?? 1000);

test(`${KILLS} SIGKILLs at random moments of a busy sweep lose nothing`, async () => {
  const busy = await busyHome(20);
  const totals = { kills: 0, afterTheFirstSend: 0, markedCopies: 0 };
  busy.reset();
  const start = performance.now();
  await busy.t.run('sweep');
  const duration = performance.now() - start;

  while (totals.kills < KILLS) {
    busy.reset();
    const sweep = busy.t.start(['sweep']);
    const timer = setTimeout(() => sweep.child.kill('SIGKILL'), Math.random() * duration);
    const { signal } = await sweep.done;
    clearTimeout(timer);
    if (signal !== 'SIGKILL') continue;
    totals.kills++;
    totals.afterTheFirstSend += Number(busy.hooks.some(({ requests }) => requests.length > 0));
    totals.markedCopies += await busy.expectRecovery();
  }
  console.log(totals);
  expect(totals.afterTheFirstSend).toBeGreaterThan(0);
});
