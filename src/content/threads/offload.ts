import { Worker } from 'node:worker_threads';
import { Problem } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';
import { packageFile } from '../../system/paths.js';
import { limiter, stopClock } from '../../system/timers.js';
import type { tasks } from './tasks.js';

type Tasks = typeof tasks;
export type Reply = { value: unknown } | { error: string };

interface Job {
  isLarge: boolean;
  task: { name: keyof Tasks; input: unknown };
  start(worker: Worker): void;
  /** Leaves the queue and is done without a thread, if it is quick enough for that. */
  bypass?: () => void;
}

/** Even the worst page of this length takes less time than starting a thread. */
export const QUICK_MARKUP = 64 * 1024;
const MOST_THREADS = 3;
const HEAP = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 8 };
/** The tree of a page is tens of times its size, so only one input of this size is worked on at a time. */
const LARGE = MIB;
/** With no job finished for this long, the busy threads may be stuck, and the queue gets another. */
const STALL = 400;

const queue: Job[] = [];
const running = new Map<Job, Worker>();
/** The job that a busy thread has been sent already, so that it does not wait for us between two. It stays in the queue. */
const sentAhead = new WeakMap<Worker, Job>();
let idle: Worker | undefined;
let isStalled = false;
let stallTimer: NodeJS.Timeout | undefined;

function hire(): Worker {
  const worker = new Worker(packageFile('dist/worker.cjs'), { execArgv: [], resourceLimits: HEAP });
  return worker.on('error', () => {}).once('exit', () => idle === worker && (idle = undefined));
}

/** Starts a thread ahead of work that is sure to come, so that it gets ready while the network is awaited. */
export function warmUp(): void {
  if (idle || running.size > 0) return;
  offload('rehearse', undefined, new AbortController().signal).catch(() => {});
}

/** Whether a thread is there, and none is thought to be stuck. */
export const hasThread = () => (running.size === 0 ? idle !== undefined : running.size === 1 && !isStalled);

function onStall(): void {
  isStalled = true;
  for (const { bypass } of queue.slice()) bypass?.();
  dispatch(true);
}

function begin(job: Job, worker: Worker): void {
  queue.splice(queue.indexOf(job), 1);
  running.set(job, worker);
  job.start(worker);
  stallTimer?.refresh();
}

function sendAhead(): void {
  const [[next], [worker]] = [queue, running.values()];
  if (!next || next.isLarge || !worker || running.size > 1 || sentAhead.has(worker)) return;
  sentAhead.set(worker, next);
  worker.postMessage(next.task);
}

/** A thread that was sent a job which has since gone elsewhere is ended, since its next reply would be for that one. */
function release(worker: Worker, isReusable: boolean): void {
  const next = sentAhead.get(worker);
  sentAhead.delete(worker);
  if (isReusable && next && queue.includes(next)) begin(next, worker);
  else if (isReusable && !next && !idle) idle = worker;
  else void worker.terminate();
}

function dispatch(stalled = false): void {
  const hasLarge = [...running.keys()].some(({ isLarge }) => isLarge);
  const next = queue.find(({ isLarge }) => !(isLarge && hasLarge));
  if (next && (idle || running.size === 0 || (stalled && running.size < MOST_THREADS))) {
    const worker = idle ?? hire();
    idle = undefined;
    begin(next, worker);
    worker.postMessage(next.task);
  }
  sendAhead();
  if (queue.length === 0 || stalled) {
    clearTimeout(stallTimer);
    stallTimer = undefined;
  }
  if (queue.length > 0) stallTimer ??= setTimeout(onStall, STALL);
}

function exhausted(what: 'time' | 'memory'): Problem {
  return new Problem(
    what === 'time' ? 'timeout' : 'too_large',
    `reading it ran out of ${what}`,
    what === 'time'
      ? 'Simplify the filter, selector or pattern, or raise check_timeout.'
      : 'Watch a smaller page, or do without the selector, which needs the whole page in memory.',
  );
}

/**
 * Runs work that may never end in another thread, where `signal` can stop it. The wait for a thread does not count
 * against the deadline of `signal`. `size` is that of the input, in bytes. `quickly` does the same work here,
 * and is used if the threads stall.
 */
export function offload<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  signal: AbortSignal,
  size = 0,
  quickly?: () => ReturnType<Tasks[Name]>,
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(exhausted('time'));
    const restartClock = stopClock(signal);
    let mine: Worker | undefined;
    const finish = (isReusable: boolean) => {
      signal.removeEventListener('abort', onAbort);
      mine?.off('exit', onExit).off('message', onReply).unref();
      running.delete(job);
      if (mine) release(mine, isReusable);
      else queue.splice(queue.indexOf(job), 1);
      dispatch();
    };
    const fail = (problem: Problem) => {
      finish(false);
      reject(problem);
    };
    const onAbort = () => fail(exhausted('time'));
    const onExit = () => fail(exhausted('memory'));
    const onReply = (reply: Reply) => {
      // jq may have run out of memory, and cannot be trusted after that.
      if ('error' in reply) return fail(new Problem(name, reply.error, 'Correct it with: watchers edit ID'));
      isStalled = false;
      finish(true);
      resolve(reply.value as Awaited<ReturnType<Tasks[Name]>>);
    };
    const job: Job = {
      isLarge: size >= LARGE,
      task: { name, input },
      bypass:
        quickly &&
        (() => {
          if (mine) return;
          finish(false);
          restartClock();
          resolve(betweenRequests<unknown>(quickly, signal) as Promise<Awaited<ReturnType<Tasks[Name]>>>);
        }),
      start(worker) {
        mine = worker;
        restartClock();
        worker.once('exit', onExit).once('message', onReply).ref();
      },
    };
    signal.addEventListener('abort', onAbort);
    queue.push(job);
    dispatch();
  });
}

const oneAtATime = limiter(1);

/** Runs quick work here, one piece in each turn of the event loop, so that further requests go out meanwhile. */
export function betweenRequests<T>(work: () => T | Promise<T>, signal: AbortSignal): Promise<T> {
  return oneAtATime(() => new Promise(setImmediate).then(work)).finally(stopClock(signal));
}
