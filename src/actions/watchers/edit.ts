import { UserError } from '../../core/errors.js';
import type { Loop } from '../../core/loop.js';
import { suggest } from '../../core/nearest.js';
import { OPTIONS } from '../../core/options.js';
import { hasEnded } from '../../core/phase.js';
import { isRepeat } from '../../core/repeat/grammar.js';
import type { LoopReport, Stored } from '../../core/reports.js';
import type { Edit, LoopChanges } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { canonicalJson, isObject, own, withoutUndefined, type JsonObject } from '../../core/values.js';
import { isOngoing, textOr, type StoredEntry } from '../../core/watcher.js';
import type { Input } from '../../engine/lifecycle/step.js';
import { fingerprint } from '../../engine/registry/fingerprint.js';
import type { Registry } from '../../engine/registry/registry.js';
import type { State } from '../../engine/registry/state.js';
import type { Transaction } from '../../engine/registry/transaction.js';
import { requireValidConfig } from '../../home/home.js';
import { mergeConfig } from '../../kinds/configs.js';
import { DEFAULT_LIFE, defaultLife, defaultNextAction, defaultTitle } from '../../kinds/defaults.js';
import { refuseNewJobToken } from '../../kinds/job.js';
import { factsOf, kindNamed, kindOf } from '../../kinds/table.js';
import { maskedValue } from '../../secrets/configs.js';
import { requireNamed, requireSlot, withLinkIds } from '../../views/names.js';
import { defineAction, titlesOf } from '../action.js';
import { changedLoop } from '../loops/loops.js';
import { TypedInput } from '../typed-input.js';
import { admitConfig, hasGeneratedTitle, requireLinks } from './admission.js';
import { revisedDraft, store, takeFirstLooks } from './drafts.js';
import { revisionReport } from './warnings.js';

const REMOVABLE = OPTIONS.filter(({ alwaysStored }) => !alwaysStored);

function unset(entry: StoredEntry, typed: string): void {
  const key = typed.replaceAll('-', '_');
  const option = REMOVABLE.find(({ name, storedAs }) => key === name || key === storedAs);
  const configKey = Object.hasOwn(entry.config, typed) ? typed : key;
  if (option) delete (entry as unknown as JsonObject)[option.storedAs];
  else if (Object.hasOwn(entry.config, configKey)) delete entry.config[configKey];
  else {
    const removable = [...REMOVABLE.map(({ name }) => name), ...Object.keys(entry.config)];
    throw new UserError(
      (name) =>
        `${name('unset')} ${quoted(typed)} is nothing that can be removed. ${suggest(key, removable)}`,
    );
  }
}

/** Drops the values that only repeat a stored value as it is shown, so that the stored secret stays. */
function withoutMasked(typed: JsonObject = {}, stored: JsonObject): JsonObject {
  const isMasked = ([key, value]: [string, unknown]) =>
    value !== stored[key] && value === maskedValue(key, stored[key]);
  return Object.fromEntries(Object.entries(typed).filter((pair) => !isMasked(pair)));
}

/** `kind` corrects a mistyped kind, or makes the watcher ask something else altogether. */
type Changes = Edit & { kind?: string };

async function change(
  entry: StoredEntry,
  changes: Changes,
  registry: Registry,
  input: TypedInput,
): Promise<Input> {
  const { home } = input;
  const asked = fingerprint(entry);
  if (home.isConfined && changes.unset?.includes('project'))
    throw new UserError((name) => `${name('unset')} cannot remove project: this server has only one.`);
  const [formerConfig, hadGeneratedTitle] = [canonicalJson(entry.config), hasGeneratedTitle(entry, home)];
  const [formerKind, wasOngoing] = [kindOf(entry), isOngoing(entry)];
  const hadDefaultAction = isObject(entry.config) && entry.escalate === defaultNextAction(entry);
  entry.kind = changes.kind ?? entry.kind;
  if (!isObject(entry.config)) entry.config = {};
  for (const name of changes.unset ?? []) unset(entry, name);
  const kind = kindNamed(String(entry.kind));
  const changed = await input.config(kind, withoutMasked(changes.config, entry.config));
  refuseNewJobToken(entry, changed);
  mergeConfig(entry.config, changed, { kind, formerKind, timezone: changes.timezone });
  const redefined = fingerprint(entry) !== asked;
  const hasTypedTime = Object.keys(changed).some((key) => own(kind.fields, key)?.form === 'time');
  const compares = factsOf(entry).comparisonKeys?.some((key) => key in changed);
  if (redefined || compares || 'pick' in changed)
    await admitConfig(home, entry.kind, entry.config, hasTypedTime ? input.zone : undefined);

  const options = withLinkIds(await input.options(changes), registry);
  requireLinks(registry, { ...options, id: entry.id });
  // A reminder's text is both its title and its next action, so a new title corrects both.
  if (options.title && entry.title === entry.escalate) entry.escalate = options.title;
  Object.assign(entry, options);
  if (fingerprint(entry) !== asked) {
    if (hadGeneratedTitle) entry.title = options.title ?? defaultTitle(kind, entry);
    if (hadDefaultAction) entry.escalate = options.escalate ?? defaultNextAction(entry) ?? entry.escalate;
  }
  if (isOngoing(entry) && !wasOngoing && !hasEnded(entry))
    entry.expires_at = options.expires_at ??= input.defaultExpiry(defaultLife(entry));
  const moment = redefined && !options.expires_at ? factsOf(entry).moment : undefined;
  // If the awaited moment is moved past the expiry, the expiry moves too.
  if (moment !== undefined && moment >= (timeIfValid(entry.expires_at) ?? 0))
    entry.expires_at = input.defaultExpiry(DEFAULT_LIFE, moment);
  const expiry = timeIfValid(options.expires_at);
  return {
    type: 'edited',
    at: input.now,
    isDue: canonicalJson(entry.config) !== formerConfig || options.cadence_minutes !== undefined,
    setsDeadline: Boolean(options.late_at),
    term: expiry && expiry - input.now,
  };
}

export interface Editing {
  name: string;
  changes: Changes;
  wary?: boolean;
  /** Is given the entry that the changes would replace, and throws to refuse the changes. */
  requireUnchanged?: (entry: StoredEntry) => void;
}

/** A loop takes those of a watcher's changes that a single reminder would. The rest of it is changed through the ledger. */
function changesOfLoop({ id }: Loop, changes: Changes): LoopChanges {
  const {
    title,
    timezone,
    notify,
    urgent,
    nag,
    check: _check,
    config,
    unset: removed = [],
    ...others
  } = changes;
  const { date, lead_days: lead, ...otherKeys } = config ?? {};
  const removals: Record<string, LoopChanges | undefined> = {
    notify: { notify: [] },
    urgent: { urgent: false },
    nag: { nag: 'none' },
    lead_days: { lead: 'none' },
  };
  const keys = removed.map((key) => key.replace('-', '_'));
  const [unfit] = [
    ...Object.keys(withoutUndefined({ ...others, ...otherKeys })),
    ...keys.filter((key) => !own(removals, key)),
  ];
  if (unfit !== undefined)
    throw new UserError(
      (name) => `${id} is a loop, which has no ${name(unfit)}. See: watchers ledger update --help`,
    );
  const given = {
    title,
    timezone,
    notify,
    urgent,
    nag,
    [isRepeat(textOr(date, '')) ? 'repeat' : 'due']: textOr(date, undefined),
    lead: lead === undefined ? undefined : `${Number(lead)}d`,
  };
  return Object.assign(given, ...keys.map((key) => removals[key])) as LoopChanges;
}

export async function revision(
  state: State,
  { name, changes, wary, requireUnchanged }: Editing,
): Promise<(transaction: Transaction) => Stored> {
  const registry = state.read();
  const input = new TypedInput(state.home, changes.timezone);
  const draft = await revisedDraft(requireSlot(registry, name).entry, input, (entry) => {
    requireUnchanged?.(entry);
    return change(entry, changes, registry, input);
  });
  await takeFirstLooks(registry, [draft], { check: changes.check, wary });
  return (transaction) => {
    store(transaction.registry, [draft]);
    return revisionReport(draft, transaction.registry);
  };
}

export const edit = defineAction<Editing, Stored | { loop: LoopReport }>({
  async prepare(state, editing) {
    requireValidConfig(state.home);
    const { loop } = requireNamed(state.read(), editing.name);
    if (!loop) return revision(state, editing);
    const update = await changedLoop(state, { name: loop.id, ...changesOfLoop(loop, editing.changes) });
    return (transaction, afterwards) => ({ loop: update(transaction, afterwards) });
  },
  words: (result) => `Edited ${titlesOf(['loop' in result ? result.loop : result.entry])}`,
});
