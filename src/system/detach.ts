import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MAX_OUTPUT_BYTES } from '../core/limits.js';
import type { ChildOptions, ChildResult } from './child.js';
import { readAt } from './disk.js';
import { settledWithin } from './timers.js';

/**
 * Starts a program that outlives this process. Resolves to how the program ended, or to undefined if it still
 * runs after `waitMs` or when `signal` aborts. Its streams are unlinked files, because a pipe would break
 * when this process exits.
 */
export async function startDetached(
  [program = '', ...args]: readonly string[],
  { env, cwd, input = '', signal }: ChildOptions,
  waitMs: number,
): Promise<Pick<ChildResult, 'code' | 'signal' | 'stderr'> | undefined> {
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
    await settledWithin(Promise.race([ended, ...(signal ? [once(signal, 'abort')] : [])]), waitMs);
    child.unref();
    const hasEnded = child.pid === undefined || child.exitCode !== null || child.signalCode !== null;
    return hasEnded ? { ...(await ended), stderr: readAt(stderr, 0, MAX_OUTPUT_BYTES) } : undefined;
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
