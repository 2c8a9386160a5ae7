// A sweep is one tick of everything. `live`, a waiter and a job's attendant each tick what woke them.

import { DamagedState } from '../core/errors.js';
import type { Watcher } from '../core/watcher.js';
import { commitThrottled } from '../engine/checking/commit.js';
import { checkAndCommit, type Pace } from '../engine/checking/early-commits.js';
import type { Looks } from '../engine/checking/looks.js';
import type { Check } from '../engine/checking/run-checks.js';
import { announceExpiries, passTime } from '../engine/lifecycle/advance.js';
import { noticeLoops } from '../engine/lifecycle/loop-notices.js';
import { awaitingUnless, cancelSuperseded, settleUnless } from '../engine/lifecycle/supersede.js';
import { supersededBecause } from '../engine/lifecycle/unless.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import type { State } from '../engine/registry/state.js';
import { stopEndedJobs } from '../kinds/job.js';
import { readableLoops, type Loops } from '../store/ledger.js';

export interface Scope {
  /** The watchers that the tick is about. Without this, the tick is about all of them, and about the ledger too. */
  covers?: (slot: Slot) => boolean;
  /** The checks of a process that stays, which run on between its ticks. */
  looks?: Looks;
  /** The watchers to check now, and to wait for. */
  due?(registry: Registry): Watcher[] | Promise<Watcher[]>;
  pace?: Pace;
  /** Sends what is owed. A damaged registry stops the checks, but not this. */
  send?(): Promise<unknown>;
}

export interface Ticked {
  registry: Registry;
  due: Watcher[];
  checks: Check[];
}

/** Ends what is over, and raises the notices that come with time. */
async function expire(state: State, { covers, looks }: Scope): Promise<void> {
  const { home, journal } = state;
  if (!covers)
    return state.change((registry) => {
      const loops = readableLoops(home);
      cancelSuperseded(registry, loops);
      passTime(registry);
      announceExpiries(registry);
      commitThrottled(registry);
      noticeLoops(registry, loops, journal.summary);
    });
  // A process that ticks many times a second takes the lock only if there is something to end.
  let loops: Loops | undefined;
  const overIn = (registry: Registry) =>
    registry.slots.filter((slot) => {
      const { watcher, entry, id } = slot;
      if (!watcher || !covers(slot) || looks?.pacerOf(id)?.looking) return false;
      const isLinked = entry.unless ?? entry.linked_loop;
      return (
        watcher.expiresAt <= registry.now ||
        (isLinked && supersededBecause(slot, registry, (loops ??= readableLoops(home))))
      );
    });
  if (overIn(state.read()).length === 0) return;
  await state.change((registry) => {
    cancelSuperseded(registry);
    passTime(registry, overIn(registry));
  });
}

/** Reconciles, expires, checks, commits and sends. Reading the registry is what reconciles it with the journal. */
export async function tick(state: State, scope: Scope): Promise<Ticked> {
  const { home, journal } = state;
  const { covers, looks, pace } = scope;
  let ticked: Ticked | DamagedState;
  try {
    const saved = (await looks?.save()) ?? [];
    await expire(state, scope);
    const due = (await scope.due?.(state.latest)) ?? [];
    const checks = await checkAndCommit(state, due, pace);
    if (!covers && awaitingUnless(journal.summary).length > 0)
      await state.change((registry) => settleUnless(registry, journal.summary));
    ticked = { registry: state.latest, due, checks: saved.concat(checks) };
    if (!state.isDryRun)
      await stopEndedJobs(
        home,
        ticked.registry.slots.filter((slot) => covers?.(slot) ?? true),
      );
  } catch (error) {
    if (!(error instanceof DamagedState)) throw error;
    ticked = error;
  }
  await scope.send?.();
  if (ticked instanceof DamagedState) throw ticked;
  return ticked;
}
