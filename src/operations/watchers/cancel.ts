import { hasEnded } from '../../core/phase.js';
import type { Dropped } from '../../core/reports.js';
import { publicEntry, type Entry } from '../../core/watcher.js';
import { releaseEnded } from '../../engine/checking/release.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import { State } from '../../engine/registry/state.js';
import type { Home } from '../../store/home.js';
import { droppedSince, pendingMessages } from '../events/dropped.js';
import { idsOf } from '../names.js';
import { requireSlot } from '../watcher-names.js';

export interface Cancelled {
  id: string;
  entry: Entry;
  /** False if it had ended already. */
  cancelled: boolean;
  /** Its events that were to be sent, or sent again, and now will not be. */
  dropped: Dropped[];
}

/** If one name is unknown, none is touched. One that has ended is left as it is, so a script may cancel without asking first. */
export async function cancelAll(home: Home, names: readonly string[]): Promise<Cancelled[]> {
  const state = new State(home);
  // Asked first without the lock, so that a mistyped id or home creates no files.
  const ids = idsOf(state.read(), names);
  const pending = await pendingMessages(state);
  const results = await state.change((registry) =>
    ids.map((id) => {
      const slot = requireSlot(registry, id);
      const cancelled = !hasEnded(slot.entry);
      if (cancelled) cancelWatcher(registry, slot);
      return { slot, cancelled };
    }),
  );
  await releaseEnded(
    home,
    results.map(({ slot }) => slot),
  );
  const dropped = await droppedSince(pending, state);
  return results.map(({ slot, cancelled }) => ({
    id: slot.id,
    entry: publicEntry(slot.entry) as Entry,
    cancelled,
    dropped: dropped.filter(({ watcher }) => watcher === slot.id),
  }));
}

export async function cancel(home: Home, name: string): Promise<Cancelled> {
  return (await cancelAll(home, [name]))[0] as Cancelled;
}
