import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../core/errors.js';
import { MAX_OUTPUT_BYTES, MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Instant } from '../../core/time.js';
import { readAt, realDisk, withFile } from '../../system/disk.js';
import type { ProcessIdentity } from '../../system/process-identity.js';

/** The first word of `main.cjs WORD HOME ID DIRECTORY`, by which a supervisor starts a job's attendant. */
export const ATTEND_JOB = '--attend-job';

export interface JobEnd {
  code: number | null;
  signal: string | null;
  /** The command was killed for printing more than this many MiB. */
  runawayAt?: number;
  /** Why the command could not be started, or why its output could not be kept. */
  error?: string;
}

/** The contents of `job.json`. No file on disk can start a command. */
export interface Job {
  version: 1;
  mode: 'run' | 'stream';
  /** The command as a person may see it, without its secrets. Nothing ever runs this text. */
  shown?: string;
  /** The process that will write `end`. If that process is gone and `end` is missing, the job has vanished. */
  keeper: ProcessIdentity;
  /** The leader of the command's process group. */
  command?: ProcessIdentity;
  /** The process that added the job, and that may be about to wait for it. */
  starter?: ProcessIdentity;
  /** Digests of the job's command and directory, which tell a retry from a different job with the same key. */
  digests?: { command: string; directory: string };
  /** The command printed more than is kept, so the start of its output is gone. */
  startDropped?: true;
  /** When the job's watcher expired at the start, so that the attendant need not read the registry. */
  expiresAt?: Instant;
  end?: JobEnd;
}

export const outputFileOf = (directory: string) => path.join(directory, 'output');

/** Whoever could still end the job holds this file's lock: first `add`, then the supervisor and the command. */
export const lockFileOf = (directory: string) => path.join(directory, 'lock');
/** The descriptor on which the lock is handed down. Shell scripts use those up to 9 for their own ends. */
export const LOCK_DESCRIPTOR = 19;
export const withLock = <T>(streams: T[], descriptor: number) => [
  ...streams,
  ...Array.from({ length: LOCK_DESCRIPTOR - streams.length }, () => 'ignore' as const),
  descriptor,
];

/** This file asks the attendant to read the job's watcher again, because the watcher was changed or has ended. */
export const recheckFileOf = (directory: string) => path.join(directory, 'recheck');

export function readOutput(directory: string): Buffer {
  const file = outputFileOf(directory);
  return fs.existsSync(file)
    ? withFile(file, 'r', (opened) => readAt(opened, 0, 2 * MAX_OUTPUT_BYTES))
    : Buffer.alloc(0);
}

export function readJob(directory: string): Job | undefined {
  try {
    return JSON.parse(
      withFile(path.join(directory, 'job.json'), 'r', (file) =>
        readAt(file, 0, MAX_SETTINGS_BYTES),
      ).toString(),
    ) as Job;
  } catch (error) {
    // `job.json` is not flushed, so a power cut can leave it empty.
    if (codeOf(error) === 'ENOENT' || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function writeJob(directory: string, job: Job): void {
  realDisk.replaceUnflushed(path.join(directory, 'job.json'), JSON.stringify(job));
}
