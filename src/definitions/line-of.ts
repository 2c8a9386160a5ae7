import { parse } from 'smol-toml';
import { isObject, own } from '../core/values.js';

/** Matches each string and comment whole, and each bracket and line end outside those. */
const TOKEN = /"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[[\]{}\n]/g;

/** The offsets at which a valid TOML text can be cut without cutting a value. */
function cutsOf(text: string): number[] {
  const cuts = [0];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (token === '\n' && depth === 0) cuts.push(index + 1);
  }
  return [...cuts, text.length];
}

/**
 * Finds the line of a valid TOML text on which a key is first set. The parser gives no positions, so this
 * searches for the shortest start of the text that has the key.
 */
export function lineOf(text: string, keys: readonly string[]): number | undefined {
  const cuts = cutsOf(text);
  const isSetBefore = (cut: number) =>
    keys.reduce<unknown>(
      (table, key) => (isObject(table) ? own(table, key) : undefined),
      parse(text.slice(0, cuts[cut])),
    ) !== undefined;
  let [without, within] = [0, cuts.length - 1];
  if (!isSetBefore(within)) return undefined;
  while (within - without > 1) {
    const middle = Math.floor((without + within) / 2);
    if (isSetBefore(middle)) within = middle;
    else without = middle;
  }
  return text.slice(0, cuts[without]).split('\n').length;
}
