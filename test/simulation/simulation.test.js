import { expect, test } from 'vitest';
import { simulateLives } from './life/month.js';
import { simulate } from './month.js';
import { simulateStorms } from './storms.js';

test('months of adds, cancels, hand edits, clock jumps, failures and crashes agree with the model @long', async () => {
  const totals = await simulate(100, Number(process.env.SEED ?? 1));
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(5);
});

test('in months of every option, maybes, renewals, pauses and outages, each real event is told and each message is true @long', async () => {
  const totals = await simulateLives(150, Number(process.env.SEED ?? 1));
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(5);
});

test.each([
  ['', 4],
  [' @long', 100],
])('in storms, each event is told once and in order, and no person is flooded%s', async (_tag, months) => {
  const totals = await simulateStorms(months, Number(process.env.SEED ?? 1));
  expect(totals.groups).toBeGreaterThan(months / 2);
  expect(totals.messagesToPerson - totals.copies).toBeLessThan(totals.events);
});
