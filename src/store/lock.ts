import fs from 'node:fs';
import path from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { SECOND } from '../core/duration.js';
import { UnwritableState } from '../core/errors.js';
import { digest } from '../core/ids.js';
import { clearUnlessRegular, makePrivateDirectory, openRegular } from '../system/disk.js';
import { sleep, steadyNow } from '../system/timers.js';
import { type Home, saving } from '../home/home.js';

const STATE_LOCK_TIMEOUT = 30 * SECOND;

/**
 * Takes a kernel lock, which is freed the moment its holder dies. Returns a function that releases the lock, or
 * undefined if the lock is held.
 */
export function takeLock(home: Home, file: string): (() => void) | undefined {
  return saving(file, () => {
    if (!fs.existsSync(home.files.state)) makePrivateDirectory(home.files.state);
    clearUnlessRegular(file);
    const descriptor = openRegular(file, 'a');
    if (tryLock(descriptor)) return () => fs.closeSync(descriptor);
    fs.closeSync(descriptor);
    return undefined;
  });
}

export async function waitForLock(
  home: Home,
  file: string,
  timeout: number,
): Promise<(() => void) | undefined> {
  for (const start = steadyNow(); ; await sleep(2 + Math.random() * 10)) {
    const release = takeLock(home, file);
    if (release || steadyNow() - start > timeout) return release;
  }
}

/**
 * Takes a channel's lock, for a message that two processes may want to send. `timeout` is how long the other
 * process's send may take.
 */
export function takeSendLock(
  home: Home,
  channel: string,
  timeout: number,
): Promise<(() => void) | undefined> {
  const { sendLocks } = home.files;
  saving(sendLocks, () => makePrivateDirectory(sendLocks));
  return waitForLock(home, path.join(sendLocks, `${digest(channel)}.lock`), timeout + SECOND);
}

/**
 * Runs `change` under the state lock. `change` is synchronous, so that the lock is never held across a check or
 * a send.
 */
export async function withStateLock<T>(home: Home, change: () => T): Promise<T> {
  const { stateLock } = home.files;
  const release = takeLock(home, stateLock) ?? (await waitForLock(home, stateLock, STATE_LOCK_TIMEOUT));
  if (!release)
    throw new UnwritableState(
      `${stateLock} has been held for 30s by another watchers process, which may be suspended. Resume or end it.`,
    );
  try {
    return change();
  } finally {
    release();
  }
}
