import type { Difference } from '../core/change.js';
import { keyed, type Wording } from '../core/errors.js';
import { field, tuning, type Field, type Values } from '../core/fields.js';
import type { KindFacts } from '../core/kind-facts.js';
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
  /** The memory for the next check. If it is left out, the old memory is kept. Its key `lasting` outlasts a new arming. */
  memory?: Memory;
  /** The yes is about something new, so a repeating watcher fires even if its last answer was yes too. */
  fresh?: boolean;
  /**
   * When the state began, if known. A time after the last check shows that the state ended and began again
   * between checks.
   */
  trueSince?: Instant;
  /** Names the stage that the state has reached. A watcher that may fire again does so for each stage that sorts later. */
  stage?: string;
  /** When the newest of the new things came, if that is known. `expect_every` otherwise counts from the check. */
  arrivedAt?: Instant;
  /** What came reports a failure, which `expect_every` tells as it tells a silence. It has `passed` if a success followed. */
  failure?: 'lasts' | 'passed';
  /** Something may have come unseen up to this time. */
  blindUntil?: Instant;
  /** When the user last chased the awaited answer, if that was after `Context.lateSince`. */
  chasedAt?: Instant;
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
  /** What the watched thing calls itself. A first look puts that into a default title. */
  named?: { place: string; name: string | undefined };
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
  /** The deadline that the watcher has been told late for, if any. */
  lateSince: Instant | undefined;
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
export type Unchecked<Config> = { [Key in keyof Config]?: unknown };

/** A config field, with the ties to other keys that an edit must respect. */
export interface KindField extends Field {
  /** This key and the named key exclude each other, so an edit that sets one removes the other. */
  excludes?: string;
  /** This key describes the value of the named key, so an edit that changes or removes that value removes this key. */
  describes?: string;
  /** This key is the watcher's own date, which `renew` can move. The named key holds the date's zone. */
  zoneKey?: string;
}
type KindFields = Record<string, KindField>;

/** One type of question that a watcher can ask. A kind touches neither the state nor the channels. */
export interface Kind<Config = JsonObject, Memory = unknown> {
  summary: string;
  /** The kind's config fields. The target argument of `add` fills the first field. */
  fields: KindFields;
  /** What follows `watchers add NAME` in the help. */
  example: string;
  title(config: Config): string;
  check(
    config: Config,
    memory: Memory | undefined,
    context: Context<Config, Memory>,
  ): Answer<Memory> | Promise<Answer<Memory>>;
  /** Is read through `factsOf`, in every sweep and for invalid entries too, so it must be quick and must not throw. */
  facts?(config: Unchecked<Config>): KindFacts;
  /** Says what is wrong with a config that fits the schema. This hook runs in every sweep, so it must be quick. */
  whyInvalid?(config: Config, settings: Settings): Wording | undefined;
  /** Runs at `add` and `edit`. It fills in defaults, and throws to refuse a config that would fail at every check. */
  admit?(config: Config, admission: Admission): void | Promise<void>;
  /**
   * Throws if the programs that the watcher needs would not run, without running them. `doctor` calls this
   * hook, which may return a `Caveat`.
   */
  verify?(config: Config, home: Home, signal: AbortSignal): unknown;
  /** The files and directories whose change should make a waiter check at once. */
  paths?(config: Config, home: Home): string[];
  /** Gives the memory to go on with once the maybe of this key has been confirmed. */
  afterConfirm?(this: void, memory: Memory, key: string): Memory;
  /** Gives a last, synchronous answer for an expiring watcher, if there is more to say than its last check found. */
  atExpiry?(config: Config, memory: Memory | undefined, home: Home): Answer<Memory> | undefined;
}

const COMMON_FIELDS = { check_timeout: tuning(field.duration('How long one check may take; default 30s')) };

/** Defines a kind, inferring the config's type from the fields. The engine validates a config before a kind sees it. */
export function defineKind<F extends KindFields, Memory = never>(
  kind: Kind<Values<F>, Memory> & { fields: F },
): Kind {
  return { ...kind, fields: { ...kind.fields, ...COMMON_FIELDS } } as unknown as Kind;
}

/** For a fact that parses the config. An invalid config has no such fact, and validation tells the user why. */
export function ifValid<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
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
