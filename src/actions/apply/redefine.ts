// This file makes a watcher's entry say what its definition says.

import { OPTIONS, storedValue } from '../../core/options.js';
import { stamp, timeIfValid } from '../../core/time.js';
import { canonicalJson, type JsonObject } from '../../core/values.js';
import { isOngoing, type Origin, type StoredEntry } from '../../core/watcher.js';
import type { Definition } from '../../definitions/file.js';
import type { Input } from '../../engine/lifecycle/step.js';
import { fingerprint } from '../../engine/registry/fingerprint.js';
import type { Registry } from '../../engine/registry/registry.js';
import { defaultLife, defaultTitle } from '../../kinds/defaults.js';
import { factsOf, kindNamed } from '../../kinds/table.js';
import type { TypedInput } from '../typed-input.js';
import { entryFor } from '../watchers/add.js';

type Request = Definition['request'];

export interface Redefinition {
  request: Request;
  /** What was last applied to the entry, if its config and times may be kept, and what is applied now. */
  former: Origin | undefined;
  origin: Origin;
  /** The entry's config as `export` gives it, if that config is valid and of the same kind. */
  portable: JsonObject | undefined;
}

/** Builds the entry that `add` would make of a definition. */
export function freshEntry({ escalate, ...request }: Request, registry: Registry, input: TypedInput) {
  return entryFor({ ...request, escalate: escalate || undefined, isReply: escalate === '' }, registry, input);
}

/** Changes the entry in place, and gives the step that follows. A time that is typed as before is not read again. */
export async function redefine(
  entry: StoredEntry,
  { request, former, origin, portable }: Redefinition,
  registry: Registry,
  input: TypedInput,
): Promise<Input & { type: 'edited' }> {
  const isAsBefore = (field: string) => field in origin.times && former?.times[field] === origin.times[field];
  const config = { ...request.config };
  for (const key of Object.keys(config))
    if (isAsBefore(`config.${key}`)) config[key] = portable?.[key] ?? config[key];
  // An unchanged config is not read again, since the words of a `pick` may have left the page.
  const asked = (former?.config === origin.config && portable) || config;
  const wanted = await freshEntry({ ...request, config: asked, expires: undefined }, registry, input);
  const before = { ...entry };
  const keepsConfig = [asked, wanted.config].some((each) => canonicalJson(each) === canonicalJson(portable));
  if (!keepsConfig) Object.assign(entry, { kind: wanted.kind, config: wanted.config });
  if (portable?.noise && fingerprint(entry) === fingerprint(before)) entry.config.noise ??= portable.noise;

  const [values, wantedValues] = [entry, wanted] as unknown as [JsonObject, JsonObject];
  for (const option of OPTIONS) {
    const { name, storedAs, form } = option;
    const value = wantedValues[storedAs];
    const isSameTime = form === 'time' && timeIfValid(value) === timeIfValid(values[storedAs]);
    if (name === 'expires' || isAsBefore(name) || isSameTime) continue;
    if (value !== undefined) values[storedAs] = value;
    else if (storedValue(entry, option) !== undefined) delete values[storedAs];
  }
  const kind = kindNamed(entry.kind);
  entry.title = request.title ?? defaultTitle(kind, entry);

  const awaited = [factsOf(entry).moment, timeIfValid(entry.starts_at), timeIfValid(entry.late_at)];
  const expiresAt = timeIfValid(entry.expires_at) ?? 0;
  const isNewTerm =
    expiresAt <= Math.max(0, ...awaited.map((moment) => moment ?? 0)) ||
    (request.expires === undefined
      ? (isOngoing(entry) && !isOngoing(before)) || former?.times.expires !== undefined
      : !isAsBefore('expires'));
  const expiry = !isNewTerm
    ? expiresAt
    : request.expires === undefined
      ? Date.parse(input.defaultExpiry(defaultLife(entry), ...awaited))
      : await input.expiry(request.expires);
  if (expiry !== expiresAt) entry.expires_at = stamp(expiry);
  return {
    type: 'edited',
    at: input.now,
    isDue: !keepsConfig || entry.cadence_minutes !== before.cadence_minutes,
    setsDeadline: entry.late_at !== before.late_at,
    term: expiry === expiresAt ? undefined : expiry - input.now,
  };
}
