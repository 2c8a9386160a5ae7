import { DAY } from './duration.js';
import { digest } from './ids.js';
import { MAX_READINGS } from './limits.js';
import type { Reading } from './reports.js';
import { stamp, type Instant } from './time.js';
import type { Bookkeeping } from './watcher.js';

/** What is known of a watcher's number from one moment until the next point. */
export interface Point {
  at: Instant;
  /** There is no value while checks fail, and may be none while a product is sold out. */
  value: number | undefined;
  isSoldOut?: boolean;
  /** From here on the number comes from another address, selector or command. */
  isNewSource?: boolean;
}

/** A shorter run of failed checks leaves no gap in the history. */
const SHORTEST_GAP = DAY;

export function pointsOf(state: Bookkeeping | undefined): Point[] {
  const stored = typeof state?.readings?.points === 'string' ? state.readings.points.split(' ') : [];
  return stored.flatMap((point) => {
    const [seconds, number, marks = ''] = point.split(':');
    const [at, value] = [Number(seconds) * 1000, number === '' ? undefined : Number(number)];
    return Math.abs(at) < 1e14 && Number.isFinite(value ?? 0)
      ? { at, value, isSoldOut: marks.includes('s'), isNewSource: marks.includes('n') }
      : [];
  });
}

function textOf(points: Point[]): string {
  const texts = points.slice(-MAX_READINGS).map(({ at, value = '', isSoldOut, isNewSource }) => {
    const marks = (isSoldOut ? 's' : '') + (isNewSource ? 'n' : '');
    return `${Math.floor(at / 1000)}:${value}${marks && `:${marks}`}`;
  });
  return texts.join(' ');
}

export const isGap = ({ value, isSoldOut }: Point) => value === undefined && !isSoldOut;

const saysTheSame = (one: Point | undefined, other: Pick<Point, 'value' | 'isSoldOut'>) =>
  one !== undefined && one.value === other.value && Boolean(one.isSoldOut) === Boolean(other.isSoldOut);

export function isNewReading(state: Bookkeeping | undefined, number: NumberRead | undefined): boolean {
  return number !== undefined && !saysTheSame(pointsOf(state).at(-1), number);
}

export interface NumberRead {
  value: number | undefined;
  unit?: string;
  source: string;
  isSoldOut?: boolean;
}

export function withReading(state: Bookkeeping, number: NumberRead, at: Instant): Bookkeeping['readings'] {
  const former = state.readings;
  const { value, unit = former?.unit, source, isSoldOut } = number;
  const of = digest(`${source}\n${unit}`);
  const points = (former?.unit ?? unit) === unit ? pointsOf(state) : [];
  const last = points.at(-1);
  if (last && isGap(last) && at - last.at < SHORTEST_GAP) points.pop();
  // A price's unit may become known later than the price, which is no new source.
  const isNewSource =
    points.length > 0 && ![of, digest(`${source}\n${former?.unit}`)].includes(former?.of ?? '');
  if (isNewSource || !saysTheSame(points.at(-1), number)) points.push({ at, value, isSoldOut, isNewSource });
  return points.every(isGap) ? former : { of, unit, points: textOf(points) };
}

/** The readings, with the number not known after the last check that read it. */
export function withGap(state: Bookkeeping, lastRead: Instant | undefined): Bookkeeping['readings'] {
  const points = pointsOf(state);
  const last = points.at(-1);
  if (!state.readings || !last || isGap(last)) return state.readings;
  const gap = { at: Math.max(last.at, lastRead ?? 0), value: undefined };
  return { ...state.readings, points: textOf([...points, gap]) };
}

/** Each change of a watcher's number, oldest first. */
export function readingsOf(state: Bookkeeping | undefined): Reading[] {
  const unit = state?.readings?.unit ?? null;
  return pointsOf(state)
    .flatMap(({ at, value }) => (value === undefined ? [] : { at: stamp(at), value, unit }))
    .filter(({ value }, index, all) => value !== all[index - 1]?.value);
}
