import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../support/home.js';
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

test.each([
  ['snooze', []],
  [
    'owed reminder',
    [
      ['network', 'throttling'],
      ['sweep', 2 * DAY],
    ],
  ],
])('an ack of a watcher ends the %s of a maybe that a trigger has closed', async (_name, meanwhile) => {
  const script = [
    ['configure', false],
    ['add', { isState: false, life: 20 * DAY, maxEvents: 20 }],
    ['happenAndSweep', 0, false, HOUR],
    ['snooze', 0, DAY],
    ['happenAndSweep', 0, true, HOUR],
    ...meanwhile,
    ['ack', 0],
  ];
  expect(await simulateLives(1, 1, fc.constant(script))).toMatchObject({ maybes: 1, triggers: 1 });
});

test('a loop takes a new watcher at once, though the undo that reopened the loop died before it had saved the ledger', async () => {
  const script = [
    ['regret', 'closeLoop', 0, null, 1],
    ['add', 1, 'no', 1],
  ];
  expect(await simulate(1, 1, fc.constant(script))).toMatchObject({ undos: 1, crashedUndos: 1 });
});

test('undoing the confirmation of a maybe that had no message of its own opens the other maybes again', async () => {
  const script = [
    ['configure', false],
    ['add', { isState: true, life: 20 * DAY, holdsFor: 10 * MINUTE, maxEvents: 20 }],
    ['flood', 0],
    ['happenAndSweep', 0, false, HOUR],
    ['happenAndSweep', 0, true, DAY],
    ['regret', ['confirm', 23], 'nothing'],
  ];
  expect(await simulateLives(1, 1, fc.constant(script))).toMatchObject({ 'confirm undone': 1 });
});
