import { UserError } from '../../core/errors.js';
import { suggest } from '../../core/nearest.js';
import { OPTIONS } from '../../core/options.js';
import { hasEnded } from '../../core/phase.js';
import type { Stored } from '../../core/reports.js';
import type { Edit } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { canonicalJson, isObject, own, type JsonObject } from '../../core/values.js';
import { isOngoing, type StoredEntry } from '../../core/watcher.js';
import { fingerprint } from '../../engine/registry/fingerprint.js';
import { kindNamed } from '../../engine/registry/validate.js';
import { DEFAULT_LIFE, defaultLife, defaultNextAction, defaultTitle } from '../../kinds/defaults.js';
import { kindOf } from '../../kinds/table.js';
import { maskedValue } from '../../secrets/configs.js';
import type { Home } from '../../home/home.js';
import { withLinkIds } from '../../views/names.js';
import { admitConfig, requireLinks } from './admission.js';
import { hasGeneratedTitle, revise } from './revise.js';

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

/** Merges `changed` into `config`. Setting one key of a pair of alternatives removes the other key. */
function mergeConfig(config: JsonObject, changed: JsonObject, alternatives: [string, string][]): void {
  for (const [one, other] of alternatives) {
    if (one in changed) delete config[other];
    if (other in changed) delete config[one];
  }
  Object.assign(config, changed);
}

/**
 * Edits a watcher. `kind` corrects a mistyped kind, or makes the watcher ask something else altogether.
 * `requireUnchanged` is given the entry that the changes would replace, and throws to refuse the changes.
 */
export function edit(
  home: Home,
  id: string,
  changes: Edit & { kind?: string },
  { requireUnchanged, wary }: { requireUnchanged?: (entry: StoredEntry) => void; wary?: boolean } = {},
): Promise<Stored> {
  return revise(home, id, changes.timezone, {
    type: 'edited',
    check: changes.check,
    wary,
    async change(entry, registry, input) {
      requireUnchanged?.(entry);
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
      mergeConfig(
        entry.config,
        changed,
        [formerKind, kind].flatMap((each) => each?.alternatives ?? []),
      );
      kind.afterEdit?.(entry.config, changed, changes.timezone);
      const redefined = fingerprint(entry) !== asked;
      const hasTypedTime = Object.keys(changed).some((key) => own(kind.fields, key)?.form === 'time');
      const compares = kind.comparisonKeys?.(entry.config).some((key) => key in changed);
      if (redefined || compares || 'pick' in changed)
        await admitConfig(home, entry.kind, entry.config, hasTypedTime ? input.zone : undefined);

      // A watcher whose config changed is due at once.
      if (canonicalJson(entry.config) !== formerConfig) delete entry.next_check_at;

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
        entry.expires_at = options.expires_at ??= input.defaultExpiry(defaultLife(kind, entry));
      const moment = redefined && !options.expires_at ? kind.moment?.(entry.config) : undefined;
      // If the awaited moment is moved past the expiry, the expiry moves too.
      if (moment !== undefined && moment >= (timeIfValid(entry.expires_at) ?? 0))
        entry.expires_at = input.defaultExpiry(DEFAULT_LIFE, moment);
      if (options.cadence_minutes !== undefined) delete entry.next_check_at;
      const expiry = timeIfValid(options.expires_at);
      return {
        type: 'edited',
        at: input.now,
        setsDeadline: Boolean(options.late_at),
        term: expiry && expiry - input.now,
      };
    },
  });
}
