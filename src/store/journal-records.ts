import type { OpenProblem, UncheckedUnless, WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import type { Bookkeeping, Entry } from '../core/watcher.js';

// These records are a stored format, so their keys keep the spelling that they were first written with:
// `mark` is a revision, `trouble` a problem, and a `remark` record a problem that is to be reported once.

/** A watcher as of a journalled change: enough to bring a stale copy of its entry up to date. */
export interface Revision {
  /** The id; for a repeated or missing id, something that tells the entry apart. */
  key: string;
  /** Its `created_at`. An id that is used again with another is another watcher. */
  born: Instant;
  state: Bookkeeping;
  armed_at?: string | null;
  expires_at?: string;
  /** While it is active and made by `add`: what to say if it vanishes. */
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
  /** It may have arrived all the same. */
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

/** `used` names the tap or reply that a record is the effect of, which then has no other. */
export type RecordBody = { used?: string } & (
  | { type: Change; watcher: string; mark: Revision; reason?: string; entry?: Partial<Entry> }
  | { type: 'event'; event: WatcherEvent; watcher?: string; mark?: Revision }
  | Attempt
  | ({ type: 'receipt'; troubles?: string[] } & Send)
  | ({ type: 'failure' } & Send & SendFailure)
  /** Nothing more is owed for them; somebody acknowledged them; a waiter printed them. */
  | {
      type: 'settled' | 'ack' | 'printed';
      events: string[];
      /** Printed, but it stays in the inbox. */ kept?: true;
    }
  /** A problem to report once, and that it has been. */
  | { type: 'remark'; trouble: OpenProblem }
  | { type: 'reported'; troubles: string[] }
  /** Problems that were told of, and are gone. If one comes back, it is news again. */
  | { type: 'mended'; troubles: string[] }
  /** A notice that could not be sent is no longer true. */
  | ({ type: 'withdrawn' } & Destination)
  /** It carries its event, which may have left the summary long ago. */
  | { type: 'snoozed'; event: WatcherEvent; until: string }
  | { type: 'paused'; until: string }
  /** That day's digest had nothing to say. */
  | { type: 'digested'; day: string }
  /** The key that signs the codes in buttons and mails. */
  | { type: 'keyed'; key: string }
  /** They had become untrue before they were sent, and are owed no longer. */
  | { type: 'dropped'; events: string[]; reason: string }
  /** Their watchers' `unless` has been checked after all, and has not fired. `doubt` is set if it found a maybe. */
  | { type: 'unless_answered'; events: string[]; doubt?: UncheckedUnless }
  /** The journal was lost or replaced. This summary stands for all the lines before it. */
  | { type: 'restored'; loss: string; summary: PackedSummary }
  /** Stands for a line that means nothing any more. It is never written. */
  | { type: 'obsolete' }
  /** Mails in a follow-up folder that are dealt with. It names no watcher, so `prune` keeps it. */
  | { type: 'followed'; mails: string[] }
  /** A reply that changed no event. `tested` is the channel whose test message it answered. */
  | { type: 'replied'; tested?: string }
);

/** `seq` grows from line to line, and tells which lines of a replaced journal the checkpoint has not seen. */
export type JournalRecord = RecordBody & { v: number; at: string; seq: number };

/** The name under which notes for the ledger are delivered. No table in the config is likely to take it. */
export const LEDGER_CHANNEL = '(ledger)';

/** Starts the key of a watcher that was made from a follow-up folder, which is also its mail's mark in the journal. */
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
