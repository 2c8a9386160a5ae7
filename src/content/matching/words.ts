import { folded } from '../../core/text.js';

export interface Searchable {
  text: string;
  /** The same without the escapes of JSON or XML. */
  spelledOut?: string;
}

const LETTER = /[\p{L}\p{M}]/u;
const DIGIT = /\p{Nd}/u;
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const MOST_NEAR_MISSES = 50;

const isSpacedLetter = (character = '') => LETTER.test(character) && !UNSPACED.test(character);

/** Words with markup or an escape in them are meant for the source. */
function formsOf({ text, spelledOut }: Searchable, words: string): string[] {
  if (spelledOut === undefined) return [text];
  return /[\\<>&="]/.test(words) ? [spelledOut, text] : [spelledOut];
}

/** A browser shows JSON with spaces that the server did not send. */
function foldingFor(words: string): (text: string) => string {
  return /" ?:/.test(words) ? (text) => folded(text).replace(/" ?: ?/g, '":') : folded;
}

/** Whether the words occur at all, even inside a longer one. */
export function holds(searchable: Searchable, words: string): boolean {
  const fold = foldingFor(words);
  return formsOf(searchable, words).some((form) => fold(form).includes(fold(words).trim()));
}

function standsAlone(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 2), start);
  const first = text.charAt(start);
  if (isSpacedLetter(first) && isSpacedLetter(before.at(-1))) return false;
  if (DIGIT.test(first) && /\p{Nd}[.,']?$/u.test(before)) return false;
  return !(DIGIT.test(text.charAt(end - 1)) && /^[.,']?\p{Nd}/u.test(text.slice(end, end + 2)));
}

/** An occurrence with the rest of the word or number that it is part of. */
function widened(text: string, start: number, end: number): string {
  const before = /(?:[\p{L}\p{M}\p{Nd}]|(?<=\p{Nd})[.,'])*$/u.exec(
    text.slice(Math.max(0, start - 30), start),
  );
  const after = /^(?:[\p{L}\p{M}\p{Nd}]|[.,'](?=\p{Nd}))*/u.exec(text.slice(end, end + 30));
  return `${before?.[0] ?? ''}${text.slice(start, end)}${after?.[0] ?? ''}`.toWellFormed();
}

/** Found where a word begins, and a number ends. If not, the longer words that they are part of. */
export function findWords(searchable: Searchable, words: string): { found: boolean; nearMisses: string[] } {
  const fold = foldingFor(words);
  const wanted = fold(words).trim();
  const nearMisses = new Set<string>();
  for (const text of formsOf(searchable, words).map(fold)) {
    for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) {
      if (standsAlone(text, at, at + wanted.length)) return { found: true, nearMisses: [] };
      if (nearMisses.size < MOST_NEAR_MISSES) nearMisses.add(widened(text, at, at + wanted.length));
    }
  }
  return { found: false, nearMisses: [...nearMisses] };
}
