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
  /** Another sweep was running, so this sweep did nothing. */
  skipped: boolean;
  checked: number;
  triggered: string[];
  expired: string[];
  cancelled: string[];
  failed: WatcherProblem[];
  invalid: WatcherProblem[];
  /** How many due watchers the sweep had no time to check. */
  unreached: number;
  /** The messages that a channel accepted. In a dry run, these are the events that would be sent. */
  messages: Message[];
  /** The events that a dry run would hold back, with the reasons. The field is left out when there are none. */
  held?: (WaitingDelivery & { event: string })[];
  /** Why messages are still waiting, for each destination. */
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

/** The conditions that a watcher can be in before it ends, the most pressing first. Expect new values. */
export type Condition = 'invalid' | 'failing' | 'maybe' | 'late' | 'still_true' | 'holding';

/** A watcher's current state, as every front end shows it. */
export interface View {
  /** How the watcher ended. For a watcher that has not ended, this is the first of `states`, or else `active`. */
  state: Status | Condition;
  states: Condition[];
  /** Whether sweeps check the watcher. */
  watching: boolean;
  /** When the next check comes. The time is now or earlier if a check is due. */
  next_check_at: string | null;
  /** When the watcher will fire, if it waits for a date. */
  fires_at: string | null;
  /** The watcher's deadline, if no event has met it. */
  expected_by: string | null;
  /** When the watcher expires, or null once it has ended. */
  expires_at: string | null;
  /** The maybes that can be confirmed, oldest first. */
  maybes: MaybeReport[];
}

export interface Confirmed {
  entry: Entry;
  maybe: MaybeReport;
  /** Whether the watcher goes on. */
  watching: boolean;
  /** The watchers that were cancelled because their `unless` names the confirmed watcher. */
  cancelled: Pick<Entry, 'id' | 'title'>[];
}

/** An event whose pending delivery or reminder a command has cancelled. */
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
  /** Whether the watcher is new. It is false if an active watcher already had the key. */
  created: boolean;
  first_look: CheckReport | null;
  warnings: string[];
}

export interface Ignored extends Stored {
  /** Words for `ignore` in the config, for the lines that could not be learnt. */
  offers: string[];
  /** The lines that were added to `noise`. */
  learnt: string[];
}

/** A message that a destination has yet to take. */
export interface WaitingDelivery {
  to: string;
  /** Whether the next sweep tries to send the message or holds it back. */
  state: 'send' | 'hold';
  /** Why the message is held, such as `quiet_hours`. Expect new values. */
  reason: string | null;
  until: string | null;
  /** The reason in words for a person: "quiet hours, until 07:00". */
  why: string;
  /** Why the last attempt failed. */
  error: string | null;
}

export interface InboxItem extends Message {
  /** The destinations that have not accepted the message yet. */
  owed_to: string[];
  /** The destinations in `owed_to`, with the reason for each. The field is left out when there are none. */
  waiting?: WaitingDelivery[];
  snoozed_until?: string;
}

export interface Snoozed {
  /** The ids of the snoozed events. */
  snoozed: string[];
  until: string;
}

export interface TodayItem {
  /** The date is that of a reminder that the ledger holds. */
  reminder?: true;
  /** The types from `event` to `still_true` need the user now, and the others lie ahead. Expect new values. */
  type:
    'event' | 'late' | 'overdue' | 'failing' | 'still_true' | 'fires' | 'expires' | 'by' | 'due' | 'snoozed';
  /** The id of the event, watcher or loop. */
  id: string;
  title: string;
  /** When the item happened, was due or will come. */
  at: string | null;
  /** What the user should do next. */
  next: string;
  detail: string;
  watcher: string | null;
  loop: string | null;
  url: string | null;
  /** The id of the watcher's or loop's notice, if the notice has not been acknowledged. */
  event?: string;
  /** The item is an event whose watcher `renew` can renew without further arguments. */
  renewable?: boolean;
  /** The ids of all the open events of the watcher or loop, oldest first, and how many those are. */
  events?: string[];
  count?: number;
  /** What else is so of the watcher or loop, such as that it cannot be checked. */
  also?: string[];
  /** The watcher's newest maybe that can still be confirmed. */
  maybe?: MaybeReport;
  /** The title came from a phone or a mail, and may be a stranger's words. */
  from_phone?: true;
  /** The item is a maybe whose id `confirm` would accept. */
  confirmable?: boolean;
  /** For an event: its type, how things ended, whether its watcher goes on, and the id of the change that it told. */
  event_type?: string;
  outcome?: string;
  watching?: boolean;
  change?: string;
}

export interface Today {
  at: string;
  paused_until: string | null;
  /** One row for each watcher or loop. */
  needs_you: TodayItem[];
  /** What came in the last day, and asks for nothing. */
  news: TodayItem[];
  /** How many watchers are active, and need nobody. */
  waiting: number;
  /** How many rows of events `needs_you` leaves out. */
  older_events: number;
  /** The active watchers that have seen minor changes, which are never told. */
  minor_changes: { watcher: string; title: string; count: number }[];
  upcoming: TodayItem[];
}

export interface Reminded {
  /** The id of the watcher, or of the loop. */
  id: string;
  text: string;
  /** When the first reminder comes. */
  at: string;
  /** The rule as it was understood, if the reminder repeats. */
  repeat: string | null;
  /** The next three dates at most. */
  next: string[];
  warnings: string[];
}

export interface Notified {
  id: string;
  /** The destinations that have yet to take the message. */
  waiting: WaitingDelivery[];
}

export interface Muted {
  muted_until: string;
  /** The active watchers that are muted. */
  watchers: string[];
}

export interface StatusReport {
  healthy: boolean;
  home: string;
  last_sweep_at: string | null;
  /** Whether `watchers live` is running. */
  live: boolean;
  /** When cron should first sweep. The field is set from `cron install` until that sweep. */
  first_sweep_at?: string;
  /** When the current pause ends, if there is one. */
  paused_until?: string;
  /** What is muted, as "watcher ID" or "project NAME". */
  muted?: { what: string; until: string }[];
  active: number;
  channels: string[];
  /** The size of all that is in the state directory. */
  state_bytes: number;
  failing: (WatcherProblem & { title: string; fix: string })[];
  /** The deliveries that are still owed. `quiet` is true during the channel's quiet hours. */
  owed: ({ event: string; to: string; error: string | null; quiet: boolean } & Partial<WaitingDelivery>)[];
  /** The destinations that have yet to get the could-not-check notice. */
  notices?: WaitingDelivery[];
  problems: string[];
}

export interface LoopReport extends Loop {
  overdue: boolean;
  /** The local date that is open, if the loop repeats. A change to the loop takes this value as its `occurrence`. */
  occurrence?: string;
  /** Whether any of the loop's watchers is active. */
  watched: boolean;
  watchers: Entry[];
}

export interface WaitResult {
  outcome: 'triggered' | 'ended' | 'timeout' | 'could_not_check' | 'interrupted';
  events: Message[];
  /** The maybes that came during the wait. A maybe does not end a wait. */
  maybes: Message[];
  /** The awaited watchers. After a timeout, `seen` is what each watcher last saw. */
  watchers: (Pick<Entry, 'id' | 'status'> & { seen?: string })[];
  /** The last failed check, if five failures ended the wait. */
  error: CheckReport | null;
}

/** The number that a watcher read, recorded each time the number changes. */
export interface Reading {
  at: string;
  value: number;
  unit: string | null;
}

/** A job's output, or a part of it. */
export interface Logs {
  id: string;
  lines: string[];
  /** The line number of the first of `lines`, counted from 1. */
  first_line: number;
  total_lines: number;
  /** The job's command, without its secrets. */
  command?: string;
  /** The job printed more than is kept, so the start of its output is gone. */
  start_dropped: boolean;
  running: boolean;
  exit_code: number | null;
}

export interface Suggestion {
  /** The thing comes again and again, so the watcher should be ongoing. */
  ongoing?: true;
  /** The next action that the command has. */
  escalate: string;
  /** What was found, and what the watcher would tell. */
  why: string;
  kind: string;
  /** The suggested config. An address that holds a secret is shown as "URL", here and in `command`. */
  config: JsonObject;
  command: string;
}

/** What `apply` did with one definition, or with a watcher whose definition is gone. */
export interface AppliedChange {
  /** `ended` means that the watcher had ended, and stays so. Expect new values. */
  action: 'added' | 'edited' | 'taken_over' | 'renewed' | 'cancelled' | 'ended' | 'unchanged';
  key: string;
  project?: string;
  /** The id is null for a watcher that was pruned, or that a dry run would add. */
  id: string | null;
  title: string | null;
  /** The options and config keys that were changed. */
  changed: string[];
  /** For `ended`: how the watcher ended. */
  status?: Status;
  /** Why the watcher was not renewed, although that was asked for. */
  not_renewed?: string;
  first_look: CheckReport | null;
}

export interface Applied {
  /** The name by which the file holds its watchers. */
  name: string;
  dry_run: boolean;
  watchers: AppliedChange[];
  warnings: string[];
}

export interface Exported {
  /** The TOML file for `apply`. */
  text: string;
  left_out: { id: string; why: string }[];
  warnings: string[];
}

export interface Undone {
  /** The action that was taken back, by its name and in words. */
  action: string;
  text: string;
  /** How each watcher, loop and event now stands. */
  restored: string[];
  /** What stays as it is. */
  warnings: string[];
}

export interface Paused {
  paused_until: string;
  /** The dates and deadlines that fall inside the pause. The field is left out when there are none. */
  during?: TodayItem[];
}
