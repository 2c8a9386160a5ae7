import { Problem } from '../core/errors.js';
import type { Fields, Values } from '../core/fields.js';
import type { Instant } from '../core/time.js';
import type { Button, RenderedMessage } from '../messages/rendered.js';
import type { JsonObject } from '../core/values.js';
import type { Home } from '../home/home.js';
import type { SendFailure } from '../store/journal-records.js';

/**
 * The result of a send: the message was taken, or the send failed. A failure with `in_doubt` may still have
 * been delivered.
 */
export type Sent = 'taken' | SendFailure;

/** What a server that can deliver later offers. Each function throws if the server refuses. */
export interface Later {
  /** Whether the server can replace a message that waits, and lets us read back what it has. */
  isPossible(signal: AbortSignal): Promise<boolean>;
  /** The sequences of the messages that the server has delivered, or that still wait. */
  held(signal: AbortSignal): Promise<Set<string>>;
  withdraw(sequence: string, signal: AbortSignal): Promise<unknown>;
}

export interface Sender {
  later?: Later;
  send(rendered: RenderedMessage, recipient: string | undefined, signal: AbortSignal): Promise<Sent>;
  /** Tests what can be tested without sending a message, such as a login. Throws if the test fails. */
  verify?(signal: AbortSignal): Promise<void>;
  close?(): void;
}

/** A button tap or a reply, as it arrived. Nothing in it is trusted until its code has been checked. */
export interface Reply {
  /** The server's id of the tap or the message. */
  id: string;
  code: string;
  /**
   * The action that a mail reply asks for, if its first line is a known word. A button's action is in its
   * code instead.
   */
  action?: Button;
  /** What follows "snooze", such as "3d". */
  duration?: string;
  /** The recipient who sent the reply, and who gets any answer. */
  from?: string;
}

/** A message that somebody typed, and that answers none of ours. */
export interface Typed {
  id: string;
  text: string;
  at: Instant;
  /** When the writer last changed the message, if ever. */
  editedAt?: Instant;
  /** Text that is no command gets a hint. On a topic that other programs may also post to, it gets none. */
  wantsHint?: boolean;
}

export interface Collected {
  replies: Reply[];
  typed?: Typed[];
  /** Where the next collection should continue. */
  cursor: unknown;
  /** Why the collection is incomplete, if only some replies could be read. */
  problem?: Problem;
}

export interface Collecting {
  home: Home;
  table: string;
  /** The cursor that the last collection returned, or undefined for the first collection. */
  cursor: unknown;
  /** The replies will not be acted on, so the server must not be told that they have been read. */
  isPeek?: boolean;
  /** Whether we made this code. */
  isOurs(code: string): boolean;
  /** Milliseconds until `signal` aborts. If it aborts, everything that was read is lost. */
  timeout: number;
  signal: AbortSignal;
}

export interface Holding {
  home: Home;
  table: string;
  signal: AbortSignal;
  /** Gives the cursor that the last collection returned. */
  cursor(): unknown;
  /** Is called once the connection stands, and whenever there may be a new reply. */
  onNews: () => void;
}

/** One type of channel. A channel only formats and sends: its caller handles deadlines, retries and redaction. */
export interface Channel<Config = JsonObject> {
  fields: Fields;
  /** Programs read the channel, so by default it gets one message for each event. */
  isForPrograms?: true;
  /** Milliseconds that the service wants between two messages. */
  pace?: number;
  /** Milliseconds after which the service forgets a reply that nobody has collected. */
  keepsRepliesFor?: number;
  /** Lists the channel's recipients. Each recipient gets a separate receipt. */
  recipients?(config: Config): string[];
  /**
   * Reads a bounded number of replies, and throws if it cannot. It is called only if the channel's config has
   * `replies`.
   */
  collect?(config: Config, collecting: Collecting): Promise<Collected>;
  /** Holds a request open, to learn of replies at once. It settles when the connection ends, or has gone silent. */
  hold?(config: Config, holding: Holding): Promise<void>;
  /**
   * Reads the channel's secrets, and throws a `Problem` if the channel cannot work. `table` is the channel's
   * name in the config.
   */
  open(config: Config, home: Home, table: string): Sender | Promise<Sender>;
}

export function defineChannel<F extends Fields>(channel: Channel<Values<F>> & { fields: F }): Channel {
  return channel as unknown as Channel;
}
