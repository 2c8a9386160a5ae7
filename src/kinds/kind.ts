import type { Difference } from '../core/change.js';
import { keyed, type Wording } from '../core/errors.js';
import { field, tuning, type Fields, type Values } from '../core/fields.js';
import type { OpenProblem } from '../core/message.js';
import type { Maybe } from '../core/phase.js';
import type { Instant } from '../core/time.js';
import type { JsonObject } from '../core/values.js';
import type { StoredEntry } from '../core/watcher.js';
import type { Settings } from '../home/config.js';
import type { Home } from '../home/home.js';

/**
 * A check's result: yes, maybe or not yet. A check that cannot tell throws a `Problem` instead, and the
 * watcher's memory is kept.
 */
export interface Answer<Memory = unknown> {
  yes: boolean;
  /** What the check saw, in a line or a few. */
  seen: string;
  data?: JsonObject;
  /** Says how things ended, if the awaited thing can no longer happen or did not end well. */
  outcome?: string;
  /** The memory for the next check. If it is left out, the old memory is kept. */
  memory?: Memory;
  /** The yes is about something new, so a repeating watcher fires even if its last answer was yes too. */
  fresh?: boolean;
  /**
   * When the state began, if known. A time after the last check shows that the state ended and began again
   * between checks.
   */
  trueSince?: Instant;
  /** Names the stage that the state has reached. An ongoing watcher fires again for each stage that sorts later. */
  stage?: string;
  /** When the newest of the new things came, if that is known. `expect_every` otherwise counts from the check. */
  arrivedAt?: Instant;
  /** Nothing more can come: a repeating watcher ends here, with this status. */
  ends?: 'triggered' | 'cancelled';
  /** The check stopped before the end of what there is to read, and should run again without delay. */
  more?: boolean;
  /** Milliseconds that a waiter must let pass before it checks again, whatever the cadence. */
  pace?: number;
  /** The service has asked not to be called again before this time. */
  notBefore?: Instant;
  /** The page or item that the answer is about, if that is not the watcher's own `link`. */
  url?: string;
  /** The start of a mail's new text, for the channels that ask for it. */
  excerpt?: string;
  /**
   * The number that the check read, for the watcher's history. The history marks a new `source`, and starts over
   * in a new `unit`. A product that is sold out may have no `value`.
   */
  number?: { value: number | undefined; unit?: string; source: string; isSoldOut?: boolean };
  /** How the watched text changed, for `diff`. */
  change?: Difference;
  /**
   * Findings that may be the awaited thing, each with a reason for doubt. The user is told, and the watcher
   * goes on.
   */
  maybes?: Maybe[];
  /**
   * Something that came close to the awaited thing. It is kept for `show` and the expiry notice, until a
   * check gives no near miss.
   */
  nearMiss?: string;
  /** Why the answer may not be what the user meant to ask. `add` and `check` print it. */
  warning?: string;
  /**
   * Problems to put in the could-not-check notice once. The kind must record in its memory that it has
   * reported them.
   */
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
  /** When the watcher was last checked successfully, if that is known. */
  lastCheckedAt: Instant | undefined;
  /** Whether this is the first check, made as the watcher is armed. */
  arming: boolean;
  /** Whether the watcher may fire more than once. */
  repeats: boolean;
  /** Whether the watcher has fired on a state, and no answer since has been no. */
  isStillTrue: boolean;
  /**
   * Whether somebody will read this answer, because it was asked for or a late or expiry notice is near. The
   * check should then spend time on hints.
   */
  isThorough: boolean;
  /** Milliseconds until `signal` aborts. */
  timeout: number;
  signal: AbortSignal;
  /** The questions of all watchers of this kind in this round of checks, this one included. */
  peers(): Question<Config, Memory>[];
  /** Gives one value per key for the whole round, such as a connection. `roundOver` aborts when the round ends. */
  shared<T>(key: string, make: (roundOver: AbortSignal) => T): T;
  /** Lets the next check in the lane start. Call it once this check no longer needs the service. */
  leaveLane(): void;
  findWatcher(id: string): Partial<StoredEntry> | undefined;
}

/** What is known when a watcher is added or edited. */
export interface Admission {
  home: Home;
  /** The zone of typed times; undefined for an entry given as JSON. */
  zone: string | undefined;
  /** Resolves an id, key or title to the id of a watcher or loop. An unknown name is returned unchanged. */
  idOf(what: 'watcher' | 'loop', name: string): string;
}

/** The config of an entry that may be invalid. */
type Unchecked<Config> = { [Key in keyof Config]?: unknown };

/** One type of question that a watcher can ask. A kind touches neither the state nor the channels. */
export interface Kind<Config = JsonObject, Memory = unknown> {
  summary: string;
  /** The kind's config fields. The target argument of `add` fills the first field. */
  fields: Fields;
  /** What follows `watchers add NAME` in the help. */
  example: string;
  title(config: Config): string;
  check(
    config: Config,
    memory: Memory | undefined,
    context: Context<Config, Memory>,
  ): Answer<Memory> | Promise<Answer<Memory>>;
  /** Says what is wrong with a config that fits the schema. This hook runs in every sweep, so it must be quick. */
  whyInvalid?(config: Config, settings: Settings): Wording | undefined;
  /** Runs at `add` and `edit`. It fills in defaults, and throws to refuse a config that would fail at every check. */
  admit?(config: Config, admission: Admission): void | Promise<void>;
  /**
   * Throws if the programs that the watcher needs would not run, without running them. `doctor` calls this
   * hook, which may return a `Caveat`.
   */
  verify?(config: Config, home: Home, signal: AbortSignal): unknown;
  /**
   * Gives the keys that say which changes count. Editing one does not arm the watcher again: the kind compares once
   * under the former keys, and then takes a new baseline.
   */
  comparisonKeys?(config: Unchecked<Config>): readonly string[];
  /** Gives the memory to go on with once the maybe of this key has been confirmed. */
  afterConfirm?(this: void, memory: Memory, key: string): Memory;
  /** Whether `check` nearly always answers synchronously, and so needs no place in a queue. */
  isImmediate?(config: Config): boolean;
  /** Checks in one lane run at most `width` at a time. */
  lane?(config: Config): { name: string; width: number };
  /** Whether the answer is a state that can turn back to no, so that `holds_for` and `tell_recovery` apply. */
  reportsState?(config: Config): boolean;
  /**
   * Whether the answer is about things that keep coming, and that a first check finds as far back as the arming.
   * `expect_every` applies to those, and to a change, for which `reportsState` is false.
   */
  reportsArrivals?(config: Config): boolean;
  /** Gives the title of a watcher with `expect_every`. */
  quietTitle?(config: Config): string;
  /** Whether events from before arming count too. If so, a renewal keeps the memory of what was reported. */
  looksBack?(config: Config): boolean;
  /**
   * Whether the watcher picks its subject, such as a commit, when it is armed. A renewal after its trigger then
   * arms it again.
   */
  picksAtArming?(config: Config, repeats: boolean): boolean;
  /** Gives the address at which a person can see what is watched. The config may be invalid. */
  link?(config: Unchecked<Config>): string | undefined;
  /** The date that `moment` leads up to, for a calendar. */
  date?(config: Config): { at: Instant; zone: string };
  /** Gives the title of a late notice. The default is "Late" and the watcher's title. */
  lateTitle?(title: string): string | undefined;
  /** When the answer turns yes, if that is known beforehand. */
  moment?(config: Config): Instant;
  /** The files and directories whose change should make a waiter check at once. */
  paths?(config: Config, home: Home): string[];
  /** The mail account whose new mail should make `live` check at once. */
  mailbox?(config: Config, settings: Settings): string | undefined;
  /** Is called once an edit or a renewal has been saved. */
  onRevised?(config: Config, home: Home): void;
  /** Gives a last, synchronous answer for an expiring watcher, if there is more to say than its last check found. */
  atExpiry?(config: Config, memory: Memory | undefined, home: Home): Answer<Memory> | undefined;
  /** Frees what an ended watcher still holds. This hook may be called repeatedly. */
  release?(config: Config, home: Home): Promise<void>;
  /** Deletes the files that the kind kept for a watcher that is being pruned. */
  removeFiles?(config: Unchecked<Config>, home: Home): void;
  /**
   * Names the watcher or loop whose status is awaited. An awaited watcher is not pruned, and closing an
   * awaited loop does not cancel the watcher that awaits it.
   */
  awaits?(config: Unchecked<Config>): { watcher?: unknown; loop?: unknown };
  /** Pairs of keys that exclude each other. When `edit` sets one key of a pair, it removes the other. */
  alternatives?: [string, string][];
  /** Adjusts a config after `edit` has merged `changed` into it. `timezone` is the zone given with the edit, if any. */
  afterEdit?(config: Unchecked<Config>, changed: Unchecked<Config>, timezone: string | undefined): void;
  /** Gives the config with the new date that `renew` was given. Without this hook, `renew` refuses a date. */
  withDate?(config: Config, date: string): Config;
  /** Tells the user why an ended watcher cannot be renewed. Only kinds that refuse renewal have this hook. */
  whyNotRenewable?(id: string): string;
  /** Gives the times in a config, by label. `add` prints them, so that a misread time shows at once. */
  echoedTimes?(config: Config): Record<string, string | undefined>;
  /** The config as `show` prints it: without secrets, and with a date in its own zone. */
  shownConfig?(config: Unchecked<Config>): JsonObject;
  /** Whether a check can answer maybe, so that a preview shows that message too. */
  hasDoubts?: boolean;
  /** Another operation makes this kind's watchers, so `add` does not offer the kind. */
  isInternal?: boolean;
  /** The answer is still wanted long after a waiter has gone, so `add --wait` does not shorten the watcher's life. */
  outlivesWaiter?: boolean;
  /**
   * The first check runs even with `--no-check`, because it is local and skipping it could lose a change or
   * miss a typo.
   */
  needsBaseline?: boolean;
  /** The kind's own default for how many milliseconds a watcher lives when no expiry is given. */
  defaultLife?: number;
  /** The kind's own default for the milliseconds between checks. */
  defaultCadence?: number;
  /** The kind's own default for the milliseconds between checks under `add --wait`. */
  liveCadence?: number;
}

const COMMON_FIELDS = { check_timeout: tuning(field.duration('How long one check may take; default 30s')) };

/** Defines a kind, inferring the config's type from the fields. The engine validates a config before a kind sees it. */
export function defineKind<F extends Fields, Memory = never>(
  kind: Kind<Values<F>, Memory> & { fields: F },
): Kind {
  return { ...kind, fields: { ...kind.fields, ...COMMON_FIELDS } } as unknown as Kind;
}

/** For `whyInvalid`: refuses a config that sets more than one of these keys. */
export function atMostOne(config: JsonObject, ...keys: string[]): Wording | undefined {
  const [one, other] = keys.filter((key) => config[key] !== undefined && config[key] !== false);
  return one && other
    ? keyed`${{ key: one }} and ${{ key: other }} cannot be used together. Keep one.`
    : undefined;
}

export function exactlyOne(config: JsonObject, first: string, second: string): Wording | undefined {
  if ((config[first] === undefined) !== (config[second] === undefined)) return undefined;
  return (
    atMostOne(config, first, second) ?? keyed`${{ key: first }} is missing. Give it, or ${{ key: second }}.`
  );
}
