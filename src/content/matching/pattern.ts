import { RE2JS } from 're2js';
import { messageOf, UserError } from '../../core/errors.js';
import { asTyped, quoted } from '../../core/text.js';

const compiled = new Map<string, RE2JS>();

/**
 * Compiles a pattern with RE2, whose time is linear in the text for any pattern. `^` and `$` match at the
 * ends of a line.
 */
export function compilePattern(pattern: string): RE2JS {
  try {
    const regex = compiled.get(pattern) ?? RE2JS.compile(pattern, RE2JS.MULTILINE);
    compiled.set(pattern, regex);
    return regex;
  } catch (error) {
    throw new UserError(
      `${quoted(pattern)} is not a regular expression (${messageOf(error)}). The syntax is RE2's: no lookaround and no backreferences.`,
    );
  }
}

/**
 * Makes a pattern for an accented letter in both its composed form and its decomposed form, which macOS file
 * names use.
 */
function inEitherForm(letter: string): string {
  const apart = letter.normalize('NFD');
  return /^\p{L}\p{M}+$/u.test(apart) ? `(?:${letter}|${apart})` : letter;
}

/**
 * Replaces typographic quotes and dashes in a pattern's literal text. Character classes and escapes are
 * skipped, since an ASCII dash in a class would mean a range.
 */
function typedPattern(pattern: string): string {
  return pattern.replace(/\\.|\[(?:\\.|[^\]])*\]|([^\\[]+)/g, (all, literal?: string) =>
    literal ? asTyped(all).replace(/[^ -~]/gu, inEitherForm) : all,
  );
}

const NOT_OF_A_WORD = String.raw`[^\pL\pN_\n]`;
const LEADING_EDGE = /(?<=^(?:\(\?[a-z]+\))?(?:\((?:\?:)?)*|\||\.\*)\\b(?=[\p{L}([])/gu;
const TRAILING_EDGE = /(?<=[\p{L})\]?+*])\\b(?=\)*$|\||\.\*)/gu;

/**
 * Makes `\b` work beside accented letters. RE2's `\b` knows only ASCII, so `\bété\b` would miss that word and
 * match in "sociétés".
 */
function withAccentedEdges(pattern: string): string {
  if (!/(?![a-z])\p{L}/iu.test(pattern)) return pattern;
  return pattern
    .replace(/(?<=\p{L})\\b(?= )|(?<= )\\b(?=\p{L})/gu, '')
    .replace(LEADING_EDGE, () => `(?:^|${NOT_OF_A_WORD})`)
    .replace(TRAILING_EDGE, () => `(?:$|${NOT_OF_A_WORD})`);
}

function firstMatch(regex: RE2JS, text: string): number {
  if (!regex.test(text)) return -1;
  const matcher = regex.matcher(text);
  return matcher.find() ? matcher.start() : -1;
}

/** For each text, where its first match starts, or -1. Typographic quotes, dashes and spaces also match the typed ones. */
export function firstMatches(pattern: string, texts: readonly string[]): number[] {
  const [regex, typedRegex] = [
    compilePattern(withAccentedEdges(pattern)),
    compilePattern(typedPattern(withAccentedEdges(pattern))),
  ];
  return texts.map((text) => {
    const at = firstMatch(regex, text);
    if (at !== -1) return at;
    const typed = asTyped(text).replace(/[\u00a0\u202f]/g, ' ');
    return typed === text && typedRegex === regex ? -1 : firstMatch(typedRegex, typed);
  });
}
