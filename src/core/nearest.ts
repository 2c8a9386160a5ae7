import type * as Levenshtein from 'fastest-levenshtein';
import { onFirstUse } from './on-first-use.js';
import { cut, oneLine, quoted } from './text.js';

const levenshtein = onFirstUse<typeof Levenshtein>('fastest-levenshtein');

/** Finds the closest valid word within an edit distance of `edits`, if there is one. */
export function nearest(word: string, valid: readonly string[], edits: number): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const distances = valid.map((each) => levenshtein().distance(typed, each.toLowerCase()));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return least <= Math.min(edits, typed.length - 1) ? valid[distances.indexOf(least)] : undefined;
}

/**
 * Writes the hint that follows "unknown X": a similar valid name, and the list of valid names if it is short
 * or none is similar.
 */
export function suggest(word: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There are none.';
  const typed = word.toLowerCase();
  const meant =
    nearest(word, valid, Math.max(2, word.length / 2)) ??
    valid.find(
      (each) =>
        Math.min(each.length, typed.length) > 2 &&
        (each.toLowerCase().includes(typed) || typed.includes(each.toLowerCase())),
    );
  const hint = meant === undefined ? [] : [`Did you mean ${quoted(meant)}?`];
  const isListed = meant === undefined || (valid.length > 1 && valid.length <= 16);
  return [...hint, ...(isListed ? [`Valid: ${cut(valid.map(oneLine).join(', '), 400)}.`] : [])].join(' ');
}
