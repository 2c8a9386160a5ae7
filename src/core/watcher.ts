import { digest } from './ids.js';
import type { StoredOptions } from './options.js';
import type { Life } from './phase.js';
import type { Instant } from './time.js';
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
}

/** The version of what is stored: of each line of the journal, the checkpoint, and each entry's `_state`. */
export const FORMAT = 3;

/** The private `_state` of an entry. */
export interface Bookkeeping {
  v: number;
  /** The fingerprint of kind and config that the memory belongs to. */
  def?: string;
  /** How many journalled changes this copy has seen. A copy that is behind the journal is stale. */
  rev?: number;
  /** By key of the entry or its config: the `rev` in which a command last changed it. */
  edited?: Record<string, number>;
  /** Left out until the watcher's first step. */
  life?: Life;
  /** Made by `add`, so that its disappearance is worth reporting. */
  added?: true;
  /** Made by `add --wait`, so that a waiter stands in for the default channels. */
  attended?: true;
  /** Since when its checks have stopped before the end of what there is to read. */
  behindSince?: Instant;
  /** What its last check read, for a kind that cannot be asked again at no cost. */
  seen?: string;
  /** `points` is "SECONDS:VALUE ...": as one string, it takes one line of the registry. */
  readings?: { of: string; unit?: string; points: string };
  memory?: unknown;
  failure?: Failure;
}

export interface Failure {
  category: string;
  fix: string;
  inARow: number;
  lastGood?: Instant;
  /** The service asked not to be called before this. */
  retryAt?: Instant;
}

export interface StoredEntry extends Entry {
  _state?: Bookkeeping;
}

/** An active entry that passed validation, with its times read. */
export interface Watcher {
  entry: StoredEntry;
  expiresAt: Instant;
  armedAt: Instant;
  startsAt: Instant | undefined;
  lateAt: Instant | undefined;
  /** Milliseconds for which a yes must hold. */
  holdsFor: number | undefined;
  nextCheckAt: Instant | undefined;
  lastCheckedAt: Instant | undefined;
  /** When its answer turns yes, for a kind that knows. */
  moment: Instant | undefined;
}

export function publicEntry<T extends Partial<StoredEntry>>({ _state, ...entry }: T): Omit<T, '_state'> {
  return entry;
}

/** A field of an entry that may be invalid. */
export function textOr<T>(value: unknown, fallback: T): string | T {
  return typeof value === 'string' && value !== '' ? value : fallback;
}

/** Whether it is the title that `add timer` makes. */
export const isTimerTitle = (title: string) => /^Timer \(.+\)$/.test(title);

export const questionDigest = (kind: unknown, config: unknown) =>
  digest(`${JSON.stringify(kind)}${canonicalJson(config)}`);
