import type { Home } from '../store/home.js';
import { Journal } from '../store/journal.js';
import { withStateLock } from '../store/lock.js';
import { readRegistry, refreshLastGood, SavedMeanwhile, writeRegistry } from '../store/registry.js';
import { signatureOf } from '../system/disk.js';
import { Draft } from './draft.js';
import { reconcile } from './reconcile.js';

/** The registry and the journal together, and the one path by which they change. */
export class State {
  readonly journal: Journal;
  #kept: { draft: Draft; markChanges: number } | undefined;

  constructor(readonly home: Home) {
    this.journal = new Journal(home);
  }

  /** How things stand, without taking a lock or writing anything. */
  read(): Draft {
    return this.#load(() => this.journal.catchUp());
  }

  /** Applies `change` to the registry as it is now, and saves the result. If `change` throws, nothing is saved. */
  change<T>(change: (draft: Draft) => T): Promise<T> {
    return withStateLock(this.home, () => {
      let committed: { result: T } | undefined;
      for (;;) {
        const draft = this.#load(() => this.journal.catchUpAndMend());
        this.#kept = undefined;
        const result = committed ? committed.result : change(draft);
        try {
          // An event counts from the moment it is journalled. Any other change counts once the registry has it.
          if (draft.records.some(({ type }) => type === 'event')) {
            this.journal.append(draft.records.splice(0));
            committed = { result };
          }
          if (draft.changed) writeRegistry(this.home, draft.file);
          else refreshLastGood(this.home, draft.file);
          this.journal.append(draft.records.splice(0));
        } catch (error) {
          if (error instanceof SavedMeanwhile) continue;
          throw error;
        }
        draft.changed = false;
        this.#kept = { draft, markChanges: this.journal.markChanges };
        return result;
      }
    });
  }

  #load(catchUp: () => void): Draft {
    const now = this.home.world.now();
    catchUp();
    const kept = this.#kept;
    if (
      kept?.markChanges === this.journal.markChanges &&
      kept.draft.file.signature === signatureOf(this.home.files.registry)
    ) {
      kept.draft.now = now;
      return kept.draft;
    }
    const draft = new Draft(this.home, readRegistry(this.home), now);
    // Without the lock, the journal may have grown while the registry was being read.
    catchUp();
    reconcile(draft, this.journal);
    this.#kept = { draft, markChanges: this.journal.markChanges };
    return draft;
  }
}
