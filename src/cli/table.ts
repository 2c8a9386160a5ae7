import stringWidth from 'string-width';
import { cut, oneLine } from '../core/text.js';

export interface Row {
  cells: string[];
  /** Lines to put under the row. */
  notes?: string[];
}

const GAP = '  ';
const graphemes = new Intl.Segmenter();

function clip(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = '';
  for (const { segment } of graphemes.segment(text)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && stringWidth(`${last} ${word}`) <= width)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(clip(word, width));
  }
  return lines;
}

/**
 * Lays out a table to fit the terminal, or 80 columns, by shortening the second column. The first column is an
 * id, which must stay whole.
 */
export function table(header: string[], rows: readonly Row[]): string[] {
  const width = process.stdout.columns || 80;
  const all = [{ cells: header }, ...rows].map(({ cells, notes = [] }: Row) => ({
    notes,
    cells: cells.map((cell) => oneLine(cut(cell, 300))),
  }));
  const widths = header.map((_, column) =>
    all.reduce((widest, { cells }) => Math.max(widest, stringWidth(cells[column] ?? '')), 0),
  );
  const excess = widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length) - width;
  widths[1] = Math.max(Math.min(12, widths[1] ?? 0), (widths[1] ?? 0) - Math.max(0, excess));
  return all.flatMap(({ cells, notes }) => {
    const fitted = cells.map((cell, column) => {
      const shown = clip(cell, widths[column] ?? 0);
      return shown + ' '.repeat((widths[column] ?? 0) - stringWidth(shown));
    });
    const under = notes.flatMap((note) =>
      wrap(oneLine(cut(note, 300)), width - 4).map((line, index) => `${index === 0 ? '  ' : '    '}${line}`),
    );
    return [fitted.join(GAP).trimEnd(), ...under];
  });
}
