import { folded } from '../../core/text.js';

export interface Searchable {
  text: string;
  /** The text with its JSON or XML escapes decoded. */
  spelledOut?: string;
}

const LETTER = /[\p{L}\p{M}]/u;
const DIGIT = /\p{Nd}/u;
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const MOST_NEAR_MISSES = 50;

const isSpacedLetter = (character = '') => LETTER.test(character) && !UNSPACED.test(character);

/**
 * Chooses the forms of the text to search. Words that contain markup or an escape are also looked for in the
 * raw source.
 */
function formsOf({ text, spelledOut }: Searchable, words: string): string[] {
  if (spelledOut === undefined) return [text];
  return /[\\<>&="]/.test(words) ? [spelledOut, text] : [spelledOut];
}

/**
 * Chooses how to normalise text for these words. Spaces around a JSON colon are ignored, because a browser
 * shows spaces that the server did not send.
 */
function foldingFor(words: string): (text: string) => string {
  return /" ?:/.test(words) ? (text) => folded(text).replace(/" ?: ?/g, '":') : folded;
}

/** Whether the words occur anywhere in the text, even inside a longer word. */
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

/** "Not in stock", "when it is back in stock" and "in stock soon" do not say that it is in stock. */
const HEDGE_BEFORE =
  /(?:\b(?:not|no longer|expected(?: to be)?|will be|nicht(?: mehr)?|when(?: it is| it's| they are)?)|n't)(?: yet| currently| back)? $/;
const HEDGE_AFTER =
  /^(?: again)? (?:soon\b|from (?:\d\d?(?:st|nd|rd|th)? )?(?:jan|feb|mar(?:ch)?\b|apr|may\b|ju[nl]|aug|sep|oct|nov|dec))/;

function hedged(text: string, start: number, end: number): string | undefined {
  const [before = ''] = HEDGE_BEFORE.exec(text.slice(Math.max(0, start - 30), start)) ?? [];
  const [after = ''] = HEDGE_AFTER.exec(text.slice(end, end + 30)) ?? [];
  return before || after ? before + text.slice(start, end) + after : undefined;
}

/** Extends a match to the whole word or number that contains it. */
function widened(text: string, start: number, end: number): string {
  const before = /(?:[\p{L}\p{M}\p{Nd}]|(?<=\p{Nd})[.,'])*$/u.exec(
    text.slice(Math.max(0, start - 30), start),
  );
  const after = /^(?:[\p{L}\p{M}\p{Nd}]|[.,'](?=\p{Nd}))*/u.exec(text.slice(end, end + 30));
  return `${before?.[0] ?? ''}${text.slice(start, end)}${after?.[0] ?? ''}`.toWellFormed();
}

/**
 * Looks for the words, which must start at the start of a word and must not split a number. Otherwise the
 * longer words that contain them are the near misses. With `asserted`, so are words that are denied or put off.
 */
export function findWords(
  searchable: Searchable,
  words: string,
  { asserted = false } = {},
): { found: boolean; nearMisses: string[] } {
  const fold = foldingFor(words);
  const wanted = fold(words).trim();
  const nearMisses = new Set<string>();
  for (const text of formsOf(searchable, words).map(fold)) {
    for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) {
      const end = at + wanted.length;
      const miss = standsAlone(text, at, end) ? asserted && hedged(text, at, end) : widened(text, at, end);
      if (!miss) return { found: true, nearMisses: [] };
      if (nearMisses.size < MOST_NEAR_MISSES) nearMisses.add(miss);
    }
  }
  return { found: false, nearMisses: [...nearMisses] };
}
