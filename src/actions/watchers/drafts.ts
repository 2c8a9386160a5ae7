// Every new or revised watcher takes this way: it becomes a valid draft, has its first look with no lock held, and is
// stored if nobody has changed its entry meanwhile.

import { Ambiguity, explain, Problem, UserError } from '../../core/errors.js';
import { hasEnded, lifeOf } from '../../core/phase.js';
import type { CheckReport } from '../../core/reports.js';
import { cut, quoted } from '../../core/text.js';
import { canonicalJson } from '../../core/values.js';
import type { StoredEntry, Watcher } from '../../core/watcher.js';
import { notesOf, safeLine } from '../../engine/checking/presentable.js';
import { runChecks } from '../../engine/checking/run-checks.js';
import { withState } from '../../engine/lifecycle/bookkeeping.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step, type Input } from '../../engine/lifecycle/step.js';
import { stateOf, type LooseEntry } from '../../engine/registry/entry.js';
import { asksAnother } from '../../engine/registry/fingerprint.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { toWatcher } from '../../engine/registry/validate.js';
import { scopedKey } from '../../home/project.js';
import type { Answer } from '../../kinds/kind.js';
import { factsOf } from '../../kinds/table.js';
import type { Change } from '../../store/journal-records.js';
import { checkReport } from '../../views/check.js';
import { Outdated } from '../action.js';
import type { TypedInput } from '../typed-input.js';
import { hasGeneratedTitle, requireLinks, requireSoundOptions, requireTimeToFire } from './admission.js';
import { activeByKey } from './keys.js';
import { fieldAtFault, refuseLikelyMistake } from './likely-mistake.js';

export interface Draft {
  watcher: Watcher;
  /** The entry that the draft revises, as it was found. A new watcher has none. */
  before?: LooseEntry;
  change: Change;
  /** The watcher is armed now. One that was armed in the past takes no new baseline, which would hide what has happened since. */
  arming: boolean;
  /** The arming drops what the watcher had seen. */
  forgets?: boolean;
  /** The watcher is to have a first look before it is stored. */
  looks: boolean;
  /** What the first look found. */
  look?: CheckReport;
}

/** Refuses an entry that is invalid, or could never fire. */
function soundWatcher(entry: unknown, input: TypedInput, before?: LooseEntry): Watcher {
  const watcher = toWatcher(entry, input.home.settings, input.now);
  const isEnded = hasEnded(watcher.entry);
  if (before || !isEnded) requireSoundOptions(watcher, input, before);
  if (!isEnded) requireTimeToFire(watcher, input);
  return watcher;
}

export function newDraft(entry: unknown, input: TypedInput): Draft {
  const watcher = soundWatcher(entry, input);
  return { watcher, change: 'added', arming: watcher.armedAt >= input.now, looks: !hasEnded(watcher.entry) };
}

/** Changes the options and config of an entry's copy in place, and gives the step that follows from the change. */
export type Revising = (entry: StoredEntry) => Promise<Input> | Input;

export async function revisedDraft(
  found: LooseEntry,
  input: TypedInput,
  revise: Revising,
): Promise<Draft & { before: LooseEntry }> {
  const before = structuredClone(found);
  // The copy's state names the question as it was, which is how `step` tells that the question has changed.
  const changed = withState(structuredClone(found)) as StoredEntry;
  const next = await revise(changed);
  const { cursorIn } = factsOf(before);
  const keepsCursor = Boolean(cursorIn) && cursorIn === factsOf(changed).cursorIn && !asksAnother(before);
  if (next.type === 'edited') next.keepsCursor = keepsCursor;
  const { entry: stepped } = step(subjectOf({ entry: changed }, input.home.settings), next, input.now);
  const watcher = soundWatcher(stepped, input, before);
  const { entry } = watcher;
  const arming = entry.armed_at !== before.armed_at;
  const comparesOtherwise = watcher.facts.comparisonKeys?.some(
    (key) => canonicalJson(entry.config[key] ?? null) !== canonicalJson(before.config?.[key] ?? null),
  );
  const mayBeMended =
    Boolean(before.last_error) && canonicalJson(entry.config) !== canonicalJson(before.config ?? {});
  const looks =
    !hasEnded(entry) && (arming || comparesOtherwise || mayBeMended || before.status === 'triggered');
  const hasHistory = stateOf(before)?.memory !== undefined || lifeOf(before).phase.name === 'true';
  const change = next.type === 'edited' ? 'edited' : 'renewed';
  return { watcher, before, change, arming, looks, forgets: arming && hasHistory && !keepsCursor };
}

export interface Looking {
  /** False skips the look, unless a baseline must be taken. */
  check?: boolean;
  /** A look that suggests a mistake is refused. */
  wary?: boolean;
  /** Adds to the refusal of a hopeless watcher which of several it is. */
  blame?(draft: Draft, error: UserError): unknown;
}

const LONGEST_NAME = 70;

/** Puts a page's own name into a default title, unless another watcher could then not be told from this one. */
function withName(
  entry: StoredEntry,
  { named }: Answer,
  registry: Registry,
  drafts: readonly Draft[],
): StoredEntry {
  const { home } = registry;
  if (!named?.name || !entry.title.includes(named.place) || !hasGeneratedTitle(entry, home)) return entry;
  const name = cut(safeLine(named.name, home), LONGEST_NAME);
  const input = { type: 'named', named: { place: named.place, name } } as const;
  const renamed = step(subjectOf({ entry }, home.settings), input, registry.now).entry as StoredEntry;
  const hasTitle = ({ entry: other }: { entry: LooseEntry }) =>
    other.title === renamed.title && other.id !== entry.id && !hasEnded(other);
  return registry.slots.some(hasTitle) || drafts.some(({ watcher }) => hasTitle(watcher)) ? entry : renamed;
}

/** Checks drafts once, without firing. */
export async function takeFirstLooks(
  registry: Registry,
  drafts: readonly Draft[],
  looking: Looking = {},
): Promise<void> {
  const { home, now } = registry;
  const { check: isAsked = true, wary } = looking;
  const wanted = drafts.filter(({ looks, watcher }) => looks && (isAsked || watcher.facts.needsBaseline));
  const byWatcher = new Map(wanted.map((draft) => [draft.watcher, draft]));
  for (const arming of [true, false]) {
    const watchers = wanted.flatMap((draft) => (draft.arming === arming ? draft.watcher : []));
    for (const check of await runChecks(registry, watchers, { arming })) {
      const { watcher, result } = check;
      const draft = byWatcher.get(watcher) as Draft;
      if (result instanceof Problem && result.isHopeless) {
        const field = fieldAtFault(watcher, result);
        const error =
          result.choices.length > 0
            ? new Ambiguity(field, `${result.message}. Choose one:`, result.choices)
            : new UserError(explain(result), { field });
        throw looking.blame?.(draft, error) ?? error;
      }
      const input = {
        type: 'first look',
        result,
        notes: notesOf(watcher, result, now, home),
        isAsked,
      } as const;
      watcher.entry = step(subjectOf({ entry: watcher.entry, watcher }, home.settings), input, now)
        .entry as StoredEntry;
      if (!(result instanceof Problem)) watcher.entry = withName(watcher.entry, result, registry, drafts);
      if (isAsked) draft.look = checkReport(check, home);
      if (draft.look && wary) refuseLikelyMistake(check, draft.look);
    }
  }
}

/** Stores all the drafts or none. Returns each draft's entry, or for a new one the active entry that already has its key. */
export function store(registry: Registry, drafts: readonly Draft[]): StoredEntry[] {
  const keyed = activeByKey(registry);
  const ids = new Set(drafts.map(({ watcher }) => watcher.entry.id));
  return drafts.map(({ watcher: { entry }, before, change }) => {
    const isActive = !hasEnded(entry);
    const holder = entry.key ? keyed.get(scopedKey(entry)) : undefined;
    if (!before) {
      if (holder) return holder;
      if (registry.find(entry.id))
        throw new UserError(
          `id ${quoted(entry.id)} is in the registry already. Leave it out to get a new one.`,
        );
      if (isActive) requireLinks(registry, entry, ids);
      if (entry.key && isActive) keyed.set(scopedKey(entry), entry);
      registry.add(entry);
      return entry;
    }
    const found = canonicalJson(before);
    const isAsFound = (slot: Slot | undefined) => slot && canonicalJson(slot.entry) === found;
    // An invalid entry may have no id, or share its id with another.
    const slot = [registry.find(entry.id)].find(isAsFound) ?? registry.slots.find(isAsFound);
    if (!slot) throw new Outdated();
    if (isActive && holder && holder !== slot.entry)
      throw new UserError(
        `The key ${quoted(entry.key)} belongs to ${holder.id}, which is active. Cancel that, or use another key.`,
        { field: 'key' },
      );
    if (canonicalJson(entry) !== found) registry.change(slot, change, entry);
    return entry;
  });
}
