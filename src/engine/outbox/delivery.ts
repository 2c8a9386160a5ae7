import type { OpenProblem, WatcherEvent } from '../../core/message.js';
import type { Instant } from '../../core/time.js';
import type { Destination } from '../../store/journal-records.js';
import { JournalSummary, type Progress } from '../../store/journal-summary.js';
import type { Loops } from '../../store/ledger.js';

export type HoldReason =
  /** A live waiter is about to print the event in place of the channels. */
  | 'waiter'
  /** The config has no usable channel of that name. */
  | 'config'
  /** The watcher's `unless` could not be checked, and the answer may still come. */
  | 'unless'
  | 'quiet_hours'
  | 'paused'
  /** The watcher or its project is muted, for planned work. */
  | 'muted'
  | 'snoozed'
  /** The next nag is not yet due. */
  | 'next_nag'
  /** No channel has taken the message that comes before this nag. */
  | 'unheard'
  /** The service asked us to wait. */
  | 'throttled'
  /** Earlier attempts may all have arrived, so retries come ever less often. */
  | 'backing_off'
  /** The destination refused this message and others, and it is the others' turn to be retried. */
  | 'refused'
  /** The watcher or the channel has used up its allowance. */
  | 'allowance'
  /** The channel's server has been given the message ahead, and must be asked first. */
  | 'ahead'
  /** The state keeps coming and going, and has not yet settled. */
  | 'flapping'
  /** A sweep sends one expiry notice to a destination, and it is another notice's turn. */
  | 'next_notice';

export type DoneReason =
  | 'taken'
  | 'acknowledged'
  | 'printed'
  | 'muted'
  /** What the message says is no longer true. */
  | 'untrue'
  /** A note for a loop that is not in the ledger can never be taken. */
  | 'unknown_loop'
  /** The destination has heard of each of these problems lately. */
  | 'told';

export interface Hold {
  name: 'hold';
  reason: HoldReason;
  /** When the hold ends, if that is known. */
  until?: Instant;
}

export type DeliveryState = { name: 'send' } | Hold | { name: 'done'; reason: DoneReason };

interface Common {
  destination: Destination;
  /** How earlier attempts went. */
  progress: Progress | undefined;
  state: DeliveryState;
}

/** An event, several expiries in one notice, or a group. */
export interface EventDelivery extends Common {
  type: 'events';
  events: [WatcherEvent, ...WatcherEvent[]];
  /** The delivery has failed before, and is tried now for the sake of a newer message, which goes whatever comes of this try. */
  goesFirst?: true;
}

/** The could-not-check notice. It is made afresh in each sweep, and never queued. */
export interface NoticeDelivery extends Common {
  type: 'notice';
  problems: OpenProblem[];
  /** A digest of the problems' keys, which shows whether an earlier attempt named the same problems. */
  digest: string;
}

/** One message to one destination. */
export type Delivery = EventDelivery | NoticeDelivery;

export const SEND: DeliveryState = { name: 'send' };

export const isWaiting = ({ state }: Delivery) => state.name !== 'done';

const isUrgent = (delivery: Delivery) =>
  (delivery.type === 'events' ? delivery.events : delivery.problems).some(({ urgent }) => urgent);

export const urgentFirst = (a: Delivery, b: Delivery) => Number(isUrgent(b)) - Number(isUrgent(a));

/** All that the plan is made from, beside the config and the time. */
export interface Outstanding {
  summary: JournalSummary;
  /** What is wrong now with the watchers, the config or the state. */
  problems: readonly OpenProblem[];
  /** The watchers that a live waiter is checking. */
  waitedOn: ReadonlySet<string>;
  /**
   * The loops of the built-in ledger. They are undefined if the ledger is damaged, or if no event concerns a
   * loop.
   */
  loops: Loops | undefined;
  /** What has been left with servers, as `datesLeft` gives it. */
  ahead?: ReadonlySet<string>;
  /** Who is about to send: a sweep that will send no more, or `live`, which can come back at any time. */
  sender?: 'last send' | 'live';
  /** Since when quiet hours have held each channel's could-not-check notice. */
  noticeHeldSince?: Record<string, Instant>;
}
