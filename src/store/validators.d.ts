// The build makes validators.js from the same schemas as schema-tests.js. It is read only when a value does not fit.
import type { ErrorObject } from 'ajv';

export interface Validator {
  (value: unknown): boolean;
  errors?: ErrorObject[] | null;
}

/** By schema name. Each leaves all that is wrong in its `errors`. */
export const validators: Record<string, Validator>;
