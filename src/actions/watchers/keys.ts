// A key makes `add` safe to repeat. Within a project, a key belongs to one active watcher.

import { UserError } from '../../core/errors.js';
import type { NewWatcher } from '../../core/requests.js';
import { quoted } from '../../core/text.js';
import { timeIfValid } from '../../core/time.js';
import { canonicalJson, own, type JsonObject } from '../../core/values.js';
import { expectedEvery, type Entry, type StoredEntry } from '../../core/watcher.js';
import type { Registry } from '../../engine/registry/registry.js';
import type { State } from '../../engine/registry/state.js';
import { scopedKey } from '../../home/project.js';
import type { Kind } from '../../kinds/kind.js';
import { kindNamed } from '../../kinds/table.js';
import { jobDifference } from '../../services/jobs/jobs.js';
import type { TypedInput } from '../typed-input.js';
import { admitConfig } from './admission.js';

/** The active entries that have a key, by `scopedKey`. */
export function activeByKey(registry: Registry): Map<string, StoredEntry> {
  const live = registry.slots.flatMap(({ watcher }) =>
    watcher?.entry.key && watcher.expiresAt > registry.now ? [watcher.entry] : [],
  );
  return new Map(live.map((entry) => [scopedKey(entry), entry]));
}

/**
 * The config keys in which a request differs from the stored entry. A relative time such as "5m" differs at
 * each retry, and so does not count.
 */
async function otherKeys(
  { config: stored }: Entry,
  request: NewWatcher,
  input: TypedInput,
): Promise<string[]> {
  const kind = kindNamed(request.kind);
  const typed: JsonObject = request.config ?? {};
  let config = typed;
  try {
    config = await input.config(kind, typed);
    await admitConfig(input.home, request.kind, config, input.zone);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  return differingKeys(kind, stored, config, typed);
}

/** The keys in which two configs differ, leaving out those that were `typed` as a relative time. */
export function differingKeys(
  kind: Kind,
  stored: JsonObject,
  config: JsonObject,
  typed: JsonObject,
): string[] {
  const isRelative = (key: string) =>
    own(kind.fields, key)?.form === 'time' && timeIfValid(typed[key]) === undefined;
  return Object.keys({ ...stored, ...config }).filter(
    (key) => !isRelative(key) && canonicalJson(stored[key] ?? null) !== canonicalJson(config[key] ?? null),
  );
}

/**
 * Warns if the watcher that holds the key asks something else. If the holder is a different job, the request is
 * refused instead, since the holder's result would be mistaken for the new job's.
 */
export async function keyWarnings(holder: Entry, request: NewWatcher, input: TypedInput): Promise<string[]> {
  const fix = `Use another key, or first: watchers cancel ${holder.id}`;
  if (holder.kind === 'job') {
    const difference =
      request.kind === 'job'
        ? jobDifference(input.home, String(holder.config.token), String(request.config?.token))
        : 'command';
    if (!difference) return [];
    throw new UserError(
      `${belongsTo(holder)}, a job with another ${difference}, so nothing was started. ${fix}`,
      {
        field: 'key',
      },
    );
  }
  // The sent mail is not searched again to compare a reply's words with the holder.
  if (request.kind === 'reply' && holder.kind === 'mail_search') return [];
  const differences =
    holder.kind === request.kind ? await otherKeys(holder, request, input) : [`kind, ${holder.kind}`];
  if (expectedEvery(holder) !== request.expect_every) differences.push('expect_every');
  return staysAsItIs(holder, differences, request.kind === 'job' ? 'started' : 'added', fix);
}

const belongsTo = (holder: Entry) => `The key ${quoted(holder.key)} belongs to ${holder.id}`;

/** The warning for a request that differs from the watcher which holds its key, if it does differ. */
export function staysAsItIs(holder: Entry, differences: string[], verb: string, fix: string): string[] {
  if (differences.length === 0) return [];
  return [
    `${belongsTo(holder)}, which has another ${differences.join(' and ')}. It stays as it is, and nothing was ${verb}. ${fix}`,
  ];
}

/**
 * Finds an identical job that has ended without anybody being told. Adding that job again is a retry, which
 * must not run the command twice.
 */
export function unreportedJob(
  { home, journal, latest }: State,
  request: NewWatcher,
): StoredEntry | undefined {
  if (request.kind !== 'job' || !request.key) return undefined;
  for (const { event, progress, released, wasPrinted } of journal.summary.openEvents.values()) {
    if (
      !event.fromJob ||
      event.type !== 'triggered' ||
      released ||
      wasPrinted ||
      progress.some(({ taken }) => taken)
    )
      continue;
    const entry = latest.find(event.watchers[0]?.id ?? '')?.entry as StoredEntry | undefined;
    const isSame =
      entry &&
      scopedKey(entry) === scopedKey(request) &&
      !jobDifference(home, String(entry.config.token), String(request.config?.token));
    if (isSame) return entry;
  }
  return undefined;
}
