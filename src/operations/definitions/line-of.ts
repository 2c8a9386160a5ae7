import { parse } from 'smol-toml';
import { isObject, own } from '../../core/values.js';

/**
 * Finds the line of a valid TOML text on which a key is first set. The parser gives no positions, so this
 * searches for the shortest start of the text that has the key.
 */
export function lineOf(text: string, keys: readonly string[]): number | undefined {
  const lines = text.split(/(?<=\n)/);
  const isSetBy = (line: number): boolean => {
    for (let end = line; end <= lines.length; end++) {
      try {
        const start: unknown = parse(lines.slice(0, end).join(''));
        return (
          keys.reduce((table, key) => (isObject(table) ? own(table, key) : undefined), start) !== undefined
        );
      } catch {
        // The cut is inside a value of several lines, so the next line is tried.
      }
    }
    return false;
  };
  if (!isSetBy(lines.length)) return undefined;
  let [without, within] = [0, lines.length];
  while (within - without > 1) {
    const middle = Math.floor((without + within) / 2);
    if (isSetBy(middle)) within = middle;
    else without = middle;
  }
  return within;
}
