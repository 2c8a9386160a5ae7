const LONGEST_TIMER = 2 ** 31 - 1;

/**
 * Runs `action` after `delay`, and returns a function that cancels it. A plain `setTimeout` fires at once
 * when given more than 24.8 days.
 */
export function after(delay: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (left: number) => {
    timer =
      left > LONGEST_TIMER
        ? setTimeout(arm, LONGEST_TIMER, left - LONGEST_TIMER)
        : setTimeout(action, Math.max(0, left));
  };
  arm(delay);
  return () => clearTimeout(timer);
}

export function sleep(delay: number): Promise<void> {
  return new Promise((resolve) => after(delay, resolve));
}

/** Milliseconds on a clock that never jumps. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}

/** How long aborted work may take to settle by itself before `withDeadline` gives up on it. */
const GRACE = 1000;

const clockStoppers = new WeakMap<AbortSignal, () => () => void>();

/**
 * Pauses the deadline behind `signal` while its work waits for a shared resource. Returns a function that
 * resumes the deadline.
 */
export function stopClock(signal: AbortSignal): () => void {
  return clockStoppers.get(signal)?.() ?? (() => {});
}

/**
 * Schedules `action` like `after`, and returns a function that pauses the timer. The timer runs only while no
 * pause is in force.
 */
function stoppable(delay: number, action: () => void) {
  let [left, since, stops] = [delay, steadyNow(), 0];
  let cancel = after(left, action);
  return () => {
    if (stops++ === 0) left -= steadyNow() - since;
    cancel();
    return () => {
      if (--stops > 0) return;
      since = steadyNow();
      cancel = after(left, action);
    };
  };
}

/**
 * Aborts `work` after `delay`, or when `outer` aborts. If the work does not then settle by itself, the result
 * is `late()`.
 */
export async function withDeadline<T>(
  delay: number,
  work: (signal: AbortSignal) => Promise<T> | T,
  late: () => T,
  outer?: AbortSignal,
): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const stop = stoppable(delay, abort);
  clockStoppers.set(controller.signal, stop);
  const cancellers: (() => unknown)[] = [stop];
  outer?.addEventListener('abort', abort);
  const givenUp = new Promise<void>((resolve) => {
    controller.signal.addEventListener('abort', () => cancellers.push(after(GRACE, resolve)));
  });
  try {
    return await Promise.race([work(controller.signal), givenUp.then(late)]);
  } finally {
    outer?.removeEventListener('abort', abort);
    for (const cancel of cancellers) cancel();
  }
}

/** Runs at most `width` tasks at a time, in the order given. A task may give up its place before it ends. */
export function limiter(width: number): <T>(task: (leave: () => void) => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let next = 0;
  let running = 0;
  return async (task) => {
    if (running < width) running++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    let hasLeft = false;
    const leave = () => {
      if (hasLeft) return;
      hasLeft = true;
      if (next < waiting.length) waiting[next++]?.();
      else running--;
    };
    try {
      return await task(leave);
    } finally {
      leave();
    }
  };
}

/** Whether the promise settles, either way, within this time. */
export function settledWithin(promise: Promise<unknown>, time: number): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = after(time, () => resolve(false));
    const settled = () => {
      cancel();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

/** A sleep that `wake` can cut short. A wake before the sleep also counts, until `forgetWakes` is called. */
export class WakeableSleep {
  #woken = false;
  #end: (() => void) | undefined;

  readonly wake = (): void => {
    this.#woken = true;
    this.#end?.();
  };

  forgetWakes(): void {
    this.#woken = false;
  }

  take(time: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = after(this.#woken ? 0 : time, resolve);
      this.#end = () => {
        cancel();
        resolve();
      };
    });
  }
}
