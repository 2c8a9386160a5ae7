import { formatPrice } from '../../content/prices/currency.js';
import { isGap, type Point } from '../../core/readings.js';
import type { Instant } from '../../core/time.js';
import { formatClock } from '../../core/zone.js';
import { dayText, When } from './values.js';
import { useHome } from './visit.js';

const [TOP, HEIGHT] = [22, 130];
const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

const numberText = (value: number, unit: string | null) =>
  unit ? formatPrice(value, unit) : NUMBER.format(value);

export function pointText({ value, isSoldOut }: Point, unit: string | null): string {
  if (value === undefined) return isSoldOut ? 'sold out' : 'could not be read';
  return isSoldOut ? `sold out, at ${numberText(value, unit)}` : numberText(value, unit);
}

interface Series {
  points: Point[];
  unit: string | null;
  /** When the number was last read. */
  until: Instant;
  /** The awaited value. */
  limit: number | undefined;
}

/** A reading holds until the next point, so the line goes in steps. It breaks where nothing could be read or bought. */
function Picture({ points, unit, until, limit, values }: Series & { values: number[] }) {
  const {
    settings: { timezone },
    world,
  } = useHome();
  const all = limit === undefined ? values : [...values, limit];
  const [bottom, top] = [Math.min(...all), Math.max(...all)];
  const [first, last] = [points[0], points.at(-1)] as [Point, Point];
  const [start, end] = [first.at, Math.max(isGap(last) ? world.now() : until, last.at, first.at + 1)];
  const x = (at: Instant) => Number((1 + (98 * (at - start)) / (end - start)).toFixed(2));
  const y = (value: number) =>
    Math.round(TOP + HEIGHT * (top === bottom ? 0.5 : (top - value) / (top - bottom)));
  const floor = TOP + HEIGHT + 22;
  const spans = points.map((point, index) => ({
    ...point,
    from: x(point.at),
    to: x(points[index + 1]?.at ?? end),
    shown: point.isSoldOut ? undefined : point.value,
  }));
  const line = spans.map(({ from, to, shown, isNewSource }, index) => {
    const isJoined = spans[index - 1]?.shown !== undefined && !isNewSource;
    return shown === undefined ? '' : `${isJoined ? 'V' : `M${from} `}${y(shown)}H${to}`;
  });
  const area = spans.map(({ from, to, shown }) =>
    shown === undefined ? '' : `M${from} ${y(shown)}H${to}V${floor}H${from}Z`,
  );
  const clock = (at: Instant) =>
    dayText(start, timezone) === dayText(end, timezone) ? formatClock(at, timezone) : dayText(at, timezone);
  return (
    <svg
      class="chart"
      width="100%"
      height={floor + 22}
      role="img"
      aria-label={`From ${pointText(first, unit)} to ${pointText(last, unit)}. The table below has each value.`}
    >
      {spans.map(
        ({ from, to, shown }) =>
          shown === undefined && (
            <rect class="gap" x={`${from}%`} width={`${to - from}%`} y={0} height={floor} />
          ),
      )}
      <svg width="100%" height={floor} viewBox={`0 0 100 ${floor}`} preserveAspectRatio="none">
        <path class="area" d={area.join('')} />
        <path class="line" d={line.join('')} />
      </svg>
      {spans.map(({ from, to, shown, isSoldOut, isNewSource }, index) => (
        <>
          {shown === undefined && to - from > 20 && (
            <text x={`${(from + to) / 2}%`} y={floor / 2} text-anchor="middle">
              {isSoldOut ? 'sold out' : 'not read'}
            </text>
          )}
          {isNewSource && <line class="source" x1={`${from}%`} x2={`${from}%`} y1={0} y2={floor} />}
          {shown !== undefined && index >= spans.length - 40 && (
            <circle cx={`${from}%`} cy={y(shown)} r={3.5} />
          )}
        </>
      ))}
      {first.value !== undefined && (
        <text x="1%" y={y(first.value) - 8}>
          {numberText(first.value, unit)}
        </text>
      )}
      {limit !== undefined && (
        <>
          <line class="limit" x1="1%" x2="99%" y1={y(limit)} y2={y(limit)} />
          <text x="98%" y={y(limit) + 15} text-anchor="end">
            waiting for {numberText(limit, unit)}
          </text>
        </>
      )}
      <text x="1%" y={floor + 17}>
        {clock(start)}
      </text>
      <text x="99%" y={floor + 17} text-anchor="end">
        {clock(end)}
      </text>
    </svg>
  );
}

/** Shows the history of a watcher's number. */
export function Chart(series: Series) {
  const { points, unit, until } = series;
  const values = points.flatMap(({ value }) => value ?? []);
  const last = points.findLast((point) => !isGap(point));
  if (!last) return null;
  return (
    <div class="card">
      <p class="facts">
        <strong class="figure">{pointText(last, unit)}</strong>
        <span>
          last read <When at={until} />
        </span>
        {values.length > 0 && <span>lowest {numberText(Math.min(...values), unit)}</span>}
        {values.length > 0 && <span>highest {numberText(Math.max(...values), unit)}</span>}
      </p>
      {values.length > 0 && <Picture {...series} values={values} />}
      {points.some(({ isNewSource }) => isNewSource) && (
        <p class="soft small">An upright line marks where you changed what it reads.</p>
      )}
      <details>
        <summary>Each change</summary>
        <table>
          <thead>
            <tr>
              <th>When</th>
              <th>Value</th>
            </tr>
          </thead>
          <tbody>
            {points.toReversed().map((point) => (
              <tr>
                <td>
                  <When at={point.at} full />
                </td>
                <td>
                  {point.isNewSource && 'read from another place: '}
                  {pointText(point, unit)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </div>
  );
}
