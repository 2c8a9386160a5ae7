// An agent's first call to `add` is often a good guess in other words. The refusal gives the call that was meant.

import type { Fields } from '../core/fields.js';
import { MISNAMED } from '../core/misnamed.js';
import { nearest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { isObject, own, type JsonObject } from '../core/values.js';
import { maskedConfig } from '../secrets/configs.js';

const OTHER_VALUES: Record<string, string | undefined> = {
  reviewed: 'activity',
  review: 'activity',
  commented: 'activity',
  ci: 'checks_done',
  checks: 'checks_done',
  checks_failed: 'checks_done',
  green: 'checks_pass',
  closed: 'merged',
};

/** Gives the refusal of a call whose keys or choices have other names or stand in the wrong place. */
export function correctedCall(
  input: JsonObject,
  options: Fields,
  fields: Fields | undefined,
): string | undefined {
  if (!fields) return undefined;
  const { config = {}, ...rest } = input;
  if (!isObject(config)) return undefined;
  const call: JsonObject = {};
  const keys: JsonObject = {};
  const wrong: string[] = [];
  for (const [given, mine] of [
    [rest, options],
    [config, fields],
  ] as const)
    for (const [typed, value] of Object.entries(given)) {
      const name = [typed, own(MISNAMED, typed)].find(
        (each) => each && (own(options, each) ?? own(fields, each)),
      );
      if (!name) return undefined;
      const belongs = own(mine, name) ? mine : mine === options ? fields : options;
      const choices = belongs[name]?.schema.enum as string[] | undefined;
      const isUnknown = typeof value === 'string' && choices?.includes(value) === false;
      const meant = isUnknown
        ? (own(OTHER_VALUES, value) ?? nearest(value, choices, 2))
        : /^json_?path$/.test(typed)
          ? String(value).replace(/^\$?\.?/, '.')
          : value;
      if (isUnknown && !choices.includes(meant as string)) return undefined;
      if (isUnknown) wrong.push(`${name} cannot be ${quoted(value)}, but only ${choices.join(', ')}`);
      if (name !== typed) wrong.push(`${typed} is called ${name}`);
      if (belongs !== mine) wrong.push(`${name} goes ${belongs === fields ? 'in' : 'beside'} config`);
      (belongs === fields ? keys : call)[name] = meant;
    }
  return wrong.length > 0
    ? `${wrong.join('; ')}. Call again with: ${JSON.stringify({ ...call, config: maskedConfig(keys) })}`
    : undefined;
}
