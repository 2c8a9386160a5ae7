import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';

export const which = fc.nat(50);
export const step = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });

/** A failure prints its seed and the steps that led to the failure. Returns what the months came to. */
export async function runScripts(steps, newMonth, { months, seed }) {
  const totals = {};
  const property = fc.asyncProperty(steps, async (script) => {
    const month = newMonth();
    const directory = fs.mkdtempSync(
      path.join(fs.existsSync('/dev/shm') ? '/dev/shm' : os.tmpdir(), 'watchers-sim-'),
    );
    try {
      await month.begin(directory);
      for (const [name, ...args] of script) {
        await month[name](...args);
        await month.expectTrueStatus?.();
      }
      for (const [name, count] of Object.entries(await month.end()))
        totals[name] = (totals[name] ?? 0) + count;
    } finally {
      fs.rmSync(directory, { recursive: true });
    }
  });
  await fc.assert(property, { numRuns: months, seed, includeErrorInReport: true, endOnFailure: true });
  return totals;
}
