// This is a separate program: `supervisor.js DIRECTORY HOME ID PROGRAM ARGUMENT...`. It outlives `add`, keeps
// the command's output within bounds, and records how the command ended.

import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { commandText } from '../../core/command-line.js';
import { messageOf } from '../../core/errors.js';
import { MAX_OUTPUT_BYTES, MIB } from '../../core/limits.js';
import { HIDDEN, secretsIn, SHORTEST_HIDDEN } from '../../core/secrets/inline.js';
import { signalGroup } from '../../system/child.js';
import { PRIVATE_FILE, realDisk } from '../../system/disk.js';
import { identify } from '../../system/process-identity.js';
import {
  ATTEND_JOB,
  LOCK_DESCRIPTOR,
  outputFileOf,
  readJob,
  withLock,
  writeJob,
  type Job,
  type JobEnd,
} from './job-files.js';

/** The output size at which a run is taken for a runaway, and killed. */
const RUNAWAY_BYTES = 256 * MIB;
const TAIL_BYTES = 64 * 1024;
const DRAIN = 200;

const [directory = '', home = '', id = '', program = '', ...args] = process.argv.slice(2);
const job = readJob(directory) as Job;
const output = outputFileOf(directory);
/** The start of a stream's output stays in the file until its lines have been told. Of the rest, only the end is kept. */
const fixedBytes = job.mode === 'stream' ? MAX_OUTPUT_BYTES : 0;
const cutShort: Partial<JobEnd> = {};
let printed = 0;
let kept = 0;

realDisk.replaceUnflushed(output, '');
const child = spawn(program, args, {
  detached: true,
  stdio: withLock<'ignore' | 'pipe'>(['ignore', 'pipe', 'pipe'], LOCK_DESCRIPTOR),
});
const pipes = [child.stdout, child.stderr];
const endGroup = () => child.pid !== undefined && signalGroup(child.pid, 'SIGKILL');

/** Only this process knows the command line, so it hides the passwords in that line before any output is kept. */
const ownSecrets = secretsIn(commandText([program, ...args])).filter(
  ({ length }) => length >= SHORTEST_HIDDEN,
);

function withoutOwnSecrets(chunk: Buffer): Buffer {
  if (!ownSecrets.some((secret) => chunk.includes(secret))) return chunk;
  return Buffer.from(ownSecrets.reduce((text, secret) => text.replaceAll(secret, HIDDEN), chunk.toString()));
}

function keep(given: Buffer): void {
  if (cutShort.runawayAt || cutShort.error) return;
  const chunk = withoutOwnSecrets(given);
  try {
    if ((printed += chunk.length) > RUNAWAY_BYTES && job.mode === 'run') {
      cutShort.runawayAt = RUNAWAY_BYTES / MIB;
      endGroup();
    } else if ((kept += chunk.length) > fixedBytes + MAX_OUTPUT_BYTES) {
      const tail = Buffer.concat([fs.readFileSync(output), chunk]).subarray(-TAIL_BYTES);
      const gap = job.mode === 'stream' ? '\n[…]\n' : '';
      fs.truncateSync(output, fixedBytes);
      fs.appendFileSync(output, Buffer.concat([Buffer.from(gap), tail]));
      kept = fixedBytes + Buffer.byteLength(gap) + tail.length;
      if (job.mode === 'run') writeJob(directory, Object.assign(job, { startDropped: true }));
    } else fs.appendFileSync(output, chunk, { mode: PRIVATE_FILE });
  } catch (error) {
    cutShort.error = `its output could not be kept: ${messageOf(error)}`;
  }
}

for (const pipe of pipes) pipe?.on('data', keep);
child.on('error', (error) => (cutShort.error = `it could not be started: ${error.message}`));
child.on('exit', () => {
  endGroup();
  setTimeout(() => pipes.forEach((pipe) => pipe?.destroy()), DRAIN).unref();
});
const ended = new Promise<JobEnd>((resolve) =>
  child.on('close', (code, signal) => resolve({ code, signal })),
);
process.on('SIGTERM', () => child.pid !== undefined && signalGroup(child.pid, 'SIGTERM'));

/**
 * Starts the attendant, which reports the job's end. The supervisor and the attendant each cover for the
 * other if it is killed.
 */
function startAttendant(): ChildProcess {
  const words = [path.join(import.meta.dirname, 'main.cjs'), ATTEND_JOB, home, id, directory];
  // The attendant would inherit the job's lock, and then find the job alive for ever, so another file takes its place.
  const stdio = withLock<'ignore'>(['ignore'], fs.openSync('/dev/null', 'r'));
  const attendant = spawn(process.execPath, words, { cwd: '/', detached: true, stdio });
  // If the attendant cannot start, the next sweep reports the job's end.
  attendant.on('error', () => {}).unref();
  return attendant;
}

async function supervise(): Promise<void> {
  job.keeper = await identify(process.pid);
  if (child.pid !== undefined) job.command = await identify(child.pid);
  writeJob(directory, job);
  process.stdout.on('error', () => {}).write('started\n');
  const attendant = startAttendant();
  const end = await ended;
  writeJob(directory, { ...job, end: { ...end, ...cutShort } });
  if (attendant.signalCode ?? attendant.exitCode) startAttendant();
}

void supervise();
