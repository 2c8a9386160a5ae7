// This file compares two texts. The work can be slow, so it runs in a worker thread.

import { diffArrays } from 'diff';
import type { ChangedLine } from '../../core/change.js';
import { digest } from '../../core/ids.js';
import { comparedLines, linesOf, withoutFrameMarks, type Rules } from './lines.js';
import { coveredLines, pageOfLines, rulesFor, type Pair } from './noise.js';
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

/** A version's lines that may count, each with its position among all lines. */
type Counted = { line: string; at: number }[];

const textsOf = (counted: Counted) => counted.map(({ line }) => line.trim());

/** Finds the positions of the removed and added lines that count. */
async function counting({ after, rules, known }: Comparing, versions: Counted[]): Promise<Hunk> {
  const covered = rules.noise?.length ? coveredLines(versions.map(textsOf), rules.noise) : [];
  const [old = [], now = []] = versions.map((counted, version) =>
    counted.flatMap(({ line, at }, index) => {
      const shown = covered[version]?.has(index) ? covered[version].get(index) : line;
      return shown === undefined ? [] : { line: shown, at };
    }),
  );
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

const MOST_LESSONS = 200;

/** The rules of noise that would have made each changed line minor, by "-" or "+" and the line's position. */
function lessonsFrom([old = [], now = []]: Counted[], known: readonly string[]): Map<string, string[]> {
  const lessons = new Map<string, string[]>();
  const [oldTexts, nowTexts] = [textsOf(old), textsOf(now)];
  const hunks = hunksOf(oldTexts, nowTexts);
  if (hunks.reduce((sum, hunk) => sum + Math.max(hunk.removed.length, hunk.added.length), 0) > MOST_LESSONS)
    return lessons;
  const [oldPage, nowPage] = [pageOfLines(oldTexts), pageOfLines(nowTexts)];
  let shift = 0;
  for (const { removed, added } of hunks) {
    const pairs =
      removed.length === added.length
        ? removed.map((from, index): Pair => [from, added[index]])
        : paired({ removed, added }, oldTexts, nowTexts);
    const end = added.length > 0 ? (added.at(-1) ?? 0) + 1 : (removed[0] ?? 0) + shift;
    shift += added.length - removed.length;
    if (pairs.length === 0) continue;
    rulesFor(pairs, oldPage, nowPage, end, known).forEach((rules, index) => {
      const [from = -1, to = -1] = pairs[index] ?? [];
      for (const key of [`-${old[from]?.at}`, `+${now[to]?.at}`])
        if (!key.endsWith('undefined')) lessons.set(key, rules);
    });
  }
  return lessons;
}

/** Lists the lines that differ, those that count first. `lessons` has the rules of noise for each of those. */
export async function compare(comparing: Comparing): Promise<{ lines: ChangedLine[]; lessons: string[][] }> {
  const { before, after, rules } = comparing;
  const versions = [before, after].map((text) =>
    comparedLines(text, rules).flatMap((line, at) => (line === undefined ? [] : { line, at })),
  );
  const unwrapped = (text: string) => text.replace(/(?<=\p{L})-\s*(?=\p{L})|\s+/gu, '');
  const isOnlyWrapped = rules.isWrapped && unwrapped(before) === unwrapped(after);
  const counted = isOnlyWrapped ? { removed: [], added: [] } : await counting(comparing, versions);
  const [removed, added] = [new Set<unknown>(counted.removed), new Set<unknown>(counted.added)];
  const [old = [], now = []] = [comparing.before, comparing.after].map((text) =>
    linesOf(withoutFrameMarks(text)),
  );
  // A line that counts is made unlike any other, so that the second comparison cannot pass over that line.
  const hunks = hunksOf(
    old.map((line, at) => (removed.has(at) ? `\n-${at}` : line)),
    now.map((line, at) => (added.has(at) ? `\n+${at}` : line)),
  );
  const pairs = hunks.flatMap((hunk): Pair[] => {
    const [[from, ...gone], [to, ...come]] = [hunk.removed, hunk.added];
    const replaces = gone.length + come.length === 0 && removed.has(from) && added.has(to);
    return replaces ? [[from, to]] : paired(hunk, old, now);
  });
  const counts = ([from, to]: Pair) => removed.has(from) || added.has(to);
  const lines = [...pairs.filter(counts), ...pairs.filter((pair) => !counts(pair))].map(([from, to]) => ({
    before: old[from ?? -1] ?? null,
    after: now[to ?? -1] ?? null,
    above: (to === undefined ? old[(from ?? 0) - 1] : now[to - 1]) ?? null,
    minor: !counts([from, to]),
  }));
  const lessons = pairs.some(counts) ? lessonsFrom(versions, rules.noise ?? []) : undefined;
  const lessonOf = ([from, to]: Pair) => [
    ...new Set([`-${from}`, `+${to}`].flatMap((key) => lessons?.get(key) ?? [])),
  ];
  return { lines, lessons: pairs.filter(counts).map(lessonOf) };
}
