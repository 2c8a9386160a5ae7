// This file compares two texts. The work can be slow, so it runs in a worker thread.
import { diffArrays } from 'diff';
import type { ChangedLine } from '../../core/change.js';
import { digest } from '../../core/ids.js';
import { comparedLines, linesOf, withoutFrameMarks, type Rules } from './lines.js';
import { likeness } from './words.js';

export interface Comparing {
  before: string;
  after: string;
  rules: Rules;
  /** For `only_new`: the digests of the lines that the text has had, one to a line. */
  known?: string;
}

/** Past this many edits, finding the shortest difference takes too long, and lines are only counted. */
const MOST_EDITS = 3000;
const LOOK_AHEAD = 20;
const ALIKE = 0.5;

/** A run of removed and added lines, by their positions. */
interface Hunk {
  removed: number[];
  added: number[];
}

/** Finds the positions of the lines that `others` lacks, or has fewer times. */
function surplus(lines: readonly string[], others: readonly string[]): number[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.flatMap((line, at) => {
    const times = left.get(line) ?? 0;
    left.set(line, times - 1);
    return times > 0 ? [] : at;
  });
}

const inAnyOrder = (old: string[], now: string[]): Hunk => ({
  removed: surplus(old, now),
  added: surplus(now, old),
});

function hunksOf(old: string[], now: string[]): Hunk[] {
  const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) {
    const counted = inAnyOrder(old, now);
    const moved = [...now.keys()].filter((at) => now[at] !== old[at]);
    return [counted.removed.length + counted.added.length > 0 ? counted : { removed: moved, added: moved }];
  }
  const hunks: Hunk[] = [{ removed: [], added: [] }];
  let [inOld, inNow] = [0, 0];
  for (const { count: lines, added, removed } of parts) {
    const hunk = hunks.at(-1) as Hunk;
    if (!added && !removed) hunks.push({ removed: [], added: [] });
    for (let line = 0; line < lines; line++) {
      if (removed) hunk.removed.push(inOld);
      if (added) hunk.added.push(inNow);
      if (!added) inOld++;
      if (!removed) inNow++;
    }
  }
  return hunks;
}

/** Finds the positions of the removed and added lines that count. */
async function counting({ before, after, rules, known }: Comparing): Promise<Hunk> {
  const [old, now] = [before, after].map((text) =>
    comparedLines(text, rules).flatMap((line, at) => (line === undefined ? [] : { line, at })),
  ) as [{ line: string; at: number }[], { line: string; at: number }[]];
  const [oldLines, nowLines] = [old.map(({ line }) => line), now.map(({ line }) => line)];
  const onlyAdded = rules.only_new || rules.match !== undefined;
  const hunks = rules.any_order || onlyAdded ? [inAnyOrder(oldLines, nowLines)] : hunksOf(oldLines, nowLines);
  let added = hunks.flatMap((hunk) => hunk.added);
  if (rules.only_new) {
    const had = new Set([...linesOf(known ?? ''), ...oldLines.map(digest)]);
    added = added.filter((at) => !had.has(digest(nowLines[at] ?? '')));
  }
  if (rules.match !== undefined) {
    const { firstMatches } = await import('../matching/pattern.js');
    const whole = linesOf(withoutFrameMarks(after));
    const places = firstMatches(
      rules.match,
      added.map((at) => whole[now[at]?.at ?? 0] ?? ''),
    );
    added = added.filter((_at, index) => places[index] !== -1);
  }
  return {
    removed: onlyAdded ? [] : hunks.flatMap((hunk) => hunk.removed).map((at) => old[at]?.at ?? 0),
    added: added.map((at) => now[at]?.at ?? 0),
  };
}

type Pair = [old: number | undefined, now: number | undefined];

/** Pairs each removed line with the added line that took its place, if there is one. */
function paired({ removed, added }: Hunk, old: string[], now: string[]): Pair[] {
  const pairs: Pair[] = [];
  let next = 0;
  const addUpTo = (end: number) => {
    while (next < end) pairs.push([undefined, added[next++]]);
  };
  for (const from of removed) {
    const scores = added.slice(next, next + LOOK_AHEAD).map((to) => likeness(old[from] ?? '', now[to] ?? ''));
    const best = Math.max(...scores);
    if (best >= ALIKE) addUpTo(next + scores.indexOf(best));
    pairs.push([from, best >= ALIKE ? added[next++] : undefined]);
  }
  addUpTo(added.length);
  return pairs;
}

/** Lists the lines that differ, those that count first. */
export async function compare(comparing: Comparing): Promise<ChangedLine[]> {
  const counted = await counting(comparing);
  const [removed, added] = [new Set<unknown>(counted.removed), new Set<unknown>(counted.added)];
  const [old = [], now = []] = [comparing.before, comparing.after].map((text) =>
    linesOf(withoutFrameMarks(text)),
  );
  // A line that counts is made unlike any other, so that the second comparison cannot pass over that line.
  const hunks = hunksOf(
    old.map((line, at) => (removed.has(at) ? `\n-${at}` : line)),
    now.map((line, at) => (added.has(at) ? `\n+${at}` : line)),
  );
  const lines = hunks
    .flatMap((hunk): Pair[] => {
      const [[from, ...gone], [to, ...come]] = [hunk.removed, hunk.added];
      const replaces = gone.length + come.length === 0 && removed.has(from) && added.has(to);
      return replaces ? [[from, to]] : paired(hunk, old, now);
    })
    .map(([from, to]) => ({
      before: old[from ?? -1] ?? null,
      after: now[to ?? -1] ?? null,
      above: (to === undefined ? old[(from ?? 0) - 1] : now[to - 1]) ?? null,
      minor: !removed.has(from) && !added.has(to),
    }));
  return [...lines.filter(({ minor }) => !minor), ...lines.filter(({ minor }) => minor)];
}
