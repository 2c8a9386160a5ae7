import { field, tuning, type Fields, type Values } from '../core/fields.js';
import type { OpenProblem } from '../core/message.js';
import type { Maybe } from '../core/phase.js';
import type { Instant } from '../core/time.js';
import type { JsonObject } from '../core/values.js';
import type { StoredEntry } from '../core/watcher.js';
import type { Settings } from '../store/config.js';
import type { Home } from '../store/home.js';

/** Yes, maybe or not yet. A check that cannot tell throws a `Problem` instead, and its memory stays as it was. */
export interface Answer<Memory = unknown> {
  yes: boolean;
  /** What it saw, in a line or a few. */
  seen: string;
  data?: JsonObject;
  /** What was awaited can no longer happen, or did not end well. */
  outcome?: string;
  /** For the next check. Left out, the memory stays. */
  memory?: Memory;
  /** The yes is about something new, so a repeating watcher fires even if its last answer was yes too. */
  fresh?: boolean;
  /** When the state began, if that is known. A time after the last check shows that it ended and began again unseen. */
  trueSince?: Instant;
  /** Nothing more can come: a repeating watcher ends here, with this status. */
  ends?: 'triggered' | 'cancelled';
  /** It stopped before the end of what there is to read, and should be asked again without delay. */
  more?: boolean;
  /** Milliseconds that a waiter must let pass before it asks again, whatever the cadence. */
  pace?: number;
  /** The page or item that the answer is about, if that is not the watcher's own `link`. */
  url?: string;
  /** The start of a mail's new text, for the channels that ask for it. */
  excerpt?: string;
  /** The number that it read, for the watcher's history. That starts over when `source` or `unit` changes. */
  number?: { value: number; unit?: string; source: string };
  /** What may be the awaited thing, for a doubt that can be named. The user is told, and the watcher goes on. */
  maybes?: Maybe[];
  /** What came close. It is kept for `show` and the expiry notice, until a check gives none. */
  nearMiss?: string;
  /** Why the answer may not be what the user meant to ask. `add` and `check` print it. */
  warning?: string;
  /** For the could-not-check notice. The kind notes in its memory that it has given them. */
  reportOnce?: Pick<OpenProblem, 'category' | 'detail' | 'fix'>[];
}

export interface Question<Config, Memory> {
  config: Config;
  memory: Memory | undefined;
  armedAt: Instant;
}

export interface Context<Config = JsonObject, Memory = unknown> {
  home: Home;
  now: Instant;
  armedAt: Instant;
  expiresAt: Instant;
  /** When it was last checked with success, if that is known. */
  lastCheckedAt: Instant | undefined;
  /** The first look, taken as the watcher is armed. */
  arming: boolean;
  /** Somebody will read this answer: it was asked for, or a late or expiry notice is near. A hint is worth a longer look. */
  isThorough: boolean;
  /** Milliseconds until `signal` aborts. */
  timeout: number;
  signal: AbortSignal;
  /** The questions of all watchers of this kind in this round of checks, this one included. */
  peers(): Question<Config, Memory>[];
  /** One value for the whole round, such as a connection. Its signal aborts when the round is over. */
  shared<T>(key: string, make: (roundOver: AbortSignal) => T): T;
  /** Lets the next check in its lane start, once this one no longer needs the service. */
  leaveLane(): void;
  findWatcher(id: string): Partial<StoredEntry> | undefined;
}

/** What is known when a watcher is added or edited. */
export interface Admission {
  home: Home;
  /** The zone of typed times; undefined for an entry given as JSON. */
  zone: string | undefined;
  /** The id of the watcher or loop that has this id, key or title; else the name itself. */
  idOf(what: 'watcher' | 'loop', name: string): string;
}

/** The config of an entry that may be invalid. */
type Unchecked<Config> = { [Key in keyof Config]?: unknown };

/** One type of question. It touches neither state nor channels. */
export interface Kind<Config = JsonObject, Memory = unknown> {
  summary: string;
  /** The first is the one that `add`'s target fills. */
  fields: Fields;
  /** What follows `watchers add NAME` in the help. */
  example: string;
  title(config: Config): string;
  check(
    config: Config,
    memory: Memory | undefined,
    context: Context<Config, Memory>,
  ): Answer<Memory> | Promise<Answer<Memory>>;
  /** What is wrong with a config that fits the schema. It runs in every sweep, so it must be quick. */
  whyInvalid?(config: Config, settings: Settings): string | undefined;
  /** At `add` and `edit`: fills in defaults, and throws to refuse what would fail at every check. */
  admit?(config: Config, admission: Admission): void | Promise<void>;
  /** For `doctor`: throws if the programs that it needs would not run, and runs none of them. It may return a `Caveat`. */
  verify?(config: Config, home: Home, signal: AbortSignal): unknown;
  /** `check` nearly always answers without a promise, so it needs no place in a queue. */
  isImmediate?(config: Config): boolean;
  /** Checks in one lane run at most `width` at a time. */
  lane?(config: Config): { name: string; width: number };
  /** Its answer is a state that can turn back, so `holds_for` and `tell_recovery` apply. */
  reportsState?(config: Config): boolean;
  /** What happened before arming counts too, so a renewal keeps the memory of what was reported. */
  looksBack?(config: Config): boolean;
  /** It asks about something that it picked when it was armed, so a renewal after its trigger arms it anew. */
  picksAtArming?: boolean;
  /** Where a person can see what it watches. The config may be invalid. */
  link?(config: Unchecked<Config>): string | undefined;
  /** The date that `moment` leads up to, for a calendar. */
  date?(config: Config): { at: Instant; zone: string };
  /** What a late notice is called, if not "Late" and the title. */
  lateTitle?(title: string): string | undefined;
  /** When the answer turns yes, if that is known beforehand. */
  moment?(config: Config): Instant;
  /** Files and directories whose change should make a waiter look. */
  paths?(config: Config, home: Home): string[];
  /** What can be told at once of a watcher that is expiring, if that is more than its last check found. */
  atExpiry?(config: Config, memory: Memory | undefined, home: Home): Answer<Memory> | undefined;
  /** Frees what an ended watcher still holds. It may be called again and again. */
  release?(config: Config, home: Home): Promise<void>;
  /** Deletes the files that it kept for a watcher that is being pruned. */
  removeFiles?(config: Unchecked<Config>, home: Home): void;
  /** The watcher or loop whose status it asks about. That watcher is not pruned, and that loop's closing does not cancel it. */
  awaits?(config: Unchecked<Config>): { watcher?: unknown; loop?: unknown };
  /** Pairs of keys of which `edit` drops the one when it is given the other. */
  alternatives?: [string, string][];
  /** Adjusts a config that `edit` has laid `changed` over. `timezone` is the zone given with the edit, if any. */
  afterEdit?(config: Unchecked<Config>, changed: Unchecked<Config>, timezone: string | undefined): void;
  /** The config for `renew` with a new date. Without this hook, a date is refused. */
  withDate?(config: Config, date: string): Config;
  /** For a kind whose ended watchers cannot be renewed: what to tell the user. */
  whyNotRenewable?(id: string): string;
  /** The times that its config sets, by label, for `add` to echo so that a misread one shows at once. */
  echoedTimes?(config: Config): Record<string, string | undefined>;
  /** The config as `show` prints it: without secrets, and with a date in its own zone. */
  shownConfig?(config: Unchecked<Config>): JsonObject;
  /** Its watchers are made by another operation, so it is not offered as a kind to add. */
  isInternal?: boolean;
  /** Its answer is wanted long after a waiter has gone, so `add --wait` does not shorten its life. */
  outlivesWaiter?: boolean;
  /** Its first look is local, and skipping it could lose a change or miss a typo: `--no-check` takes it too. */
  needsBaseline?: boolean;
  /** How long its watchers live if no expiry is given, if not the usual. */
  defaultLife?: number;
  /** The cadence of `add --wait`, if not the usual. */
  liveCadence?: number;
}

const COMMON_FIELDS = { check_timeout: tuning(field.duration('How long one check may take; default 30s')) };

/** The config's type follows from the fields. The engine validates a config before a kind sees it. */
export function defineKind<F extends Fields, Memory = never>(
  kind: Kind<Values<F>, Memory> & { fields: F },
): Kind {
  return { ...kind, fields: { ...kind.fields, ...COMMON_FIELDS } } as unknown as Kind;
}

/** For `whyInvalid`: refuses a config that sets more than one of these keys. */
export function atMostOne(config: JsonObject, ...keys: string[]): string | undefined {
  const given = keys.filter((key) => config[key] !== undefined && config[key] !== false);
  return given.length > 1 ? `${given.join(' and ')} cannot be used together. Keep one.` : undefined;
}

export function exactlyOne(config: JsonObject, first: string, second: string): string | undefined {
  if ((config[first] === undefined) !== (config[second] === undefined)) return undefined;
  return atMostOne(config, first, second) ?? `${first} is missing. Give it, or ${second}.`;
}
