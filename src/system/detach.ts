import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MAX_OUTPUT_BYTES } from '../core/limits.js';
import type { ChildOptions, ChildResult } from './child.js';
import { readAt } from './disk.js';
import { settledWithin } from './timers.js';

/**
 * Starts a program that outlives us. Resolves to how it ended, or to undefined if it still runs after `patience` or when `signal` aborts.
 * Its streams are files with no name: a pipe would break under it when we exit.
 */
export async function startDetached(
  [program = '', ...args]: readonly string[],
  { env, cwd, input = '', signal }: ChildOptions,
  patience: number,
): Promise<Pick<ChildResult, 'code' | 'signal' | 'stderr'> | undefined> {
  const { spawn } = await import('node:child_process');
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-'));
  const opened: number[] = [];
  try {
    fs.writeFileSync(path.join(scratch, 'in'), input);
    opened.push(fs.openSync(path.join(scratch, 'in'), 'r'), fs.openSync(path.join(scratch, 'errors'), 'a+'));
    fs.rmSync(scratch, { recursive: true });
    const [stdin, stderr] = opened as [number, number];
    const child = spawn(program, args, { env, cwd, detached: true, stdio: [stdin, 'ignore', stderr] });
    const ended = new Promise<Pick<ChildResult, 'code' | 'signal'>>((resolve, reject) =>
      child.once('error', reject).once('exit', (code, signal) => resolve({ code, signal })),
    );
    await settledWithin(Promise.race([ended, ...(signal ? [once(signal, 'abort')] : [])]), patience);
    child.unref();
    const hasEnded = child.pid === undefined || child.exitCode !== null || child.signalCode !== null;
    return hasEnded ? { ...(await ended), stderr: readAt(stderr, 0, MAX_OUTPUT_BYTES) } : undefined;
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
