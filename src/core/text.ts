/* oxlint-disable no-control-regex -- control characters are what this file removes */
import { masked } from './secrets/inline.js';
import { mapStrings } from './values.js';

const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[ -/]*[0-~])/g;
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Removes terminal escapes and control characters. Line breaks and tabs stay. */
export function plain(text: string): string {
  return text
    .replace(TERMINAL_ESCAPE, '')
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(CONTROL, '')
    .toWellFormed();
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

/** Shortens text to at most `length` UTF-16 units, without splitting a surrogate pair. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return length < 1 ? '' : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A user's value, without its secrets, and safe and short enough to repeat in an error. */
export function quoted(value: unknown): string {
  // A secret may be a word of its own in a list, where only the word before shows what the secret is.
  const line = Array.isArray(value) ? value.slice(0, 100).join(' ') : undefined;
  const whole = line === undefined || masked(line) === line ? value : line;
  const shown = mapStrings(whole, (text) => masked(cut(text, 2000)));
  return cut(oneLine(JSON.stringify(shown) ?? 'nothing'), 120);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Replaces typographic quotes and dashes with their ASCII forms. Every character keeps its offset. */
export function asTyped(text: string): string {
  return text
    .replace(/[\u00b4\u02b9\u02bb\u02bc\u2018-\u201b\u2032\u2039\u203a]/g, "'")
    .replace(/[\u00ab\u00bb\u02ba\u201c-\u201f\u2033]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-');
}

/** Soft hyphens, joiners, direction marks and variation selectors, which nobody sees or types. */
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]|\ufe0e|\ufe0f/g;

/** Lower-case letters that change when put in capitals and back. `folded` also maps the Turkish İ and ı to i. */
const SAME_IN_CAPITALS: Record<string, string> = { ς: 'σ', ß: 'ss' };

/** Normalises text so that a comparison ignores case, spacing, typography and how an accent is encoded. */
export function folded(text: string): string {
  return asTyped(text.replace(INVISIBLE, ''))
    .normalize('NFKC')
    .toLowerCase()
    .replace(/i\u0307|[ıςß]/g, (letter) => SAME_IN_CAPITALS[letter] ?? 'i')
    .replace(/\s{2,}|[^\S ]/g, ' ');
}

/** The line and column of an offset, for an error. */
export function placeOf(text: string, offset: number): string {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) {
    line++;
    start = at + 1;
  }
  return `line ${line}, column ${offset - start + 1}`;
}

/** Folds a text for a search, which ignores accents too, since not every keyboard has them. */
export const withoutAccents = (text: string) =>
  folded(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
