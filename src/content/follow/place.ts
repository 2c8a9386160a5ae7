// A line is found again as a diff finds it: by the nearest lines on each side that are unique on the page.

import { digest } from '../../core/ids.js';
import { cut, quoted } from '../../core/text.js';
import { SOLD_OUT, writtenPrice } from '../prices/written-price.js';

/** How far a unique line is looked for, and how many are kept on each side. */
const REACH = 400;
const NEIGHBOURS = 3;
/** More new lines than this in a line's place are another page, and not the line's new words. */
const MOST_IN_PLACE = 30;

const NUMBER = /\p{Nd}+(?:[.,:/' -]\p{Nd}+)*(?:[.,][-–]+)?/gu;
const HAS_WORD = /\p{Ll}{2}|\p{Lo}|\p{Lu}{4}|\p{Lu}\p{Ll}/u;
export const hasWord = (line: string) => HAS_WORD.test(line);

/** A line's digests, as it is and with its numbers masked. The text itself may hold a secret. */
export type Mark = [exact: string, shape: string];
const EXACT = 0;
const SHAPE = 1;
const short = (text: string) => digest(text).slice(-8);

/** A page's lines, each of which can be looked up by its marks. */
export class LineIndex {
  readonly marks: Mark[];
  /** Where each digest is, or -1 if several lines have that digest. */
  readonly #where = [new Map<string, number>(), new Map<string, number>()] as const;

  constructor(
    readonly texts: readonly string[],
    masked = (line: string) => line.replace(NUMBER, '#'),
  ) {
    this.marks = texts.map((text, at) => {
      const shape = masked(text);
      const exact = short(text);
      const mark: Mark = [exact, shape === text ? exact : short(shape)];
      for (const by of [EXACT, SHAPE] as const)
        this.#where[by].set(mark[by], this.#where[by].has(mark[by]) ? -1 : at);
      return mark;
    });
  }

  has = (exact: string) => this.#where[EXACT].has(exact);

  /** The one line that has this digest. */
  only(key: string, by: 0 | 1 = SHAPE): number | undefined {
    const at = this.#where[by].get(key);
    return at === -1 ? undefined : at;
  }

  /** By what a line is unique. A bare number is no landmark, since another line may have that number next. */
  uniqueBy(at: number): 'shape' | 'text' | undefined {
    const [exact = '', shape = ''] = this.marks[at] ?? [];
    if (this.only(shape) === at)
      return hasWord(this.texts[at] ?? '') || exact === shape ? 'shape' : undefined;
    return this.only(exact, EXACT) === at && hasWord(this.texts[at] ?? '') ? 'text' : undefined;
  }
}

/** The lines on one side of a place, the nearest first. Each is "EXACT SHAPE", and "s" or "t" if it is unique by its shape or text. */
type Side = string[];
/** Stands for the page's start or end. */
const EDGE = '  s';

export interface LinePlace {
  above: Side;
  below: Side;
  /** The lines in the place, which are none if the line has gone. */
  own: Mark[];
  /** Other lines had the same words. */
  isRepeated: boolean;
  /** How many lines after the line that `near` names the place begins. */
  fromNear?: number;
}

function sideOf(lines: LineIndex, from: number, step: 1 | -1, least = 0): Side {
  const side: Side = [];
  for (
    let at = from, found = 0;
    (found < NEIGHBOURS || side.length < least) && side.length < REACH;
    at += step
  ) {
    if (!lines.marks[at]) return [...side, EDGE];
    const by = lines.uniqueBy(at);
    side.push([...(lines.marks[at] ?? []), by?.charAt(0) ?? ''].join(' '));
    if (by) found++;
  }
  return side;
}

/** Learns the place of the lines from `start` up to `end`. */
export function learnPlace(lines: LineIndex, { start, end }: Span, near?: number): LinePlace {
  const own = lines.marks.slice(start, end);
  const fromNear = near === undefined ? undefined : start - near;
  return {
    above: sideOf(lines, start - 1, -1, fromNear),
    below: sideOf(lines, end, 1),
    own,
    isRepeated: own.some(([exact]) => lines.only(exact, EXACT) === undefined),
    fromNear,
  };
}

export interface Span {
  start: number;
  end: number;
}

export interface Sighting {
  /** What stands in the place now. Without a span, the place is lost. */
  span?: Span;
  /** Why the span may not be the same line, or why there is none. */
  doubt?: string;
}

/** The nearest neighbour on a side that is still there, and the lines that used to stand before that neighbour. */
function anchorOf(side: Side, lines: LineIndex, edge: number) {
  let gone = 0;
  for (const [index, line] of side.entries()) {
    const [exact = '', shape = '', by] = line.split(' ');
    if (!by) continue;
    const at =
      line === EDGE ? edge : (lines.only(exact, EXACT) ?? (by === 's' ? lines.only(shape) : undefined));
    if (at !== undefined)
      return { at, between: side.slice(0, index).reverse(), hasLost: gone > 0, isEdge: line === EDGE };
    gone++;
  }
  return undefined;
}

const shapeIn = (line: string | undefined) => line?.split(' ')[SHAPE];

interface Seeking {
  place: LinePlace;
  lines: LineIndex;
  /** The line holds a number that is meant to move, so the line is known by its shape. */
  isNumber: boolean;
}

const standsAt = ({ place: { own }, lines, isNumber }: Seeking, at: number) =>
  own.every((mark, index) => lines.marks[at + index]?.[Number(isNumber)] === mark[Number(isNumber)]);

/** Why lines that have come beside a line make it doubtful. */
function doubtAboutNew({ place, lines, isNumber }: Seeking, sides: number[][]): string | undefined {
  const added = sides.flat();
  if (sides.some(({ length }) => length > 1)) return 'new lines have come beside it';
  if (added.some((at) => place.own.some((mark) => mark[SHAPE] === lines.marks[at]?.[SHAPE])))
    return 'a line like it has come beside it';
  if (isNumber)
    return added.some((at) => typeof writtenPrice(lines.texts[at] ?? '') === 'object')
      ? 'another amount has come beside it'
      : undefined;
  return place.isRepeated && added.some((at) => hasWord(lines.texts[at] ?? ''))
    ? 'a new line has come beside it, and it may be that of another row'
    : undefined;
}

const range = (from: number, to: number) =>
  Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);

function betweenNeighbours(seeking: Seeking): Sighting {
  const { place, lines, isNumber } = seeking;
  const { own, isRepeated } = place;
  const [above, below] = [anchorOf(place.above, lines, -1), anchorOf(place.below, lines, lines.marks.length)];
  const hasLostBoth =
    [above, below].every((side) => !side || side.hasLost || side.isEdge) &&
    [above, below].some((side) => !side || side.hasLost);
  if (!above || !below) return { doubt: 'the lines around it are gone' };
  if (above.at >= below.at) return { doubt: 'the lines around it have moved' };

  // What is left once the lines that are as before have been taken from both ends is the place, and what changed beside it.
  let [start, end, formerAbove, formerBelow] = [
    above.at + 1,
    below.at,
    above.between.length,
    below.between.length,
  ];
  for (const line of above.between)
    if (
      start < end &&
      formerAbove === above.between.length - (start - above.at - 1) &&
      shapeIn(line) === lines.marks[start]?.[SHAPE]
    )
      [start, formerAbove] = [start + 1, formerAbove - 1];
  for (const line of below.between)
    if (
      start < end &&
      formerBelow === below.between.length - (below.at - end) &&
      shapeIn(line) === lines.marks[end - 1]?.[SHAPE]
    )
      [end, formerBelow] = [end - 1, formerBelow - 1];

  const distance = (at: number) =>
    Math.abs(at - start - formerAbove) + Math.abs(end - at - own.length - formerBelow);
  const [same, another] =
    own.length === 0
      ? []
      : range(start, end - own.length + 1)
          .filter((at) => standsAt(seeking, at))
          .sort((a, b) => distance(a) - distance(b));
  const isAlike =
    another !== undefined ||
    ((isRepeated || isNumber) && formerAbove + formerBelow > 0 && distance(same ?? 0) > 0);
  if (same !== undefined) {
    const span = { start: same, end: same + own.length };
    // A long line that is the only one of its words vouches for itself.
    if (!isNumber && !isRepeated && (lines.texts[same]?.length ?? 0) > 80 && lines.uniqueBy(same) === 'shape')
      return { span };
    // Words of state, such as "Sold out", may be another row's. A heading or a sentence cannot.
    const text = lines.texts[same] ?? '';
    const isOwnName =
      !isNumber &&
      !isRepeated &&
      text.split(' ').length > 2 &&
      !SOLD_OUT.test(text) &&
      !/stock|availab/i.test(text);
    if (hasLostBoth && !isOwnName) return { span, doubt: 'the lines around it are gone' };
    const doubt = doubtAboutNew(seeking, [
      range(start + formerAbove, same),
      range(span.end, end - formerBelow),
    ]);
    return {
      span,
      doubt:
        doubt ??
        (isAlike || (isRepeated && above.hasLost) ? 'it cannot be told from the lines like it' : undefined),
    };
  }
  if (hasLostBoth) return { doubt: 'the lines around it are gone' };
  const span = {
    start: Math.min(start + formerAbove, end),
    end: Math.max(Math.min(start + formerAbove, end), end - formerBelow),
  };
  const size = span.end - span.start;
  if (size > MOST_IN_PLACE) return { doubt: 'many new lines stand in its place' };
  const isElsewhere = !isNumber && own.length > 0 && own.every(([exact]) => lines.has(exact));
  if (isElsewhere && (!isRepeated || size === 0 || size > own.length + 1 || formerAbove + formerBelow > 0))
    return {
      span: isRepeated ? span : undefined,
      doubt: 'it has left its place, but its words stand elsewhere',
    };
  return { span };
}

/** The line that `near` names decides alone, since the rows after it may be others by now. */
function afterNear(seeking: Seeking, near: number): Sighting {
  const { place, lines } = seeking;
  const { fromNear = 0, own, above, below } = place;
  const start = near + fromNear;
  const isIntact = above.slice(0, Math.max(0, fromNear - 1)).every((line, index) => {
    // A row's name may differ from the next row's only in a number.
    const [exact = '', shape, by] = line.split(' ');
    const at = start - 1 - index;
    return shape === lines.marks[at]?.[SHAPE] && (by !== 't' || (lines.only(exact, EXACT) ?? at) === at);
  });
  if (!isIntact) {
    const found = betweenNeighbours(seeking);
    return (found.span?.start ?? Infinity) > near ? found : { doubt: 'the lines around it have moved' };
  }
  const spanAt = (at: number, size = own.length) => ({
    start: at,
    end: Math.min(at + size, lines.marks.length),
  });
  const isNext = (at: number) =>
    below[0] === EDGE ? at === lines.marks.length : below[0]?.startsWith(`${lines.marks[at]?.[EXACT]} `);
  if (fromNear === 0) return { span: spanAt(start, 1) };
  if (own.length === 0)
    return isNext(start)
      ? { span: spanAt(start) }
      : { span: spanAt(start, 1), doubt: 'the line after it may be that of another row' };
  if (standsAt(seeking, start)) {
    // A newer version, or a second price, may have pushed the line down.
    const isPushed =
      lines.marks[start + 1]?.[SHAPE] === own[0]?.[SHAPE] &&
      shapeIn(below[0]) !== own[0]?.[SHAPE] &&
      own.length === 1;
    return { span: spanAt(start), doubt: isPushed ? 'a line like it has come beside it' : undefined };
  }
  if (isNext(start)) return { span: spanAt(start, 0) };
  if (isNext(start + own.length)) return { span: spanAt(start) };
  const lower = range(start + 1, start + 4).find(
    (at) => standsAt(seeking, at) && (at === start + 1 || isNext(at + own.length)),
  );
  // One whole row further down, after cells like those of its own row, the old words are the next row's.
  const isInNextRow =
    fromNear > 1 &&
    lower === start + own.length + fromNear &&
    lines.marks[start]?.[SHAPE] !== own[0]?.[SHAPE] &&
    range(1, fromNear).every((back) => lines.marks[lower - back]?.[SHAPE] === shapeIn(above[back - 1]));
  if (lower === undefined || isInNextRow) return { span: spanAt(start) };
  const doubt = doubtAboutNew({ ...seeking, place: { ...place, isRepeated: true } }, [range(start, lower)]);
  // After a whole new row, the line that stands where the old one stood is the one to go on with.
  return { span: spanAt(lower > start + 1 ? start : lower), doubt };
}

/**
 * Finds the line that `near` named. `holding` is the one line that holds those words now, which may be another
 * row, as "Pi 5 case" is to "Pi 5". The named line's numbers may also have moved, so that the words fit no more.
 */
export function nearLine(
  { above, fromNear = 0 }: LinePlace,
  lines: LineIndex,
  holding?: number,
): number | undefined {
  const [exact = '', shape = '', by] = above[fromNear - 1]?.split(' ') ?? [];
  if (holding !== undefined && (!shape || lines.marks[holding]?.[SHAPE] === shape)) return holding;
  return lines.only(exact, EXACT) ?? (by === 's' ? lines.only(shape) : undefined);
}

/** Whether the span holds exactly the lines that the place held. */
export const isAsBefore = ({ own }: LinePlace, lines: LineIndex, span: Span | undefined) =>
  span !== undefined && lines.marks.slice(span.start, span.end).join() === own.join();

/** Finds a place again. `near` is the line that the user named, if any. The time is in proportion to the page. */
export function findPlace(
  place: LinePlace,
  lines: LineIndex,
  { isNumber = false, near }: { isNumber?: boolean; near?: number } = {},
): Sighting {
  const seeking = { place, lines, isNumber };
  const found =
    near === undefined || place.fromNear === undefined
      ? betweenNeighbours(seeking)
      : afterNear(seeking, near);
  const { span } = found;
  if (!span || !isNumber || (span.end - span.start === 1 && standsAt(seeking, span.start))) return found;
  return {
    doubt:
      span.end === span.start
        ? 'its line is gone'
        : `its line now reads ${quoted(cut(lines.texts.slice(span.start, span.end).join(' '), 200))}`,
  };
}
