import { closest } from 'fastest-levenshtein';
import { quoted } from './text.js';

/** The sentence that follows "unknown X": the nearest valid name, and the others when they are few. */
export function suggest(word: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There are none.';
  const nearest = `Did you mean ${quoted(closest(word.slice(0, 100), valid))}?`;
  return valid.length > 1 && valid.length <= 16 ? `${nearest} Valid: ${valid.join(', ')}.` : nearest;
}
