// The sweep lock's mtime shows when the lock was taken. The file holds the process id of each sweep that began
// and did not end.
import fs from 'node:fs';
import { formatDuration, SECOND } from '../core/duration.js';
import { codeOf } from '../core/errors.js';
import type { Instant } from '../core/time.js';
import { readAt, withFile } from '../system/disk.js';
import { sleep } from '../system/timers.js';
import { type Home, saving } from '../home/home.js';
import { takeLock } from './lock.js';

export interface SweepLock {
  /** What is wrong, if the sweeps before this one keep dying. */
  dying: string | undefined;
  /** Records that the sweep has reached its end. */
  finish(): void;
  release(): void;
}

/** A single dead sweep is not reported, since a reboot may have caused it. */
const DEATHS_TO_REPORT = 2;
const MOST_BYTES = 4096;

function unfinished(file: string): number[] {
  try {
    const text = withFile(file, 'r', (descriptor) => readAt(descriptor, 0, MOST_BYTES)).toString();
    return (text.match(/^\d+(?=\n)/gm) ?? []).map(Number);
  } catch {
    return [];
  }
}

const describeDeaths = ({ length }: number[]) =>
  length < DEATHS_TO_REPORT
    ? undefined
    : `The last ${length} sweeps died before their end, so some watchers may not be checked.`;

/** Takes the sweep lock, or returns undefined if another sweep is running. */
export function takeSweepLock(home: Home, now: Instant): SweepLock | undefined {
  const file = home.files.sweepLock;
  const release = takeLock(home, file);
  if (!release) return undefined;
  const dying = describeDeaths(unfinished(file));
  try {
    saving(file, () => {
      withFile(file, 'a', (descriptor) => fs.writeSync(descriptor, `${process.pid}\n`));
      fs.utimesSync(file, now / SECOND, now / SECOND);
    });
  } catch (error) {
    release();
    throw error;
  }
  return { dying, release, finish: () => withFile(file, 'a', (descriptor) => fs.ftruncateSync(descriptor)) };
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/**
 * Tells `status` whether sweeps keep dying. The lock is not taken, since a sweep that started just then would
 * be skipped.
 */
export function dyingSweeps({ files }: Home): string | undefined {
  const pids = unfinished(files.sweepLock);
  return describeDeaths(isAlive(pids.at(-1) ?? 0) ? pids.slice(0, -1) : pids);
}

/** Describes the sweep that holds the lock, if that sweep has run past its deadline. */
export async function stuckSweep({ files, settings, world }: Home): Promise<string | undefined> {
  const heldFor = () => world.now() - fs.statSync(files.sweepLock).mtimeMs;
  // The holder sets the lock's mtime just after taking the lock. Until then, the mtime shows the end of the
  // previous sweep.
  if (heldFor() > settings.sweep.deadline) await sleep(300);
  if (heldFor() <= settings.sweep.deadline) return undefined;
  return `A sweep has been running for ${formatDuration(heldFor())}, past its deadline, and no other can start.`;
}
