import { diffArrays } from 'diff';
import type { ChangedLine, Piece } from '../../core/change.js';

/** The library's own words end inside "1,299" and inside Cyrillic. In a script without spaces, each sign is a word. */
const WORD = /\p{N}+(?:[.,:]\p{N}+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}]+|\s+|[^]/gu;
const MOST_EDITS = 500;

const wordsIn = (line: string | null): string[] => line?.match(WORD) ?? [];

/** Splits a changed line into what stayed, what was removed and what was added. */
export function piecesOf({ before, after }: Pick<ChangedLine, 'before' | 'after'>): Piece[] {
  const parts = diffArrays(wordsIn(before), wordsIn(after), { maxEditLength: MOST_EDITS });
  const pieces: Piece[] = [];
  const run = { removed: '', added: '' };
  const endRun = () => {
    for (const mark of ['removed', 'added'] as const) if (run[mark]) pieces.push({ text: run[mark], mark });
    run.removed = run.added = '';
  };
  if (!parts) Object.assign(run, { removed: before ?? '', added: after ?? '' });
  for (const [index, { value, added, removed }] of (parts ?? []).entries()) {
    const text = value.join('');
    // A lone space between two changed words would cut a new sentence into shreds.
    const joinsChanges = text === ' ' && index > 0 && index < (parts?.length ?? 0) - 1;
    if (removed || (joinsChanges && !added)) run.removed += text;
    if (added || (joinsChanges && !removed)) run.added += text;
    if (added || removed || joinsChanges) continue;
    endRun();
    pieces.push({ text });
  }
  endRun();
  return pieces;
}

/** The share of the words that two lines have in common. Any number counts as the same word. */
export function likeness(one: string, other: string): number {
  const [these, those] = [one, other].map(
    (line) => new Set(wordsIn(line.replace(/\d+/g, '0')).filter((word) => /[\p{L}\d]/u.test(word))),
  ) as [Set<string>, Set<string>];
  return (2 * [...these].filter((word) => those.has(word)).length) / (these.size + those.size || 1);
}
