// A pattern is a line whose moving words have been replaced: # is a number, {date} a date or a time, {id} one word of
// letters and digits, and {text} the rest of the line or the cell.

const CELL = ' | ';
const NUMBER = String.raw`#|\d+(?:[.,:/-]\d+)*`;
const MONTH = String.raw`(?:jan|feb|f[eé]v|m[aä]r|apr|avr|abr|ma[iy]|ju[nli]|aug|ao[uû]|ago|sep|o[ck]t|nov|d[eé][cz]|dic|ene)(?:uary?|ruary?|vier|rier|r?ero|ch|zo?|s|il|o|e|y|i|n|io|llet|ust|t|sto|ti?emb(?:er|re)|[ou]b(?:er|re)|i?emb(?:er|re)|v|r)?\.?`;
const WEEKDAY = String.raw`(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|mo|di|mi|do|fr|sa|so|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|lunes|martes|miércoles|jueves|viernes|sábado|domingo)\.?`;
const DAY_NUMBER = String.raw`\d\d?(?:st|nd|rd|th|er|\.)?`;
const DAY_ALONE = String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|${DAY_NUMBER}[ -](?:of |de )?${MONTH}(?:,?[ -](?:de )?\d{4})?|${MONTH} {1,2}${DAY_NUMBER}(?![\d:])(?:,? \d{4})?|today|yesterday|heute|gestern`;
const DAY_FORM = String.raw`(?:${WEEKDAY},? (?:den |the )?)?(?:${DAY_ALONE})`;
const CLOCK = String.raw`(?:\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]m)(?: Uhr)?(?: ?(?:Z|UTC|GMT|[CEMPW]E?[SD]?T|BST|[+-]\d\d:?\d\d)){0,2}`;
const JOINT = String.raw`(?:T|,? (?:at |um |à |[-–|] )?)`;
const DATE = String.raw`(?:${DAY_FORM}(?:${JOINT}${CLOCK}(?: \d{4})?)?|(?:${WEEKDAY},? )?${CLOCK}(?:,? (?:on )?${DAY_FORM})?)(?![\p{L}\d]|[.,]\d)`;
const ID = String.raw`(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[a-z])[a-z\d][\w-]{5,}`;

/** Splits a line into what stays, at the even places, and what may move, at the odd ones. */
const MOVING = new RegExp(
  String.raw`((?<![\p{L}\d])(?:${DATE}|(?!\d+[a-z]+\b|[a-z]+-?\d+\b)${ID})|${NUMBER})`,
  'iu',
);

const whole = (form: string) => new RegExp(`^(?:${form})$`, 'iu');
const SORTS = [
  ['{date}', whole(DATE)],
  ['#', whole(NUMBER)],
] as const;
const FORMS: Record<string, RegExp | undefined> = {
  '#': new RegExp(NUMBER, 'y'),
  '{date}': new RegExp(DATE, 'iuy'),
  '{id}': /[\w-]+/y,
  '{text}': /.+?(?= \| |$)/y,
};
const PLACEHOLDER = /(#|\{(?:date|id|text)\})/;

/** A line with all that may move masked alike. */
export const withoutMoving = (line: string) =>
  line
    .split(MOVING)
    .filter((_part, index) => index % 2 === 0)
    .join('#');

/** Each placeholder takes all that it can, and is never tried again, so the time is linear in the line. */
export function fitsPattern(pattern: string, line: string): boolean {
  let at = 0;
  for (const [index, piece] of pattern.split(PLACEHOLDER).entries()) {
    const form = index % 2 === 1 ? FORMS[piece] : undefined;
    if (form) form.lastIndex = at;
    if (form ? !form.test(line) : !line.startsWith(piece, at)) return false;
    at = form ? form.lastIndex : at + piece.length;
  }
  return at === line.length;
}

function cellPattern(before: string, after: string, hasLabel: boolean): string | undefined {
  const [old, now] = [before.split(MOVING), after.split(MOVING)];
  if (withoutMoving(before) === withoutMoving(after))
    return now
      .map((part, index) =>
        part === old[index]
          ? part
          : (SORTS.find(([, form]) => form.test(part) && form.test(old[index] ?? ''))?.[0] ?? '{id}'),
      )
      .join('');
  const [label] = /^.{0,60}?\p{L}[^\p{L}]{0,20}?(?::| [-–—]) /u.exec(after) ?? [];
  if (label && before.startsWith(label)) return `${label}{text}`;
  return hasLabel ? '{text}' : undefined;
}

/** The pattern that fits a line before and after a change, if the change shows which of its words move. */
export function movingPattern(before: string, after: string, hasLabel = false): string | undefined {
  const [old, now] = [before.split(CELL), after.split(CELL)];
  if (old.length !== now.length) return undefined;
  const cells = now.map((cell, index) =>
    cellPattern(old[index] ?? '', cell, index > 0 ? old[0] === now[0] : hasLabel),
  );
  const pattern = cells.includes(undefined) ? undefined : cells.join(CELL);
  return pattern !== undefined && fitsPattern(pattern, before) && fitsPattern(pattern, after)
    ? pattern
    : undefined;
}
