import fs from 'node:fs';
import { refusalOf, UserError } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { raised, type MessageWatcher, type NewEvent, type OpenProblem } from '../../core/message.js';
import { hasEnded } from '../../core/phase.js';
import { quoted } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson, isObject, type JsonObject } from '../../core/values.js';
import { publicEntry, textOr, type StoredEntry, type Watcher } from '../../core/watcher.js';
import { saving, type Home } from '../../home/home.js';
import { projectOf } from '../../home/project.js';
import { factsOf } from '../../kinds/table.js';
import { reportOnce, type Change, type RecordBody, type Revision } from '../../store/journal-records.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { saveKeptTexts } from '../../store/kept-texts.js';
import { refreshLastGoodLedger } from '../../store/ledger.js';
import { refreshLastGood, writeRegistry, type RegistryFile } from '../../store/registry-file.js';
import { clearKilledSave } from '../../system/disk.js';
import { ownState, withRevision } from '../lifecycle/bookkeeping.js';
import { createdAtOf, keysThatDiffer, stateOf, type LooseEntry } from './entry.js';
import { checkTimesOf, toWatcher } from './validate.js';

/** One position in the registry's array. Its entry may be anything that somebody wrote there. */
export interface Slot {
  readonly entry: Readonly<LooseEntry>;
  /** The entry's id. An entry with no id is named by its position, such as "#3". */
  id: string;
  /** The key of the entry's revisions in the journal. */
  key: string;
  /** The parsed watcher, if the entry is active and valid. */
  watcher: Watcher | undefined;
  /** Why the entry is invalid, if it is invalid and has not ended. */
  problem: string | undefined;
}

/**
 * Makes an entry's revision for the journal. The last reading is left out, since the next check repeats it and
 * it would make each line long.
 */
export function revisionOf({ entry, key }: Slot): Revision {
  const { seen: _seen, readings: _readings, uptime: _uptime, failure: _failure, ...kept } = ownState(entry);
  const state = structuredClone(kept);
  const watched =
    state.added && !hasEnded(entry)
      ? { title: textOr(entry.title, ''), escalate: textOr(entry.escalate, '') }
      : undefined;
  return {
    key,
    born: createdAtOf(entry),
    state,
    armed_at: entry.armed_at,
    expires_at: entry.expires_at,
    watched,
  };
}

export function identityOf({
  entry,
  id,
}: Slot): Pick<MessageWatcher, 'id' | 'title' | 'escalate' | 'linked_loop' | 'url' | 'project'> {
  return {
    id,
    title: textOr(entry.title, id),
    escalate: textOr(entry.escalate, ''),
    linked_loop: textOr(entry.linked_loop, null),
    url: (isObject(entry.config) && factsOf(entry).link) || null,
    ...(projectOf(entry) && { project: projectOf(entry) }),
  };
}

/** The registry in memory. Each method that changes it also records what `State` must then save. */
export class Registry {
  #slots: Slot[] = [];
  #records: RecordBody[] = [];
  #changed = false;
  /** A text has been saved, so an older one may no longer be needed. */
  hasNewTexts = false;
  /** While this is set, it collects each revised entry as it was at first. A new entry was undefined. */
  formers: Map<string, LooseEntry | undefined> | undefined;
  readonly #toSetAside: [file: string, to: string][] = [];
  readonly #file: RegistryFile;
  readonly #byKey = new Map<string, Slot>();

  constructor(
    readonly home: Home,
    file: RegistryFile,
    public now: Instant,
    private readonly log: { readonly summary: JournalSummary },
  ) {
    this.#file = file;
    this.#changed = file.needsSaving;
    for (const value of file.entries) this.#place(value);
  }

  get summary(): JournalSummary {
    return this.log.summary;
  }

  get slots(): readonly Slot[] {
    return this.#slots;
  }

  /** The signature of the file as it was read or last saved. */
  get signature(): string {
    return this.#file.signature;
  }

  get savedAt(): Instant {
    return this.#file.savedAt;
  }

  get unjournalled(): readonly RecordBody[] {
    return this.#records;
  }

  #place(value: unknown): Slot {
    const entry: Slot['entry'] = isObject(value) ? value : {};
    const ownId = textOr(typeof entry.id === 'number' ? String(entry.id) : entry.id, undefined);
    const name = ownId ?? `#${digest(canonicalJson([entry.title, entry.kind, entry.config]))}`;
    const key = this.#byKey.has(name) ? `${name}\n${this.slots.length}` : name;
    const slot: Slot = {
      entry,
      id: ownId ?? `#${this.slots.length + 1}`,
      key,
      watcher: undefined,
      problem: undefined,
    };
    this.#byKey.set(key, slot);
    this.#slots.push(slot);
    return slot;
  }

  find(key: string): Slot | undefined {
    return this.#byKey.get(key);
  }

  /**
   * Replaces an invalid entry with its corrected form, if that form is valid. The correction may give the entry
   * an id.
   */
  mend(slot: Slot, readable: LooseEntry): void {
    if (!hasEnded(readable) && refusalOf(() => toWatcher(readable, this.home.settings, this.now))) return;
    this.update(slot, readable);
    if (readable.id === undefined || readable.id === slot.id) return;
    this.#byKey.delete(slot.key);
    slot.id = slot.key = readable.id;
    this.#byKey.set(slot.key, slot);
  }

  /** Brings `watcher` and `problem` in line with the entry. */
  validate(slot: Slot): void {
    slot.watcher = slot.problem = undefined;
    if (hasEnded(slot.entry)) return;
    try {
      if (slot.key.startsWith(`${slot.id}\n`))
        throw new UserError(`id ${quoted(slot.id)} is used by an earlier entry too. Give this one another.`);
      slot.watcher = toWatcher(slot.entry, this.home.settings, this.now);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      slot.problem = error.message;
    }
  }

  add(entry: StoredEntry): Slot {
    this.#file.entries.push(entry);
    const slot = this.#place(entry);
    this.formers?.set(slot.key, undefined);
    const mark = this.#revise(slot, withRevision(entry, undefined));
    this.#records.push({ type: 'added', watcher: slot.id, mark, entry: publicEntry(entry) });
    return slot;
  }

  /** Makes a change and journals it, so that the change survives a stale copy of the file. */
  change(slot: Slot, type: Change, next: LooseEntry, reason?: string): void {
    const keys = keysThatDiffer(slot.entry, next);
    const entry = keys.length > 0 ? publicEntry(next) : undefined;
    const mark = this.#revise(slot, withRevision(next, slot.entry, keys));
    this.#records.push({ type, watcher: slot.id, mark, reason, entry });
  }

  /**
   * Makes a change that is harmless to lose, such as the time of the last check, and journals nothing. The slot's
   * entry stays the same object, since running checks refer to that object.
   */
  update({ entry, watcher }: Slot, next: LooseEntry): void {
    for (const key in entry) if (!(key in next)) delete (entry as JsonObject)[key];
    Object.assign(entry, next);
    if (watcher) Object.assign(watcher, checkTimesOf(entry));
    this.#changed = true;
  }

  remove(slots: readonly Slot[]): void {
    const entries = new Set<unknown>(slots.map(({ entry }) => entry));
    this.#file.entries = this.#file.entries.filter((entry) => !entries.has(entry));
    this.#slots = this.#slots.filter(({ entry }) => !entries.has(entry));
    for (const { key } of slots) this.#byKey.delete(key);
    this.#changed ||= slots.length > 0;
  }

  /**
   * Raises an event. The event and the change to its watcher are one line of the journal, so a crash cannot
   * separate them.
   */
  raise(content: NewEvent, about?: { slot: Slot; entry: LooseEntry }): void {
    const event = raised(content, this.now);
    const revised = about && {
      watcher: about.slot.id,
      mark: this.#revise(about.slot, withRevision(about.entry, about.slot.entry)),
    };
    this.#records.push({ type: 'event', event, ...revised });
  }

  /** Queues journal records that come with no change to an entry. */
  journal(...records: RecordBody[]): void {
    this.#records.push(...records);
  }

  /** Reports a problem once, and moves `file` to `to` when the registry is saved. */
  setAside(file: string, to: string, problem: OpenProblem): void {
    this.#records.push(reportOnce(problem));
    this.#toSetAside.push([file, to]);
  }

  /** Takes the queued records, or only some of them, for the journal. */
  takeRecords(isTaken = (_record: RecordBody) => true): RecordBody[] {
    const taken = this.#records.filter(isTaken);
    this.#records = this.#records.filter((record) => !isTaken(record));
    return taken;
  }

  /** Writes the registry if it has changed. The caller must hold the state lock. */
  saveFile(): void {
    for (const [file, to] of this.#toSetAside.splice(0)) saving(to, () => fs.renameSync(file, to));
    for (const { entry } of this.#changed ? this.#slots : [])
      if (saveKeptTexts(this.home, stateOf(entry))) this.hasNewTexts = true;
    (this.#changed ? writeRegistry : refreshLastGood)(this.home, this.#file);
    this.#changed = false;
    refreshLastGoodLedger(this.home);
    const { registry, ledger, journal } = this.home.files;
    for (const file of [registry, ledger, journal]) saving(file, () => clearKilledSave(file));
  }

  #revise(slot: Slot, next: LooseEntry): Revision {
    if (this.formers?.has(slot.key) === false) this.formers.set(slot.key, { ...slot.entry });
    this.update(slot, next);
    this.validate(slot);
    return revisionOf(slot);
  }
}
