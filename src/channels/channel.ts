import { Problem } from '../core/errors.js';
import type { Fields, Values } from '../core/fields.js';
import type { Action, RenderedMessage } from '../messages/rendered.js';
import type { JsonObject } from '../core/values.js';
import type { Home } from '../store/home.js';
import type { SendFailure } from '../store/journal-records.js';

/** Taken; or refused; or, with `in_doubt`, unknown. */
export type Sent = 'taken' | SendFailure;

export interface Sender {
  send(rendered: RenderedMessage, recipient: string | undefined, signal: AbortSignal): Promise<Sent>;
  /** Tries what can be tried without sending a message, such as a login. Throws if that fails. */
  verify?(signal: AbortSignal): Promise<void>;
  close?(): void;
}

/** A tap or a reply, as it came. Nothing in it is trusted until its code has been checked. */
export interface Reply {
  code: string;
  /** What a reply by mail asks for; left out if its first line is none of the words. A button's code says it. */
  action?: Action;
  /** What follows "snooze", such as "3d". */
  duration?: string;
  /** The recipient who sent it, and who gets any answer. */
  from?: string;
}

export interface Collected {
  replies: Reply[];
  /** Where to go on next time. */
  cursor: unknown;
  /** Why not all could be read, if some was. */
  problem?: Problem;
}

export interface Collecting {
  home: Home;
  table: string;
  /** As the last collection left it; undefined at the first. */
  cursor: unknown;
  /** Whether we made this code. */
  isOurs(code: string): boolean;
  /** Milliseconds until `signal` aborts, and all that was read is lost. */
  timeout: number;
  signal: AbortSignal;
}

/** One type of channel. It formats and sends; deadlines, retries and hiding secrets are done for it. */
export interface Channel<Config = JsonObject> {
  fields: Fields;
  /** Milliseconds that the service wants between two messages. */
  pace?: number;
  /** Milliseconds after which the service forgets a reply that nobody has collected. */
  keepsRepliesFor?: number;
  /** Each has a receipt of its own. */
  recipients?(config: Config): string[];
  /** For a channel whose config has `replies`: reads a bounded amount of what came back, and throws if it cannot. */
  collect?(config: Config, collecting: Collecting): Promise<Collected>;
  /** Reads its secrets, and throws a `Problem` if it cannot work. `table` is its name in the config. */
  open(config: Config, home: Home, table: string): Sender | Promise<Sender>;
}

export function defineChannel<F extends Fields>(channel: Channel<Values<F>> & { fields: F }): Channel {
  return channel as unknown as Channel;
}
