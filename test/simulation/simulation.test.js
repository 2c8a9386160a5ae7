import { expect, test } from 'vitest';
import { simulate } from './month.js';

test('months of adds, cancels, hand edits, clock jumps, failures and crashes agree with the model', async () => {
  const totals = await simulate(100, Number(process.env.SEED ?? 1));
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(5);
});
