import fs from 'node:fs';
import { codeOf, messageOf, UnwritableState } from '../core/errors.js';
import { digest } from '../core/ids.js';
import { formatJson } from '../core/json.js';
import { MAX_RECORD_BYTES } from '../core/limits.js';
import { stamp } from '../core/time.js';
import { canonicalJson } from '../core/values.js';
import { FORMAT } from '../core/watcher.js';
import { saving, type Home } from '../home/home.js';
import { isDanglingLink, readAt, withFile } from '../system/disk.js';
import { readCheckpoint, writeCheckpoint, type Checkpoint, type Position } from './checkpoint.js';
import { linesFrom, parseRecord, tailBefore } from './journal-file.js';
import type { Attempt, JournalRecord, RecordBody } from './journal-records.js';
import { Recovery } from './journal-recovery.js';
import { JournalSummary } from './journal-summary.js';
import { withStateLock } from './lock.js';

const START: Position = { offset: 0, tail: '' };

/** The append-only record of what happened. An event exists from the moment its line is on disk. */
export class Journal {
  summary = new JournalSummary();
  /** Counts the changes to revisions, so that a reader knows when to reconcile its copy of the registry. */
  revisionChanges = 0;
  /** Is called with each new record as the record is read or written. */
  listener: ((record: JournalRecord) => void) | undefined;
  /** A compacted journal is read again from its start, and the records up to this `seq` are then not new. */
  #heardUpTo = -1;
  #position = START;
  #checkpointed = true;
  /** The checkpoint, kept until the first read has shown that the journal still agrees with it. */
  #unconfirmed: Checkpoint | undefined;
  #recovery: Recovery | undefined;
  readonly #file: string;

  constructor(private readonly home: Home) {
    this.#file = home.files.journal;
    this.#unconfirmed = readCheckpoint(home);
    if (this.#unconfirmed) ({ summary: this.summary, position: this.#position } = this.#unconfirmed);
  }

  /** Reads what other processes have appended. */
  catchUp(): void {
    const { summary } = this;
    try {
      withFile(this.#file, 'r', (descriptor) => this.#readOn(descriptor));
    } catch (error) {
      if (!codeOf(error)) throw error;
      if (codeOf(error) !== 'ENOENT')
        throw new UnwritableState(`${this.#file} cannot be read: ${messageOf(error)}`);
      if (isDanglingLink(this.#file))
        throw new UnwritableState(`${this.#file} is a link that leads nowhere.`);
      if (this.#position.offset > 0) this.#startOver();
    }
    this.#unconfirmed = undefined;
    // A reader without the lock cannot mend the journal, but must see what a sweep will.
    if (this.summary !== summary) for (const body of this.#recovery?.records ?? []) this.applyInMemory(body);
  }

  /** Reads the whole journal again, which brings back the revisions that were forgotten. */
  replay(): void {
    this.#position = { offset: 0, tail: 'none' };
    this.catchUp();
  }

  /**
   * Catches up, and repairs the journal. The caller must hold the state lock, which proves that an unfinished
   * last line will never be finished.
   */
  catchUpAndMend(): void {
    this.catchUp();
    this.#mendLastLine();
    const recovered = this.#recovery?.records ?? [];
    this.#recovery = undefined;
    this.append(recovered);
  }

  /**
   * Appends records. The caller must hold the state lock, and must have called `catchUpAndMend` since taking
   * the lock.
   */
  append(bodies: readonly RecordBody[]): void {
    if (bodies.length === 0) return;
    const now = this.home.world.now();
    const [at, first] = [stamp(now), Math.max(this.summary.seq + 1, Math.floor(now))];
    const last = bodies.findLastIndex(({ type }) => type === 'action');
    const text = bodies
      .map((body, index) => ({ v: FORMAT, at, ...body, seq: first + index, more: index < last || undefined }))
      .map((record) => `${formatJson(record, 0)}\n`)
      .join('');
    saving(this.#file, () => this.home.world.disk.append(this.#file, text));
    this.catchUp();
  }

  /** Appends the records that `decide` returns for the current summary, and returns whether there were any. */
  write(decide: (summary: JournalSummary) => RecordBody[]): Promise<boolean> {
    return withStateLock(this.home, () => {
      this.catchUpAndMend();
      const bodies = decide(this.summary);
      this.append(bodies);
      return bodies.length > 0;
    });
  }

  /** Changes the summary as this record would, and writes nothing. */
  applyInMemory(body: RecordBody): void {
    this.summary.apply({ v: FORMAT, at: stamp(this.home.world.now()), ...body, seq: 0 });
    this.#checkpointed = false;
  }

  /**
   * Notes an attempt in the checkpoint alone, so that a channel which stays dead does not fill the journal. If
   * this process dies during the attempt, the next sweep journals it. The caller must hold the sweep lock.
   */
  noteRetry(attempt: Attempt): void {
    this.applyInMemory(attempt);
    this.summary.retrying.set(attempt.channel, attempt);
    this.#writeCheckpoint({ flush: true });
  }

  /** Saves the checkpoint. `trim` drops what later sweeps do not need. The caller must hold the sweep lock. */
  checkpoint(trim?: (summary: JournalSummary) => void): void {
    if (this.#checkpointed) return;
    trim?.(this.summary);
    this.#writeCheckpoint({ flush: false });
    this.#checkpointed = trim !== undefined;
  }

  get size(): number {
    return this.#position.offset;
  }

  /**
   * Replaces the journal by lines that give the same summary. The caller must hold the state lock, and must have
   * called `catchUpAndMend` since taking the lock.
   */
  rewrite(lines: Iterable<string>): void {
    const { files, world } = this.home;
    saving(this.#file, () => {
      fs.rmSync(files.inbox, { force: true });
      // A full disk must not cost the checkpoint, so the checkpoint goes only once the new journal is written.
      world.disk.replace(this.#file, lines, () => fs.rmSync(files.checkpoint, { force: true }));
      withFile(this.#file, 'r', (descriptor) => {
        const offset = fs.fstatSync(descriptor).size;
        this.#position = { offset, tail: tailBefore(descriptor, offset) };
      });
    });
    this.summary.compactedSize = this.size;
    this.#checkpointed = false;
  }

  #writeCheckpoint(options: { flush: boolean }): void {
    const checkpoint = { position: this.#position, summary: this.summary };
    saving(this.home.files.checkpoint, () => writeCheckpoint(this.home, checkpoint, options));
  }

  #readOn(descriptor: number): void {
    if (tailBefore(descriptor, this.#position.offset) !== this.#position.tail) this.#startOver();
    let { offset } = this.#position;
    for (const { text, end } of linesFrom(descriptor, offset)) {
      if (text.trim() !== '') this.#absorb(text);
      offset = end;
    }
    if (offset === this.#position.offset) return;
    this.#position = { offset, tail: tailBefore(descriptor, offset) };
    this.#checkpointed = false;
  }

  #mendLastLine(): void {
    const { offset } = this.#position;
    const length = (fs.statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0) - offset;
    if (length <= 0) return;
    const rest =
      length > MAX_RECORD_BYTES
        ? ''
        : withFile(this.#file, 'r', (file) => readAt(file, offset, length)).toString();
    saving(this.#file, () => {
      const last = parseRecord(rest.slice(rest.lastIndexOf('\n') + 1), this.#file);
      if (last && !last.more) this.home.world.disk.append(this.#file, '\n');
      else fs.truncateSync(this.#file, offset);
    });
    this.catchUp();
  }

  /**
   * Starts again when the file is not the journal that was read before. A rewrite removes the checkpoint first,
   * so a checkpoint that is still the same means that history was lost.
   */
  #startOver(): void {
    const known = this.#unconfirmed;
    if (known && canonicalJson(readCheckpoint(this.home)?.position) === canonicalJson(known.position))
      this.#recovery = new Recovery(known, this.#file);
    this.#heardUpTo = this.summary.seq;
    this.summary = new JournalSummary();
    this.#position = START;
    this.#checkpointed = false;
    this.revisionChanges++;
  }

  #absorb(text: string): void {
    const record = parseRecord(text, this.#file);
    if (record) {
      this.summary.apply(record);
      if ('mark' in record || record.type === 'restored') this.revisionChanges++;
      this.#recovery?.onRecord(record);
      if (record.seq > this.#heardUpTo) this.listener?.(record);
      return;
    }
    const key = `journal:${digest(text.slice(0, 10_000))}`;
    this.summary.unreported.set(key, {
      key,
      category: 'journal',
      detail: `${this.#file} has a damaged line, which was skipped. A message may have been lost or repeated.`,
      fix: 'Compare `watchers list --all` with `watchers inbox`.',
    });
  }
}

/** The journal as it is now, for code that only reads. */
export function readJournal(home: Home): Journal {
  const journal = new Journal(home);
  journal.catchUp();
  return journal;
}
