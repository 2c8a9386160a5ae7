import type { Reading } from '../../core/reports.js';
import { formatClock } from '../../core/zone.js';
import { useHome } from './home-context.js';
import { dayText, When } from './values.js';

const [TOP, HEIGHT] = [22, 130];
const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 15 });

export const readingText = ({ value, unit }: Pick<Reading, 'value' | 'unit'>) =>
  `${NUMBER.format(value)} ${unit ?? ''}`.trim();

/**
 * Charts a watcher's readings. A reading holds until the next, so the line goes in steps. `until` is the last
 * check, and `limit` the awaited value.
 */
export function Chart({
  readings,
  until,
  limit,
}: {
  readings: Reading[];
  until: number | undefined;
  limit: number | undefined;
}) {
  const { timezone } = useHome().settings;
  const [first, last] = [readings[0], readings.at(-1)];
  if (!first || !last) return null;
  const values = readings.map(({ value }) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [bottom, top] = [Math.min(low, limit ?? low), Math.max(high, limit ?? high)];
  const start = Date.parse(first.at);
  const end = Math.max(until ?? 0, Date.parse(last.at), start + 1);
  const x = (at: string) => (1 + (98 * (Date.parse(at) - start)) / (end - start)).toFixed(2);
  const y = (value: number) =>
    Math.round(TOP + HEIGHT * (top === bottom ? 0.5 : (top - value) / (top - bottom)));
  const text = (value: number) => readingText({ value, unit: last.unit });
  const line = `M1 ${y(first.value)}${readings.map(({ at, value }) => `H${x(at)}V${y(value)}`).join('')}H99`;
  const floor = TOP + HEIGHT + 22;
  const isOneDay = dayText(start, timezone) === dayText(end, timezone);
  return (
    <div class="card">
      <p class="facts">
        <strong class="figure">{readingText(last)}</strong>
        <span>lowest {text(low)}</span>
        <span>highest {text(high)}</span>
      </p>
      <svg
        class="chart"
        width="100%"
        height={floor + 22}
        role="img"
        aria-label={`From ${readingText(first)} to ${readingText(last)}. The table below has each value.`}
      >
        <svg width="100%" height={floor} viewBox={`0 0 100 ${floor}`} preserveAspectRatio="none">
          <path class="area" d={`${line}V${floor}H1Z`} />
          <path class="line" d={line} />
        </svg>
        <text x="1%" y={y(first.value) - 8}>
          {readingText(first)}
        </text>
        {limit !== undefined && (
          <>
            <line class="limit" x1="1%" x2="99%" y1={y(limit)} y2={y(limit)} />
            <text x="98%" y={y(limit) + 15} text-anchor="end">
              waiting for {text(limit)}
            </text>
          </>
        )}
        {readings.slice(-40).map((reading) => (
          <circle cx={`${x(reading.at)}%`} cy={y(reading.value)} r={3.5}>
            <title>{readingText(reading)}</title>
          </circle>
        ))}
        <text x="1%" y={floor + 17}>
          {dayText(start, timezone)}
          {isOneDay && `, ${formatClock(start, timezone)}`}
        </text>
        <text x="99%" y={floor + 17} text-anchor="end">
          {isOneDay ? formatClock(end, timezone) : dayText(end, timezone)}
        </text>
      </svg>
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
            {readings.toReversed().map((reading) => (
              <tr>
                <td>
                  <When at={reading.at} full />
                </td>
                <td>{readingText(reading)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </div>
  );
}
