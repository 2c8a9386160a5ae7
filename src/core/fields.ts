import { type Command, wordsOf } from './command-line.js';
import { parseDuration } from './duration.js';
import { refusalOf } from './errors.js';
import { parseQuietHours } from './quiet-hours.js';
import { parseTime } from './time.js';
import type { JsonObject } from './values.js';
import { checkZone } from './zone.js';

/** How a value is typed at the command line, and what it means beyond its JSON type. */
export type Form =
  | 'text'
  | 'path'
  | 'glob'
  | 'pattern'
  | 'time'
  | 'duration'
  | 'zone'
  | 'hours'
  | 'flag'
  | 'integer'
  | 'number'
  | 'names'
  | 'lines'
  | 'codes'
  | 'command'
  | 'script'
  | 'secret';

export type Secret = string | { env: string } | { file: string } | { command: Command };

/**
 * One key of a kind, a channel or a config section. The key's type, schema, flag and help are derived from
 * its field.
 */
export interface Field<T = unknown> {
  form: Form;
  schema: JsonObject & { description: string };
  required?: true;
  /** The field says how to check, not what to ask, so editing the field does not arm the watcher again. */
  isTuning?: true;
  /** The number is compared with a program's output, so a point in it is always the decimal point. */
  hasDecimalPoint?: true;
  /** This property is never set. It only carries the value's type for the compiler. */
  type?: T;
}
export type Fields = Record<string, Field>;

type ValueOf<F> = F extends Field<infer T> ? T : never;
export type Values<F extends Fields> = {
  [K in keyof F as F[K] extends { required: true } ? K : never]: ValueOf<F[K]>;
} & {
  [K in keyof F as F[K] extends { required: true } ? never : K]?: ValueOf<F[K]>;
};

const TEXT = { type: 'string', minLength: 1 };
const COMMAND = { type: ['string', 'array'], minLength: 1, minItems: 1, items: { type: 'string' } };
export const SECRET_SCHEMA = {
  type: ['string', 'object'],
  minLength: 1,
  minProperties: 1,
  maxProperties: 1,
  properties: { env: TEXT, file: TEXT, command: COMMAND },
  additionalProperties: false,
};

function maker<T>(form: Form, schema: JsonObject) {
  return (description: string, more: JsonObject = {}): Field<T> => ({
    form,
    schema: { description, ...schema, ...more },
  });
}

export const field = {
  text: maker<string>('text', TEXT),
  path: maker<string>('path', { ...TEXT, maxLength: 4096 }),
  glob: maker<string>('glob', { ...TEXT, maxLength: 4096 }),
  pattern: maker<string>('pattern', { ...TEXT, maxLength: 4096 }),
  time: maker<string>('time', TEXT),
  duration: maker<string>('duration', TEXT),
  zone: maker<string>('zone', TEXT),
  hours: maker<string>('hours', TEXT),
  flag: maker<boolean>('flag', { type: 'boolean' }),
  integer: maker<number>('integer', { type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER }),
  number: maker<number>('number', { type: 'number' }),
  names: maker<string[]>('names', { type: 'array', items: TEXT }),
  /** A list whose items may hold commas, so each item is typed with a flag, or on a line, of its own. */
  lines: maker<string[]>('lines', { type: 'array', items: { ...TEXT, maxLength: 20_000 }, maxItems: 1000 }),
  codes: maker<number[] | 'any'>('codes', {
    type: ['array', 'string'],
    pattern: '^any$',
    items: { type: 'integer', minimum: 1, maximum: 255 },
  }),
  /** A command in the registry. It is split into words and never given to a shell. */
  command: maker<Command>('command', COMMAND),
  /** A command in the config. Only the user writes the config, so a string is run by `sh`. */
  script: maker<Command>('script', COMMAND),
  secret: maker<Secret>('secret', SECRET_SCHEMA),
  choice: <const T extends string>(description: string, choices: readonly T[]): Field<T> => ({
    form: 'text',
    schema: { description, type: 'string', enum: choices },
  }),
};

export function required<T>(optional: Field<T>): Field<T> & { required: true } {
  return { ...optional, required: true };
}

export function tuning<T>(plain: Field<T>): Field<T> {
  return { ...plain, isTuning: true };
}

export function objectSchema(fields: Fields, more: JsonObject = {}): JsonObject {
  const entries = Object.entries(fields);
  return {
    type: 'object',
    properties: { ...Object.fromEntries(entries.map(([key, { schema }]) => [key, schema])), ...more },
    required: entries.filter(([, spec]) => spec.required).map(([key]) => key),
    additionalProperties: false,
  };
}

const READERS: Partial<Record<Form, (value: string) => unknown>> = {
  time: parseTime,
  duration: parseDuration,
  zone: checkZone,
  hours: parseQuietHours,
  command: wordsOf,
};

/** Finds a value that fits its schema but is still invalid, such as 30 February or a duration with no unit. */
export function meaningProblem(fields: Fields, values: JsonObject, prefix: string): string | undefined {
  for (const key in values) {
    const form = fields[key]?.form;
    const read = form && READERS[form];
    const problem = read && refusalOf(() => read(values[key] as string));
    if (problem) return `${prefix}${key}: ${problem}`;
  }
  return undefined;
}
