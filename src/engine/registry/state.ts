import { isObject } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import { keepLastGoodConfig } from '../../home/last-good-config.js';
import type { Images, RecordBody } from '../../store/journal-records.js';
import { forgetOldReports } from '../../store/journal-summary.js';
import { Journal } from '../../store/journal.js';
import { removeTextsExcept, saveKeptTexts } from '../../store/kept-texts.js';
import { readLedger, writeLedger } from '../../store/ledger.js';
import { withStateLock } from '../../store/lock.js';
import { readRegistry, SavedMeanwhile } from '../../store/registry-file.js';
import { signatureOf } from '../../system/disk.js';
import { asOfRevision } from '../lifecycle/bookkeeping.js';
import { stateOf } from './entry.js';
import { forgetRemovedWatchers, reconcile } from './reconcile.js';
import { Registry, type Slot } from './registry.js';
import { putImages, Transaction } from './transaction.js';

export interface StateOptions {
  /** Changes are made in memory only. */
  dryRun?: boolean;
  /** Is called with the records of each change, once the change is committed. */
  onChange?(records: readonly RecordBody[]): void;
}

/** The registry, the ledger and the journal together, and the one path by which they change. */
export class State {
  readonly journal: Journal;
  #kept: { registry: Registry; revisionChanges: number } | undefined;

  constructor(
    readonly home: Home,
    private readonly options: StateOptions = {},
  ) {
    this.journal = new Journal(home);
  }

  get isDryRun(): boolean {
    return this.options.dryRun ?? false;
  }

  /** Reads the current registry, without taking a lock or writing anything. */
  read(): Registry {
    return this.#load(() => this.journal.catchUp());
  }

  /** The registry as the last read or change left it. */
  get latest(): Registry {
    return this.#kept?.registry ?? this.read();
  }

  /** Finds an entry in the registry as it was last read, and reads nothing. */
  findIfRead(id: string): Slot | undefined {
    return this.#kept?.registry.find(id);
  }

  /** Runs `change` on the files as they are now, and saves the result. If `change` throws, nothing is saved. */
  async transact<T>(change: (transaction: Transaction) => T): Promise<T> {
    const { result, records } = this.options.dryRun
      ? this.#changeInMemory(change)
      : await withStateLock(this.home, () => this.#changeAndSave(change));
    this.options.onChange?.(records);
    return result;
  }

  change<T>(change: (registry: Registry) => T): Promise<T> {
    return this.transact(({ registry }) => change(registry));
  }

  /** Whether the ledger's file lacks a change whose process died. The next transaction saves that change. */
  get isLedgerBehind(): boolean {
    return this.#unsaved('ledger') !== undefined;
  }

  /** Saves the journal's summary, without what later sweeps have no use for. The caller must hold the sweep lock. */
  checkpoint(registry: Registry | undefined): void {
    const { world, settings } = this.home;
    this.journal.checkpoint((summary) => {
      // A watcher that was added after the registry was read would look like one that has been removed.
      if (registry?.signature === signatureOf(this.home.files.registry))
        forgetRemovedWatchers(registry, summary);
      if (!this.#unsaved('registry') && !this.#unsaved('ledger')) summary.unsaved = null;
      summary.hadChannel ||= settings.channels.size > 0;
      forgetOldReports(summary, world.now(), settings.sweep.remindEvery);
    });
  }

  #changeInMemory<T>(change: (transaction: Transaction) => T) {
    const transaction = new Transaction(this.home, this.journal.summary, () => this.latest);
    const made = { result: change(transaction), records: transaction.changes };
    for (const record of made.records) this.journal.applyInMemory(record);
    return made;
  }

  /** The changes of an action that was journalled, if its process died before it had replaced this file. */
  #unsaved(file: 'registry' | 'ledger'): Images | undefined {
    const { unsaved } = this.journal.summary;
    return unsaved?.over?.[file] && unsaved.over[file] === signatureOf(this.home.files[file])
      ? unsaved
      : undefined;
  }

  #begin(): Transaction {
    this.journal.catchUpAndMend();
    const loops = this.#unsaved('ledger')?.loops;
    if (loops) {
      const ledger = readLedger(this.home);
      putImages(ledger.loops, loops);
      writeLedger(this.home, ledger);
    }
    return new Transaction(this.home, this.journal.summary, () => {
      const registry = this.#load(() => {});
      this.#kept = undefined;
      return registry;
    });
  }

  #changeAndSave<T>(change: (transaction: Transaction) => T) {
    keepLastGoodConfig(this.home);
    let committed: { result: T; records: RecordBody[] } | undefined;
    for (;;) {
      const transaction = this.#begin();
      const made = committed ?? { result: change(transaction), records: transaction.changes };
      const registry = committed || this.#unsaved('registry') ? transaction.registry : transaction.opened;
      const append = (records: RecordBody[]) => {
        for (const record of records) if ('mark' in record) saveKeptTexts(this.home, record.mark?.state);
        this.journal.append(records);
      };
      const appendAll = () => append([...(registry?.takeRecords() ?? []), ...transaction.records.splice(0)]);
      try {
        // An event, and an action that the journal can finish, is committed once it is journalled. Any other change
        // is committed once its file is saved.
        if (
          transaction.changes.some(
            (each) => each.type === 'event' || (each.type === 'action' && each.images?.over),
          )
        ) {
          appendAll();
          committed = made;
        }
        // Saving the registry may erase the only sign of a problem that is to be reported once, so such
        // problems are journalled first.
        append(registry?.takeRecords(({ type }) => type === 'remark' || type === 'vanished') ?? []);
        registry?.saveFile();
        transaction.saveLedger();
        appendAll();
      } catch (error) {
        if (error instanceof SavedMeanwhile) continue;
        throw error;
      }
      if (!registry) return made;
      this.#kept = { registry, revisionChanges: this.journal.revisionChanges };
      if (registry.hasNewTexts) this.#removeOldTexts(registry);
      return made;
    }
  }

  /** A page with a clock has a new text at every check, which would fill the disk of a user who never prunes. */
  #removeOldTexts(registry: Registry): void {
    registry.hasNewTexts = false;
    const states = [
      ...registry.slots.map(({ entry }) => stateOf(entry)),
      ...Array.from(this.journal.summary.revisions.values(), ({ state }) => state),
    ];
    removeTextsExcept(this.home, states, { keepsSpare: true });
  }

  #load(catchUp: () => void): Registry {
    const now = this.home.world.now();
    catchUp();
    const kept = this.#kept;
    if (
      kept?.revisionChanges === this.journal.revisionChanges &&
      kept.registry.signature === signatureOf(this.home.files.registry)
    ) {
      kept.registry.now = now;
      return kept.registry;
    }
    const file = readRegistry(this.home);
    // Without the lock, the journal may have grown while the registry was being read.
    catchUp();
    const { unsaved, revisions } = this.journal.summary;
    if (unsaved?.over?.registry === file.signature) {
      const whole = unsaved.entries.map(({ id, after }) => ({
        id,
        after:
          after &&
          asOfRevision(
            after,
            revisions.get(id),
            file.entries.find((each) => isObject(each) && each.id === id),
          ),
      }));
      putImages(file.entries, whole);
      file.needsSaving = true;
    }
    const registry = new Registry(this.home, file, now, this.journal);
    reconcile(registry, this.journal);
    this.#kept = { registry, revisionChanges: this.journal.revisionChanges };
    return registry;
  }
}

const readers = new WeakMap<Home, State>();

/** The state for code that only reads. The views of one request share it, and so validate the registry once. */
export function sharedState(home: Home): State {
  if (!readers.has(home)) readers.set(home, new State(home));
  return readers.get(home) as State;
}
