import { hasEnded } from '../../core/phase.js';
import type { Dropped } from '../../core/reports.js';
import { publicEntry, type Entry } from '../../core/watcher.js';
import { releaseEnded } from '../../engine/checking/release.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import { State } from '../../engine/registry/state.js';
import type { Home } from '../../home/home.js';
import { idsOf, requireSlot } from '../../views/names.js';
import { droppedSince, pendingMessages } from '../events/dropped.js';

export interface Cancelled {
  id: string;
  entry: Entry;
  /** The value is false if the watcher had already ended. */
  cancelled: boolean;
  /** The watcher's events that were to be sent, or sent again, and now will not be. */
  dropped: Dropped[];
}

/**
 * Cancels watchers, or none if any name is unknown. An ended watcher is left as it is, so a script may cancel
 * without asking first.
 */
export async function cancelAll(home: Home, names: readonly string[]): Promise<Cancelled[]> {
  const state = new State(home);
  // The names are first resolved without the lock, so that a mistyped id or home creates no files.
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
