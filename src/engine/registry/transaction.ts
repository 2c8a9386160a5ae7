import fs from 'node:fs';
import { formatJson, parseJson } from '../../core/json.js';
import type { Loop } from '../../core/loop.js';
import { raised, type NewEvent } from '../../core/message.js';
import type { Instant } from '../../core/time.js';
import { isObject } from '../../core/values.js';
import type { Home } from '../../home/home.js';
import type { Image, RecordBody } from '../../store/journal-records.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { readLedger, writeLedger, type Ledger } from '../../store/ledger.js';
import type { Registry } from './registry.js';

/**
 * One change to the registry, the ledger and the journal, under the state lock. Each file is read only when it is
 * asked for, so that a damaged file stops only what needs that file.
 */
export class Transaction {
  readonly now: Instant;
  /** The records that come with no change to an entry. They follow those of the registry. */
  readonly records: RecordBody[] = [];
  /** The registry, once it has been read. */
  opened: Registry | undefined;
  /** How many of the registry's records are from reconciling, and not from this transaction. */
  #reconciled = 0;
  #ledger: { now: Ledger; former: Map<string, string> } | undefined;
  /** The id of the action that this transaction takes back. */
  undoes: string | undefined;

  constructor(
    readonly home: Home,
    readonly summary: JournalSummary,
    private readonly open: () => Registry,
  ) {
    this.now = home.world.now();
  }

  get registry(): Registry {
    return this.#openRegistry();
  }

  #openRegistry(): Registry {
    if (this.opened) return this.opened;
    const registry = (this.opened = this.open());
    this.#reconciled = registry.unjournalled.length;
    registry.formers = new Map();
    return registry;
  }

  /** The ledger's loops, to be changed in place. */
  get loops(): Loop[] {
    if (!this.#ledger) {
      const { ledger, lastGoodLedger } = this.home.files;
      // Reconciling sets the last good copy of a lost ledger aside, before a new ledger replaces that copy.
      if (!fs.existsSync(ledger) && fs.existsSync(lastGoodLedger)) this.#openRegistry();
      const now = readLedger(this.home);
      this.#ledger = { now, former: new Map(now.loops.map((loop) => [loop.id, formatJson(loop, 0)])) };
    }
    return this.#ledger.now.loops;
  }

  journal(...records: RecordBody[]): void {
    this.records.push(...records);
  }

  /** Raises an event that comes with no change to a watcher, and returns the event's id. */
  raise(content: NewEvent): string {
    const event = raised(content, this.now);
    this.journal({ type: 'event', event });
    return event.id;
  }

  /** The records of this transaction's own changes. */
  get changes(): RecordBody[] {
    return [...(this.opened?.unjournalled.slice(this.#reconciled) ?? []), ...this.records];
  }

  /** Each loop that has changed, as it was and as it is. */
  get changedLoops(): Omit<Image<Loop>, 'left'>[] {
    if (!this.#ledger) return [];
    const { now, former } = this.#ledger;
    const current = new Map(now.loops.map((loop) => [loop.id, loop]));
    return [...new Set([...former.keys(), ...current.keys()])].flatMap((id) => {
      const [was, after] = [former.get(id), current.get(id)];
      if (was === (after && formatJson(after, 0))) return [];
      return { id, before: was === undefined ? undefined : (parseJson(was, 'a loop') as Loop), after };
    });
  }

  saveLedger(): void {
    if (this.#ledger && this.changedLoops.length > 0) writeLedger(this.home, this.#ledger.now);
  }
}

/** Puts each image's `after` in the place of the item that has its id. */
export function putImages<T>(items: T[], images: readonly { id: string; after?: T }[]): void {
  for (const { id, after } of images) {
    const index = items.findIndex((item) => isObject(item) && item.id === id);
    items.splice(index === -1 ? items.length : index, 1, ...(after ? [structuredClone(after)] : []));
  }
}
