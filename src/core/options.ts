import { type Field, field } from './fields.js';
import { MAX_EVENTS, MAX_LIFE_DAYS } from './limits.js';
import type { JsonObject } from './values.js';

/**
 * A setting that a watcher of any kind may have. The setting's flag, MCP input, place in the entry's schema,
 * `--unset`, row in `show` and types are all derived from this description.
 */
export interface WatcherOption<T = unknown> extends Field<T> {
  /** The option's key in the entry, if the key differs from the option's name. */
  storedAs?: string;
  /** Schema keywords that override the derived schema of the stored value. */
  storedSchema?: JsonObject;
  /** Every entry has this option, so the option cannot be unset. */
  alwaysStored?: true;
  /**
   * A stored value of another type is kept but ignored, because users may already keep their own data under
   * this key.
   */
  ignoresOtherTypes?: true;
  /** The option is a duration that is stored as a number of minutes, not as it was typed. */
  inMinutes?: true;
  /** A date with no time means the end of that day. */
  endOfDay?: true;
  mayBeEmpty?: true;
  /** The name of the option's usual flag, if that is another. */
  alias?: string;
  /** What `--help` calls the option's value. The default depends on the field's form. */
  placeholder?: string;
  /** The option's line in `--help`. The default is its description. */
  help?: string;
  /** The option's label in `show`. The default is its name, and false leaves the option out. */
  label?: string | false;
}

/** The options, keyed by the name that the user types, in the order of `--help` and `show`. */
export const watcherOptions = {
  escalate: {
    ...field.text(
      'The next action, written for somebody who has forgotten the context. Most kinds need it, unless wait is true',
    ),
    storedSchema: { description: 'What to do when it fires' },
    alwaysStored: true,
    alias: 'then',
    help: 'what to do when it happens',
    label: 'then',
  },
  title: { ...field.text('What is awaited'), alwaysStored: true, label: false },
  by: {
    ...field.time('If it has not happened by then, send one late message, and keep watching'),
    storedAs: 'late_at',
    endOfDay: true,
    help: 'tell me if it has not happened by then, and keep watching',
  },
  otherwise: { ...field.text('What to do if it is late'), storedAs: 'on_late', label: 'if it is late' },
  on_expiry: { ...field.text('What to do if it never happens'), mayBeEmpty: true, label: 'if it expires' },
  every: {
    ...field.duration('Time between checks; default 15m'),
    storedAs: 'cadence_minutes',
    storedSchema: { description: 'Time between checks', exclusiveMinimum: 0, maximum: 1e8 },
    alwaysStored: true,
    inMinutes: true,
    help: 'time between checks (default: 15m)',
  },
  starts: { ...field.time('Do not check before this time'), storedAs: 'starts_at' },
  expires: {
    ...field.time(`Such as "2w" or "2027-01-31"; default 30 days, at most ${MAX_LIFE_DAYS}`),
    storedAs: 'expires_at',
    storedSchema: { description: `A time at most ${MAX_LIFE_DAYS} days ahead` },
    alwaysStored: true,
    endOfDay: true,
    help: `such as 2w or a date; at most ${MAX_LIFE_DAYS}d (default: 30d)`,
  },
  notify: {
    ...field.names('Channels, instead of the default ones'),
    placeholder: 'channel',
    help: 'send here, not to the default channels',
  },
  loop: {
    ...field.text('The loop in the ledger that it watches for'),
    storedAs: 'linked_loop',
    placeholder: 'id',
  },
  unless: { ...field.text('Cancel it when that watcher fires or loop closes'), placeholder: 'id' },
  max_events: {
    ...field.integer('How often it may fire; default 1', { minimum: 1, maximum: MAX_EVENTS }),
    help: 'fire up to this many times (default: 1)',
  },
  ongoing: {
    ...field.flag(`Fire every time, with no limit; it lives ${MAX_LIFE_DAYS} days by default`),
    ignoresOtherTypes: true,
    help: `tell me every time; it lives ${MAX_LIFE_DAYS}d by default`,
  },
  expect_every: {
    ...field.text(
      'For what keeps coming: fire when nothing has come for this long, or by a time such as "weekday 10:00"',
    ),
    placeholder: 'how often',
    ignoresOtherTypes: true,
    help: 'tell me when nothing has come: 26h, daily or "weekday 10:00"',
    label: 'expected every',
  },
  for: {
    ...field.duration('Fire only when the answer has been yes at every check for this long'),
    storedAs: 'holds_for',
    help: 'fire only once it has been so at every check for this long',
    label: 'must hold for',
  },
  recovered: {
    ...field.flag('After firing, keep checking, and send one message when the answer turns back'),
    storedAs: 'tell_recovery',
    help: 'also tell me when it is no longer so',
    label: 'tells recovery',
  },
  nag: {
    ...field.duration('Remind the human this often until the event is acknowledged, at most 10 times'),
    storedAs: 'nag_every',
    help: 'remind me this often until I ack it, at most 10 times',
  },
  nag_to: {
    ...field.names('With nag: the reminders go to these channels too, as to a second person'),
    ignoresOtherTypes: true,
    placeholder: 'channel',
    help: 'send those reminders here too, as to a second person',
  },
  urgent: {
    ...field.flag("Goes through quiet hours and a pause, at the channel's highest priority"),
    ignoresOtherTypes: true,
  },
  project: {
    ...field.text('Keeps its key, list and inbox apart from those of other projects'),
    ignoresOtherTypes: true,
    placeholder: 'name',
    help: 'its project; . is this repository; default: $WATCHERS_PROJECT',
  },
  key: {
    ...field.text('Adding the same key again returns the active watcher, so a retry is safe'),
    placeholder: 'key',
    help: 'adding this key again returns the active watcher',
  },
} as const satisfies Record<string, WatcherOption>;

type Options = typeof watcherOptions;
export type OptionName = keyof Options;
type Typed<N extends OptionName> = NonNullable<Options[N]['type']>;
type StoredKey<N extends OptionName> = Options[N] extends { storedAs: infer Key extends string } ? Key : N;
type StoredValue<N extends OptionName> = Options[N] extends { inMinutes: true } ? number : Typed<N>;
type AlwaysStored = { [N in OptionName]: Options[N] extends { alwaysStored: true } ? N : never }[OptionName];

/** The options as a person types them. */
export type TypedOptions = { [N in OptionName]?: Typed<N> };

/** The options as an entry holds them. An option with `ignoresOtherTypes` is `unknown`: read it with `storedValue`. */
export type StoredOptions = { [N in AlwaysStored as StoredKey<N>]: StoredValue<N> } & {
  [N in Exclude<OptionName, AlwaysStored> as StoredKey<N>]?: Options[N] extends { ignoresOtherTypes: true }
    ? unknown
    : StoredValue<N> | null;
};

export type NamedOption = WatcherOption & { name: OptionName; storedAs: string };

export const OPTIONS = Object.entries(watcherOptions).map(
  ([name, option]) => ({ name, storedAs: name, ...option }) as NamedOption,
);

/**
 * Gives the schema of an option's stored value. It also accepts empty text and null, since entries may be
 * written by hand.
 */
export function storedSchemaOf(option: WatcherOption): JsonObject {
  const { description, type: typed, minimum, maximum } = option.schema;
  if (option.ignoresOtherTypes)
    return { description: `${description}. Ignored unless of type ${String(typed)}` };
  const type = option.inMinutes ? 'number' : typed;
  return {
    description,
    type: option.alwaysStored ? type : [type, 'null'],
    ...(type === 'array' && { items: { type: 'string' } }),
    ...(type === 'integer' && { minimum, maximum }),
    ...option.storedSchema,
  };
}

/** Reads an option from an entry. A value that `ignoresOtherTypes` rules out reads as undefined. */
export function storedValue<T>(
  entry: object,
  option: WatcherOption<T> & { storedAs: string },
): T | undefined {
  const value = (entry as JsonObject)[option.storedAs] ?? undefined;
  const type = Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  return option.ignoresOtherTypes && type !== option.schema.type ? undefined : (value as T | undefined);
}
