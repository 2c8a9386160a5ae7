import { type Fields, objectSchema, type Values } from '../core/fields.js';
import type { JsonObject } from '../core/values.js';
import type { Home } from '../home/home.js';

/** A tool's side effects, as MCP's annotations describe them. */
export interface Effects {
  readOnlyHint: boolean;
  /** The tool may end or overwrite something. */
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  /** The tool may reach a service or start a program. */
  openWorldHint: boolean;
}

export interface Call {
  signal: AbortSignal;
  /** Sets what was last seen, for the progress notifications that keep a long call alive. */
  saw(text: string): void;
  /** Names the events in the call's result. */
  returns(events: string[]): void;
}

export interface Tool {
  description: string;
  input: JsonObject;
  output: JsonObject;
  effects: Effects;
  /** Says what is wrong with an input, before the schema does so less helpfully. */
  whyWrong?: (input: JsonObject) => string | undefined;
  run(home: Home, input: never, call: Call): unknown;
}

export const READS: Effects = { readOnlyHint: true, openWorldHint: false };

/** Defines a tool. `more` has the schemas of the inputs that are not plain fields. */
export function defineTool<F extends Fields, More = unknown>(tool: {
  description: string;
  fields: F;
  more?: JsonObject;
  output: JsonObject;
  effects: Effects;
  whyWrong?: Tool['whyWrong'];
  run: (home: Home, input: Values<F> & More, call: Call) => unknown;
}): Tool {
  return { ...tool, input: objectSchema(tool.fields, tool.more) };
}
