import { setMaxListeners } from 'node:events';
import { formatDuration, parseDuration, SECOND } from '../../core/duration.js';
import { messageOf, Problem } from '../../core/errors.js';
import { lifeOf } from '../../core/phase.js';
import { cadenceOf, pendingLateAt } from '../../core/schedule.js';
import { mostEvents, type Watcher } from '../../core/watcher.js';
import type { Home } from '../../home/home.js';
import type { Answer, Context, Kind } from '../../kinds/kind.js';
import { kindNamed } from '../../kinds/table.js';
import { mountGuardOf } from '../../services/mount-guard.js';
import { after, limiter, steadyNow, withDeadline } from '../../system/timers.js';
import { doubtAsProblem } from '../lifecycle/maybes.js';
import type { Registry } from '../registry/registry.js';
import { presentableMaybe, safeLine } from './presentable.js';

export interface Check {
  watcher: Watcher;
  /** The watcher's revision when the check began. */
  rev: number | undefined;
  result: Answer | Problem;
}

export interface CheckOptions {
  /**
   * The time allowed for the whole round, in milliseconds. Watchers that the round does not reach are left out
   * of the result.
   */
  budget?: number;
  /** Aborts the round, as running out of budget does. */
  signal?: AbortSignal;
  arming?: boolean;
  /** Somebody asked for these checks, so they are to be thorough. */
  isAsked?: boolean;
  /** Is called with each check as soon as the check has ended. */
  onCheck?: (check: Check) => void;
}

const DEFAULT_TIMEOUT = 30 * SECOND;
/** The limit on concurrent checks across all lanes, so that a round cannot use up the process's file descriptors. */
const MOST_AT_ONCE = 200;

function timedOut(timeout: number): Problem {
  return new Problem(
    'timeout',
    `the check did not finish in ${formatDuration(timeout)}`,
    'Find out why it is slow, or raise check_timeout.',
  );
}

function toProblem(error: unknown, home: Home): Problem {
  const problem =
    error instanceof Problem
      ? error
      : new Problem('error', messageOf(error), 'Try it with: watchers check ID');
  const { category, message, fix, retryAt, isHopeless, memory, key, choices } = problem;
  return Object.assign(new Problem(category, safeLine(message, home), safeLine(fix, home)), {
    choices,
    retryAt,
    isHopeless,
    memory,
    key,
  });
}

/** Makes an answer's maybes safe to store. Returns a problem instead if the same doubt has lasted too long. */
function withMaybesJudged(answer: Answer | Problem, { entry }: Watcher, home: Home): Answer | Problem {
  if (answer instanceof Problem || !answer.maybes?.length) return answer;
  const safe = { ...answer, maybes: answer.maybes.map((maybe) => presentableMaybe(maybe, home)) };
  return doubtAsProblem(lifeOf(entry), safe, home.world.now()) ?? safe;
}

/** One round of checks, and the resources that the checks share. */
class Round {
  readonly #over = new AbortController();
  readonly #shared = new Map<string, unknown>();
  readonly #lanes = new Map<string, ReturnType<typeof limiter>>();
  readonly #overall = limiter(MOST_AT_ONCE);
  readonly #start = steadyNow();
  readonly #budget: number;

  constructor(
    private readonly registry: Registry,
    private readonly watchers: readonly Watcher[],
    private readonly options: CheckOptions,
  ) {
    this.#budget = options.budget ?? Infinity;
    setMaxListeners(0, this.#over.signal);
  }

  async run(): Promise<Check[]> {
    const end = () => this.#over.abort();
    const cancelTimer = this.#budget < Infinity ? after(this.#budget, end) : undefined;
    this.options.signal?.addEventListener('abort', end);
    const checks: Check[] = [];
    const queued: Promise<Check | undefined>[] = [];
    const slow: Watcher[] = [];
    // Immediate checks run first, so that they use up no part of another check's timeout.
    for (const watcher of this.watchers) {
      const kind = kindNamed(watcher.entry.kind);
      const clearance = this.#clearance(watcher, kind);
      if (clearance) {
        const refused = (error: unknown) => this.#timed(watcher, () => Promise.reject(error as Error));
        queued.push(clearance.then(() => this.#queue(watcher, kind), refused));
      } else if (!watcher.facts.isImmediate) slow.push(watcher);
      else if (checks.length % 64 > 0 || this.#elapsed() < this.#budget) {
        const check = this.#immediate(watcher, kind);
        if (check instanceof Promise) queued.push(check);
        else checks.push(check);
      }
    }
    for (const watcher of slow) queued.push(this.#queue(watcher, kindNamed(watcher.entry.kind)));
    const { onCheck } = this.options;
    if (onCheck && queued.length > 0) {
      for (const check of checks) onCheck(check);
      for (const pending of queued) void pending.then((check) => check && onCheck(check));
    }
    for (const check of await Promise.all(queued)) if (check) checks.push(check);
    cancelTimer?.();
    this.options.signal?.removeEventListener('abort', end);
    end();
    return checks;
  }

  #clearance({ entry: { config } }: Watcher, kind: Kind): Promise<void> | undefined {
    if (!kind.paths && !config.cwd) return undefined;
    const { home } = this.registry;
    const files = () => kind.paths?.(config, home) ?? [home.resolve(String(config.cwd))];
    return mountGuardOf({ home, shared: this.#share }).clearance(files);
  }

  #elapsed(): number {
    return steadyNow() - this.#start;
  }

  readonly #share: Context['shared'] = <T>(key: string, make: (over: AbortSignal) => T) => {
    if (!this.#shared.has(key)) this.#shared.set(key, make(this.#over.signal));
    return this.#shared.get(key) as T;
  };

  readonly #findWatcher: Context['findWatcher'] = (id) => this.registry.find(id)?.entry;

  #ask(
    watcher: Watcher,
    kind: Kind,
    signal: AbortSignal,
    timeout: number,
    leaveLane = () => {},
  ): Answer | Promise<Answer> {
    const { entry, armedAt, expiresAt, lastCheckedAt } = watcher;
    const { home } = this.registry;
    const { arming = false, isAsked = arming } = this.options;
    const now = home.world.now();
    const mayBeLast = expiresAt <= now + cadenceOf(watcher) + home.settings.sweep.every;
    return kind.check(entry.config, entry._state?.memory, {
      home,
      now,
      armedAt,
      expiresAt,
      lastCheckedAt: entry._state?.failure ? entry._state.failure.lastGood : lastCheckedAt,
      lateSince: lifeOf(entry).deadline?.was === 'missed' ? lifeOf(entry).deadline?.at : undefined,
      arming,
      repeats: mostEvents(entry) > 1,
      isStillTrue: lifeOf(entry).phase.name === 'true',
      isThorough: isAsked || mayBeLast || (pendingLateAt(watcher) ?? Infinity) <= now,
      timeout,
      signal,
      shared: this.#share,
      leaveLane,
      findWatcher: this.#findWatcher,
      peers: () =>
        this.watchers
          .filter((peer) => peer.entry.kind === entry.kind)
          .map((peer) => ({
            config: peer.entry.config,
            memory: peer.entry._state?.memory,
            armedAt: peer.armedAt,
          })),
    });
  }

  #immediate(watcher: Watcher, kind: Kind): Check | Promise<Check | undefined> {
    const rev = watcher.entry._state?.rev;
    try {
      const result = this.#ask(watcher, kind, this.#over.signal, DEFAULT_TIMEOUT);
      if (result instanceof Promise) return this.#timed(watcher, () => result);
      return { watcher, rev, result: withMaybesJudged(result, watcher, this.registry.home) };
    } catch (error) {
      return { watcher, rev, result: toProblem(error, this.registry.home) };
    }
  }

  #queue(watcher: Watcher, kind: Kind): Promise<Check | undefined> {
    const { name, width } = watcher.facts.lane ?? { name: watcher.entry.kind, width: 32 };
    const timed = (leave?: () => void) =>
      this.#timed(watcher, (signal, timeout) => this.#ask(watcher, kind, signal, timeout, leave));
    if (width === Infinity) return timed();
    const lane = this.#lanes.get(name) ?? limiter(width);
    this.#lanes.set(name, lane);
    return lane((leave) => this.#overall(() => timed(leave)));
  }

  async #timed(
    watcher: Watcher,
    answer: (signal: AbortSignal, timeout: number) => Answer | Promise<Answer>,
  ): Promise<Check | undefined> {
    const over = this.#over.signal;
    if (over.aborted) return undefined;
    const { config, _state: { rev } = {} } = watcher.entry;
    const timeout =
      typeof config.check_timeout === 'string' ? parseDuration(config.check_timeout) : DEFAULT_TIMEOUT;
    const startedAt = this.#elapsed();
    const ask = async (signal: AbortSignal) => {
      try {
        return await answer(signal, Math.min(timeout, this.#budget - startedAt));
      } catch (error) {
        return signal.aborted && !(error instanceof Problem)
          ? timedOut(timeout)
          : toProblem(error, this.registry.home);
      }
    };
    const result = await withDeadline<Answer | Problem>(timeout, ask, () => timedOut(timeout), over);
    if (!over.aborted) return { watcher, rev, result: withMaybesJudged(result, watcher, this.registry.home) };
    // A check that had most of the sweep's time will not finish next time either, so it is reported as a
    // problem. Other unfinished checks are left out.
    if (this.options.signal?.aborted || startedAt > this.#budget / 2) return undefined;
    const problem = new Problem(
      'timeout',
      "the check did not finish before the sweep's deadline",
      'Find out why it is slow, or raise [sweep] deadline.',
    );
    return { watcher, rev, result: problem };
  }
}

/** Checks watchers concurrently, without holding a lock or changing anything. */
export function runChecks(
  registry: Registry,
  watchers: readonly Watcher[],
  options: CheckOptions = {},
): Promise<Check[]> {
  return watchers.length === 0 ? Promise.resolve([]) : new Round(registry, watchers, options).run();
}
