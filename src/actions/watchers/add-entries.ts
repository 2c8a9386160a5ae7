import { tryDuration } from '../../core/duration.js';
import { labelled, UserError, withLabel } from '../../core/errors.js';
import { unusedId } from '../../core/ids.js';
import { formatJson, parseJson } from '../../core/json.js';
import { OPTIONS } from '../../core/options.js';
import type { Stored } from '../../core/reports.js';
import { quoted } from '../../core/text.js';
import { parseTime, preciseStamp, stamp, timeIfValid } from '../../core/time.js';
import { canonicalJson, isObject, type JsonObject } from '../../core/values.js';
import { publicEntry, type Entry } from '../../core/watcher.js';
import { withAbsolutePaths } from '../../definitions/portable.js';
import { asNew } from '../../engine/lifecycle/step.js';
import type { Registry } from '../../engine/registry/registry.js';
import { tidied } from '../../engine/registry/tidy.js';
import { requireValidConfig } from '../../home/home.js';
import { defaultCadenceMinutes, defaultLife, defaultNextAction, defaultTitle } from '../../kinds/defaults.js';
import { factsOf, kindNamed } from '../../kinds/table.js';
import { defineAction, titlesOf } from '../action.js';
import { TypedInput } from '../typed-input.js';
import { admitConfig } from './admission.js';
import { newDraft, store, takeFirstLooks, type Draft } from './drafts.js';
import { differingKeys, staysAsItIs } from './keys.js';
import { warningsFor } from './warnings.js';

const TIME_OPTIONS = OPTIONS.filter(({ form }) => form === 'time').map(({ storedAs }) => storedAs);

/** Copies the values, with each time that is given as a duration, such as "366d", counted from now. */
async function withTimesFromNow(values: JsonObject, keys: string[], input: TypedInput): Promise<JsonObject> {
  const copy = { ...values };
  for (const key of keys) {
    const text = values[key];
    if (typeof text === 'string' && tryDuration(text) !== undefined)
      copy[key] = stamp(await input.time(key, text));
  }
  return copy;
}

/** Validates an entry given in the registry's own shape, and fills in the defaults that `add` would. */
async function complete(given: unknown, id: string, { home }: Registry, input: TypedInput): Promise<Draft> {
  if (!isObject(given))
    throw new UserError(`${quoted(given)} is not an entry. Give an object with kind, config and escalate.`);
  const { _state, ...fields } = await withTimesFromNow(tidied(given), TIME_OPTIONS, input);
  if (typeof fields.kind !== 'string' || !isObject(fields.config))
    throw new UserError('it needs a kind, and a config that is an object.');
  const kind = kindNamed(fields.kind);
  const timeKeys = Object.keys(kind.fields).filter((key) => kind.fields[key]?.form === 'time');
  const config = withAbsolutePaths(kind, await withTimesFromNow(fields.config, timeKeys, input), home);
  const asked = { ...fields, kind: fields.kind, config };
  await admitConfig(home, fields.kind, config, undefined);
  const { late_at: by } = fields;
  const lateAt =
    typeof by === 'string' && by !== ''
      ? withLabel('late_at', () => parseTime(by, { endOfDay: true }))
      : undefined;
  const entry: JsonObject = asNew({
    id,
    title: defaultTitle(kind, asked),
    escalate: defaultNextAction(asked),
    cadence_minutes: defaultCadenceMinutes(asked),
    created_at: stamp(input.now),
    expires_at: input.defaultExpiry(
      defaultLife(asked),
      factsOf(asked).moment,
      timeIfValid(fields.starts_at),
      lateAt,
    ),
    ...(home.project !== undefined && { project: home.project }),
    ...(fields.created_at === undefined && { armed_at: preciseStamp(input.now) }),
    ...fields,
    ...(lateAt !== undefined && { late_at: stamp(lateAt) }),
    config,
  });
  const { expires_at: expiry } = entry;
  if (typeof expiry === 'string')
    entry.expires_at = stamp(withLabel('expires_at', () => parseTime(expiry, { endOfDay: true })));
  // The registry may nest the entry one level deeper than the input did, and must still be within the nesting limit.
  parseJson(formatJson([entry], 0), 'in the registry it');
  return newDraft(entry, input);
}

/**
 * Warns of keys that are named like a flag rather than its field. An entry may have fields of the user's own,
 * so such a key would be kept and do nothing.
 */
function misnamedKeys(entries: readonly unknown[]): string[] {
  return OPTIONS.flatMap(({ name, alias, storedAs }) =>
    [name, alias, name.replaceAll('_', '-')]
      .filter((key, index, all) => key !== undefined && key !== storedAs && all.indexOf(key) === index)
      .filter((key) =>
        entries.some(
          (entry) => isObject(entry) && Object.hasOwn(entry, key as string) && !(storedAs in entry),
        ),
      )
      .map(
        (key) =>
          `${quoted(key)} is kept as a field of your own, and has no effect. An entry's field for that is ${quoted(storedAs)}.`,
      ),
  );
}

/** Warns that an entry was left out, if it differs from the active watcher that holds its key. */
function unusedDefinition(holder: Entry, entry: Entry, given: JsonObject): string[] {
  const options = OPTIONS.flatMap(({ storedAs, form }) => {
    const [held, wanted] = [holder, entry].map((each) => canonicalJson(each[storedAs as keyof Entry]));
    return form !== 'time' && storedAs in given && held !== wanted ? storedAs : [];
  });
  const differences =
    holder.kind === entry.kind
      ? differingKeys(kindNamed(entry.kind), holder.config, entry.config, given.config as JsonObject)
      : [`kind, ${holder.kind}`];
  const fix = 'To keep watchers in step with a file, use: watchers apply FILE';
  return staysAsItIs(holder, [...differences, ...options], 'added', fix);
}

/** Adds the entries of `add --from`. Either all the entries are stored, or none is. */
export const addEntries = defineAction<{ entries: readonly unknown[]; check?: boolean }, Stored[]>({
  async prepare(state, { entries, check }) {
    const { home } = state;
    requireValidConfig(home);
    const registry = state.read();
    const input = new TypedInput(home, undefined);
    const byId = new Map<string, Draft>();
    for (const [index, given] of entries.entries()) {
      try {
        const unused = unusedId('w', (id) => byId.has(id) || registry.find(id) !== undefined);
        const draft = await complete(given, unused, registry, input);
        const { id } = draft.watcher.entry;
        if (byId.has(id)) throw new UserError(`id ${quoted(id)} is used twice. Give each its own.`);
        byId.set(id, draft);
      } catch (error) {
        const name = isObject(given) ? (given.id ?? given.title) : undefined;
        throw labelled(
          `Nothing was added. Entry ${index + 1}${name === undefined ? '' : ` (${quoted(name)})`}`,
          error,
        );
      }
    }
    const drafts = [...byId.values()];
    await takeFirstLooks(registry, drafts, { check });
    const general = warningsFor(
      home,
      drafts.flatMap(({ looks, watcher }) => (looks ? watcher : [])),
    );
    return (transaction) => {
      const stored = store(transaction.registry, drafts);
      const warnings = misnamedKeys(entries);
      const results = drafts.map(({ watcher: { entry }, look }, index) => {
        const holder = stored[index] ?? entry;
        const created = holder === entry;
        if (!created) warnings.push(...unusedDefinition(holder, entry, entries[index] as JsonObject));
        return { entry: publicEntry(holder), created, first_look: (created && look) || null, warnings };
      });
      warnings.push(...general);
      return results;
    };
  },
  words: (results) => `Added ${titlesOf(results.map(({ entry }) => entry))}`,
});
