// This file checks watchers at their own pace, for `wait` and `live`. No check waits for another.

import { setMaxListeners } from 'node:events';
import { SECOND } from '../../core/duration.js';
import { heldUntil } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { groupBy } from '../../core/values.js';
import type { Watcher } from '../../core/watcher.js';
import { kindNamed } from '../../kinds/table.js';
import { Registry } from '../registry/registry.js';
import { State } from '../registry/state.js';
import { commit, previewStep } from './commit.js';
import { withUnlessTargets } from './due.js';
import { Pacer, type Pacing } from './pacer.js';
import { runChecks, type Check } from './run-checks.js';

/** How long a check with no news waits for others, so that one write of the registry saves them all. */
const GATHER = SECOND;
/** How long news waits for the checks that still run, so that what fails together is told together. */
const GATHER_NEWS = 250;

interface Finished {
  check: Check;
  /** The checks of the watcher's `unless` targets, which must be saved first. */
  targets: Check[];
  at: Instant;
}

const laneOf = ({ facts }: Watcher) => facts.lane?.name;

export class Looks {
  readonly #pacers = new Map<string, Pacer>();
  readonly #rounds = new Set<Promise<unknown>>();
  readonly #over = new AbortController();
  #active: readonly Watcher[] = [];
  #finished: Finished[] = [];
  #saveAt = Infinity;
  #running = 0;
  #crash: { error: unknown } | undefined;

  /** `wake` is called when `save` or `startDue` has something new to do. */
  constructor(
    private readonly state: State,
    private readonly wake: () => void,
    private readonly pacing: Pacing = {},
  ) {
    setMaxListeners(0, this.#over.signal);
  }

  /** Whether any check is running or has yet to be saved. */
  get isBusy(): boolean {
    return this.#running + this.#finished.length > 0;
  }

  pacerOf(id: string): Pacer | undefined {
    return this.#pacers.get(id);
  }

  /** Starts the checks that are due among `active`, and returns when there is next something to do. */
  startDue(registry: Registry, active: readonly Watcher[], lastLookAt?: Instant): Instant {
    const now = this.state.home.world.now();
    const paced = this.#paced(active).filter(({ watcher }) => watcher.expiresAt > now);
    const nextLook = ({ watcher, pacer }: (typeof paced)[number]) => pacer.nextLook(watcher, now, lastLookAt);
    let times = paced.map(nextLook);
    if (times.some((time) => time <= now)) {
      const due = paced.filter(
        ({ watcher, pacer }, index) => (times[index] ?? 0) <= now || pacer.mayJoin(watcher, now),
      );
      for (const { watcher, pacer } of due) pacer.begin(watcher, now);
      this.#track(
        this.#round(
          registry,
          due.map(({ watcher }) => watcher),
          now,
        ),
      );
      times = paced.map(nextLook);
    }
    const expiries = paced.flatMap(({ watcher, pacer }) => (pacer.looking ? [] : watcher.expiresAt));
    return [...times, ...expiries].reduce((a, b) => Math.min(a, b), this.#saveAt);
  }

  /** Saves the checks that have ended, if it is time to, and returns them. */
  async save(): Promise<Check[]> {
    if (this.#crash) throw this.#crash.error;
    if (this.#running > 0 && this.state.home.world.now() < this.#saveAt) return [];
    const finished = this.#finished.splice(0);
    this.#saveAt = Infinity;
    const wanted = new Set(
      finished.filter(({ check }) => this.#pacers.get(check.watcher.entry.id)?.isWorthSaving(check)),
    );
    const commitAll = (registry: Registry) =>
      [...groupBy([...wanted], ({ at }) => String(at)).values()].flatMap((group) =>
        commit(
          registry,
          group.flatMap(({ check, targets }) => [check, ...targets]),
          group[0].at,
        ),
      );
    let saved = new Set<Check>();
    try {
      if (wanted.size > 0) saved = new Set(await this.state.change(commitAll));
    } finally {
      const lanes =
        finished.length > 0 ? groupBy(this.#active, (watcher) => laneOf(watcher) ?? '') : undefined;
      for (const each of finished) {
        const { check } = each;
        const how = saved.has(check) ? 'saved' : wanted.has(each) ? 'dropped' : 'skipped';
        this.#pacers
          .get(check.watcher.entry.id)
          ?.end(check, how, lanes?.get(laneOf(check.watcher) ?? '')?.length ?? 1);
      }
    }
    return finished.map(({ check }) => check);
  }

  /** Stops the running checks. What they would have found is found again by whoever checks next. */
  async close(): Promise<void> {
    this.#over.abort();
    for (const pacer of this.#pacers.values()) pacer.close();
    await Promise.all(this.#rounds);
  }

  /** Pairs each watcher with its pacer, and closes the pacers of watchers that have gone. */
  #paced(active: readonly Watcher[]): { watcher: Watcher; pacer: Pacer }[] {
    this.#active = active;
    const ids = new Set(active.map(({ entry }) => entry.id));
    for (const [id, pacer] of this.#pacers) {
      if (ids.has(id) || pacer.looking) continue;
      pacer.close();
      this.#pacers.delete(id);
    }
    return active.map((watcher) => {
      const pacer =
        this.#pacers.get(watcher.entry.id) ?? new Pacer(this.state.home, watcher, this.wake, this.pacing);
      this.#pacers.set(watcher.entry.id, pacer);
      return { watcher, pacer };
    });
  }

  #track(work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => {
        this.#crash = { error };
        this.wake();
      })
      .finally(() => this.#rounds.delete(tracked));
    this.#rounds.add(tracked);
  }

  async #round(registry: Registry, due: Watcher[], at: Instant): Promise<void> {
    // A cached token may have expired since the last check.
    this.state.home.secrets.forget();
    this.#running += due.length;
    const ended = new Set<Check>();
    const onCheck = (check: Check) => {
      if (!ended.has(check)) this.#track(this.#finish(check, registry, at));
      ended.add(check);
    };
    (await runChecks(registry, due, { signal: this.#over.signal, onCheck })).forEach(onCheck);
  }

  async #finish(check: Check, registry: Registry, at: Instant): Promise<void> {
    const { settings, world } = this.state.home;
    const isNews = previewStep(check, at, settings).events.length > 0;
    const mayCheck = (target: Watcher) => target.expiresAt > at && !heldUntil(target, at);
    const unless = isNews ? withUnlessTargets(registry, [check.watcher], mayCheck).slice(1) : [];
    const targets = await runChecks(registry, unless, { signal: this.#over.signal });
    this.#finished.push({ check, targets, at });
    // A file may change again at any moment, and its next check cannot begin before this one is saved.
    const saveAt =
      world.now() + (kindNamed(check.watcher.entry.kind).paths ? 0 : isNews ? GATHER_NEWS : GATHER);
    if (--this.#running === 0 || saveAt < this.#saveAt) this.wake();
    this.#saveAt = Math.min(this.#saveAt, saveAt);
  }
}
