// The keys of a file of definitions follow from the options and from the fields of the kinds.

import { field, objectSchema, type Fields } from '../core/fields.js';
import { watcherOptions } from '../core/options.js';
import { isJob } from '../kinds/job.js';
import { kinds } from '../kinds/table.js';

/** What `[defaults]` and every definition may set, by the name that an operation knows. */
export const optionFields: Fields = {
  ...watcherOptions,
  // An empty text says that the watcher has no next action, as one for a reply may have none.
  escalate: field.text('The next action, written for somebody who has forgotten the context', {
    minLength: 0,
  }),
  key: field.text("The watcher's key; default: the name of its table"),
  timezone: field.zone("The zone of the times in the definition; default: the config's"),
};

export const definableKinds = Object.entries(kinds).filter(([kind]) => !isJob({ kind }));

/** The name that an operation knows for a key of the file, which may be spelt as the flag is. */
export const fieldNameOf = (key: string) => (key === 'then' ? 'escalate' : key.replaceAll('-', '_'));

/** The name that the file has for a field, such as `then` for `escalate` and `url` for `config.url`. */
export const keyOfField = (name: string) => (name === 'escalate' ? 'then' : name.replace(/^config\./, ''));

/** The fields under each of their spellings. A key that has two cannot be required by either. */
function spelledOut(fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, each]) => {
      const keys = [...new Set([keyOfField(name), name, name.replaceAll('_', '-')])];
      return keys.map((key) => [key, keys.length > 1 ? { ...each, required: undefined } : each]);
    }),
  );
}

/** Makes the schema that editors use. `apply` validates in steps instead, so that an error names one key. */
export function applySchema() {
  const { key: _key, ...defaults } = optionFields;
  const options = Object.keys(spelledOut(optionFields)).map((key) => [key, true] as const);
  return {
    title: 'A file of definitions, for watchers apply',
    ...objectSchema(
      {
        name: field.text("The name by which the file holds its watchers; default: the file's absolute path"),
      },
      {
        defaults: {
          ...objectSchema(spelledOut(defaults), { kind: { enum: definableKinds.map(([name]) => name) } }),
          additionalProperties: true,
          anyOf: [{ required: ['kind'] }, { propertyNames: { enum: Object.keys(spelledOut(defaults)) } }],
        },
        watch: {
          description: 'The watchers, by key',
          type: 'object',
          additionalProperties: {
            ...objectSchema(spelledOut(optionFields), {
              kind: { enum: definableKinds.map(([name]) => name) },
            }),
            additionalProperties: true,
            anyOf: definableKinds.map(([name, { fields }]) =>
              objectSchema(spelledOut(fields), { ...Object.fromEntries(options), kind: { const: name } }),
            ),
          },
        },
      },
    ),
  };
}
