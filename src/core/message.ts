import { digest, randomId } from './ids.js';
import { stamp, type Instant } from './time.js';
import type { JsonObject } from './values.js';

/** What a message says about one watcher. */
export interface MessageWatcher {
  id: string;
  title: string;
  escalate: string;
  seen: string;
  /** Set when what was awaited can no longer happen, or did not end well. */
  outcome: string | null;
  data: JsonObject;
  linked_loop: string | null;
  /** The address of the page, pull request or item that the event is about. */
  url?: string | null;
  project?: string;
  /**
   * Whether the watcher is still active when the message is sent. Every message about a single event of a
   * watcher has this field.
   */
  watching?: boolean;
  /** The start of a mail's new text. Only a channel that asks for excerpts gets it. */
  excerpt?: string;
}

export interface OverdueLoop {
  id: string;
  title: string;
  owner: string | null;
  due: string;
  project?: string;
  /** The loop was made by `remind`, and needs no completing. */
  reminder?: true;
}

/** The event types that a person should deal with. Such events stay in the inbox until they are acknowledged. */
const INBOX_TYPES = ['triggered', 'expired', 'expiring', 'ledger', 'late', 'recovered', 'maybe'] as const;
export const EVENT_TYPES = [...INBOX_TYPES, 'reminder', 'digest', 'confirmation', 'custom'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const isInboxType = (type: string) => (INBOX_TYPES as readonly string[]).includes(type);

/** Whether the events of this type go together, as one notice for each project. */
export const isCombined = (type: EventType) => type === 'expired' || type === 'expiring';

/** Whether the allowances of a channel with `group` apply to an event. */
export const isGroupable = ({ type, repeats, reminder }: WatcherEvent) =>
  (reminder?.type ?? type) === 'recovered' ||
  (repeats !== undefined && (reminder?.type ?? type) === 'triggered');

/** Identifies the original event that a reminder repeats. */
export interface Reminder {
  event: string;
  type: EventType;
  /** When the original event happened. */
  at: string;
  /** The reminder's number among the nags, or null for the reminder that ends a snooze. */
  number: number | null;
  /** No further nag will come. */
  last: boolean;
}

/** The message that every channel is given. A webhook's body and a command's input are this object as JSON. */
export interface Message {
  id: string;
  type: EventType | 'could_not_check' | 'test' | 'group';
  at: string;
  possible_repeat: boolean;
  subject: string;
  text: string;
  watchers: MessageWatcher[];
  loop?: OverdueLoop;
  reminder?: Reminder;
  urgent?: true;
  /** A later message about the same watcher has been sent before this one. */
  outdated?: true;
  /** For a group: the messages that it holds, oldest first. */
  messages?: Message[];
  /** The project, if all the message's watchers or its loop belong to one. */
  project?: string;
}

/**
 * The watcher or loop that an `unless` names, when it is not known whether that watcher has fired or that
 * loop has closed.
 */
export interface UncheckedUnless {
  id: string;
  title: string;
  why: string;
  /** An answer from the target at or after this time would show whether the message is still wanted. */
  since: Instant;
  /** The message waits for the target's answer until this time. The time is left out if no answer is missing. */
  heldUntil?: Instant;
}

/** Something that happened, as the journal keeps it. */
export interface WatcherEvent {
  id: string;
  type: EventType;
  at: string;
  watchers: MessageWatcher[];
  loop?: OverdueLoop;
  /** For a loop's advance notice: how many days before the due date the notice was scheduled. */
  lead?: number;
  /** A subject to use instead of the one derived from the event's type and title. */
  subject?: string;
  /**
   * Lines at the end of the text that say what to do next. In a digest or a confirmation, these lines are the
   * whole text.
   */
  advice?: string[];
  /** The arguments that a suggested command needs in order to find this home, if the home is not the default. */
  home?: string;
  /** The zone in which the message gives times. */
  zone?: string;
  /** The watcher's expiry, while the watcher goes on. */
  watchedUntil?: string;
  /** The watcher has fired for the last time, and stays active only to report the recovery. */
  awaitsOnlyRecovery?: true;
  /** The watcher can fire more than once: for each thing that comes, or each time that a state begins. */
  repeats?: 'things' | 'state';
  /** The trigger is at least its state's third in a day. */
  flapping?: true;
  /** The event asks nothing of anybody, and closes itself after a day. */
  isNews?: true;
  /** For a reminder or a date: when that was set. One that is set during a pause is not held by the pause. */
  setAt?: string;
  /** At the time of sending: whether the state of a held trigger still holds, and what was last seen. */
  stands?: { isSo: boolean; seen?: string };
  /** At the time of sending: the event happened hours ago. */
  isOld?: true;
  /** At the time of sending: a later message about the watcher has gone to the same destination. */
  outdated?: true;
  /** The event is a maybe that `confirm` would accept. */
  confirmable?: true;
  /** The event is a trigger made by confirming a maybe. It has the maybe's id, and is sent to no channel. */
  confirmed?: true;
  /** The watcher that would have kept this event from being raised, had it fired first. */
  unlessTarget?: { id: string; title: string };
  /** The title of the `unlessTarget` watcher, if that watcher has fired by the time of sending. */
  unlessHappened?: string;
  unless?: UncheckedUnless;
  /** The channels that must get the event. Null means the default channels at the time of sending. */
  to: string[] | null;
  /** The only recipient of the channels in `to` who must get the event. */
  recipient?: string;
  /** If a waiter prints the event, the channels in `to` need not get it. */
  attended?: true;
  /** The event is a job's, which cannot be renewed. */
  fromJob?: true;
  /** The id of the loop that must get a note about this event. */
  note?: string;
  /** Milliseconds between the event's reminders. */
  nag?: number;
  /** The channels that get those reminders too, though they did not get the event. */
  nagTo?: string[];
  urgent?: true;
  /** The title came from a phone or a mail, so no program that acts on messages may get it. */
  fromPhone?: true;
  /** `renew` can renew the event's watcher without further arguments. */
  renewable?: true;
  /** The event is a trigger for a change, which `ignore` can learn from. */
  ignorable?: true;
  /** The event is a reminder that repeats. */
  stoppable?: true;
  /** The message has the lowest priority. */
  isLowest?: true;
  reminder?: Reminder;
  /** The ids of the events that a combined reminder lists, and that its buttons act on. */
  lists?: string[];
  /** For a confirmation: the message that the user replied to. */
  answers?: { id: string; batch?: string };
  /** For a digest: the local date that the digest covers. */
  day?: string;
}

/** An event that has not been journalled yet. Most events get their id when they are journalled. */
export type NewEvent = Omit<WatcherEvent, 'id' | 'at'> & { id?: string };

/** Something that is wrong now, and that the human should hear of in the could-not-check notice. */
export interface OpenProblem {
  /**
   * Identifies what has the problem, and the category of its cause. A key is not reported again until
   * `remind_every` has passed.
   */
  key: string;
  category: string;
  detail: string;
  fix: string;
  /** The channels that the failing watcher names. These channels get the notice too. */
  notify?: string[];
  urgent?: true;
  watcher?: Pick<MessageWatcher, 'id' | 'title' | 'escalate' | 'linked_loop' | 'url' | 'project'>;
}

/**
 * Rebuilds the original event from a reminder, as far as the reminder describes it. Any other event is
 * returned unchanged.
 */
export function firstOf(event: WatcherEvent): WatcherEvent {
  const { reminder, ...rest } = event;
  return reminder ? { ...rest, id: reminder.event, type: reminder.type, at: reminder.at } : event;
}

/** The id of the loop or watcher that an event is about. */
export const ownerOf = ({ loop, watchers }: WatcherEvent) => loop?.id ?? watchers[0]?.id;

/** Gives the project of an event or a message, if its loop or all its watchers belong to one project. */
export function sharedProject({ loop, watchers }: Pick<Message, 'loop' | 'watchers'>): string | undefined {
  if (loop) return loop.project;
  const project = watchers[0]?.project;
  return watchers.every((each) => each.project === project) ? project : undefined;
}

/** Makes an id for a test message. A test message has no event, so it is recognised by the form of its id. */
export const testMessageId = () => `e-test${randomId('', 6).slice(1)}u`;
export const isTestMessage = (id: string) => /^e-test\w{6}u$/.test(id);

/**
 * Fingerprints the events in a combined notice. Two destinations can get notices with the same id but
 * different events.
 */
export const batchOf = (events: readonly string[]) =>
  events.length > 1 ? digest(events.join(' ')) : undefined;

/** One name that a user can type for all the events of a message. */
export const nameOfAll = (events: readonly string[]) => `e-all-${batchOf(events)}`;

/** The name by which a button or a reply refers to the message that it answers. */
export const messageName = (message: string, batch: string | undefined) => `${message} ${batch ?? ''}`;

export const raised = (content: NewEvent, now: Instant) => ({
  id: randomId('e', 10),
  at: stamp(now),
  ...content,
});
