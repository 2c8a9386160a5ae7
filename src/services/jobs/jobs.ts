import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { commandText } from '../../core/command-line.js';
import { SECOND } from '../../core/duration.js';
import { digest, randomId } from '../../core/ids.js';
import { cut } from '../../core/text.js';
import type { Entry } from '../../core/watcher.js';
import { saving, type Home } from '../../home/home.js';
import { maskedValue } from '../../secrets/configs.js';
import { signalGroup } from '../../system/child.js';
import { makePrivateDirectory, openRegular, PRIVATE_FILE } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { isLocked } from '../../system/file-locks.js';
import { packageFile } from '../../system/paths.js';
import { identify, stateOfProcess } from '../../system/process-identity.js';
import { sleep, steadyNow } from '../../system/timers.js';
import {
  lockFileOf,
  readJob,
  recheckFileOf,
  withLock,
  writeJob,
  type Job,
  type JobEnd,
} from './job-files.js';

export const TOKEN_PATTERN = '^j-[a-z0-9]+$';
const TIME_TO_STOP = 2 * SECOND;

export interface Launch {
  words: string[];
  cwd: string;
  env: Environment;
}

/**
 * Gives a job's directory. The token comes from the registry, so it is validated to keep it from naming any
 * other directory.
 */
export function jobDirectory({ files }: Home, token: string): string {
  return path.join(files.jobs, new RegExp(TOKEN_PATTERN).test(token) ? token : 'none');
}

export async function prepareJob(
  home: Home,
  mode: Job['mode'],
  { words: [program = '', ...args], cwd }: Launch,
): Promise<{ token: string; lock: number }> {
  const token = randomId('j', 16);
  const directory = jobDirectory(home, token);
  const keeper = await identify(process.pid);
  return saving(directory, () => {
    makePrivateDirectory(directory);
    const lock = openRegular(lockFileOf(directory), 'a');
    tryLock(lock);
    const digests = {
      command: digest(JSON.stringify([mode, fs.realpathSync(program), args])),
      directory: digest(cwd),
    };
    const shown = cut(
      home.secrets.redactOutput(
        maskedValue('command', commandText([path.basename(program), ...args])) as string,
      ),
      2000,
    );
    writeJob(directory, { version: 1, mode, shown, keeper, starter: keeper, digests });
    return { token, lock };
  });
}

/** Hands the job to a supervisor in a session of its own, and returns once the command has started. */
export async function launchJob(
  home: Home,
  { id, expires_at: expiry }: Entry,
  { token, lock }: { token: string; lock: number },
  { words, cwd, env }: Launch,
): Promise<void> {
  const directory = jobDirectory(home, token);
  writeJob(directory, { ...(readJob(directory) as Job), expiresAt: Date.parse(expiry) });
  const supervisor = spawn(
    process.execPath,
    [packageFile('dist/supervisor.cjs'), directory, home.directory, id, ...words],
    {
      cwd,
      env,
      detached: true,
      stdio: withLock<'ignore' | 'pipe'>(['ignore', 'pipe', 'ignore'], lock),
    },
  );
  const started = await new Promise<boolean>((resolve) => {
    supervisor.once('error', () => resolve(false));
    supervisor.stdout?.once('data', () => resolve(true)).once('close', () => resolve(false));
  });
  supervisor.stdout?.destroy();
  supervisor.unref();
  const job = started ? undefined : readJob(directory);
  if (job && !job.end)
    writeJob(directory, { ...job, end: { code: null, signal: null, error: 'its supervisor did not start' } });
}

export function askToRecheck(home: Home, token: string): void {
  const directory = jobDirectory(home, token);
  if (isLocked(lockFileOf(directory))) fs.writeFileSync(recheckFileOf(directory), '', { mode: PRIVATE_FILE });
}

/** Ends the command's process group, if its leader is still the very process that we started. */
export async function stopJob(home: Home, token: string): Promise<void> {
  const { command, end } = readJob(jobDirectory(home, token)) ?? {};
  if (!command || end) return;
  const isOurs = async () => (await stateOfProcess(command)) !== 'gone';
  // A process in a sandbox cannot see the command, so it leaves the stopping to the attendant.
  if (!(await isOurs())) return askToRecheck(home, token);
  signalGroup(command.pid, 'SIGTERM');
  for (const deadline = steadyNow() + TIME_TO_STOP; await isOurs(); await sleep(20)) {
    if (steadyNow() > deadline) return signalGroup(command.pid, 'SIGKILL');
  }
}

export function removeJob(home: Home, token: string): void {
  fs.rmSync(jobDirectory(home, token), { recursive: true, force: true });
}

export interface Observed {
  mode: Job['mode'];
  end?: JobEnd | 'vanished';
}

/** Reads a job's state. `end` is "vanished" if no process is left that could record the job's end. */
export async function observeJob(directory: string): Promise<Observed> {
  const job = readJob(directory);
  if (!job) return { mode: 'run', end: 'vanished' };
  if (job.end) return job;
  const isHeld = isLocked(lockFileOf(directory));
  if (isHeld) return job;
  for (const each of isHeld === undefined ? [job.keeper, job.command] : [])
    if (each && (await stateOfProcess(each)) !== 'gone') return job;
  // The job may have ended, or passed to its supervisor, since its file was read.
  const again = readJob(directory);
  return again && (again.end || again.keeper.pid !== job.keeper.pid)
    ? again
    : { mode: job.mode, end: 'vanished' };
}

/** Says whether two jobs differ in their command or their directory. Gives undefined if no difference is known. */
export function jobDifference(home: Home, ...tokens: [string, string]): 'command' | 'directory' | undefined {
  const [one, other] = tokens.map((token) => readJob(jobDirectory(home, token))?.digests);
  return one && other && (['command', 'directory'] as const).find((part) => one[part] !== other[part]);
}
