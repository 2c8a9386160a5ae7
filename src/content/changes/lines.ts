import { folded } from '../../core/text.js';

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
  /** Where a line ends means nothing, as in a PDF. */
  isWrapped?: boolean;
}

/** Starts a line of a page's frame: its navigation, its footer or a dialog. No text uses this noncharacter. */
export const FRAME = '\ufdd0';
export const withoutFrameMarks = (text: string) => text.replaceAll(FRAME, '');

const LONGEST_NUMBER = 31;
const AMOUNT = String.raw`(?:\d+|an?|one|a few|eine[mr]?|une?|un[oa])`;
const UNIT = String.raw`(?:s|m|h|d|w|y|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?)\.?`;
const SHORT_AGE = String.raw`(?:[1-5]?\d[sm]|(?:1?\d|2[0-3])h|[12]?\d[dwy]|\d\d?mo)`;
/** "9h" by itself is an age, unless it stands under the name of a length or a wait. */
const BARE_AGE = new RegExp(`(?<=^|[·•] )${SHORT_AGE}(?=$| [·•])`, 'g');
const NAMES_A_LENGTH = /deliver|ship|wait|duration|length|height|width|lead|eta\b|time|left|remain|ends|:$/i;
const AGE = new RegExp(
  [
    String.raw`\b(?:(?:about|over|almost|less than) )?(?:${AMOUNT} ?${UNIT},? (?:and )?){1,3}ago\b`,
    String.raw`\b(?:just now|moments ago|(?:yesterday|gestern|ayer)(?:,? (?:at |um )?\d\d?:\d\d(?: ?[ap]m)?)?)\b`,
    String.raw`(?<=\b(?:posted|updated|edited|published|modified|active|seen):? )(?:today|last (?:night|week|month|year)|${SHORT_AGE})\b`,
    String.raw`\bvor ${AMOUNT} (?:Sekunden?|Minuten?|Stunden?|Tag(?:en)?|Wochen?|Monat(?:en)?|Jahr(?:en)?)\b`,
    String.raw`\bil y a ${AMOUNT} (?:(?:seconde|minute|heure|jour|semaine|an)s?|mois)\b`,
    String.raw`\bhace ${AMOUNT} (?:(?:segundo|minuto|hora|día|semana|año)s?|mes(?:es)?)\b`,
  ].join('|'),
  'gi',
);

const SOME_AGE = 'some time ago';

export const linesOf = (text: string) => (text === '' ? [] : text.split('\n'));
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

/** Gives each line as it is compared, or undefined for a line that is minor whatever `noise` says. */
export function comparedLines(text: string, rules: Rules): (string | undefined)[] {
  const ignored = (rules.ignore ?? []).map((words) => folded(words).trim().split(/#+/));
  return linesOf(text).map((marked, index, all) => {
    if (marked.startsWith(FRAME) && !rules.whole_page) return undefined;
    if (ignored.some((pieces) => holdsPieces(folded(withoutFrameMarks(marked).trim()), pieces)))
      return undefined;
    if (rules.whole_page) return withoutFrameMarks(marked);
    const isAge = () =>
      !NAMES_A_LENGTH.test(marked) && !NAMES_A_LENGTH.test(all[index - 1]?.slice(0, 30) ?? '');
    return marked.replace(AGE, SOME_AGE).replace(BARE_AGE, (age) => (isAge() ? SOME_AGE : age));
  });
}

/** Whether `ignore` leaves nothing of a text that has something. */
export const leavesNoText = (text: string, rules: Rules) =>
  text !== '' && comparedLines(text, rules).every((line) => !line?.trim());
