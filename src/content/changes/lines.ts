import type { ChangedLine } from '../../core/change.js';
import { folded } from '../../core/text.js';
import { groupBy } from '../../core/values.js';

// This file decides which lines of a text count when the text changes.

/** The keys that say which changes count. */
export interface Rules {
  ignore?: string[];
  noise?: string[];
  any_order?: boolean;
  only_new?: boolean;
  match?: string;
  /** The page's frame and its "2 hours ago" count too. */
  whole_page?: boolean;
}

/** Starts a line of a page's frame: its navigation, its footer or a dialog. No text uses this noncharacter. */
export const FRAME = '\ufdd0';
export const withoutFrameMarks = (text: string) => text.replaceAll(FRAME, '');

/** In `noise`, this joins a line to the line that must stand above it. */
const BELOW = ' ⏎ ';
const NUMBER = /#|\d+(?:[.,:/-]\d+)*/g;
const LONGEST_NUMBER = 31;
const AMOUNT = String.raw`(?:\d+|an?|one|a few|eine[mr]?|une?|un[oa])`;
const UNIT = String.raw`(?:s|m|h|d|w|y|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?)\.?`;
const AGE = new RegExp(
  [
    String.raw`\b(?:(?:about|over|almost|less than) )?(?:${AMOUNT} ?${UNIT},? (?:and )?){1,3}ago\b`,
    String.raw`\b(?:just now|moments ago)\b`,
    String.raw`\bvor ${AMOUNT} (?:Sekunden?|Minuten?|Stunden?|Tag(?:en)?|Wochen?|Monat(?:en)?|Jahr(?:en)?)\b`,
    String.raw`\bil y a ${AMOUNT} (?:(?:seconde|minute|heure|jour|semaine|an)s?|mois)\b`,
    String.raw`\bhace ${AMOUNT} (?:(?:segundo|minuto|hora|día|semana|año)s?|mes(?:es)?)\b`,
  ].join('|'),
  'gi',
);

export const linesOf = (text: string) => (text === '' ? [] : text.split('\n'));
const numbersOf = (line: string): string[] => line.match(NUMBER) ?? [];
const withoutNumbers = (line: string) => line.replace(NUMBER, '#');

/** Whole words only, since "ad" must not hide "Road closed". Scripts without spaces have no edges to look for. */
const isEdge = (line: string, at: number) => at === 0 || !/^[\p{Ll}\d]{2}/u.test(line.slice(at - 1, at + 1));

/**
 * Whether a line holds these pieces of text with a number between each two. Every place where the next piece may
 * start is tried once, so the time is linear in the line. A regular expression would backtrack.
 */
function holdsPieces(line: string, [first = '', ...rest]: readonly string[]): boolean {
  let ends = new Set<number>();
  for (let at = line.indexOf(first); at !== -1 && at < line.length; at = line.indexOf(first, at + 1))
    if (isEdge(line, at)) ends.add(at + first.length);
  for (const piece of rest) {
    const starts = ends;
    ends = new Set();
    for (const start of starts) {
      const [number = ''] = /^(?:#|\d[\d.,:/-]*)/.exec(line.slice(start, start + LONGEST_NUMBER)) ?? [];
      for (let at = start + number.length; at > start; at--)
        if (line.startsWith(piece, at)) ends.add(at + piece.length);
    }
  }
  return [...ends].some((end) => isEdge(line, end));
}

function noiseTest(noise: readonly string[]): (line: string) => boolean {
  const byWords = groupBy(noise, withoutNumbers);
  return (line) =>
    byWords.get(withoutNumbers(line))?.some((each) => {
      const numbers = numbersOf(line);
      return numbersOf(each).every((number, index) => number === '#' || number === numbers[index]);
    }) ?? false;
}

/** Gives each line as it is compared, or undefined for a line that is minor. */
export function comparedLines(text: string, rules: Rules): (string | undefined)[] {
  const ignored = (rules.ignore ?? []).map((words) => folded(words).trim().split(/#+/));
  const isNoise = noiseTest(rules.noise ?? []);
  const lines = linesOf(withoutFrameMarks(text)).map((line) => line.trim());
  return linesOf(text).map((marked, index) => {
    const line = lines[index] ?? '';
    if (marked.startsWith(FRAME) && !rules.whole_page) return undefined;
    if (ignored.some((pieces) => holdsPieces(folded(line), pieces))) return undefined;
    if (rules.noise && (isNoise(line) || isNoise(`${lines[index - 1] ?? ''}${BELOW}${line}`.trim())))
      return undefined;
    return rules.whole_page ? withoutFrameMarks(marked) : marked.replace(AGE, 'some time ago');
  });
}

/** Whether the rules leave nothing of a text that has something. */
export const leavesNoText = (text: string, rules: Rules) =>
  text !== '' && comparedLines(text, rules).every((line) => !line?.trim());

/** Gives the lines for `noise` that would have made a changed line minor. */
export function noiseFrom({ before, after, above }: ChangedLine): string[] {
  const sides = [before, after].flatMap((line) => line?.trim() || []);
  const [first = '', second] = sides;
  const others = numbersOf(second ?? '');
  let index = 0;
  const lines =
    second !== undefined && withoutNumbers(first) === withoutNumbers(second)
      ? [first.replace(NUMBER, (number) => (number === others[index++] ? number : '#'))]
      : sides;
  // A bare number would fit every price and count of the page, so it is tied to its place.
  return lines.map((line) => (/\p{L}/u.test(line) ? line : `${above?.trim() ?? ''}${BELOW}${line}`.trim()));
}
