import { expect, test } from 'vitest';
import { simulateLives } from '../simulation/life/month.js';
import { simulate } from '../simulation/month.js';
import { simulateStorms } from '../simulation/storms.js';

const MONTHS = Number(process.env.MONTHS ?? 5000);

test.each([
  ['lives', simulateLives],
  ['damage and crashes', simulate],
  ['storms', simulateStorms],
])('simulated months of %s agree with the model', async (_name, run) => {
  const totals = await run(MONTHS, Number(process.env.SEED ?? 2));
  // The first violation ends the run, and prints the steps that led to the violation.
  console.log({ months: MONTHS, ...totals, violations: 0 });
  expect(totals.crashes).toBeGreaterThan(0);
});
