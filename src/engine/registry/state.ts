import type { Home } from '../../home/home.js';
import type { RecordBody } from '../../store/journal-records.js';
import { forgetOldReports } from '../../store/journal-summary.js';
import { Journal } from '../../store/journal.js';
import { removeTextsExcept } from '../../store/kept-texts.js';
import { keepLastGoodConfig } from '../../home/last-good-config.js';
import { withStateLock } from '../../store/lock.js';
import { readRegistry, SavedMeanwhile } from '../../store/registry-file.js';
import { signatureOf } from '../../system/disk.js';
import { stateOf } from './entry.js';
import { forgetRemovedWatchers, reconcile } from './reconcile.js';
import { Registry } from './registry.js';

export interface StateOptions {
  /** Changes are made in memory only. */
  dryRun?: boolean;
  /** Is called with the records of each change, once the change is committed. */
  onChange?(records: readonly RecordBody[]): void;
}

/** The registry and the journal together, and the one path by which they change. */
export class State {
  readonly journal: Journal;
  #kept: { registry: Registry; revisionChanges: number } | undefined;

  constructor(
    readonly home: Home,
    private readonly options: StateOptions = {},
  ) {
    this.journal = new Journal(home);
  }

  /** Reads the current registry, without taking a lock or writing anything. */
  read(): Registry {
    return this.#load(() => this.journal.catchUp());
  }

  /** The registry as the last read or change left it. */
  get latest(): Registry {
    return this.#kept?.registry ?? this.read();
  }

  /** Applies `change` to the registry as it is now, and saves the result. If `change` throws, nothing is saved. */
  async change<T>(change: (registry: Registry) => T): Promise<T> {
    const { result, records } = this.options.dryRun
      ? this.#changeInMemory(change)
      : await withStateLock(this.home, () => this.#changeAndSave(change));
    this.options.onChange?.(records);
    return result;
  }

  /** Saves the journal's summary, without what later sweeps have no use for. The caller must hold the sweep lock. */
  checkpoint(registry: Registry | undefined): void {
    const { world, settings } = this.home;
    this.journal.checkpoint((summary) => {
      // A watcher that was added after the registry was read would look like one that has been removed.
      if (registry?.signature === signatureOf(this.home.files.registry))
        forgetRemovedWatchers(registry, summary);
      summary.hadChannel ||= settings.channels.size > 0;
      forgetOldReports(summary, world.now(), settings.sweep.remindEvery);
    });
  }

  #changeInMemory<T>(change: (registry: Registry) => T) {
    const made = this.latest.recording(change);
    for (const record of made.records) this.journal.applyInMemory(record);
    return made;
  }

  #changeAndSave<T>(change: (registry: Registry) => T) {
    keepLastGoodConfig(this.home);
    let committed: { result: T; records: RecordBody[] } | undefined;
    for (;;) {
      const registry = this.#load(() => this.journal.catchUpAndMend());
      this.#kept = undefined;
      const made = committed ?? registry.recording(change);
      try {
        // An event, or the effect of a reply, is committed once it is journalled. Any other change is committed
        // once the registry is saved.
        if (registry.unjournalled.some(({ type, used }) => type === 'event' || used)) {
          registry.saveRecords(this.journal);
          committed = made;
        }
        // Saving the registry may erase the only sign of a problem that is to be reported once, so such
        // problems are journalled first.
        registry.saveRecords(
          this.journal,
          new Set(registry.unjournalled.filter(({ type }) => type === 'remark' || type === 'vanished')),
        );
        registry.saveFile();
        registry.saveRecords(this.journal);
      } catch (error) {
        if (error instanceof SavedMeanwhile) continue;
        throw error;
      }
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
    const registry = new Registry(this.home, readRegistry(this.home), now);
    // Without the lock, the journal may have grown while the registry was being read.
    catchUp();
    reconcile(registry, this.journal);
    this.#kept = { registry, revisionChanges: this.journal.revisionChanges };
    return registry;
  }
}
