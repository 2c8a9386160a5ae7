// This file ends the watchers, and withdraws the messages, that an `unless` or a closed loop has made unwanted.

import type { NewEvent, UncheckedUnless, WatcherEvent } from '../../core/message.js';
import { hasEnded } from '../../core/phase.js';
import { oneLine } from '../../core/text.js';
import { isOngoing, textOr } from '../../core/watcher.js';
import { commandFor } from '../../home/home.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { readableLoops, type Loops } from '../../store/ledger.js';
import { watcherAddressees } from '../outbox/routes.js';
import type { Registry, Slot } from '../registry/registry.js';
import { cancelWatcher } from './advance.js';
import { supersededBecause, uncheckedUnless } from './unless.js';

/** Nobody expects an ongoing watcher to end, so one that its `unless` cancels says so. */
function farewellOf({ id, entry }: Slot, registry: Registry, loops: Loops): NewEvent | undefined {
  if (!isOngoing(entry) || !supersededBecause({ entry: { ...entry, linked_loop: null } }, registry, loops))
    return undefined;
  const { home } = registry;
  const unless = String(entry.unless);
  const cause = textOr(registry.find(unless)?.entry.title, loops.get(unless)?.title ?? unless);
  const subject = `No longer watched: ${oneLine(textOr(entry.title, id))}`;
  return {
    type: 'custom',
    watchers: [],
    subject,
    advice: [
      subject,
      `Its unless has happened: ${oneLine(cause)}`,
      `To go on: ${commandFor(home, 'renew', id)}`,
    ],
    to: watcherAddressees(entry, home.settings),
  };
}

export function cancelSuperseded(registry: Registry, loops: Loops = readableLoops(registry.home)): Slot[] {
  const cancelled: Slot[] = [];
  for (const slot of registry.slots) {
    const reason = hasEnded(slot.entry) ? undefined : supersededBecause(slot, registry, loops);
    if (!reason) continue;
    const farewell = farewellOf(slot, registry, loops);
    cancelWatcher(registry, slot, reason);
    if (farewell) registry.raise(farewell);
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
