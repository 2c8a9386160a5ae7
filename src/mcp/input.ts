import { fromJsonSchema } from '@modelcontextprotocol/server';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { isObject, type JsonObject } from '../core/values.js';
import type { Tool } from './tool.js';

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

/** Every agent's context pays for the list of tools. So the list leaves out bounds and older keys, which a call is still checked by. */
function listed(schema: JsonObject): JsonObject {
  const isLeftOut = (key: string, value: unknown) =>
    ['minLength', 'minItems', 'minimum', 'maximum', 'additionalProperties', 'escalate', 'keep'].includes(
      key,
    ) ||
    (key === 'required' && String(value) === '');
  return JSON.parse(
    JSON.stringify(schema, (key, value: unknown) => (isLeftOut(key, value) ? undefined : value)),
  ) as JsonObject;
}

/** Wraps a schema to give better errors. The SDK's own errors name neither the unknown key nor the allowed values. */
export function inputSchemaOf({
  input: schema,
  whyWrong,
}: Pick<Tool, 'input' | 'whyWrong'>): ReturnType<typeof fromJsonSchema> {
  const standard = fromJsonSchema(schema)['~standard'];
  return {
    '~standard': {
      ...fromJsonSchema(listed(schema))['~standard'],
      validate(input) {
        const message = (isObject(input) ? whyWrong?.(input) : undefined) ?? mistakeIn(input, schema);
        return message === undefined ? standard.validate(input) : { issues: [{ message }] };
      },
    },
  };
}
