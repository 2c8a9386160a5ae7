// This file ends the watchers, and withdraws the messages, that an `unless` or a closed loop has made unwanted.
import type { UncheckedUnless, WatcherEvent } from '../../core/message.js';
import { hasEnded } from '../../core/phase.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { readableLoops, type Loops } from '../../store/ledger.js';
import type { Registry, Slot } from '../registry/registry.js';
import { cancelWatcher } from './advance.js';
import { supersededBecause, uncheckedUnless } from './unless.js';

export function cancelSuperseded(registry: Registry, loops: Loops = readableLoops(registry.home)): Slot[] {
  const cancelled: Slot[] = [];
  for (const slot of registry.slots) {
    const reason = hasEnded(slot.entry) ? undefined : supersededBecause(slot, registry, loops);
    if (!reason) continue;
    cancelWatcher(registry, slot, reason);
    cancelled.push(slot);
  }
  return cancelled;
}

type Doubtful = WatcherEvent & { unless: UncheckedUnless };

/** The events whose `unless` could not be checked, and that have not yet been sent or printed. */
export function awaitingUnless({ openEvents }: JournalSummary): Doubtful[] {
  return [...openEvents.values()].flatMap(({ event, progress, wasPrinted }) =>
    event.unless?.heldUntil && !event.reminder && !wasPrinted && !progress.some(({ taken }) => taken)
      ? [event as Doubtful]
      : [],
  );
}

/**
 * Settles the events that wait on an `unless`: drops an event if its `unless` has happened after all, and
 * releases the event if the answer is no.
 */
export function settleUnless(registry: Registry, summary: JournalSummary): void {
  const loops = readableLoops(registry.home);
  for (const { id, unless, watchers } of awaitingUnless(summary)) {
    const slot = registry.find(watchers[0]?.id ?? '');
    const reason =
      slot && supersededBecause({ entry: { ...slot.entry, linked_loop: null } }, registry, loops);
    if (slot && reason) {
      cancelWatcher(registry, slot, reason);
      registry.journal({ type: 'dropped', events: [id], reason });
      continue;
    }
    // No answer will come from a watcher that has been cancelled, so the message goes with its doubt.
    const isCancelled = registry.find(unless.id)?.entry.status === 'cancelled';
    const doubt = isCancelled
      ? { ...unless, heldUntil: undefined }
      : uncheckedUnless(unless.id, registry, unless.since);
    if (!doubt?.heldUntil) registry.journal({ type: 'unless_answered', events: [id], doubt });
  }
}
