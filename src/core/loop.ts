import { type Instant, timeIfValid } from './time.js';

export const LEDGER_VERSION = 1;
export const LOOP_STATUSES = ['open', 'completed', 'cancelled'] as const;
export type LoopStatus = (typeof LOOP_STATUSES)[number];

export interface Note {
  at: string;
  text: string;
  /** The event that left this note, which is what keeps it from being left twice. */
  event?: string;
  watcher?: string;
  /** The date of a repeating loop that it notes as completed. */
  occurrence?: string;
}

/** A promise that is tracked until somebody closes it. */
export interface Loop {
  id: string;
  title: string;
  status: LoopStatus;
  owner?: string | null;
  due?: string | null;
  /** Ignored unless it is text. */
  project?: unknown;
  created_at?: string;
  /** It is heard of at 09:00 this many days before each due date. */
  lead_days?: number[];
  /** Such as "monthly" or "3 months". */
  repeat_every?: string;
  /** The first due date, from which the later ones are counted. */
  repeat_from?: string;
  /** The zone whose calendar counts for those. */
  due_zone?: string;
  /** When its due date or lead days were last given. */
  dated_at?: string;
  last_completed_at?: string;
  notes: Note[];
}

/** Its status as a watcher armed at that time sees it: a repeating loop is completed by the completion of any date since. */
export function statusSince({ status, last_completed_at: completedAt }: Loop, since: Instant): LoopStatus {
  return status === 'open' && (timeIfValid(completedAt) ?? -Infinity) > since ? 'completed' : status;
}
