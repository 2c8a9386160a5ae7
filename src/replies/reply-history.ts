import { batchOf, firstOf, messageName, type WatcherEvent } from '../core/message.js';
import { endOf, storedLife } from '../core/phase.js';
import type { Code } from '../engine/outbox/codes.js';
import type { Home } from '../home/home.js';
import { allRecords } from '../store/journal-file.js';
import type { JournalRecord, RecordBody } from '../store/journal-records.js';
import { eventsIn, JournalSummary } from '../store/journal-summary.js';

/**
 * What the journal knows of the messages that were replied to. The whole journal is read, which is fine since
 * few sweeps have a reply.
 */
export class ReplyHistory {
  readonly used = new Set<string>();
  /**
   * The last record that each tap or reply caused, by its `used` name. A crash may have cut off the records
   * that should follow.
   */
  readonly effects = new Map<string, RecordBody>();
  readonly acknowledged = new Set<string>();
  /** The ids of the events that each message was about, by `messageName`. */
  readonly #ids = new Map<string, string[]>();
  readonly #events = new Map<string, WatcherEvent>();

  constructor({ files }: Home, { answerable, revisions }: JournalSummary, codes: readonly Code[]) {
    // A tap renews all that an `expiring` notice names, so the user cancels first those that are to go.
    const isLetGo = ({ type, watchers: [watcher] }: WatcherEvent) =>
      type === 'expiring' &&
      endOf(storedLife({ _state: revisions.get(watcher?.id ?? '')?.state })) === 'cancelled';
    for (const { message, batch } of codes) {
      const name = messageName(message, batch);
      const known = [...answerable].flatMap(([id, { names }]) => (names.includes(name) ? id : []));
      this.#ids.set(name, known.length > 0 || batch ? known : [message]);
    }
    for (const record of allRecords(files.journal)) this.#onRecord(record);
    const wanted = new Set([...this.#ids.values()].flat());
    for (const record of allRecords(files.journal, ['event', 'restored']))
      for (const event of eventsIn(record))
        if (wanted.has(event.id) && !event.lists && !isLetGo(firstOf(event)))
          this.#events.set(event.id, firstOf(event));
  }

  #onRecord(record: JournalRecord): void {
    if (record.used) {
      this.used.add(record.used);
      this.effects.set(record.used, record);
    }
    if (record.type === 'ack') for (const id of record.events) this.acknowledged.add(id);
    // A maybe that is confirmed is open again, as a trigger.
    if (record.type === 'event' || record.type === 'reopened') this.acknowledged.delete(record.event.id);
    if (!('message' in record) || record.events.length < 2) return;
    const name = messageName(record.message, batchOf(record.events));
    if (this.#ids.has(name)) this.#ids.set(name, record.events);
  }

  eventsOf({ message, batch }: Code): WatcherEvent[] {
    return this.#ids.get(messageName(message, batch))?.flatMap((id) => this.#events.get(id) ?? []) ?? [];
  }
}
