// The build compiles the schemas into validators.js.
import type { ErrorObject } from 'ajv';

export interface Validator {
  (value: unknown): boolean;
  errors?: ErrorObject[] | null;
}

/**
 * The validators by schema name, such as "watcher" or "kinds/shell". A validator leaves all that is wrong in
 * its `errors`.
 */
export const validators: Record<string, Validator>;
