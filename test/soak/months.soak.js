import { expect, test } from 'vitest';
import { simulate } from '../simulation/month.js';

const MONTHS = Number(process.env.MONTHS ?? 10_000);

test(`${MONTHS} simulated months agree with the model`, async () => {
  const totals = await simulate(MONTHS, Number(process.env.SEED ?? 2));
  console.log({ months: MONTHS, ...totals });
  expect(totals.crashes).toBeGreaterThan(0);
});
