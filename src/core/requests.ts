import type { KindConfigs } from './kind-configs.js';
import type { LoopStatus } from './loop.js';
import type { Message } from './message.js';
import type { TypedOptions } from './options.js';
import type { JsonObject } from './values.js';

/** Times and durations are as a person types them: "2w", "friday", "2027-01-31 09:00". */
export interface WatcherChanges extends TypedOptions {
  /** Values for the fields of the watcher's kind. */
  config?: JsonObject;
  /** The zone of the typed times. */
  timezone?: string;
  /** Whether to check the watcher at once. False skips that first check. */
  check?: boolean;
}

export interface NewWatcher extends WatcherChanges {
  kind: string;
  /**
   * The caller is about to wait for the watcher. The watcher is then checked often and expires soon, and the
   * default channels are told only if the waiter is gone.
   */
  wait?: boolean;
}

/** The type that a config must also satisfy when its kind and keys are known at compile time. */
type Checked<Kind extends string, Config> = string extends keyof Config
  ? unknown
  : Kind extends keyof KindConfigs
    ? KindConfigs[Kind] & Record<Exclude<keyof Config, keyof KindConfigs[Kind]>, never>
    : unknown;

/** A `NewWatcher` in which a key that its kind does not have is an error. */
export type TypedWatcher<Kind extends string, Config> = Omit<NewWatcher, 'kind' | 'config'> & {
  kind: Kind;
  config?: Config & NoInfer<Checked<Kind, Config>>;
};

export interface NewJob extends Omit<NewWatcher, 'kind'> {
  /** `run` fires when the command ends, `stream` also when it prints. */
  mode: 'run' | 'stream';
  command: string | string[];
  /** The directory in which the command runs. The default is the current directory. */
  cwd?: string;
}

export interface Edit extends WatcherChanges {
  /** Optional fields and config keys to remove. */
  unset?: string[];
}

export interface Renewal {
  expires?: string;
  /** A new date for a `date_reached` watcher whose date has passed. */
  date?: string;
  timezone?: string;
}

export interface LoopChanges {
  title?: string;
  owner?: string;
  due?: string;
  /** How long before each due date to send notices, such as "90d,30d". "none" removes the notices. */
  lead?: string | string[];
  /** How often the loop repeats, such as "monthly" or "3 months". "none" stops the repeats. */
  repeat?: string;
  /** Which date of a repeating loop the status `completed` applies to. Naming the date makes a retry safe. */
  occurrence?: string;
  status?: LoopStatus;
  note?: string;
  timezone?: string;
  /** The channels for its notices. An empty list means the default ones. */
  notify?: string[];
  urgent?: boolean;
  /** How often a notice is repeated until it is acknowledged. "none" stops that. */
  nag?: string;
}

export type NewLoop = Pick<
  LoopChanges,
  'owner' | 'due' | 'lead' | 'repeat' | 'timezone' | 'notify' | 'urgent' | 'nag'
>;

export interface ApplyOptions {
  /** Say what would be done, and change and check nothing. */
  dryRun?: boolean;
  /** Also renew the file's watchers, those that have ended too. */
  renew?: boolean;
  /** Let a file with no watchers cancel all that it holds. */
  allowEmpty?: boolean;
  /** False skips the first look at new questions. */
  check?: boolean;
}

export interface Notification {
  /** The channels to send to, instead of the default ones. */
  notify?: string[];
  /** Send it even in quiet hours or a pause. */
  urgent?: boolean;
}

export type ReminderOptions = Pick<NewWatcher, 'timezone' | 'nag' | 'urgent' | 'notify'>;

export interface WaitOptions {
  /** How long to wait, such as "30m". */
  timeout?: string;
  /** Go on until the watchers have ended. */
  follow?: boolean;
  /** Go on until each watcher has fired or ended. */
  all?: boolean;
  /** Leave the event in the inbox until `ack`. */
  keep?: boolean;
  /** The time between checks, such as "5s", instead of each watcher's cadence. */
  every?: string;
  signal?: AbortSignal;
  /** Is called with each event. The event counts as printed once this call has settled. */
  onEvent?(message: Message): Promise<void> | void;
  /** Is called with each maybe. A maybe does not end the wait, and stays in the inbox. */
  onMaybe?(message: Message): Promise<void> | void;
}
