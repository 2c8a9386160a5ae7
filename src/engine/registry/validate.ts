import { DAY, parseDuration } from '../../core/duration.js';
import { UserError, withLabel, type Wording } from '../../core/errors.js';
import { parseExpectation } from '../../core/expectation.js';
import { meaningProblem } from '../../core/fields.js';
import { MAX_LIFE_DAYS } from '../../core/limits.js';
import { quoted } from '../../core/text.js';
import { parseTime, type Instant } from '../../core/time.js';
import { memoised, type JsonObject } from '../../core/values.js';
import { expectedEvery, type StoredEntry, type Watcher } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import { schemaProblems } from '../../home/schema-problems.js';
import type { Kind } from '../../kinds/kind.js';
import { factsOf, kindNamed, kinds } from '../../kinds/table.js';
import type { LooseEntry } from './entry.js';

type TimeField =
  'created_at' | 'expires_at' | 'armed_at' | 'starts_at' | 'late_at' | 'next_check_at' | 'last_checked_at';

/**
 * Each kind's schema name, built once, since looking up a validator by a freshly joined string costs more than
 * running the validator.
 */
const SCHEMA_OF = new Map(Object.entries(kinds).map(([name, kind]) => [kind, `kinds/${name}`]));

/** A problem with one key, whose text begins with the key's path unless the key is unknown. */
function aboutKey(key: string, text: string): UserError {
  const field = `config.${key}`;
  const wording: Wording = text.startsWith(field)
    ? (name) => name(field, field) + text.slice(field.length)
    : text;
  return new UserError(wording, { field });
}

export function validateConfig(name: string, config: JsonObject, settings: Settings): Kind {
  const kind = kindNamed(name);
  const [unfit] = schemaProblems(SCHEMA_OF.get(kind) as string, config, 'config.');
  if (unfit) throw aboutKey(unfit.key, unfit.text);
  const meaningless = meaningProblem(kind.fields, config, 'config.');
  if (meaningless) throw aboutKey(meaningless.slice('config.'.length, meaningless.indexOf(':')), meaningless);
  const problem = kind.whyInvalid?.(config, settings);
  if (problem) throw new UserError(problem);
  return kind;
}

const parsedTime = memoised((text: string) => parseTime(text));
const timeOf = (key: TimeField, text: string) => withLabel(key, () => parsedTime(text));
const timeIfGiven = (key: TimeField, text?: string | null) => (text ? timeOf(key, text) : undefined);

/** The times that every check changes. */
export const checkTimesOf = (entry: LooseEntry) => ({
  nextCheckAt: timeIfGiven('next_check_at', entry.next_check_at),
  lastCheckedAt: timeIfGiven('last_checked_at', entry.last_checked_at),
});

/** Parses an entry into a valid `Watcher`, or throws a `UserError` that says what is wrong. */
export function toWatcher(value: unknown, settings: Settings, now: Instant): Watcher {
  const problem = schemaProblems('watcher', value, '')[0];
  if (problem) throw new UserError(problem.text);
  const entry = value as StoredEntry;
  validateConfig(entry.kind, entry.config, settings);
  const facts = factsOf(entry);
  const createdAt = timeOf('created_at', entry.created_at);
  const expiresAt = timeOf('expires_at', entry.expires_at);
  if (expiresAt - now > MAX_LIFE_DAYS * DAY) {
    throw new UserError(
      `expires_at ${quoted(entry.expires_at)} is past the ${MAX_LIFE_DAYS}-day cap. Use ${MAX_LIFE_DAYS}d or less, and renew it later.`,
    );
  }
  if (entry.nag_every) withLabel('nag_every', () => parseDuration(entry.nag_every ?? ''));
  const { holds_for: holdsFor, tell_recovery: tellsRecovery } = entry;
  const expected = expectedEvery(entry);
  if (expected) {
    withLabel('expect_every', () => parseExpectation(expected, now, settings.timezone));
    if (!(facts.reportsArrivals ?? facts.reportsState === false))
      throw new UserError(
        (name) =>
          `${name('expect_every')} needs something that keeps coming, such as mail, a feed's items, a log's lines or changes. This ${entry.kind} watcher waits for something else. Leave it out.`,
      );
  } else if ((holdsFor || tellsRecovery) && !facts.reportsState)
    throw new UserError(
      (name) =>
        `${name(holdsFor ? 'for' : 'recovered')} needs a state that can turn back, such as a site that is down. This ${entry.kind} watcher waits for something to happen. Leave it out.`,
    );
  const { nextCheckAt, lastCheckedAt } = checkTimesOf(entry);
  return {
    entry,
    facts,
    holdsFor: holdsFor ? withLabel('holds_for', () => parseDuration(holdsFor)) : undefined,
    expiresAt,
    armedAt: timeIfGiven('armed_at', entry.armed_at) ?? createdAt,
    startsAt: timeIfGiven('starts_at', entry.starts_at),
    lateAt: timeIfGiven('late_at', entry.late_at),
    nextCheckAt,
    lastCheckedAt,
    moment: facts.moment,
  };
}
