import { spawn, spawnSync } from 'node:child_process';
import type { Command } from '../core/command-line.js';
import { MAX_OUTPUT_BYTES } from '../core/limits.js';
import { cut, oneLine } from '../core/text.js';
import type { Environment } from './environment.js';

export interface ChildOptions {
  env: Environment;
  cwd?: string;
  input?: string | Buffer;
  signal: AbortSignal;
}

export interface ChildResult {
  /** The exit code, or null if a signal ended the process. */
  code: number | null;
  signal: string | null;
  timedOut: boolean;
  stdout: Buffer;
  stderr: Buffer;
  /** Whether each stream went past the size limit and was cut off. */
  overflowed: { stdout: boolean; stderr: boolean };
}

/** How long to wait for the last output, when a process that left the group holds the pipes open. */
const DRAIN = 200;
const runningGroups = new Set<number>();

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group has ended already.
  }
}

/**
 * Kills all running children before this process exits. They have process groups of their own, and would
 * otherwise live on.
 */
export function endRunningChildren(): void {
  for (const leader of runningGroups) signalGroup(leader, 'SIGKILL');
}

/** A command from the config: a string is a line for `sh`, an array is a program and its arguments. */
export function scriptWords(script: Command): string[] {
  return typeof script === 'string' ? ['/bin/sh', '-c', script] : script;
}

/**
 * Runs a program in a session of its own, so that it has no terminal to prompt on. When the program exits or
 * `signal` aborts, its whole process group is killed. Rejects only if the program could not be started.
 */
export async function runChild(
  [program = '', ...args]: readonly string[],
  options: ChildOptions,
): Promise<ChildResult> {
  const { env, cwd, input, signal } = options;
  signal.throwIfAborted();
  const child = spawn(program, args, { env, cwd, detached: true });
  const { pid } = child;
  if (pid === undefined) return new Promise((_, reject) => child.on('error', reject));

  const kept = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const sizes = { stdout: 0, stderr: 0 };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk: Buffer) => {
      if (sizes[name] < MAX_OUTPUT_BYTES) kept[name].push(chunk.subarray(0, MAX_OUTPUT_BYTES - sizes[name]));
      sizes[name] += chunk.length;
    });
  }
  // A program is free not to read its input.
  child.stdin.on('error', () => {}).end(input);

  const endGroup = () => signalGroup(pid, 'SIGKILL');
  runningGroups.add(pid);
  signal.addEventListener('abort', endGroup);
  return new Promise((resolve) => {
    let timedOut = false;
    let drain: NodeJS.Timeout | undefined;
    child.on('exit', (code) => {
      timedOut = signal.aborted && code === null;
      signal.removeEventListener('abort', endGroup);
      endGroup();
      runningGroups.delete(pid);
      // `setImmediate` lets output that waits in the pipes be read first, even if the event loop was blocked.
      drain = setTimeout(
        () => setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy())),
        DRAIN,
      );
    });
    child.on('close', (code, endedBy) => {
      clearTimeout(drain);
      resolve({
        code,
        signal: endedBy,
        timedOut,
        stdout: Buffer.concat(kept.stdout),
        stderr: Buffer.concat(kept.stderr),
        overflowed: { stdout: sizes.stdout > MAX_OUTPUT_BYTES, stderr: sizes.stderr > MAX_OUTPUT_BYTES },
      });
    });
  });
}

export function describeEnd({
  code,
  signal,
  timedOut,
}: Pick<ChildResult, 'code' | 'signal'> & { timedOut?: boolean }): string {
  if (timedOut) return 'did not finish in time';
  return code === null ? `was ended by ${signal}` : `exited ${code}`;
}

/**
 * Gives ": " and the output's last line, or "" if there is no output. Secrets are redacted before the line is
 * shortened, since a cut could leave half a secret.
 */
export function lastLineSuffix(output: Buffer, redact: (text: string) => string): string {
  const text = redact(output.toString()).trimEnd();
  const line = oneLine(cut(text.slice(text.lastIndexOf('\n') + 1), 200));
  return line && `: ${line}`;
}

/** Runs a program while this process waits, and gives its standard output. A program that fails gives no text. */
export function outputOf(
  [program = '', ...args]: readonly string[],
  options: { env: Environment; cwd: string; timeout: number },
): string {
  const { status, stdout } = spawnSync(program, args, {
    ...options,
    stdio: ['ignore', 'pipe', 'ignore'],
    killSignal: 'SIGKILL',
  });
  return status === 0 ? stdout.toString() : '';
}
