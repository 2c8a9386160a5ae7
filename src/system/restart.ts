// A process whose package has been replaced would load parts of two versions. Node 20 cannot replace a process, so the
// first process stays as the parent of each later one.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MINUTE, SECOND } from '../core/duration.js';
import { outputOf } from './child.js';
import { signatureOf } from './disk.js';
import { packageFile } from './paths.js';
import { sleep } from './timers.js';

/** The exit code by which a child asks its parent for a new child. */
export const START_AGAIN = 75;
const PARENT_VARIABLE = 'WATCHERS_RESTARTED';
/** An install writes many files, and is taken to be over once nothing has changed for this long. */
const SETTLED_AFTER = 2 * SECOND;

export const packageSignature = () =>
  ['package.json', 'dist', 'dist/main.cjs', 'dist/command.cjs']
    .map((name) => signatureOf(packageFile(name)))
    .join();

/** In a process that `startAgain` started, a signal that aborts when the parent is stopped or dies. */
export function signalOfParent(): AbortSignal | undefined {
  if (!process.env[PARENT_VARIABLE]) return undefined;
  delete process.env[PARENT_VARIABLE];
  const gone = new AbortController();
  if (process.connected) process.once('disconnect', () => gone.abort());
  else gone.abort();
  return gone.signal;
}

async function untilInstalled(signal: AbortSignal): Promise<void> {
  const starts = () =>
    outputOf([process.execPath, packageFile('dist/main.cjs'), '--version'], {
      env: process.env,
      cwd: '/',
      timeout: MINUTE,
    });
  while (!signal.aborted) {
    const before = packageSignature();
    await sleep(SETTLED_AFTER);
    if (packageSignature() === before && starts()) return;
  }
}

/** Runs this process's command line with the package as it now is, until `signal` aborts. Gives the exit code. */
export async function startAgain(signal: AbortSignal): Promise<number> {
  for (;;) {
    await untilInstalled(signal);
    if (signal.aborted) return 0;
    const child = spawn(
      process.execPath,
      [...process.execArgv, packageFile('dist/main.cjs'), ...process.argv.slice(2)],
      {
        env: { ...process.env, [PARENT_VARIABLE]: '1' },
        stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
      },
    );
    const stop = () => child.connected && child.disconnect();
    signal.addEventListener('abort', stop);
    const [code] = (await once(child, 'exit')) as [number | null];
    signal.removeEventListener('abort', stop);
    if (code !== START_AGAIN) return code ?? 1;
  }
}
