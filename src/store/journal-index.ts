// The summary holds what is still open. This index answers the questions that need the whole journal.

import { batchOf, firstOf, messageName, type WatcherEvent } from '../core/message.js';
import type { Home } from '../home/home.js';
import { clearedBy, type ActionRecord, type JournalRecord } from './journal-records.js';
import { eventsIn } from './journal-summary.js';
import { journalView } from './journal-view.js';

export interface IndexedEvent {
  event: WatcherEvent;
  /** When the event was last raised, put back or reminded of. */
  heardAt: string;
  /** The type of the record that took the event out of the inbox. */
  clearedBy?: string;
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

  apply(record: JournalRecord): void {
    for (const button of record.buttons ?? []) this.usedButtons.add(button);
    const cleared = clearedBy(record);
    if (cleared.length > 0 && record.type !== 'dropped') this.clearings.push(cleared);
    for (const id of cleared) Object.assign(this.events.get(id) ?? {}, { clearedBy: record.type });
    for (const event of eventsIn(record))
      this.#open(event, record.type === 'reopened' ? record.at : event.at);
    if (record.type === 'snoozed' && this.events.get(record.event.id)?.clearedBy)
      this.#open(record.event, record.at);
    if (record.type === 'unless_answered')
      for (const id of record.events)
        Object.assign(this.events.get(id)?.event ?? {}, { unless: record.doubt });
    if (record.type === 'attempt' && record.events.length > 1)
      this.batches.set(messageName(record.message, batchOf(record.events)), record.events);
    if (record.type === 'reopened' && !record.parts)
      this.#free((button) => [' done', ' snooze'].some((use) => button.endsWith(record.event.id + use)));
    if (record.type === 'action') this.#act(record);
  }

  #open(event: WatcherEvent, heardAt: string): void {
    this.events.set(event.id, { event, heardAt });
    // A reminder keeps its event in the inbox for longer.
    const about = event.reminder?.event;
    if (about) this.events.set(about, { event: this.events.get(about)?.event ?? firstOf(event), heardAt });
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
  'dropped',
  'unless_answered',
  'restored',
  'reopened',
  'snoozed',
  'attempt',
  'action',
];
const indexOf = journalView(
  () => new JournalIndex(),
  (index, record) => index.apply(record),
  TYPES,
);

export const journalIndex = ({ files }: Home) => indexOf(files.journal);
