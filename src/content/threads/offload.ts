import type { Piscina } from 'piscina';
import { SECOND } from '../../core/duration.js';
import { codeOf, messageOf, Problem } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';
import { packageFile } from '../../system/paths.js';
import { limiter, stopClock } from '../../system/timers.js';
import type { Picking } from '../pick.js';
import type { tasks } from './tasks.js';

type Tasks = typeof tasks;
type Result<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

/** Markup below this length cannot hold up other checks, so its text is read without a thread. */
export const SHORT_MARKUP = 64 * 1024;
const MOST_THREADS = 3;
const WORKER = 'dist/worker.js';

const threads = limiter(MOST_THREADS);
/** The tree of a page is tens of times the page's size, so only one input over 1 MiB is worked on at a time. */
const largeInputs = limiter(1);
/** Plain reading cannot hang, and a second thread for it would only load and optimise the parser again. */
const onePlainTaskAtATime = limiter(1);
let pool: Promise<Piscina> | undefined;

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
  const run = () =>
    threads(async () => {
      const runner = size === Infinity ? await openProcess() : await (pool ??= openPool());
      restartClock();
      return runner.run({ name, input }, { signal }).catch((error: unknown) => {
        throw problemOf(error, name, signal);
      }) as Promise<unknown>;
    });
  const { jq, selector, without } = (input as { picking?: Picking }).picking ?? {};
  const isPlain = name === 'pick' && size < Infinity && (jq ?? selector ?? without) === undefined;
  const inTurn = () => (size >= MIB ? largeInputs(run) : run());
  return (isPlain ? onePlainTaskAtATime(inTurn) : inTurn()) as Promise<Result<Name>>;
}
