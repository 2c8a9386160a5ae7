import type { Instant } from '../../core/time.js';
import type { Watcher } from '../../core/watcher.js';
import { settledWithin, steadyNow } from '../../system/timers.js';
import type { State } from '../registry/state.js';
import { commit, previewStep } from './commit.js';
import { runChecks, type Check } from './run-checks.js';

const BETWEEN_COMMITS = 250;

export interface Pace {
  /** The time allowed for the whole round, in milliseconds. */
  budget: number;
  /**
   * How long finished checks may wait for slower checks before they are committed. Most rounds end sooner, and
   * so save the registry once.
   */
  flushAfterMs: number;
  /** The time from which the watchers' next checks are counted. */
  startedAt: Instant;
  /** Is called while checks still run: once when the round first turns out slow, and after each early commit. */
  onEarly(): void;
}

/**
 * Leaves out each finished check whose `unless` chain leads to a running check, which could still cancel its
 * watcher.
 */
function withoutRunningTarget(finished: readonly Check[], running: ReadonlySet<string>): Check[] {
  const targetOf = new Map(finished.map(({ watcher: { entry } }) => [entry.id, entry.unless]));
  return finished.filter(({ watcher: { entry } }) => {
    const seen = new Set<string>();
    for (let target = entry.unless; target && !seen.has(target); target = targetOf.get(target)) {
      if (running.has(target)) return false;
      seen.add(target);
    }
    return true;
  });
}

/** Checks watchers and commits their answers, without letting a slow check hold back what the others found. */
export async function checkAndCommit(state: State, due: readonly Watcher[], pace?: Pace): Promise<Check[]> {
  if (due.length === 0) return [];
  const registry = state.latest;
  const { budget, flushAfterMs = Infinity, startedAt = registry.now } = pace ?? {};
  const save = (checks: readonly Check[]) => state.change((current) => commit(current, checks, startedAt));
  const finished: Check[] = [];
  const committed = new Set<Check>();
  const uncommitted = (checks: readonly Check[]) => checks.filter((check) => !committed.has(check));
  const stop = new AbortController();
  const round = runChecks(registry, due, {
    budget,
    signal: stop.signal,
    onCheck: (check) => finished.push(check),
  });

  try {
    for (let wait = flushAfterMs, isFirst = true; !(await settledWithin(round, wait)); isFirst = false) {
      const running = new Set(due.map(({ entry }) => entry.id));
      for (const { watcher } of finished) running.delete(watcher.entry.id);
      const ready = withoutRunningTarget(uncommitted(finished), running);
      const start = steadyNow();
      const commits = ready.some(
        (check) => previewStep(check, registry.now, registry.home.settings).events.length > 0,
      );
      if (commits) {
        await save(ready);
        for (const check of ready) committed.add(check);
      }
      if (commits || isFirst) pace?.onEarly();
      // Saving a very large registry takes a while, and must leave most of the time to the checks.
      wait = Math.max(BETWEEN_COMMITS, 3 * (steadyNow() - start));
    }
  } catch (error) {
    stop.abort();
    throw error;
  }
  const checks = await round;
  const rest = committed.size === 0 ? checks : uncommitted(checks);
  if (rest.length > 0) await save(rest);
  return checks;
}
