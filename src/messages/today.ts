import { formatRelative } from '../core/duration.js';
import type { Today, TodayItem } from '../core/reports.js';
import { count, cut, oneLine } from '../core/text.js';
import { groupBy } from '../core/values.js';
import { formatShort } from '../core/zone.js';

const MOST_OF_A_TYPE = 20;

const LABELS: Record<TodayItem['type'], string> = {
  event: '',
  late: 'Late: ',
  overdue: 'Overdue: ',
  failing: 'Cannot be checked: ',
  still_true: 'Still so: ',
  fires: '',
  expires: 'Expires: ',
  by: 'Expected by then: ',
  due: 'Due: ',
  snoozed: 'Snooze ends: ',
};

const headlineOf = ({ type, title, reminder }: TodayItem) =>
  `${reminder ? '' : LABELS[type]}${cut(oneLine(title), 100)}`;

function needLines(item: TodayItem, now: number): string[] {
  const { type, id, at, next, detail, count: events = 1, also = [] } = item;
  const age =
    at && type !== 'still_true'
      ? `, ${type === 'event' ? '' : 'due '}${formatRelative(Date.parse(at), now)}`
      : '';
  const under = [type === 'event' ? '' : detail, next === item.title ? '' : next, ...also].filter(Boolean);
  return [
    `- ${headlineOf(item)} (${oneLine(id)}${age}${events > 1 && type === 'event' ? `, ${events} events` : ''})`,
    ...under.map((line) => `    ${cut(oneLine(line), 200)}`),
  ];
}

export const upcomingLine = (item: TodayItem, zone: string) =>
  `- ${formatShort(Date.parse(item.at ?? ''), zone)}  ${headlineOf(item)} (${oneLine(item.id)})`;

/** Formats `today` as text, for the terminal and the digest. The list is empty if there is nothing to say. */
export function todayLines(
  { at, needs_you: needs, news, upcoming, older_events: older }: Today,
  zone: string,
): string[] {
  const now = Date.parse(at);
  const lines: string[] = [];
  if (needs.length > 0) lines.push('Needs you:');
  for (const [type, items] of groupBy(needs, (item) => item.type)) {
    lines.push(...items.slice(-MOST_OF_A_TYPE).flatMap((item) => needLines(item, now)));
    const rest = Math.max(0, items.length - MOST_OF_A_TYPE) + (type === 'event' ? older : 0);
    const where = type === 'event' ? 'inbox' : type === 'overdue' ? 'ledger list' : 'list';
    if (rest > 0) lines.push(`- …and ${rest} more. See: watchers ${where}`);
  }
  if (news.length > 0) lines.push(...(lines.length > 0 ? [''] : []), 'News:');
  lines.push(...news.slice(-MOST_OF_A_TYPE).flatMap((item) => needLines({ ...item, next: '' }, now)));
  if (news.length > MOST_OF_A_TYPE)
    lines.push(`- …and ${news.length - MOST_OF_A_TYPE} more. See: watchers inbox`);
  if (upcoming.length === 0) return lines;
  const shown = upcoming.slice(0, 2 * MOST_OF_A_TYPE);
  return [
    ...lines,
    ...(lines.length > 0 ? [''] : []),
    'The next 7 days:',
    ...shown.map((item) => upcomingLine(item, zone)),
    ...(upcoming.length > shown.length
      ? [`- …and ${upcoming.length - shown.length} more. See: watchers list`]
      : []),
  ];
}

function digestSubject({ needs_you: needs, upcoming, older_events: older }: Today): string {
  const total = needs.length + older;
  const parts = [
    total > 0 && `${count(total, 'thing')} ${total === 1 ? 'needs' : 'need'} you`,
    upcoming.length > 0 && `${upcoming.length} coming up`,
  ];
  return `Today: ${parts.filter(Boolean).join(', ')}`;
}

/** Minor changes alone are no reason for a digest, so they are only counted in a digest that goes anyway. */
function minorLines({ minor_changes: watchers }: Today): string[] {
  const lines = watchers
    .slice(0, MOST_OF_A_TYPE)
    .map(
      ({ watcher, title, count: changes }) =>
        `- ${changes}: ${cut(oneLine(title), 100)} (${oneLine(watcher)})`,
    );
  return lines.length > 0 ? ['', 'Minor changes, which watchers diff shows:', ...lines] : [];
}

/** Words the digest, or returns undefined if there is nothing to say. */
export function digestWording(
  report: Today,
  zone: string,
  homeFlag = '',
): { subject: string; advice: string[] } | undefined {
  const lines = todayLines(report, zone);
  if (lines.length === 0) return undefined;
  const hasEvents = report.needs_you.some(({ type }) => type === 'event');
  return {
    subject: digestSubject(report),
    advice: [
      ...lines,
      ...minorLines(report),
      ...(hasEvents ? ['', `When one is done: watchers ack ID${homeFlag}`] : []),
    ],
  };
}
