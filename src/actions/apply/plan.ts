// This file decides what `apply` does with each definition. It checks and stores nothing.

import { refusalOf, UserError } from '../../core/errors.js';
import { unusedId } from '../../core/ids.js';
import type { AppliedChange } from '../../core/reports.js';
import { timeIfValid } from '../../core/time.js';
import { canonicalJson } from '../../core/values.js';
import { mostEvents, type Origin, type Status, type StoredEntry } from '../../core/watcher.js';
import type { Definition, DefinitionFile } from '../../definitions/file.js';
import { heldBy, originOf } from '../../definitions/origin.js';
import { portableConfig } from '../../definitions/portable.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step } from '../../engine/lifecycle/step.js';
import { endedAs, keysThatDiffer, type LooseEntry } from '../../engine/registry/entry.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { validateConfig } from '../../engine/registry/validate.js';
import { DEFAULT_LIFE } from '../../kinds/defaults.js';
import { awaitedBy } from '../../kinds/table.js';
import { TypedInput } from '../typed-input.js';
import { requireLinks } from '../watchers/admission.js';
import { newDraft, revisedDraft, type Draft } from '../watchers/drafts.js';
import { renewal, requireNotSuperseded } from '../watchers/renew.js';
import type { Held } from './holders.js';
import { freshEntry, redefine } from './redefine.js';

export interface Planned extends Pick<AppliedChange, 'action' | 'status' | 'not_renewed'> {
  definition: Definition;
  /** The entry as it was found. */
  before?: LooseEntry;
  /** The watcher that is to be stored, if there is anything to store. */
  next?: Draft;
}

/** Plans one `apply`. Each planned watcher is put in `registry`, where later definitions and first looks find it. */
export class Planner {
  /** The id of each definition's watcher, by the name of its table. */
  readonly #ids = new Map<string, string>();

  constructor(
    private readonly file: DefinitionFile,
    private readonly registry: Registry,
    private readonly renews: boolean,
  ) {}

  async plan(all: readonly Held[]): Promise<Planned[]> {
    const { registry } = this;
    const taken = new Set<string>();
    for (const held of all) {
      if (held.pruned && !this.renews && !this.#startsAgain(held)) continue;
      const id =
        held.slot?.id ?? unusedId('w', (each) => taken.has(each) || registry.find(each) !== undefined);
      taken.add(id);
      this.#ids.set(held.definition.table, id);
    }
    const plans: Planned[] = [];
    for (const held of all) {
      const { definition, slot } = held;
      const plan = await this.#planOne(held).catch((error: unknown) => {
        throw definition.blame(error);
      });
      plans.push({ ...plan, definition, before: slot && { ...slot.entry } });
      const watcher = plan.next?.watcher;
      if (!watcher) continue;
      const defined = { type: 'defined', origin: originOf(definition, watcher.entry, this.file) } as const;
      const { entry } = step(
        subjectOf({ entry: watcher.entry }, registry.home.settings),
        defined,
        registry.now,
      );
      watcher.entry = entry as StoredEntry;
      if (slot) registry.update(slot, entry);
      else registry.add(structuredClone(watcher.entry));
    }
    for (const plan of plans) this.#requireNewLinks(plan);
    return plans;
  }

  #requireNewLinks({ definition, before = {}, next }: Planned): void {
    if (!next) return;
    const { entry } = next.watcher;
    const links = (['notify', 'nag_to', 'unless', 'linked_loop'] as const).filter(
      (key) => canonicalJson(entry[key]) !== canonicalJson(before[key]),
    );
    try {
      requireLinks(this.registry, {
        id: entry.id,
        ...Object.fromEntries(links.map((key) => [key, entry[key]])),
      });
    } catch (error) {
      throw definition.blame(error);
    }
  }

  #endOf({ slot, pruned }: Held): Status | undefined {
    return slot ? endedAs(slot.entry, this.registry) : pruned?.status;
  }

  /** An ended watcher starts again if it is asked something else, or is given what it had run out of: time or events. */
  #startsAgain(held: Held): boolean {
    const former = held.slot ? heldBy(held.slot.entry) : held.pruned?.origin;
    const { question, times } = originOf(held.definition, {}, this.file);
    const hasNewExpiry = times.expires !== undefined && times.expires !== former?.times.expires;
    const hasMoreEvents =
      held.slot !== undefined && mostEvents(held.definition.request) > mostEvents(held.slot.entry);
    const end = this.#endOf(held);
    return (
      question !== former?.question ||
      (end === 'expired' && hasNewExpiry) ||
      (end === 'triggered' && hasMoreEvents)
    );
  }

  async #planOne(held: Held): Promise<Omit<Planned, 'definition'>> {
    const { definition, slot, pruned } = held;
    const status = this.#endOf(held);
    if (!slot && (!pruned || this.#startsAgain(held)))
      return { action: 'added', next: await this.#added(definition) };
    if (slot && status && this.#startsAgain(held)) {
      const next = await this.#revised(definition, slot, { renews: true });
      requireNotSuperseded(next.watcher.entry, this.registry);
      return { action: 'renewed', next };
    }
    const former = slot && heldBy(slot.entry);
    let notRenewed: string | undefined;
    if (this.renews) {
      try {
        const next = await this.#renewed(held);
        if (next) return { action: slot && !former ? 'taken_over' : 'renewed', next };
      } catch (error) {
        // A date that has passed must not keep the file's other watchers from being renewed.
        if (!(error instanceof UserError)) throw error;
        notRenewed = error.message;
      }
    }
    if (!slot || status) return { action: 'ended', status, not_renewed: notRenewed };
    const isAsApplied = canonicalJson(former) === canonicalJson(originOf(definition, slot.entry, this.file));
    if (isAsApplied && slot.watcher) return { action: 'unchanged', not_renewed: notRenewed };
    const next = await this.#revised(definition, slot, { renews: false });
    const isEdited = changedKeys(slot.entry, next.watcher.entry).length > 0;
    return {
      action: former ? (isEdited ? 'edited' : 'unchanged') : 'taken_over',
      next,
      not_renewed: notRenewed,
    };
  }

  /** Renews a watcher, unless that would shorten its life. */
  async #renewed(held: Held): Promise<Draft | undefined> {
    const { definition, slot } = held;
    const next = slot
      ? await this.#revised(definition, slot, { renews: true })
      : await this.#added(definition);
    const { moment = Infinity, expiresAt } = next.watcher;
    if (!this.#endOf(held)) {
      if (expiresAt > (timeIfValid(slot?.entry.expires_at) ?? 0)) return next;
      if (moment < Infinity || expiresAt - this.registry.now > DEFAULT_LIFE) return undefined;
      throw new UserError('Its expires in the file gives it no more time. Give it a later one.');
    }
    requireNotSuperseded(next.watcher.entry, this.registry);
    if (moment > this.registry.now) return next;
    throw new UserError('Its date is past, so it would fire at once. Give it a new one in the file.');
  }

  /** The definition, with the ids of the file's other watchers in place of the names of their tables. */
  #withIds({ request }: Definition): Definition['request'] {
    const { watcher: awaited } = awaitedBy(request);
    const idOf = (name: unknown) => this.#ids.get(String(name));
    const config = Object.entries(request.config).map(([key, value]) => [
      key,
      (value === awaited && idOf(value)) || value,
    ]);
    return {
      ...request,
      unless: request.unless && (idOf(request.unless) ?? request.unless),
      config: Object.fromEntries(config) as typeof request.config,
    };
  }

  async #added(definition: Definition): Promise<Draft> {
    const { home } = this.file;
    const input = new TypedInput(home, definition.request.timezone);
    const entry = await freshEntry(this.#withIds(definition), this.registry, input);
    return newDraft({ ...entry, id: this.#ids.get(definition.table) }, input);
  }

  #revised(definition: Definition, { entry: before }: Slot, { renews }: { renews: boolean }): Promise<Draft> {
    const { home } = this.file;
    const request = this.#withIds(definition);
    const stored = before as StoredEntry;
    const isComparable =
      stored.kind === request.kind &&
      !refusalOf(() => validateConfig(stored.kind, stored.config, home.settings));
    const origin = originOf(definition, before, this.file);
    const redefinition = {
      request,
      origin,
      // A watcher that starts again reads its times afresh, unless it only carries on after its expiry.
      former:
        before.status === 'triggered' || before.status === 'cancelled'
          ? withoutTimes(heldBy(before), origin)
          : heldBy(before),
      portable: isComparable ? portableConfig(stored, home) : undefined,
    };
    const input = new TypedInput(home, request.timezone);
    return revisedDraft(before, input, async (entry) => {
      const edit = await redefine(entry, redefinition, this.registry, input);
      return renews ? renewal(entry, { expires: request.expires }, input) : edit;
    });
  }
}

/** An origin by which no time, and no config that holds a time, counts as unchanged. */
function withoutTimes(former: Origin | undefined, { times }: Origin): Origin | undefined {
  const hasTimeInConfig = Object.keys(times).some((field) => field.startsWith('config.'));
  return hasTimeInConfig ? undefined : former && { ...former, times: {} };
}

/** The options and config keys that `apply` reports as changed. */
export function changedKeys(before: LooseEntry, after: LooseEntry): string[] {
  const keys = keysThatDiffer(before, after);
  return before.expires_at === after.expires_at ? keys : [...new Set([...keys, 'expires'])];
}
