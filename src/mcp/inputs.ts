import { field, type Field } from '../core/fields.js';

/** For a key that explains itself, or that the server's instructions explain. */
export const bare = <T extends Field>(given: T): T => ({
  ...given,
  schema: { ...given.schema, description: undefined },
});

export const timezone = bare(field.zone(''));
export const limit = bare(field.integer('', { minimum: 1, maximum: 1e6 }));
export const project = bare(field.text(''));
