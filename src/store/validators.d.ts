// The build compiles `schemas/` into validators.js, because compiling at run time would triple an idle sweep.
import type { ErrorObject } from 'ajv';

export interface Validator {
  (value: unknown): boolean;
  errors?: ErrorObject[] | null;
}

/** By schema name: "watcher", "ledger", "kinds/shell", "channels/email", "config/sweep". */
export const validators: Record<string, Validator>;
