import { hasEnded } from '../../core/phase.js';
import type { Dropped, LoopReport } from '../../core/reports.js';
import { publicEntry, type Entry } from '../../core/watcher.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import type { State } from '../../engine/registry/state.js';
import { requireNamed, requireSlot } from '../../views/names.js';
import { defineAction, titlesOf, type Commit } from '../action.js';
import { droppedSince, pendingMessages } from '../events/dropped.js';
import { changedLoop } from '../loops/loops.js';

export interface Cancelled {
  id: string;
  /** The watcher's entry, or the loop. */
  entry: Entry | LoopReport;
  /** The value is false if it had already ended. */
  cancelled: boolean;
  /** Its events that were to be sent, or sent again, and now will not be. */
  dropped: Dropped[];
}

export async function cancellation(
  state: State,
  names: readonly string[],
): Promise<Commit<[Cancelled, ...Cancelled[]]>> {
  const commits = new Map<string, Commit<Omit<Cancelled, 'dropped'>>>();
  for (const { slot, loop } of names.map((name) => requireNamed(state.read(), name))) {
    const { id } = slot ?? loop;
    const end =
      loop &&
      (await changedLoop(state, { name: id, status: loop.status === 'open' ? 'cancelled' : loop.status }));
    commits.set(id, (transaction, afterwards) => {
      if (end) return { id, entry: end(transaction, afterwards), cancelled: loop.status === 'open' };
      const current = requireSlot(transaction.registry, id);
      const cancelled = !hasEnded(current.entry);
      cancelWatcher(transaction.registry, current);
      return { id, entry: publicEntry(current.entry) as Entry, cancelled };
    });
  }
  const pending = await pendingMessages(state);
  return (transaction, afterwards) => {
    const results = Array.from(commits.values(), (commit): Cancelled => ({
      ...commit(transaction, afterwards),
      dropped: [],
    }));
    afterwards(async () => {
      for (const dropped of await droppedSince(pending, state))
        results.find(({ id }) => id === dropped.watcher)?.dropped.push(dropped);
    });
    return results as [Cancelled];
  };
}

/**
 * Cancels watchers and loops, or none if any name is unknown. What has ended is left as it is, so a script may
 * cancel without asking first.
 */
export const cancel = defineAction<{ names: readonly string[] }, [Cancelled, ...Cancelled[]]>({
  prepare: (state, { names }) => cancellation(state, names),
  words: (results) =>
    `Cancelled ${titlesOf(results.flatMap(({ entry, cancelled }) => (cancelled ? entry : [])))}`,
  isUndoable: () => true,
});
