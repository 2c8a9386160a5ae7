// `edit` and `renew` share these steps: change a copy of the entry, validate the copy, and save it if nobody
// else has changed the entry.

import { refusalOf, UserError } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import { quoted } from '../../core/text.js';
import { canonicalJson } from '../../core/values.js';
import { isTimerTitle, publicEntry, type StoredEntry, type Watcher } from '../../core/watcher.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step, type Input } from '../../engine/lifecycle/step.js';
import { ensureState, stateOf, type LooseEntry } from '../../engine/registry/entry.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { kindNamed, toWatcher, validateConfig } from '../../engine/registry/validate.js';
import { requireValidConfig, type Home } from '../../home/home.js';
import { defaultTitle } from '../../kinds/defaults.js';
import { kindOf } from '../../kinds/table.js';
import type { RecordBody } from '../../store/journal-records.js';
import { requireSlot } from '../../views/names.js';
import { TypedInput } from '../typed-input.js';
import {
  cannotRepeat,
  outlivesItsUnless,
  requireSoundOptions,
  requireTimeToFire,
  takeFirstLooks,
} from './admission.js';
import { activeByKey, scopedKey } from './keys.js';

export const ATTEMPTS = 5;
export const ARMED_ANEW =
  'It asks something else now, so it starts afresh: what has come until now will not be told.';
export const SPENT = 'It has fired as often as it now may, and is no longer watched';

/**
 * A change that a tap or a reply asked for. `used` names the reply in the journal, and `records` are journalled
 * with the change.
 */
export interface ByReply {
  used: string;
  records(entry: StoredEntry): RecordBody[];
}

export interface Revising {
  type: 'edited' | 'renewed';
  check?: boolean;
  /** Refuses the revision if its first look suggests a mistake. */
  wary?: boolean;
  byReply?: ByReply;
  /** Changes a copy of the entry, and gives the step that follows from the change. */
  change(entry: StoredEntry, registry: Registry, input: TypedInput): Promise<Input>;
  /** Is given the entry after the step, and throws to refuse it. */
  accept?(entry: StoredEntry, registry: Registry): void;
}

export interface Revised {
  watcher: Watcher;
  /** The watcher is armed anew. */
  arming: boolean;
  /** The watcher is to have a first look before it is stored. */
  looks: boolean;
}

/** Makes and validates the revised copy of an entry. Nothing is checked or stored. */
export async function revised(
  before: LooseEntry,
  revision: Revising,
  registry: Registry,
  input: TypedInput,
): Promise<Revised> {
  const { settings } = input.home;
  const changed = structuredClone(before) as StoredEntry;
  ensureState(changed);
  const change = await revision.change(changed, registry, input);
  const entry = step(subjectOf({ entry: changed }, settings), change, input.now).entry as StoredEntry;
  revision.accept?.(entry, registry);
  const watcher = toWatcher(entry, settings, input.now);
  requireSoundOptions(watcher, input, before);
  if (!hasEnded(entry)) requireTimeToFire(watcher, input);
  const arming = entry.armed_at !== before.armed_at;
  const comparesOtherwise = kindOf(entry)
    ?.comparisonKeys?.(entry.config)
    .some((key) => canonicalJson(entry.config[key] ?? null) !== canonicalJson(before.config?.[key] ?? null));
  const mayBeMended =
    Boolean(before.last_error) && canonicalJson(entry.config) !== canonicalJson(before.config ?? {});
  const looks =
    !hasEnded(entry) && (arming || comparesOtherwise || mayBeMended || before.status === 'triggered');
  return { watcher, arming, looks };
}

/**
 * Revises an entry. The first look is taken outside the lock, so the revision starts over if the entry has
 * changed by the time of saving.
 */
export async function revise(
  home: Home,
  id: string,
  timezone: string | undefined,
  revision: Revising,
): Promise<Stored> {
  requireValidConfig(home);
  const state = new State(home);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const registry = state.read();
    const input = new TypedInput(home, timezone);
    const found = requireSlot(registry, id);
    const before = found.entry;
    const [original, wasEnded] = [canonicalJson(before), hasEnded(before)];
    const [formerUnless, wasChecked] = [before.unless, stateOf(before)?.memory !== undefined];
    const { watcher, arming, looks } = await revised(before, revision, registry, input);
    const { entry } = watcher;
    const checks = await takeFirstLooks(registry, looks ? [watcher] : [], {
      check: revision.check,
      wary: revision.wary,
      arming,
    });

    const saved = await state.change((current) => {
      const slot = requireSlot(current, found.id);
      if (canonicalJson(slot.entry) !== original) return false;
      const holder = entry.key && !hasEnded(entry) ? activeByKey(current).get(scopedKey(entry)) : undefined;
      if (holder && holder !== slot.entry)
        throw new UserError(
          `The key ${quoted(entry.key)} belongs to ${holder.id}, which is active. Cancel that, or use another key.`,
          { field: 'key' },
        );
      current.replace(slot, revision.type, entry, revision.byReply?.used);
      current.journal(...(revision.byReply?.records(entry) ?? []));
      return true;
    });
    if (!saved) continue;
    kindOf(entry)?.onRevised?.(entry.config, home);
    const warnings = hasEnded(entry)
      ? [`${wasEnded ? `It is still ${entry.status}` : SPENT}. To watch again: watchers renew ${entry.id}`]
      : [
          ...cannotRepeat([watcher]),
          ...droppedFromLists(before, entry),
          ...(formerUnless === entry.unless ? [] : outlivesItsUnless(watcher, registry)),
          ...(wasEnded ? cancelledBy(entry, registry) : []),
          ...(arming && wasChecked && revision.type === 'edited' && checks.get(watcher)?.answer !== 'yes'
            ? [ARMED_ANEW]
            : []),
          ...(revision.type === 'edited' ? definedElsewhere(entry) : []),
        ];
    return { entry: publicEntry(entry), created: false, first_look: checks.get(watcher) ?? null, warnings };
  }
  throw new UserError(`${id} kept changing while it was being revised. Try again.`);
}

/** Warns that a list was replaced, since whoever gives one more `ignore` may expect it to be added. */
function droppedFromLists(before: LooseEntry, entry: StoredEntry): string[] {
  return Object.entries(kindOf(entry)?.fields ?? {}).flatMap(([key, { form }]) => {
    const [was, now] = [before.config?.[key], entry.config[key]];
    const dropped =
      form === 'lines' && Array.isArray(was) && Array.isArray(now)
        ? was.filter((item) => !now.includes(item))
        : [];
    return dropped.length > 0
      ? `${key} no longer has ${quoted(dropped)}. An edit replaces the list, so give all that it should have.`
      : [];
  });
}

function definedElsewhere(entry: StoredEntry): string[] {
  const file = stateOf(entry)?.origin?.file;
  return file
    ? [`It is defined in the file ${quoted(file)}. Change it there too, or the next apply may undo this.`]
    : [];
}

/** Warns that renewing a watcher does not bring back the watchers that its trigger cancelled. */
function cancelledBy({ id }: StoredEntry, { slots }: Registry): string[] {
  return slots
    .filter(({ entry }) => entry.unless === id && entry.status === 'cancelled')
    .map(
      (slot) =>
        `${slot.id}, whose unless names it, is still cancelled. To watch that again: watchers renew ${slot.id}`,
    );
}

/** Whether the title was generated from the config or a timer's length, and so would be wrong for another config. */
export function hasGeneratedTitle(entry: StoredEntry, { settings }: Home): boolean {
  const { kind, config, title } = entry;
  if (refusalOf(() => validateConfig(kind, config, settings))) return false;
  return title === defaultTitle(kindNamed(kind), entry) || isTimerTitle(title);
}
