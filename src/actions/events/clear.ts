import type { Transaction } from '../../engine/registry/transaction.js';
import { journalIndex } from '../../store/journal-index.js';

/** Takes the events that are not cleared yet out of the inbox, and returns those. */
export function clearEvents(transaction: Transaction, ids: readonly string[]): string[] {
  const known = journalIndex(transaction.home).events;
  const isOpen = (id: string) =>
    !known.get(id)?.clearedBy ||
    transaction.summary.openEvents.has(id) ||
    transaction.summary.toRemind.has(id);
  const events = ids.filter(isOpen);
  if (events.length > 0) transaction.journal({ type: 'ack', events });
  return events;
}
