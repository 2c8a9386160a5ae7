/**
 * Gives a front end's own name for a field of the input, such as `expires` or `config.date`. `key` is given where
 * the message speaks of a kind's key, which only a form needs to call by another name.
 */
export type FieldNamer = (field: string, key?: string) => string;
export type Wording = string | ((name: FieldNamer) => string);

const byKey: FieldNamer = (field, key) => key ?? field;

/** Words a kind's refusal, in which `{text}` and an inserted `{ key }` each stand for a key of the config. */
export function keyed(
  parts: TemplateStringsArray,
  ...values: (string | number | { key: string })[]
): Wording {
  return (name) => {
    const nameOf = (key: string) => name(`config.${key}`, key);
    const inserted = (value: (typeof values)[number] = '') =>
      typeof value === 'object' ? nameOf(value.key) : value;
    return parts
      .map(
        (part, index) =>
          part.replace(/\{(\w+)\}/g, (_whole, key: string) => nameOf(key)) + inserted(values[index]),
      )
      .join('');
  };
}

/** Bad usage, input, config or state. The message is for the user, and the exit code is 2. */
export class UserError extends Error {
  /** The input field that the error is about. It defaults to the first field that the message names. */
  readonly field: string | undefined;
  /** Every input field that the error is about, or that its message names. */
  readonly fields: string[];
  /** Words the message with a front end's names for the fields. `message` itself names each field by its key. */
  readonly wordedWith: (name: FieldNamer) => string;

  constructor(wording: Wording = '', options: { field?: string; cause?: unknown } = {}) {
    const fields = new Set(options.field === undefined ? [] : [options.field]);
    const noting: FieldNamer = (field, key) => {
      fields.add(field);
      return byKey(field, key);
    };
    super(typeof wording === 'function' ? wording(noting) : wording, options);
    this.fields = [...fields];
    this.field = this.fields[0];
    this.wordedWith = typeof wording === 'function' ? wording : () => wording;
  }
}

/** A state file cannot be trusted. The file is left untouched. */
export class DamagedState extends UserError {}

/** The state cannot be written, because a newer version made it or because the disk refuses the write. */
export class UnwritableState extends UserError {}

/** One of several things that a typed value fits, with the config keys to give in the place of that value. */
export interface Candidate {
  about: string;
  config: Record<string, unknown>;
}

/** What was typed for a field fits several things. `wording` is the whole message, for a front end with no buttons. */
export class Ambiguity extends UserError {
  constructor(
    field: string,
    readonly question: string,
    readonly choices: Candidate[],
    wording: Wording = [
      question,
      ...choices.map(({ about, config }) => `${about}\n  ${JSON.stringify(config)}`),
    ].join('\n'),
  ) {
    super(wording, { field });
  }
}

/** Why a check or a send could not be done. Failures with the same `category` have the same kind of cause. */
export class Problem extends Error {
  /** The time before which the service asked not to be called again. */
  retryAt: number | undefined;
  /** The answer can never become yes. If the first check finds such a problem, the watcher is not added. */
  isHopeless = false;
  /** The progress that the check made before it failed. If set, this value replaces the watcher's memory. */
  memory: unknown;
  /** The question fits several things. With a first look, the user is offered these. */
  choices: Candidate[] = [];
  /** The key of the config that is most likely at fault, if that is not the watcher's target. */
  key: string | undefined;

  constructor(
    readonly category: string,
    detail: string,
    readonly fix: string,
  ) {
    super(detail);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Gives an error's message, followed by its fix if it has one. */
export function explain(error: unknown, name = byKey): string {
  if (error instanceof UserError) return error.wordedWith(name);
  return error instanceof Problem ? `${error.message}. ${error.fix}` : messageOf(error);
}

/** Prefixes a `UserError`'s message with a label that says where the bad value came from. */
export function labelled(label: string, error: unknown): unknown {
  if (!(error instanceof UserError)) return error;
  return new UserError((name) => `${label}: ${error.wordedWith(name)}`, { field: error.field });
}

/** Prefixes a `UserError`'s message with the name of the input field that held the bad value. */
export function aboutField(field: string, error: unknown): unknown {
  return error instanceof UserError
    ? new UserError((name) => `${name(field)}: ${error.wordedWith(name)}`)
    : error;
}

export function withField<T>(field: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw aboutField(field, error);
  }
}

export function withLabel<T>(label: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw labelled(label, error);
  }
}

/** The message of the `UserError` that `read` throws, if it throws one. */
export function refusalOf(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

export const blamingKey = (key: string, problem: Problem): Problem => Object.assign(problem, { key });

export function hopeless(category: string, detail: string, fix: string): Problem {
  return Object.assign(new Problem(category, detail, fix), { isHopeless: true });
}

/** A warning for `doctor` to show about something that works only in part. */
export class Caveat {
  constructor(
    readonly detail: string,
    readonly fix: string,
  ) {}
}
