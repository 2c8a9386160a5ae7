import { Option } from 'commander';
import type { Field } from '../core/fields.js';
import { typedValue } from '../core/typed-value.js';
import type { JsonObject } from '../core/values.js';
import { flagOf } from './flag-name.js';

/** Collects the values of a flag that may be repeated, or given a list with commas. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}

/** Makes a flag that keeps each value as typed, for `valueFrom`. Without a placeholder, the flag takes no value. */
export function flagFor(key: string, placeholder: string | undefined, help?: string): Option {
  return new Option(placeholder ? `${flagOf(key)} <${placeholder}>` : flagOf(key), help).argParser(
    (value, earlier?: string[]) => [...(earlier ?? []), value],
  );
}

export function typedValues(flags: JsonObject, key: string): string[] | undefined {
  return flags[new Option(flagOf(key)).attributeName()] as string[] | undefined;
}

/** Reads a flag's value as the field's type. */
export function valueFrom(flags: JsonObject, key: string, { form, hasDecimalPoint }: Field): unknown {
  const typed = typedValues(flags, key);
  return typed && typedValue(key, form, typed, hasDecimalPoint ?? flags.jq !== undefined);
}
