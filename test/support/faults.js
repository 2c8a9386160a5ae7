import fs from 'node:fs';
import { expect } from 'vitest';

/** Runs a command with its first effect on disk failing, then its second, and so on until it has no more. */
export async function atEachEffect(t, how, args, { before, after, isEnough }) {
  const witness = t.path('fault-fired');
  const effects = [];
  for (let at = 1; ; at++) {
    fs.rmSync(witness, { force: true });
    await before();
    const result = await t.run(...args, { env: { TEST_FAULT: JSON.stringify({ at, how, witness }) } });
    if (!fs.existsSync(witness)) return effects;
    effects.push(t.read(witness));
    expect(result.signal, result.stderr).toBe(how === 'full' ? null : 'SIGKILL');
    expect(result.stderr).not.toContain('unexpected error');
    await after(result);
    if (isEnough?.()) return effects;
  }
}
