import type { Loop } from './loop.js';
import type { Message, MessageWatcher } from './message.js';
import type { MaybeReport } from './phase.js';
import type { JsonObject } from './values.js';
import type { Entry, Status } from './watcher.js';

export interface WatcherProblem {
  id: string;
  error: string;
}

export interface SweepReport {
  at: string;
  dry_run: boolean;
  /** Another sweep was running, so this one did nothing. */
  skipped: boolean;
  checked: number;
  triggered: string[];
  expired: string[];
  cancelled: string[];
  failed: WatcherProblem[];
  invalid: WatcherProblem[];
  /** Due watchers that there was no time for. */
  unreached: number;
  /** What a channel took; in a dry run, the events that would be sent. */
  messages: Message[];
  /** In a dry run: those of the events that would be held, and why. Left out when there are none. */
  held?: (WaitingDelivery & { event: string })[];
  /** By destination: why messages are still waiting. */
  unsent: { to: string; error: string }[];
  /** What is wrong with the config, the state or the heartbeat. */
  errors: string[];
  exit_code: 0 | 1 | 2;
}

export type CheckReport =
  | ({ id: string; answer: 'yes' | 'maybe' | 'not_yet' } & Pick<
      MessageWatcher,
      'seen' | 'outcome' | 'data'
    > & {
        /** For a maybe: the reason for the doubt. */
        why?: string;
        /** What came close to the awaited thing. */
        near_miss?: string;
        /** Why the answer may not be what the user meant to ask. */
        warning?: string;
      })
  | { id: string; answer: 'could_not_check'; seen: string; cause: string; fix: string };

/** What can be the matter with a watcher that has not ended, the most pressing first. Expect new values. */
export type Condition = 'invalid' | 'failing' | 'maybe' | 'late' | 'still_true' | 'holding';

/** How a watcher stands. */
export interface View {
  /** How the watcher ended, else the first of `states`, else `active`. */
  state: Status | Condition;
  states: Condition[];
  /** Whether sweeps check it. */
  watching: boolean;
  /** Now or earlier, if a check is due. */
  next_check_at: string | null;
  /** For a watcher that waits for a date. */
  fires_at: string | null;
  /** A deadline that no event has met. */
  expected_by: string | null;
  /** Null once the watcher has ended. */
  expires_at: string | null;
  /** Those that can be confirmed, oldest first. */
  maybes: MaybeReport[];
}

export interface Confirmed {
  entry: Entry;
  maybe: MaybeReport;
  /** Whether the watcher goes on. */
  watching: boolean;
  /** The watchers whose `unless` names this one, and which have now ended. */
  cancelled: Pick<Entry, 'id' | 'title'>[];
}

/** An event that a command has silenced before it was, or was again, sent. */
export interface Dropped {
  event: string;
  /** The id of the watcher or loop that the event is about. */
  watcher: string;
  subject: string;
  /** What will no longer happen, such as "not yet sent to phone". */
  why: string;
}

export interface Stored {
  entry: Entry;
  /** False if an active watcher had the key already. */
  created: boolean;
  first_look: CheckReport | null;
  warnings: string[];
}

/** A message that a destination has yet to take. */
export interface WaitingDelivery {
  to: string;
  /** `send` means that the next sweep tries it. */
  state: 'send' | 'hold';
  /** Why it is held, such as `quiet_hours`. Expect new values. */
  reason: string | null;
  until: string | null;
  /** The same for a person: "quiet hours, until 07:00". */
  why: string;
  /** Why the last attempt failed. */
  error: string | null;
}

export interface InboxItem extends Message {
  /** Destinations that have yet to take it. */
  owed_to: string[];
  /** The same, with the reasons. Left out when there are none. */
  waiting?: WaitingDelivery[];
  snoozed_until?: string;
}

export interface Snoozed {
  /** The events' ids. */
  snoozed: string[];
  until: string;
}

export interface TodayItem {
  /** The first five need the user; the rest lie ahead. Expect new values. */
  type:
    'event' | 'late' | 'overdue' | 'failing' | 'still_true' | 'fires' | 'expires' | 'by' | 'due' | 'snoozed';
  /** Of the event, watcher or loop. */
  id: string;
  title: string;
  /** When it happened, was due or will come. */
  at: string | null;
  /** What to do. */
  next: string;
  detail: string;
  watcher: string | null;
  loop: string | null;
  url: string | null;
  /** For a watcher or a loop: its notice, if that has not been acknowledged. */
  event?: string;
  /** For an event: `renew` would do for its watcher with nothing more said. */
  renewable?: boolean;
  /** For a maybe: `confirm` would take its id. */
  confirmable?: boolean;
}

export interface Today {
  at: string;
  paused_until: string | null;
  needs_you: TodayItem[];
  /** How many unacknowledged events `needs_you` leaves out. */
  older_events: number;
  upcoming: TodayItem[];
}

export interface StatusReport {
  healthy: boolean;
  home: string;
  last_sweep_at: string | null;
  /** Set from `cron install` until that line's first sweep. */
  first_sweep_at?: string;
  /** Set during a pause. */
  paused_until?: string;
  active: number;
  channels: string[];
  failing: (WatcherProblem & { title: string; fix: string })[];
  /** `quiet` is true during the channel's quiet hours. */
  owed: ({ event: string; to: string; error: string | null; quiet: boolean } & Partial<WaitingDelivery>)[];
  /** The destinations that have yet to get the could-not-check notice. */
  notices?: WaitingDelivery[];
  problems: string[];
}

export interface LoopReport extends Loop {
  overdue: boolean;
  /** For one that repeats: the local date that is open, which is what `occurrence` takes. */
  occurrence?: string;
  /** Whether any of its watchers is active. */
  watched: boolean;
  watchers: Entry[];
}

export interface WaitResult {
  outcome: 'triggered' | 'ended' | 'timeout' | 'could_not_check' | 'interrupted';
  events: Message[];
  /** The maybes that came, none of which ends a wait. */
  maybes: Message[];
  /** After a timeout, each has what was last seen. */
  watchers: (Pick<Entry, 'id' | 'status'> & { seen?: string })[];
  /** The last of the five failed checks. */
  error: CheckReport | null;
}

/** A watcher's number, as it was when it changed. */
export interface Reading {
  at: string;
  value: number;
  unit: string | null;
}

/** A job's output, or a part of it. */
export interface Logs {
  id: string;
  lines: string[];
  /** The number of the first of those, from 1. */
  first_line: number;
  total_lines: number;
  /** It printed more than is kept. */
  start_dropped: boolean;
  running: boolean;
  exit_code: number | null;
}

export interface Suggestion {
  /** What was found, and what the watcher would tell. */
  why: string;
  kind: string;
  /** An address with a secret in it stands as "URL", here and in the command. */
  config: JsonObject;
  command: string;
}
