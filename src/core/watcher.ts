import { digest } from './ids.js';
import type { KindFacts } from './kind-facts.js';
import type { StoredOptions } from './options.js';
import type { Life } from './phase.js';
import type { Instant } from './time.js';
import type { Uptime } from './uptime.js';
import { canonicalJson, type JsonObject } from './values.js';

export const STATUSES = ['active', 'triggered', 'expired', 'cancelled'] as const;
export type Status = (typeof STATUSES)[number];

/** A registry entry, as `--json` shows it. Fields that are not listed here are kept too. */
export interface Entry extends StoredOptions {
  id: string;
  kind: string;
  config: JsonObject;
  created_at: string;
  readonly status: Status;
  next_check_at?: string | null;
  last_error?: string | null;
  last_near_miss?: string | null;
  last_checked_at?: string | null;
  armed_at?: string | null;
  /** The watcher was made by a message or a mail, whose words may be a stranger's. The value names that message. */
  from_phone?: string;
  /** The follow-up folder whose time the watcher has. */
  follow_up_folder?: string;
}

/** The version of what is stored: of each line of the journal, the checkpoint, and each entry's `_state`. */
export const FORMAT = 4;

/** The private `_state` of an entry. */
export interface Bookkeeping {
  v: number;
  /** The fingerprint of the kind and config that `memory` belongs to. */
  def?: string;
  /** How many journalled changes this copy has seen. A copy that is behind the journal is stale. */
  rev?: number;
  /** The `rev` in which a command last changed each key of the entry or its config. */
  edited?: Record<string, number>;
  /** The watcher's phase and history. The field is absent until the watcher's first step. */
  life?: Life;
  /** The watcher was made by `add`, so its disappearance from the registry is reported. */
  added?: true;
  /** The watcher was made by `add --wait`, so a waiter stands in for the default channels. */
  attended?: true;
  /** The file of definitions that holds the watcher. */
  origin?: Origin;
  /** The name that stands in the default title, in the place of an address or an id. */
  named?: Named;
  /** When the watcher's checks began to stop before the end of what there is to read. */
  behindSince?: Instant;
  /** What the last check saw. It is kept for kinds whose checks are too costly to repeat for display. */
  seen?: string;
  /** How things ended, if the last check found that they did not end well. */
  outcome?: string;
  /**
   * The history of the watcher's number. `points` is one string, "SECONDS:VALUE:MARKS ...", so that it takes one
   * line of the registry.
   */
  readings?: { of: string; unit?: string; points: string };
  uptime?: Uptime;
  /** The file that holds the watcher's last changes, and how many minor changes came since the last that counted. */
  changes?: { textFile?: string; unsavedText?: string; minor: number };
  /** With its last answer, the service asked not to be called again before this time. */
  notBefore?: Instant;
  memory?: unknown;
  failure?: Failure;
}

/** What an address or an id is called. */
export interface Named {
  place: string;
  name: string;
}

/** What `apply` remembers of a definition. All but `file` and `path` are digests. */
export interface Origin {
  /** The file's name. */
  file: string;
  /** Where the file was, unless it came through a pipe. */
  path?: string;
  /** The question as it was typed. */
  question: string;
  /** The kind and config, and the options, each as typed and as stored. A change on either side changes the digest. */
  config: string;
  options: string;
  /** Each time as it was typed, by field. "366d" means another moment at each reading, so it is read only once. */
  times: Record<string, string>;
}

export interface Failure {
  category: string;
  fix: string;
  inARow: number;
  lastGood?: Instant;
  /** The time before which the service asked not to be called again. */
  retryAt?: Instant;
}

export interface StoredEntry extends Entry {
  _state?: Bookkeeping;
}

/** An active entry that passed validation, with its times parsed. */
export interface Watcher {
  entry: StoredEntry;
  facts: KindFacts;
  expiresAt: Instant;
  armedAt: Instant;
  startsAt: Instant | undefined;
  lateAt: Instant | undefined;
  /** Milliseconds for which a yes must hold. */
  holdsFor: number | undefined;
  nextCheckAt: Instant | undefined;
  lastCheckedAt: Instant | undefined;
  /** When the answer will turn yes, if the watcher's kind knows that beforehand. */
  moment: Instant | undefined;
}

export function publicEntry<T extends Partial<StoredEntry>>({ _state, ...entry }: T): Omit<T, '_state'> {
  return entry;
}

/** Reads a text field of an entry that may be invalid. Anything but a non-empty string gives `fallback`. */
export function textOr<T>(value: unknown, fallback: T): string | T {
  return typeof value === 'string' && value !== '' ? value : fallback;
}

/** Reads the channel names in `notify`, which may hold anything if the entry is invalid. */
export function channelsNamed(notify: unknown): string[] {
  return Array.isArray(notify) ? notify.filter((name) => typeof name === 'string') : [];
}

export const isOngoing = ({ ongoing }: Partial<Entry>) => ongoing === true;

/** How often a watcher may fire. */
export const mostEvents = (entry: Partial<Entry>) =>
  isOngoing(entry) ? Infinity : Math.max(1, Number(entry.max_events ?? 1));

/** How long a watcher lets nothing come before it fires, as typed. Most watchers fire when something does come. */
export const expectedEvery = (entry: Partial<Entry>) => textOr(entry.expect_every, undefined);

/** Whether a title has the form that `add timer` makes. */
export const isTimerTitle = (title: string) => /^Timer \(.+\)$/.test(title);

export const questionDigest = (kind: unknown, config: unknown) =>
  digest(`${JSON.stringify(kind)}${canonicalJson(config)}`);

export function nagChannels({ nag_to: names }: Partial<Entry>): string[] | undefined {
  const valid = Array.isArray(names) ? names.filter((name) => typeof name === 'string') : [];
  return valid.length > 0 ? valid : undefined;
}
