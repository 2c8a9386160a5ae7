import type { Loop } from '../core/loop.js';
import type { OpenProblem, UncheckedUnless, WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import type { Bookkeeping, Entry, StoredEntry } from '../core/watcher.js';

// These records are a stored format, so their keys keep the spelling that they were first written with:
// `mark` is a revision, `trouble` a problem, and a `remark` record a problem that is to be reported once.

/** A watcher as of a journalled change: enough to bring a stale copy of its entry up to date. */
export interface Revision {
  /** The watcher's id. If the id is repeated or missing, the key is another text that tells the entry apart. */
  key: string;
  /** The watcher's `created_at`. An id that is reused with another `created_at` is another watcher. */
  born: Instant;
  state: Bookkeeping;
  armed_at?: string | null;
  expires_at?: string;
  /** What to report if the watcher vanishes. It is set while the watcher is active, if `add` made the watcher. */
  watched?: Pick<Entry, 'title' | 'escalate'>;
  gone?: true;
}

/** Where a message goes: a channel, or one recipient of it. */
export interface Destination {
  channel: string;
  recipient?: string;
}

export type Change =
  'added' | 'edited' | 'renewed' | 'rearmed' | 'cancelled' | 'noted' | 'vanished' | 'undone';

interface Send extends Destination {
  /** The channel has `group`. */
  grouping?: true;
  message: string;
  /** The events that the message carries; none for a could-not-check notice. */
  events: string[];
}

export interface SendFailure {
  error: string;
  /** The message may have arrived despite the error. */
  in_doubt?: boolean;
  /** The channel as a whole is failing, not this message. */
  wide?: boolean;
  /** Trying again cannot help until the user changes something. */
  lasting?: boolean;
  retry_at?: Instant;
}

/** `coded` is set if the message has buttons, or takes a reply. */
export type Attempt = { type: 'attempt'; digest?: string; coded?: true } & Send;

/** The journal's summary as JSON. */
export type PackedSummary = Record<string, unknown>;

/** A watcher or a loop before and after an action. A side is missing where the thing did not exist. */
export interface Image<T> {
  id: string;
  before?: T;
  after?: T;
  /** A digest of how the action left the thing, which shows whether the thing has changed since. */
  left: string;
}

/** An event as it was before an action, with the summary's parts for that event. */
export interface EventImage {
  event: WatcherEvent;
  wasCleared: boolean;
  parts: Partial<Record<EventPart, unknown>>;
  /** The action itself cleared, snoozed or replaced the event. Otherwise it only changed the event's watcher or loop. */
  isNamed?: true;
  /** How the action left the event. */
  left?: string;
}

export const EVENT_PARTS = ['openEvents', 'toRemind', 'answerable'] as const;
export type EventPart = (typeof EVENT_PARTS)[number];

export interface Images {
  entries: Image<Partial<StoredEntry>>[];
  loops: Image<Loop>[];
  events: EventImage[];
  /**
   * The signatures of the files that the action was about to replace. A file that still has its signature was
   * never replaced, and gets the action's changes from here.
   */
  over?: { registry?: string; ledger?: string };
}

/** The last line of an action. The lines of one action count together or not at all. */
export interface ActionRecord {
  type: 'action';
  action: string;
  /** The action's id, and then the ids of any requests that only repeated the first. */
  ids: string[];
  source: string;
  /** The outcome in words. An action that changed nothing has none. */
  text?: string;
  /** What a request with the same id gets. */
  result?: unknown;
  /** The buttons that the action has used up. */
  buttons?: string[];
  undoable?: true;
  /** The id of the action that this action took back. */
  undoes?: string;
  images?: Images;
}

/** The content of a journal record. Compaction takes the `mark` from an event whose watcher has a later one. */
export type RecordBody = { buttons?: string[] } & (
  | ActionRecord
  | { type: Change; watcher: string; mark: Revision; reason?: string; entry?: Partial<Entry> }
  | { type: 'event'; event: WatcherEvent; watcher?: string; mark?: Revision }
  | Attempt
  | ({ type: 'receipt'; troubles?: string[] } & Send)
  | ({ type: 'failure' } & Send & SendFailure)
  /**
   * Nothing more is owed for the events (`settled`), somebody acknowledged them (`ack`), or a waiter printed
   * them (`printed`).
   */
  | {
      type: 'settled' | 'ack' | 'printed';
      events: string[];
      /** The event was printed, but stays in the inbox. */ kept?: true;
      /** The settled events that a channel with `group` has taken. */ read?: string[];
    }
  /** A `remark` is a problem to report once, and `reported` says that such problems have been reported. */
  | { type: 'remark'; trouble: OpenProblem }
  | { type: 'reported'; troubles: string[] }
  /** These problems were reported and are now gone. A problem that comes back is reported again. */
  | { type: 'mended'; troubles: string[] }
  /** A notice that could not be sent is no longer true. */
  | ({ type: 'withdrawn' } & Destination)
  /** A snooze carries its whole event, which may have left the summary long ago. */
  | { type: 'snoozed'; event: WatcherEvent; until: string }
  /** The event is in the inbox again. An undo gives the `parts` that the summary had for the event. */
  | { type: 'reopened'; event: WatcherEvent; parts?: EventImage['parts'] }
  /** With `of`, only those watchers or projects are muted. Each is named as `muteKeys` names it. */
  | { type: 'paused'; until: string; of?: string[] }
  /** A service asked us to wait when its replies were read. Sends wait too, as readings do after a send that was throttled. */
  | { type: 'throttled'; channel: string; retry_at: Instant }
  /** That day's digest is over. `rows` names what it listed, if it went. */
  | { type: 'digested'; day: string; rows?: string[] }
  /** The key that signs the codes in buttons and mails. */
  | { type: 'keyed'; key: string }
  /** These events became untrue before they were sent, and are no longer owed. */
  | { type: 'dropped'; events: string[]; reason: string }
  /** The `unless` of these events has been checked after all, and has not fired. `doubt` is set if the check found a maybe. */
  | { type: 'unless_answered'; events: string[]; doubt?: UncheckedUnless }
  /** The journal was lost or replaced. This summary stands for all the lines before it. */
  | { type: 'restored'; loss: string; summary: PackedSummary }
  /** Stands for an old line that no longer means anything. This type is never written. */
  | { type: 'obsolete' }
  /** These mails in a follow-up folder have been handled. The record names no watcher, so `prune` keeps it. */
  | { type: 'followed'; mails: string[] }
  /** A reply to the test message of the channel `tested`. */
  | { type: 'replied'; tested?: string }
);

/** `seq` grows from line to line, and tells which lines of a replaced journal the checkpoint has not seen. */
export type JournalRecord = RecordBody & { v: number; at: string; seq: number; more?: true };

/** The name under which notes for the ledger are delivered. No table in the config is likely to take it. */
export const LEDGER_CHANNEL = '(ledger)';

/**
 * The prefix of the key of a watcher made from a follow-up folder. The key is also the mail's mark in the
 * journal.
 */
export const FOLLOW_UP_KEY = 'follow-up:';

/** Where messages go in a home that never had a channel. */
export const NO_CHANNEL_CHOSEN = 'stdout';

export function destinationName({ channel, recipient }: Destination): string {
  return recipient === undefined ? channel : `${channel} <${recipient}>`;
}

export function isNotice({ events }: Send): boolean {
  return events.length === 0;
}

/** The events that a record takes out of the inbox. */
export function clearedBy(record: RecordBody): readonly string[] {
  const clears =
    record.type === 'ack' || record.type === 'dropped' || (record.type === 'printed' && !record.kept);
  return clears ? record.events : [];
}

export function reportOnce(problem: OpenProblem): RecordBody {
  return { type: 'remark', trouble: problem };
}

/** Whether only its attempt says which events a message had, since the message is not named after its one event. */
export const needsBatch = ({ message, events }: Send) => events.some((id) => id !== message);
