import type { ChangedLine, Piece } from '../../core/change.js';
import { maskedText } from '../../core/secrets/inline.js';
import { count, cut } from '../../core/text.js';
import { mapStrings } from '../../core/values.js';
import { piecesOf } from './words.js';

const SHOWN_LINES = 8;
const SHOWN_WIDTH = 160;
const AROUND = 40;
const LONGEST_LINE = 400;
/** A line as short as "Sold out" says little without the line above it. */
const NEEDS_CONTEXT = 25;

/** Shortens one side of a long line to its changed words, each with the words around it. */
function sideOf(pieces: readonly Piece[], without: Piece['mark']): string {
  const whole = pieces.flatMap(({ text, mark }) => (mark === without ? [] : text)).join('');
  if (whole.length <= SHOWN_WIDTH) return whole;
  const shortened = pieces.map(({ text, mark }, index) => {
    if (mark) return mark === without ? '' : cut(text, SHOWN_WIDTH);
    if (text.length <= 2 * AROUND) return text;
    const start = index > 0 ? text.slice(0, AROUND).replace(/(?<=\s)\S+$/, '') : '';
    const end = index < pieces.length - 1 ? text.slice(-AROUND).replace(/^\S+(?=\s)/, '') : '';
    return `${start}…${end}`;
  });
  return cut(shortened.join(''), LONGEST_LINE).toWellFormed();
}

/** A changed line without the secrets that can be recognised in it. */
export function maskedLine(line: ChangedLine): ChangedLine {
  return mapStrings(line, (text) => maskedText(text, { keepsLinks: true }));
}

/** Words the lines that count for a message, to follow "changed". */
export function describeDifference(all: readonly ChangedLine[]): string {
  const lines = all.filter(({ minor }) => !minor);
  const sorted = (side: 'before' | 'after') => String(lines.flatMap((line) => line[side] ?? []).sort());
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map(maskedLine)
    .flatMap((line, index) => {
      const { before, after, above } = line;
      const pieces = piecesOf(line);
      const follows = above === lines[index - 1]?.after || above === lines[index - 1]?.before;
      return [
        ...(above && !follows && (after ?? before ?? '').length < NEEDS_CONTEXT
          ? [`  ${cut(above, 80)}`]
          : []),
        ...(before === null ? [] : [`- ${sideOf(pieces, 'added')}`]),
        ...(after === null ? [] : [`+ ${sideOf(pieces, 'removed')}`]),
      ];
    });
  return [
    sorted('before') === sorted('after') ? 'in the order of its lines:' : 'as follows:',
    ...shown,
    ...(lines.length > SHOWN_LINES ? [`and ${count(lines.length - SHOWN_LINES, 'more line')}`] : []),
  ].join('\n');
}
