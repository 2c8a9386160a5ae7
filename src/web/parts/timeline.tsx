import type { TodayItem } from '../../core/reports.js';
import { count, cut, oneLine } from '../../core/text.js';
import { type Instant, stamp } from '../../core/time.js';
import { atMinuteOfDay, formatClock, plusCalendar } from '../../core/zone.js';
import { loopAddress, watcherAddress } from '../page.js';
import { useHome } from './visit.js';
import { Empty } from './layout.js';
import { dayText, END_OF_DAY, withoutYear } from './values.js';

export const DAYS_AHEAD = 30;
const MOST_DOTS = 5;
const MOST_LISTED = 8;
const DOT_STEP = 13;

/** A fleet that was made on one day expires on one day, and would make the page slow. */
const MOST_FOLDED = 50;

const LABELS: Partial<Record<TodayItem['type'], string>> = {
  fires: 'Fires',
  due: 'Due',
  by: 'Expected',
  snoozed: 'Snooze ends',
  expires: 'Expires',
};

interface Day {
  name: string;
  items: TodayItem[];
}

export const addressOf = ({ watcher, loop }: TodayItem) =>
  watcher ? watcherAddress(watcher) : loop ? loopAddress(loop) : 'ledger';

/** Groups items by day. Within a day expiries come last, since they matter least. */
function byDay(items: readonly TodayItem[], now: Instant, zone: string): Day[] {
  const midnight = atMinuteOfDay(now, 0, zone);
  const starts = Array.from({ length: DAYS_AHEAD + 2 }, (_, days) => plusCalendar(midnight, { days }, zone));
  const stamps = starts.map(stamp);
  const days = starts
    .slice(0, -1)
    .map((start): Day => ({ name: withoutYear(dayText(start, zone)), items: [] }));
  const isExpiry = ({ type }: TodayItem) => Number(type === 'expires');
  for (const item of items.toSorted((a, b) => isExpiry(a) - isExpiry(b)))
    days[
      Math.max(
        0,
        stamps.findLastIndex((start) => start <= (item.at ?? '')),
      )
    ]?.items.push(item);
  return days;
}

/**
 * Draws the timeline. Horizontal positions are percentages and the picture is not scaled, so that its text
 * stays readable on a phone.
 */
function Picture({ days }: { days: Day[] }) {
  const tallest = Math.min(MOST_DOTS + 1, Math.max(2, ...days.map(({ items }) => items.length)));
  const base = tallest * DOT_STEP + 14;
  const at = (index: number) => `${((100 * index) / days.length).toFixed(2)}%`;
  return (
    <svg
      class="timeline"
      width="100%"
      height={base + 26}
      role="img"
      aria-label="A dot for each thing that lies ahead. The list below has the same."
    >
      {days.map(({ name, items }, index) => (
        <g>
          <title>{`${name}: ${count(items.length, 'thing')}`}</title>
          {name.startsWith('S') && <rect class="weekend" x={at(index)} width={at(1)} y={0} height={base} />}
          <line x1={at(index + 0.5)} x2={at(index + 0.5)} y1={base} y2={base + (index % 7 === 0 ? 8 : 4)} />
          {items.slice(0, MOST_DOTS).map(({ type }, place) => (
            <circle class={type} cx={at(index + 0.5)} cy={base - 10 - place * DOT_STEP} r={4.5} />
          ))}
          {items.length > MOST_DOTS && (
            <text x={at(index + 0.5)} y={base - 6 - MOST_DOTS * DOT_STEP} text-anchor="middle">
              +
            </text>
          )}
          {index % 7 === 0 && (
            <text x={at(index && index + 0.5)} y={base + 22} text-anchor={index ? 'middle' : 'start'}>
              {index ? name.slice(4) : 'Today'}
            </text>
          )}
        </g>
      ))}
      <line x1="0" x2="100%" y1={base} y2={base} />
    </svg>
  );
}

export function Timeline({ items }: { items: readonly TodayItem[] }) {
  const {
    world,
    settings: { timezone },
  } = useHome();
  const days = byDay(items, world.now(), timezone);
  if (days.every((day) => day.items.length === 0)) return <Empty title="No date lies ahead." />;
  const line = (item: TodayItem) => (
    <>
      <span class={`dot ${item.type}`} />
      <a href={addressOf(item)}>{cut(oneLine(item.title), 120)}</a>
      <span class="soft small">
        {LABELS[item.type]} {formatClock(Date.parse(item.at ?? ''), timezone).replace(END_OF_DAY, '')}
      </span>
    </>
  );
  return (
    <div class="card">
      <Picture days={days} />
      <dl class="agenda">
        {days.map(
          (day, index) =>
            day.items.length > 0 && (
              <div>
                <dt>{['Today', 'Tomorrow'][index] ?? day.name}</dt>
                {day.items.slice(0, MOST_LISTED).map((item) => (
                  <dd class="entry">{line(item)}</dd>
                ))}
                {day.items.length > MOST_LISTED && (
                  <dd>
                    <details>
                      <summary>and {day.items.length - MOST_LISTED} more</summary>
                      {day.items.slice(MOST_LISTED, MOST_FOLDED).map((item) => (
                        <div class="entry">{line(item)}</div>
                      ))}
                      {day.items.length > MOST_FOLDED && (
                        <a href="watchers">
                          The other {day.items.length - MOST_FOLDED} are in the list of watchers.
                        </a>
                      )}
                    </details>
                  </dd>
                )}
              </div>
            ),
        )}
      </dl>
    </div>
  );
}
