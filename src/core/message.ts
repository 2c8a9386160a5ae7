import { digest, randomId } from './ids.js';
import type { Instant } from './time.js';
import type { JsonObject } from './values.js';

/** One watcher's part in a message. */
export interface MessageWatcher {
  id: string;
  title: string;
  escalate: string;
  seen: string;
  /** Set when what was awaited can no longer happen, or did not end well. */
  outcome: string | null;
  data: JsonObject;
  linked_loop: string | null;
  /** The page, pull request or item that it is about. */
  url?: string | null;
  project?: string;
  /** Whether the watcher goes on, as of the sending. Every message that is about one event of a watcher has this. */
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
}

/** Something happened that a person should deal with. These stay in the inbox until they are acknowledged. */
const NEWS_TYPES = ['triggered', 'expired', 'ledger', 'late', 'recovered', 'maybe'] as const;
export const EVENT_TYPES = [...NEWS_TYPES, 'reminder', 'digest', 'confirmation'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const isNewsType = (type: string) => (NEWS_TYPES as readonly string[]).includes(type);

/** Which event a reminder is of. */
export interface Reminder {
  event: string;
  type: EventType;
  /** When that happened. */
  at: string;
  /** Counts the nags; null for the one that ends a snooze. */
  number: number | null;
  /** No further nag will come. */
  last: boolean;
}

/** What every channel is given. A webhook's body and a command's input are this, as JSON. */
export interface Message {
  id: string;
  type: EventType | 'could_not_check' | 'test';
  at: string;
  possible_repeat: boolean;
  subject: string;
  text: string;
  watchers: MessageWatcher[];
  loop?: OverdueLoop;
  reminder?: Reminder;
  urgent?: true;
  /** Set when all that it is about belongs to one project. */
  project?: string;
}

/** The watcher or loop that an `unless` names, when nobody can tell whether it has happened. */
export interface UncheckedUnless {
  id: string;
  title: string;
  why: string;
  /** An answer from this time on would settle the matter. */
  since: Instant;
  /** The message waits for that answer until then. It is left out if no answer is missing. */
  heldUntil?: Instant;
}

/** Something that happened, as the journal keeps it. */
export interface WatcherEvent {
  id: string;
  type: EventType;
  at: string;
  watchers: MessageWatcher[];
  loop?: OverdueLoop;
  /** For a loop's notice that comes before its date: how many days before it was to come. */
  lead?: number;
  /** Instead of the one that follows from its type and title. */
  subject?: string;
  /** Lines that follow in the text: what to do next. For a digest or a confirmation, they are the text. */
  advice?: string[];
  /** What a command needs after it to find this home, if it is not the default one. */
  home?: string;
  /** The zone in which the message gives times. */
  zone?: string;
  /** The watcher's expiry, while the watcher goes on. */
  watchedUntil?: string;
  /** The watcher has fired its last, and goes on only to tell of the recovery. */
  awaitsOnlyRecovery?: true;
  /** For a maybe: `confirm` would take it. */
  confirmable?: true;
  /** For a trigger: it is a maybe that was confirmed, and has that maybe's id. No channel is owed it. */
  confirmed?: true;
  /** The watcher that would have kept this event from being raised, had it fired first. */
  unlessTarget?: { id: string; title: string };
  /** The title of that watcher, if it has fired by the time of sending. */
  unlessHappened?: string;
  unless?: UncheckedUnless;
  /** The channels it is owed to; null for whichever are the default ones when it is sent. */
  to: string[] | null;
  /** Of those channels' recipients, only this one is owed it. */
  recipient?: string;
  /** A waiter that prints it stands in for those channels. */
  attended?: true;
  /** A process beside the job may be sending it too. */
  fromJob?: true;
  /** The loop that is owed a note. */
  note?: string;
  /** Milliseconds between its reminders. */
  nag?: number;
  urgent?: true;
  /** `renew` would do for its watcher with nothing more said. */
  renewable?: true;
  reminder?: Reminder;
  /** For a reminder of several events at once: their ids. */
  lists?: string[];
  /** For a confirmation: the message whose reply it answers. */
  answers?: { id: string; batch?: string };
  /** For a digest: the local day that it is of. */
  day?: string;
}

/** An event before it is journalled. Most get their id then. */
export type NewEvent = Omit<WatcherEvent, 'id' | 'at'> & { id?: string };

/** Something that is wrong now, and that the human should hear of in the could-not-check notice. */
export interface OpenProblem {
  /** Who has it and its kind of cause. The same key is not reported again until `remind_every` has passed. */
  key: string;
  category: string;
  detail: string;
  fix: string;
  /** The channels that its watcher names, which are told too. */
  notify?: string[];
  urgent?: true;
  watcher?: Pick<MessageWatcher, 'id' | 'title' | 'escalate' | 'linked_loop' | 'url' | 'project'>;
}

/** The event that a reminder is of, as far as the reminder tells; any other event is its own. */
export function firstOf(event: WatcherEvent): WatcherEvent {
  const { reminder, ...rest } = event;
  return reminder ? { ...rest, id: reminder.event, type: reminder.type, at: reminder.at } : event;
}

/** The id of the loop or watcher that an event is about. */
export const ownerOf = ({ loop, watchers }: WatcherEvent) => loop?.id ?? watchers[0]?.id;

/** The project of an event or a message, if all that it is about has the same one. */
export function sharedProject({ loop, watchers }: Pick<Message, 'loop' | 'watchers'>): string | undefined {
  if (loop) return loop.project;
  const project = watchers[0]?.project;
  return watchers.every((each) => each.project === project) ? project : undefined;
}

/** A test message has no event, and its id tells so. */
export const testMessageId = () => `e-test${randomId('', 6).slice(1)}u`;
export const isTestMessage = (id: string) => /^e-test\w{6}u$/.test(id);

/** Tells one destination's notice of several events from another's, which has the same id and may have other events. */
export const batchOf = (events: readonly string[]) =>
  events.length > 1 ? digest(events.join(' ')) : undefined;

/** What a button or a reply calls the message that it answers. */
export const messageName = (message: string, batch: string | undefined) => `${message} ${batch ?? ''}`;
