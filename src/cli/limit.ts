import type { Command } from 'commander';
import { field } from '../core/fields.js';
import type { JsonObject } from '../core/values.js';
import { flagFor, valueFrom } from './field-flags.js';

/** The default number of rows, which is more than anybody reads. JSON is for programs, and has no default limit. */
const MOST_IN_A_TABLE = 1000;

const limit = field.integer(`only the newest; default: ${MOST_IN_A_TABLE}, and all with --json`);

export const withLimit = (command: Command) =>
  command.addOption(flagFor('limit', 'n', limit.schema.description));

export function limitFrom(flags: JsonObject): number {
  return (
    (valueFrom(flags, 'limit', limit) as number | undefined) ?? (flags.json ? Infinity : MOST_IN_A_TABLE)
  );
}

export const cutRemark = (older: number) => `${older} older ones are left out. For more, raise --limit.`;
