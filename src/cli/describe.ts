import { formatDuration, formatRelative, MINUTE } from '../core/duration.js';
import { expectationOf } from '../core/expectation.js';
import { nextDates, repeatInWords } from '../core/occurrences.js';
import type { CheckReport, Dropped, LoopReport, Stored, WaitingDelivery } from '../core/reports.js';
import { cut, oneLine } from '../core/text.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { channelsNamed, textOr, type Entry } from '../core/watcher.js';
import { formatDistance, formatLocal } from '../core/zone.js';
import { commandFor, type Home } from '../home/home.js';
import { factsOf } from '../kinds/table.js';
import type { Listed } from '../views/list.js';
import type { Terminal } from './terminal.js';

/** Formats a time like "Fri 2027-01-08 23:59 Europe/Berlin (in 4d 3h)". */
export function when(
  moment: Instant | string | null | undefined,
  home: Home,
  zone = home.settings.timezone,
): string {
  const instant = typeof moment === 'number' ? moment : timeIfValid(moment);
  return instant === undefined
    ? String(moment)
    : `${formatLocal(instant, zone)} (${formatDistance(instant, home.world.now(), zone)})`;
}

/** The topic's address is a secret, so a variable stands in its place. */
const pingLines = (name: string, home: Home) => [
  `  here     ${commandFor(home, 'ping', name)} code=$?`,
  home.settings.pings
    ? `  or there curl -fsS --retry 3 ${home.settings.pings.token ? '-H "Authorization: Bearer $WATCHERS_PINGS_TOKEN" ' : ''}-d "${name} code=$?" "$WATCHERS_PINGS"`
    : '  For another machine to report in, give config.toml a [pings] url.',
];

/** Describes a stored watcher in the user's zone, so that a misread date shows at once. */
export function storedLines(verb: string, entry: Entry, home: Home, zone?: string): string[] {
  const { moment, echoedTimes } = factsOf(entry);
  const from = timeIfValid(entry.starts_at ?? entry.armed_at ?? entry.created_at) ?? 0;
  const expected = expectationOf(entry, from, home.settings.timezone);
  const times = { starts: entry.starts_at, ...echoedTimes, by: entry.late_at };
  return [
    `${verb} ${entry.id}: ${oneLine(entry.title)}`,
    ...Object.entries(times).flatMap(([label, time]) =>
      time ? `  ${label.padEnd(8)} ${when(time, home, zone)}` : [],
    ),
    ...(expected
      ? [
          `  expected ${expected.words}${expected.isByDate ? `, first by ${when(expected.dueAfter(from), home, zone)}` : ''}`,
        ]
      : []),
    ...(entry.kind === 'ping' ? pingLines(String(entry.config.name), home) : []),
    moment === undefined
      ? `  checked  every ${formatDuration(entry.cadence_minutes * MINUTE)}`
      : `  fires    ${when(moment, home, zone)}`,
    `  expires  ${when(entry.expires_at, home, zone)}`,
  ];
}

const ANSWERS = { yes: 'Yes', maybe: 'Maybe', not_yet: 'Not yet' };

export function answerText(report: CheckReport): string {
  if (report.answer === 'could_not_check') return `Could not check: ${report.seen}\nFix: ${report.fix}`;
  const { answer, outcome, seen, near_miss: nearMiss } = report;
  const close = nearMiss && !seen.includes(nearMiss) ? `\nNear miss: ${nearMiss}` : '';
  const doubt = report.why ? `\nIn doubt because ${report.why}.` : '';
  return `${ANSWERS[answer]}: ${outcome ? `${outcome}; ` : ''}${seen}${doubt}${close}`;
}

const MOST_DROPPED = 20;

export function remarkOnDropped(terminal: Terminal, dropped: readonly Dropped[]): void {
  for (const { event, subject, why } of dropped.slice(0, MOST_DROPPED))
    terminal.remark(`Dropped ${event}, which was ${why}: ${subject}`);
  if (dropped.length > MOST_DROPPED)
    terminal.remark(`Dropped ${dropped.length - MOST_DROPPED} more. See: watchers history`);
}

/** Describes a watcher's notable states, such as being late. Its problems are listed by `problemsOf`. */
export function statesOf(
  { view: { states, maybes, expected_by: expectedBy }, service, mutedUntil }: Listed,
  now: Instant,
): string[] {
  return [
    ...(states.includes('late')
      ? [`late: it was expected ${formatRelative(timeIfValid(expectedBy) ?? now, now)}`]
      : []),
    ...(mutedUntil ? [`muted; that ends ${formatRelative(mutedUntil, now)}`] : []),
    ...(states.includes('still_true') && !service ? ['true now'] : []),
    ...(states.includes('holding') ? ['true now, but not yet for long enough'] : []),
    ...maybes.slice(-3).map(({ id, seen }) => `maybe (${id}): ${cut(oneLine(seen), 200)}`),
  ];
}

export function remarksOnStored(
  terminal: Terminal,
  stored: readonly Pick<Stored, 'first_look' | 'warnings'>[],
  { waiting = false } = {},
): void {
  for (const { first_look: look } of stored) {
    if (look?.answer === 'could_not_check')
      terminal.warn([`${look.id} is stored, but cannot be checked now: ${look.seen}\nFix: ${look.fix}`]);
    else if (waiting || !look) continue;
    else if (look.answer === 'yes')
      terminal.remark(`${look.id} is already true, and fires at the next sweep: ${look.seen}`);
    else if (stored.length === 1) terminal.remark(answerText(look));
  }
  terminal.warn(stored[0]?.warnings ?? []);
  terminal.warn(stored.flatMap(({ first_look: look }) => (look && 'warning' in look && look.warning) || []));
}

export function problemsOf({ entry, problem, owedTo, view: { states } }: Listed): string[] {
  return [
    ...(problem ? [`invalid: ${problem}`] : []),
    ...(states.includes('failing') ? [`could not check: ${entry.last_error}`] : []),
    ...(owedTo.length > 0 ? [`message still owed to ${owedTo.join(', ')}`] : []),
  ];
}

/** Says why a delivery is waiting, like "phone: quiet hours, until 07:00". */
export function whyWaiting({
  to,
  why,
  error,
}: Pick<WaitingDelivery, 'to' | 'error'> & { why?: string }): string {
  return `${to}: ${why}${error === null || error === why ? '' : `; the last attempt failed: ${error}`}`;
}

export function scheduleOf(loop: LoopReport): [string, string][] {
  const [repeat, leads] = [repeatInWords(loop), loop.lead_days];
  const rows: [string, string][] = [];
  if (repeat) rows.push(['repeats', repeat]);
  if (leads?.length) rows.push(['notices', `${leads.map((days) => `${days}d`).join(', ')} before`]);
  return rows;
}

export function loopLines(loop: LoopReport, home: Home, zone = loop.due_zone): string[] {
  const { id, title, status, owner, due, overdue, watchers, notes } = loop;
  return [
    `${id}: ${oneLine(title)}`,
    `  status   ${status}${overdue ? ', overdue' : ''}`,
    ...(owner ? [`  owner    ${oneLine(owner)}`] : []),
    ...(due ? [`  due      ${when(due, home, zone)}`] : []),
    ...(status === 'open' ? nextDates(loop, home.settings.timezone).slice(1) : []).map(
      (date) => `  then     ${when(date, home, zone)}`,
    ),
    ...Object.entries({
      notify: channelsNamed(loop.notify).join(', '),
      nag: textOr(loop.nag_every, ''),
      urgent: loop.urgent === true && 'yes',
    }).flatMap(([label, text]) => (text ? `  ${label.padEnd(8)} ${oneLine(text)}` : [])),
    ...scheduleOf(loop).map(([label, text]) => `  ${label}  ${text}`),
    ...watchers.map((entry) => `  watcher  ${oneLine(`${entry.id} (${entry.status}): ${entry.title}`)}`),
    ...notes.flatMap(({ at, text }) => [
      `  note     ${when(at, home, zone)}`,
      ...text.split(/\r\n?|\n/).map((line) => `           ${line}`),
    ]),
  ];
}
