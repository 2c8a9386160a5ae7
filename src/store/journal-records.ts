import type { OpenProblem, UncheckedUnless, WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import type { Bookkeeping, Entry } from '../core/watcher.js';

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

export type Change = 'added' | 'edited' | 'renewed' | 'rearmed' | 'cancelled' | 'noted' | 'vanished';

interface Send extends Destination {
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

/**
 * The content of a journal record. `used` names the tap or reply that caused the record, so that the reply is
 * not acted on twice.
 */
export type RecordBody = { used?: string } & (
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
  /** An acknowledgement was taken back, so the event is in the inbox again. */
  | { type: 'reopened'; event: WatcherEvent }
  | { type: 'paused'; until: string }
  /** A service asked us to wait when its replies were read. Sends wait too, as readings do after a send that was throttled. */
  | { type: 'throttled'; channel: string; retry_at: Instant }
  /** That day's digest had nothing to say. */
  | { type: 'digested'; day: string }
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
  /** A reply that changed no event. `tested` is the channel whose test message it answered. */
  | { type: 'replied'; tested?: string }
);

/** `seq` grows from line to line, and tells which lines of a replaced journal the checkpoint has not seen. */
export type JournalRecord = RecordBody & { v: number; at: string; seq: number };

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
