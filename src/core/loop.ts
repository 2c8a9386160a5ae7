import { type Instant, timeIfValid } from './time.js';

export const LEDGER_VERSION = 1;
export const LOOP_STATUSES = ['open', 'completed', 'cancelled'] as const;
export type LoopStatus = (typeof LOOP_STATUSES)[number];

export interface Note {
  at: string;
  text: string;
  /** The id of the event that left this note. The id keeps the event from leaving a second note. */
  event?: string;
  watcher?: string;
  /** The due date of a repeating loop that this note records as completed. */
  occurrence?: string;
}

/** A promise that is tracked until somebody closes it. */
export interface Loop {
  id: string;
  title: string;
  status: LoopStatus;
  owner?: string | null;
  due?: string | null;
  /** The loop's project. A value that is not a string is ignored. */
  project?: unknown;
  created_at?: string;
  /** A notice is sent at 09:00 this many days before each due date. */
  lead_days?: number[];
  /** How often the loop repeats, such as "monthly" or "every Monday at 09:00". */
  repeat_every?: string;
  /** The first due date, from which the later ones are counted. */
  repeat_from?: string;
  /** The time zone in which repeats and lead days are counted. */
  due_zone?: string;
  /** When the loop's due date or lead days were last set. */
  dated_at?: string;
  last_completed_at?: string;
  /** The loop only reminds: each date gets one notice at its time, and is then over. */
  reminder?: boolean;
  /** The loop was made by a message or a mail, whose words may be a stranger's. The value names that message. */
  from_phone?: string;
  /** These are as a watcher's. A value of another type is ignored. */
  notify?: unknown;
  urgent?: unknown;
  nag_every?: unknown;
  notes: Note[];
}

/**
 * Gives a loop's status for a watcher armed at `since`. A repeating loop counts as completed if any of its
 * dates was completed after that time.
 */
export function statusSince({ status, last_completed_at: completedAt }: Loop, since: Instant): LoopStatus {
  return status === 'open' && (timeIfValid(completedAt) ?? -Infinity) > since ? 'completed' : status;
}
