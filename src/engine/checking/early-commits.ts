import type { Watcher } from '../../core/watcher.js';
import { settledWithin, steadyNow } from '../../system/timers.js';
import type { Registry } from '../registry/registry.js';
import { foresee } from './commit.js';
import { runChecks, type Check } from './run-checks.js';

const BETWEEN_COMMITS = 250;

export interface Pace {
  /** Milliseconds for the whole round. */
  budget: number;
  /** How long what is found may wait for slower checks. Most rounds end sooner, and so save the registry once. */
  patience: number;
  commit(checks: readonly Check[]): Promise<unknown>;
  /** Called while checks still run: once when they first turn out slow, and after each early commit. */
  onEarly(): void;
}

/** Those whose `unless` names no check that is still running, which could yet cancel them. */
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
export async function checkAndCommit(
  registry: Registry,
  due: readonly Watcher[],
  pace: Pace,
): Promise<Check[]> {
  if (due.length === 0) return [];
  const finished: Check[] = [];
  const committed = new Set<Check>();
  const uncommitted = (checks: readonly Check[]) => checks.filter((check) => !committed.has(check));
  const stop = new AbortController();
  const round = runChecks(registry, due, {
    budget: pace.budget,
    signal: stop.signal,
    onCheck: (check) => finished.push(check),
  });

  try {
    for (let wait = pace.patience, isFirst = true; !(await settledWithin(round, wait)); isFirst = false) {
      const running = new Set(due.map(({ entry }) => entry.id));
      for (const { watcher } of finished) running.delete(watcher.entry.id);
      const ready = withoutRunningTarget(uncommitted(finished), running);
      const start = steadyNow();
      const commits = ready.some(
        (check) => foresee(check, registry.now, registry.home.settings).events.length > 0,
      );
      if (commits) {
        await pace.commit(ready);
        for (const check of ready) committed.add(check);
      }
      if (commits || isFirst) pace.onEarly();
      // Saving a very large registry takes a while, and must leave most of the time to the checks.
      wait = Math.max(BETWEEN_COMMITS, 3 * (steadyNow() - start));
    }
  } catch (error) {
    stop.abort();
    throw error;
  }
  const checks = await round;
  const rest = committed.size === 0 ? checks : uncommitted(checks);
  if (rest.length > 0) await pace.commit(rest);
  return checks;
}
