import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MAX_OUTPUT_BYTES } from '../core/limits.js';
import type { ChildOptions, ChildResult } from './child.js';
import { makePrivateDirectory, PRIVATE_FILE, readAt } from './disk.js';
import { rotateIfFull } from './log-file.js';
import { settledWithin } from './timers.js';

/** Nothing of ours lives to see the program's end, so a shell stays beside the program and records a failure. */
const RECORD_END =
  '"$@"; code=$?; if [ $code = 0 ]; then command -p rm -f "$0"; else echo $code >"$0"; fi; exit $code';

/**
 * Starts a program that outlives this process. Resolves to how the program ended, or to undefined if it still
 * runs after `waitMs` or when `signal` aborts. Its streams are files, because a pipe would break when this
 * process exits.
 */
export async function startDetached(
  words: readonly string[],
  { env, cwd, input = '', signal }: ChildOptions,
  { log, failure }: { log: string; failure: string },
  waitMs: number,
): Promise<Pick<ChildResult, 'code' | 'signal' | 'stderr'> | undefined> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-'));
  const opened: number[] = [];
  try {
    fs.writeFileSync(path.join(scratch, 'in'), input);
    makePrivateDirectory(path.dirname(log));
    rotateIfFull(log);
    opened.push(fs.openSync(path.join(scratch, 'in'), 'r'), fs.openSync(log, 'a+', PRIVATE_FILE));
    fs.rmSync(scratch, { recursive: true });
    const [stdin, output] = opened as [number, number];
    const start = fs.fstatSync(output).size;
    const child = spawn('/bin/sh', ['-c', RECORD_END, failure, ...words], {
      env,
      cwd,
      detached: true,
      stdio: [stdin, output, output],
    });
    const ended = new Promise<Pick<ChildResult, 'code' | 'signal'>>((resolve, reject) =>
      child.once('error', reject).once('exit', (code, signal) => resolve({ code, signal })),
    );
    await settledWithin(Promise.race([ended, ...(signal ? [once(signal, 'abort')] : [])]), waitMs);
    child.unref();
    const hasEnded = child.pid === undefined || child.exitCode !== null || child.signalCode !== null;
    return hasEnded ? { ...(await ended), stderr: readAt(output, start, MAX_OUTPUT_BYTES) } : undefined;
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
