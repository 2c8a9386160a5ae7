import { fromJsonSchema } from '@modelcontextprotocol/server';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { isObject, type JsonObject } from '../core/values.js';

function mistakeIn(input: unknown, { properties, additionalProperties }: JsonObject): string | undefined {
  if (!isObject(input) || !isObject(properties)) return undefined;
  const keys = Object.keys(properties);
  for (const [key, value] of Object.entries(input)) {
    if (!keys.includes(key) && additionalProperties === false)
      return `${quoted(key)} is not one of its keys. ${suggest(key, keys)}`;
    const field = properties[key];
    const choices = isObject(field) && Array.isArray(field.enum) ? field.enum.map(String) : undefined;
    if (choices && typeof value === 'string' && !choices.includes(value))
      return `${key} cannot be ${quoted(value)}. ${suggest(value, choices)}`;
  }
  return undefined;
}

/** Wraps a schema to give better errors. The SDK's own errors name neither the unknown key nor the allowed values. */
export function inputSchemaOf(schema: JsonObject): ReturnType<typeof fromJsonSchema> {
  const standard = fromJsonSchema(schema)['~standard'];
  return {
    '~standard': {
      ...standard,
      validate(input) {
        const message = mistakeIn(input, schema);
        return message === undefined ? standard.validate(input) : { issues: [{ message }] };
      },
    },
  };
}
