import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { commandText } from '../core/command-line.js';
import { SECOND } from '../core/duration.js';
import { MAX_OUTPUT_BYTES } from '../core/limits.js';
import type { ChildOptions, ChildResult } from './child.js';
import { makePrivateDirectory, PRIVATE_FILE, readAt } from './disk.js';
import { rotateIfFull } from './log-file.js';
import { settledWithin } from './timers.js';

/**
 * Nothing of ours lives to see the program's end, so a shell stays beside the program, records a failure, and writes
 * the exit code to descriptor 3. `cat` takes over if the keeper of the output dies, which would end the program too.
 */
const script = (keeper: string[]) =>
  `{ "$@" 3>&-; code=$?; if [ $code = 0 ]; then command -p rm -f "$0"; else echo $code >"$0"; fi; echo $code >&3; } 2>&1 | { ${commandText(keeper)}; command -p cat; } 3>&-`;

/** How long the keeper may take to write the last output of a program that has failed. */
const TIME_TO_KEEP = 5 * SECOND;

/**
 * Starts a program that outlives this process. Resolves to how the program ended, or to undefined if it still
 * runs after `waitMs` or when `signal` aborts. The program's output goes to the command `keeper`, which writes `log`.
 */
export async function startDetached(
  words: readonly string[],
  { env, cwd, input = '', signal }: ChildOptions,
  {
    log,
    failure,
    keeper,
    onStart,
  }: { log: string; failure: string; keeper: string[]; onStart?: (pid: number) => Promise<void> },
  waitMs: number,
): Promise<Pick<ChildResult, 'code' | 'signal' | 'stderr'> | undefined> {
  // The input is a file, because a pipe would break when this process exits.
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
    const child = spawn('/bin/sh', ['-c', script(keeper), failure, ...words], {
      env,
      cwd,
      detached: true,
      stdio: [stdin, 'ignore', 'ignore', 'pipe'],
    });
    await once(child, 'spawn');
    const exited = once(child, 'exit');
    const codes = child.stdio[3] as Readable;
    let code: number | null | undefined;
    const ended = new Promise((resolve) => {
      codes.once('data', (line: Buffer) => resolve((code = Number(String(line)))));
      codes.once('end', () => resolve((code ??= null)));
    });
    await onStart?.(child.pid as number);
    await settledWithin(Promise.race([ended, once(signal, 'abort')]), waitMs);
    if (code) await settledWithin(exited, TIME_TO_KEEP);
    codes.destroy();
    child.unref();
    return code === undefined
      ? undefined
      : { code, signal: 'a signal', stderr: readAt(output, start, MAX_OUTPUT_BYTES) };
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
