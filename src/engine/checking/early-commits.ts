import { Problem } from '../../core/errors.js';
import type { Watcher } from '../../core/watcher.js';
import { settledWithin, steadyNow } from '../../system/timers.js';
import type { Registry } from '../registry/registry.js';
import { isNews } from './commit.js';
import { type Check, runChecks } from './run-checks.js';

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
function withoutRunningRival(finished: readonly Check[], running: ReadonlySet<string>): Check[] {
  const rivalOf = new Map(finished.map(({ watcher: { entry } }) => [entry.id, entry.unless]));
  return finished.filter(({ watcher: { entry } }) => {
    const seen = new Set<string>();
    for (let rival = entry.unless; rival && !seen.has(rival); rival = rivalOf.get(rival)) {
      if (running.has(rival)) return false;
      seen.add(rival);
    }
    return true;
  });
}

const hasNews = ({ watcher, result }: Check, now: number) =>
  !(result instanceof Problem) && isNews(watcher, result, now);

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
      const ready = withoutRunningRival(uncommitted(finished), running);
      const start = steadyNow();
      const commits = ready.some((check) => hasNews(check, registry.now));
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
