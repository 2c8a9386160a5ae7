import { digest } from '../core/ids.js';
import { count } from '../core/text.js';
import type { Checkpoint } from './checkpoint.js';
import type { JournalRecord, RecordBody } from './journal-records.js';
import { JournalSummary, pack } from './journal-summary.js';

/**
 * Restores all that the checkpoint knew, when the journal no longer has the lines that the checkpoint was made
 * from.
 */
export class Recovery {
  readonly #summary: JournalSummary;
  readonly #knownUpTo: number;
  readonly #loss: string;
  #isDone = false;

  constructor(
    { position, summary }: Checkpoint,
    private readonly file: string,
  ) {
    this.#summary = summary;
    this.#knownUpTo = summary.seq;
    this.#loss = `journal-lost:${digest(JSON.stringify(position))}`;
  }

  /** Takes in each record that the journal does have. Another process may have made the repair already. */
  onRecord(record: JournalRecord): void {
    if (record.type === 'restored' && record.loss === this.#loss) this.#isDone = true;
    else if (record.seq > this.#knownUpTo) this.#summary.apply(structuredClone(record));
  }

  /** The repair, as a single record, so that a crash cannot leave half of it. */
  get records(): RecordBody[] {
    if (this.#isDone) return [];
    const { size } = this.#summary.openEvents;
    const saved =
      size > 0
        ? ` ${count(size, 'message')} that ${size === 1 ? 'was' : 'were'} still owed will be sent.`
        : '';
    this.#summary.unreported.set(this.#loss, {
      key: this.#loss,
      category: 'journal',
      detail: `${this.file} was deleted, cut short or replaced, and some history is gone.${saved}`,
      fix: 'Find out what did it. Compare `watchers list --all` with `watchers inbox`.',
    });
    return [{ type: 'restored', loss: this.#loss, summary: structuredClone(pack(this.#summary)) }];
  }
}
