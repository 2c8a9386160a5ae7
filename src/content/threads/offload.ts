import type { Piscina } from 'piscina';
import { SECOND } from '../../core/duration.js';
import { codeOf, messageOf, Problem } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';
import { packageFile } from '../../system/paths.js';
import { after, limiter, stopClock } from '../../system/timers.js';
import type { tasks } from './tasks.js';

type Tasks = typeof tasks;
type Result<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

const MOST_THREADS = 3;
const WORKER = 'dist/worker.cjs';

const threads = limiter(MOST_THREADS);
/** The tree of a page is tens of times the page's size, so only one input over 1 MiB is worked on at a time. */
const largeInputs = limiter(1);
/** A second thread must load and optimise the parser again, so it is used only beside a task that is slow. */
const turns = limiter(1);
const SLOW_TASK = SECOND / 2;
let pool: Promise<Piscina> | undefined;

/** Short markup cannot hold up other checks. A thread that runs already has the parser ready, though. */
export const needsThread = (length: number) => length >= 64 * 1024 || pool !== undefined;

async function openPool(): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: packageFile(WORKER),
    // If the pool kept no thread, a task that follows an aborted task would hang.
    minThreads: 1,
    maxThreads: MOST_THREADS,
    idleTimeout: 10 * SECOND,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 8 },
  }).on('error', () => {});
}

async function openProcess() {
  const { runApart } = await import('./apart.js');
  return {
    run: (task: object, { signal }: { signal: AbortSignal }) => runApart(packageFile(WORKER), task, signal),
  };
}

function problemOf(error: unknown, task: string, signal: AbortSignal): Problem {
  if (error instanceof Problem) return error;
  if (signal.aborted)
    return new Problem(
      'timeout',
      'reading it ran out of time',
      'Simplify the filter, selector or pattern, or raise check_timeout.',
    );
  if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY')
    return new Problem(
      'too_large',
      'reading it ran out of memory',
      'Watch a smaller page, or do without the selector, which needs the whole page in memory.',
    );
  return new Problem(task, messageOf(error), 'Correct it with: watchers edit ID');
}

/**
 * Runs work that may never end in another thread, where `signal` can stop the work. The wait for a thread does not count
 * against the deadline of `signal`. `size` is that of the input, in bytes, or Infinity for a PDF, which gets a process of its own.
 */
export function offload<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  signal: AbortSignal,
  size = 0,
): Promise<Result<Name>> {
  const restartClock = stopClock(signal);
  const run = async (leaveTurn: () => void) => {
    const runner = size === Infinity ? await openProcess() : await (pool ??= openPool());
    restartClock();
    const cancel = after(size === Infinity ? 0 : SLOW_TASK, leaveTurn);
    try {
      return (await runner.run({ name, input }, { signal })) as unknown;
    } catch (error) {
      throw problemOf(error, name, signal);
    } finally {
      cancel();
    }
  };
  const inTurn = () => turns((leave) => threads(() => run(leave)));
  return (size >= MIB ? largeInputs(inTurn) : inTurn()) as Promise<Result<Name>>;
}

/** Starts the thread and loads its parser, so that neither has to wait until the first page has arrived. */
export function prepareThread(): void {
  const body = { bytes: Buffer.from('<p>'), contentType: 'text/html' };
  offload('pick', { body, picking: {} }, new AbortController().signal).catch(() => {});
}
