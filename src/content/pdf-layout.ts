// This file puts the pieces of a PDF's page into lines, as a reader sees them.

/** A piece of text. `y` grows down the page. */
export interface TextBox {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
}

/** Stands where a word was divided at a line's end. No text uses this noncharacter. */
export const DIVIDED = '\ufdd2';
const wordsIn = ({ text }: TextBox) => text.split(' ').length;
const isProse = (cell: TextBox) => wordsIn(cell) >= 5;

/** Sorts pieces into rows, and each row into the cells that wide gaps set apart. */
function rowsOf(pieces: readonly TextBox[]): TextBox[][] {
  const rows: TextBox[][] = [];
  for (const piece of pieces.toSorted((a, b) => a.y - b.y)) {
    const [first] = rows.at(-1) ?? [];
    if (first && piece.y - first.y < 0.55 * Math.max(piece.size, first.size)) rows.at(-1)?.push(piece);
    else rows.push([piece]);
  }
  return rows.map((row) => {
    const cells: TextBox[] = [];
    for (const piece of row.sort((a, b) => a.x - b.x)) {
      const last = cells.at(-1);
      const gap = last ? (piece.x - last.x - last.width) / piece.size : Infinity;
      if (last && gap < 1.2)
        Object.assign(last, {
          text: `${last.text}${gap > 0.12 ? ' ' : ''}${piece.text}`,
          width: piece.x + piece.width - last.x,
        });
      else cells.push({ ...piece });
    }
    return cells;
  });
}

/** Whether a line goes on in the next, as the lines of a paragraph do. */
function runsOn(line: TextBox, next: TextBox, margin: number): boolean {
  if (
    next.y - line.y > 1.7 * line.size ||
    Math.abs(next.size - line.size) > 0.5 ||
    /^([-•–*]|\w{1,2}[.)]) /.test(next.text)
  )
    return false;
  if (/^\p{Ll}/u.test(next.text) && !/[.:!?]$/.test(line.text)) return true;
  const nextWord = (next.width * (next.text.split(' ')[0]?.length ?? 0)) / next.text.length;
  // Rows of a list begin alike, and the longest of them reaches the margin too.
  const beginsAlike = line.text.split(' ')[0] === next.text.split(' ')[0];
  return wordsIn(line) >= 7 && !beginsAlike && line.x + line.width + nextWord + line.size > margin;
}

export function linesOfPage(pieces: readonly TextBox[]): string[] {
  const rows = rowsOf(pieces);
  const several = rows.filter(({ length }) => length > 1);
  const sideBySide = several.filter((cells) => cells.every(isProse));
  if (sideBySide.length >= 3 && sideBySide.length > several.length / 2) {
    const gutter = Math.min(...sideBySide.map((cells) => cells[1]?.x ?? 0)) - 1;
    const columns = [true, false].map((isLeft) => rows.flat().filter(({ x }) => x < gutter === isLeft));
    if (columns.every(({ length }) => length > 0)) return columns.flatMap(linesOfPage);
  }
  const margin = rows.flat().reduce((most, { x, width }) => Math.max(most, x + width), 0);
  const lines: string[] = [];
  rows.forEach((cells, index) => {
    const [line, other] = rows[index - 1] ?? [];
    const [next] = cells;
    const text = cells.map((cell) => cell.text).join(' | ');
    if (!line || other || !next || cells.length > 1 || !runsOn(line, next, margin))
      return void lines.push(text);
    const start = lines.pop() ?? '';
    lines.push(
      /\p{L}[-\u00ad\u2010]$/u.test(start)
        ? start.slice(0, -1) + (/^\p{Ll}/u.test(text) ? DIVIDED : '-') + text
        : `${start} ${text}`,
    );
  });
  return lines;
}
