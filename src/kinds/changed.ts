import { keyed, UserError, type Wording } from '../core/errors.js';
import { field, tuning } from '../core/fields.js';
import { folded } from '../core/text.js';
import type { JsonObject } from '../core/values.js';

// These keys say which changes count, for every kind that has `changed`.

export const comparisonFields = {
  ignore: field.lines('With changed: leave out lines with these words; # is any number; may be repeated'),
  any_order: field.flag('With changed: the order of lines does not count'),
  only_new: field.flag('With changed: only a line that it never had counts'),
  noise: tuning(
    field.lines('With changed: whole lines that are minor in their place, as the ignore command learnt them'),
  ),
};

export const COMPARISON_KEYS = ['ignore', 'any_order', 'only_new', 'match'];

/** The part of a config that these keys set. */
export function keysOf(config: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.flatMap((key) => (config[key] ? [[key, config[key]]] : [])));
}

/** For `whyInvalid`: refuses a comparison key that has no `changed` to go with. */
export function whyNotCompared(config: JsonObject, ...others: string[]): Wording | undefined {
  const key = [...Object.keys(comparisonFields), ...others].find((each) => config[each]);
  if (key && !config.changed) return keyed`${{ key }} says which changes count, so it needs {changed}.`;
  const hasNoWords = (config.ignore as string[] | undefined)?.some((words) => folded(words).trim() === '');
  return hasNoWords ? keyed`{ignore} has no words in it. Give some.` : undefined;
}

/** For `admit`, so that a stored watcher goes on running: refuses an `ignore` such as "#", which fits far too many lines. */
export function admitIgnore(ignore: readonly string[] = []): void {
  if (ignore.some((words) => !/[\p{L}\p{N}]/u.test(words)))
    throw new UserError(
      keyed`{ignore} has no words in it, so it would leave out too many lines. Give some, as in "# views".`,
    );
}
