// A thread's memory limit counts only its heap, and a PDF unpacks into buffers outside the heap, which the system
// does not get back when the thread ends. So a PDF is read in a process of its own.
import { fork } from 'node:child_process';
import { Worker } from 'node:worker_threads';
import { messageOf, Problem } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';

const MOST_MEMORY = 300 * MIB;

/** The task may never yield, so a second thread ends the process when it grows too large or loses its parent. */
const WATCHDOG = `
  const parent = require('node:worker_threads').workerData;
  setInterval(() => {
    if (process.memoryUsage.rss() > ${MOST_MEMORY} || process.ppid !== parent) process.kill(process.pid, 'SIGKILL');
  }, 10);`;

interface Reply {
  result?: unknown;
  error?: string;
}

/** Runs one task in a new process of `program`, which must call `serveApart`. */
export function runApart(program: string, task: object, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const stdio = ['ignore', 'ignore', 'ignore', 'ipc'] as const;
    let reply: Reply | undefined;
    fork(program, {
      execArgv: [],
      serialization: 'advanced',
      stdio: [...stdio],
      signal,
      killSignal: 'SIGKILL',
    })
      .on('message', (message: Reply) => (reply = message))
      .on('error', reject)
      .on('close', (code, killedBy) => {
        if (reply && reply.error === undefined) return resolve(reply.result);
        if (killedBy !== 'SIGKILL')
          return reject(new Error(reply?.error ?? `its reader ended with ${killedBy ?? code}`));
        const fix = 'A shell watcher with changed can compare any file by its checksum.';
        reject(
          new Problem('too_large', `reading the PDF takes more than ${MOST_MEMORY / MIB} MiB of memory`, fix),
        );
      })
      .send({ task, parent: process.pid });
  });
}

export function serveApart(run: (task: never) => Promise<unknown>): void {
  const answer = (reply: Reply) => process.send?.(reply, () => process.exit());
  process.once('message', ({ task, parent }: { task: never; parent: number }) => {
    new Worker(WATCHDOG, { eval: true, workerData: parent }).once(
      'online',
      () =>
        void run(task).then(
          (result) => answer({ result }),
          (error: unknown) => answer({ error: messageOf(error) }),
        ),
    );
  });
}
