// The summary holds what is still open. This index answers the questions that need the whole journal.

import { batchOf, firstOf, messageName, type WatcherEvent } from '../core/message.js';
import type { Home } from '../home/home.js';
import { clearedBy, needsBatch, type ActionRecord, type JournalRecord } from './journal-records.js';
import { eventsIn } from './journal-summary.js';
import { journalView } from './journal-view.js';

export interface IndexedEvent {
  event: WatcherEvent;
  /** When the event was last raised, put back or reminded of. */
  heardAt: string;
  /** The type of the record that took the event out of the inbox. */
  clearedBy?: string;
  /** The `seq` of the line that raised the event. */
  seq: number;
  /** When the event was last owed to anybody, if a channel with `group` has taken it. */
  readAt?: string;
  /** A waiter has kept the event in the inbox, or somebody has put it back there, so only `ack` clears it. */
  isKept?: boolean;
}

export type PastAction = ActionRecord & { at: string; isUndone?: true };

export class JournalIndex {
  /** Every event by its id, oldest first. */
  readonly events = new Map<string, IndexedEvent>();
  /** The events that each message of several had, by `messageName`. */
  readonly batches = new Map<string, string[]>();
  /** Every action by each of its ids, oldest first. */
  readonly actions = new Map<string, PastAction>();
  readonly usedButtons = new Set<string>();
  /** The ids of the events that were cleared together, oldest first. */
  readonly clearings: (readonly string[])[] = [];
  /** The `seq` of the latest line. */
  seq = 0;
  /** A line has brought back an event that the index did not hold. */
  hasMissed = false;

  apply(record: JournalRecord): void {
    this.seq = Math.max(this.seq, record.seq || 0);
    for (const button of record.buttons ?? []) this.usedButtons.add(button);
    const cleared = clearedBy(record);
    if (cleared.length > 0 && record.type !== 'dropped') this.clearings.push(cleared);
    this.#mark(cleared, { clearedBy: record.type });
    for (const event of eventsIn(record)) this.#open(event, record);
    if (record.type === 'snoozed') this.#open(record.event, record);
    if (record.type === 'settled') this.#mark(record.read ?? [], { readAt: record.at });
    if (record.type === 'printed' && record.kept) this.#mark(record.events, { isKept: true });
    if (record.type === 'unless_answered')
      for (const id of record.events)
        Object.assign(this.events.get(id)?.event ?? {}, { unless: record.doubt });
    if (record.type === 'attempt' && needsBatch(record))
      this.batches.set(messageName(record.message, batchOf(record.events)), record.events);
    if (record.type === 'reopened' && !record.parts)
      this.#free((button) => [' done', ' snooze'].some((use) => button.endsWith(record.event.id + use)));
    if (record.type === 'action') this.#act(record);
  }

  #mark(ids: readonly string[], marks: Partial<IndexedEvent>): void {
    for (const id of ids) Object.assign(this.events.get(id) ?? {}, marks);
  }

  #open(event: WatcherEvent, record: JournalRecord): void {
    const { type, at, seq } = record;
    const heardAt = type === 'restored' ? event.at : at;
    const put = (id: string, given: WatcherEvent, more: Partial<IndexedEvent>) => {
      const known = this.events.get(id);
      this.hasMissed ||= !known;
      this.events.set(id, { event: given, seq, ...known, heardAt, clearedBy: undefined, ...more });
    };
    if (type === 'event') this.events.set(event.id, { event, seq, heardAt: event.at });
    else put(event.id, event, type === 'reopened' ? { event, ...(!record.parts && { isKept: true }) } : {});
    // A reminder keeps its event in the inbox for longer.
    if (event.reminder) put(event.reminder.event, firstOf(event), {});
  }

  #act(action: PastAction): void {
    for (const id of action.ids) this.actions.set(id, action);
    const undone = this.actions.get(action.undoes ?? '');
    if (!undone) return;
    undone.isUndone = true;
    this.#free((button) => undone.buttons?.includes(button) ?? false);
  }

  #free(isFreed: (button: string) => boolean): void {
    for (const button of this.usedButtons) if (isFreed(button)) this.usedButtons.delete(button);
  }
}

const TYPES = [
  'event',
  'ack',
  'printed',
  'settled',
  'dropped',
  'unless_answered',
  'restored',
  'reopened',
  'snoozed',
  'attempt',
  'action',
];
export const indexOf = journalView(
  () => new JournalIndex(),
  (index, record) => index.apply(record),
  TYPES,
);

export const journalIndex = ({ files }: Home) => indexOf(files.journal).view;
