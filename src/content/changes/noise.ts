// A rule of `noise` is a pattern, and the place in which that pattern holds. When in doubt, a line counts.

import { groupBy } from '../../core/values.js';
import { hasWord, LineIndex, type Span } from '../follow/place.js';
import { fitsPattern, movingPattern, withoutMoving } from './patterns.js';

/** Divides a pattern from its place. A "?" follows if the line may be missing there. */
const AT = ' ⌖';
/** In a rule with no place, this joins a line to the line that must stand above it. */
const BELOW = ' ⏎ ';
const RULE = /^(.*) ⌖(\??) ([\w.]*)\/([\w.]*)$/s;
const MOST_AROUND = 40;
const MOST_IN_PLACE = 60;
const EDGE = '_';

/** The part of a rule that a person can read. */
export const wordsOfRule = (rule: string) => RULE.exec(rule)?.[1] ?? rule;
const placeOfRule = (rule: string) => RULE.exec(rule)?.slice(3).join('/');
export const pageOfLines = (lines: readonly string[]) => new LineIndex(lines, withoutMoving);
const shapeAt = (page: LineIndex, at: number) =>
  page.marks[at]?.[1] ?? (at === -1 || at === page.marks.length ? EDGE : undefined);

/** The shapes of the lines out to the nearest unique one, or undefined if that is too far, or a line like `own` comes first. */
function runOf(page: LineIndex, from: number, step: 1 | -1, own: ReadonlySet<unknown>): string[] | undefined {
  const run: string[] = [];
  for (let at = from; run.length < MOST_AROUND && !own.has(shapeAt(page, at)); at += step) {
    run.push(shapeAt(page, at) ?? EDGE);
    if (!page.marks[at] || page.uniqueBy(at) === 'shape') return run;
  }
  return undefined;
}

/** Where a place is on a page, if the lines out to its neighbours are all there. */
function spanOf(place: string, page: LineIndex): Span | undefined {
  const [above = [], below = []] = place.split('/').map((side) => side.split('.'));
  const outermost = (run: string[], edge: number) =>
    run.at(-1) === EDGE ? edge : page.only(run.at(-1) ?? '');
  const [top, bottom] = [outermost(above, -1), outermost(below, page.marks.length)];
  if (top === undefined || bottom === undefined) return undefined;
  const [start, end] = [top + above.length, bottom - below.length + 1];
  const isIntact =
    above.every((shape, index) => shapeAt(page, start - 1 - index) === shape) &&
    below.every((shape, index) => shapeAt(page, end + index) === shape);
  return isIntact && start <= end && end - start <= MOST_IN_PLACE ? { start, end } : undefined;
}

/** Gives each line of two versions that a rule covers its pattern, or undefined if the line may be missing. */
export function coveredLines(
  versions: readonly (readonly string[])[],
  noise: readonly string[],
): Map<number, string | undefined>[] {
  const covered = versions.map(() => new Map<number, string | undefined>());
  const byPlace = groupBy(noise, (rule) => placeOfRule(rule) ?? '');
  for (const rule of byPlace.get('') ?? []) {
    const fits = (lines: readonly string[], at: number) =>
      fitsPattern(
        rule,
        rule.includes('⏎') ? `${lines[at - 1] ?? ''}${BELOW}${lines[at]}`.trim() : (lines[at] ?? ''),
      );
    const fitting = versions.map((lines) => [...lines.keys()].filter((at) => fits(lines, at)));
    if (fitting.every(({ length }) => length <= 1))
      fitting.forEach(([at], version) => at !== undefined && covered[version]?.set(at, undefined));
  }
  byPlace.delete('');
  const pages = byPlace.size > 0 ? versions.map(pageOfLines) : [];
  for (const [place, rules] of byPlace) {
    const found = pages.map((page) => {
      const span = spanOf(place, page);
      const unused = new Set(rules);
      const lines = page.texts.slice(span?.start, span?.end ?? 0).map((line, index) => {
        // The latest rule is the widest, and each rule covers one line.
        const rule = [...unused].findLast((each) => fitsPattern(wordsOfRule(each), line));
        unused.delete(rule ?? '');
        return { at: (span?.start ?? 0) + index, rule };
      });
      return span && lines.every(({ rule }) => rule) ? lines : undefined;
    });
    if (found.includes(undefined)) continue;
    found.forEach((lines, version) => {
      for (const { at, rule = '' } of lines ?? [])
        covered[version]?.set(at, rule.includes(`${AT}?`) ? undefined : `${AT}${place}`);
    });
  }
  return covered;
}

/** One changed line, by its positions in the two versions. */
export type Pair = [old: number | undefined, now: number | undefined];

/**
 * Gives the rules that would have made each of a run of changed lines minor, or none if the run has no sure place. `end`
 * is where the run ends in the new version. `known` are the rules so far.
 */
export function rulesFor(
  pairs: readonly Pair[],
  old: LineIndex,
  now: LineIndex,
  end: number,
  known: readonly string[],
): string[][] {
  const start = end - pairs.filter(([, to]) => to !== undefined).length;
  const own = new Set(
    pairs.flatMap(([from, to]) => (from === undefined || to === undefined ? [] : shapeAt(now, to))),
  );
  const [above, below] = [runOf(now, start - 1, -1, own), runOf(now, end, 1, own)];
  const place = `${above?.join('.')}/${below?.join('.')}`;
  if (!above || !below || !spanOf(place, old) || !spanOf(place, now)) return pairs.map(() => []);
  // Lines that were ignored here word for word, and have changed once more, are free text.
  const isKnown = known.some((rule) => placeOfRule(rule) === place && rule.includes(`${AT}?`));
  const hasLabel = /:$|of the (day|week|month)$/i.test(now.texts[start - 1] ?? '');
  return pairs.map(([from, to], index) => {
    const sides = [old.texts[from ?? -1], now.texts[to ?? -1]].filter((line) => line !== undefined);
    const [before = '', after] = sides;
    const pattern = after === undefined ? undefined : movingPattern(before, after, hasLabel && index === 0);
    if (pattern !== undefined) return [`${pattern}${AT} ${place}`];
    return sides.map(
      (line) => `${isKnown && hasWord(line) && !/\d/.test(line) ? '{text}' : line}${AT}? ${place}`,
    );
  });
}
