// This file writes messages for a phone: the news as the title, then the next action, what was seen, and one short line on what comes next.

import { DAY, HOUR, MINUTE } from '../core/duration.js';
import { firstOf, type WatcherEvent } from '../core/message.js';
import type { MaybeReport } from '../core/phase.js';
import { count, cut, oneLine, plain } from '../core/text.js';
import { parseTime, type Instant } from '../core/time.js';
import { groupBy, preferring } from '../core/values.js';
import { textOr } from '../core/watcher.js';
import { formatClock, formatLocal, localDay, shortDay } from '../core/zone.js';
import {
  commandIn,
  OUTDATED_LINE,
  outlookLines,
  standingLines,
  unconfirmedLines,
  unlessLines,
  wholeChangeLines,
} from './outlook.js';
import { MOST_LISTED, titleOf, type Content, type Person, type Personal } from './rendered.js';

type Events = readonly [WatcherEvent, ...WatcherEvent[]];

const MOST_SEEN_LINES = 12;
const LONG_TIME = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) (\d{4}-\d\d-\d\d) (\d\d:\d\d) ([\w/+:-]*\w)/g;
const ID_IN_BRACKETS = / \((?:[wle]-\w+)\)|(?<=\()[wle]-\w+[,:] /g;

/** A time as a person says it: "10:05" for today, and otherwise with its day. The end of a day is only that day. */
function shortTime(at: Instant | string, { zone, now }: Person): string {
  const moment = typeof at === 'string' ? Date.parse(at) : at;
  const clock = formatClock(moment, zone);
  if (localDay(moment, zone).date === localDay(now, zone).date)
    return clock === '23:59' ? 'the end of today' : clock;
  return clock === '23:59' ? shortDay(moment, zone, now) : `${shortDay(moment, zone, now)} ${clock}`;
}

/** Rewrites a text that was made for every reader: its times become short, without the home's own zone. */
function withShortTimes(text: string, person: Person): string {
  const { zone } = person;
  return text
    .replace(LONG_TIME, (whole, day: string, clock: string) => {
      const at = parseTime(`${day} ${clock}`, { zone });
      return formatLocal(at, zone) === whole ? shortTime(at, person) : whole;
    })
    .replaceAll('due the end of', 'due by the end of');
}

/** A message whose text was written for every reader, without its subject, its ids and the commands that a button stands for. */
export function forPerson(content: Content, person: Person): Personal {
  const isKept = (line: string) =>
    !line.startsWith('Watched by: ') &&
    !(
      person.canAnswer &&
      /^ *(To keep watching|To stop it|When (it|that|one) is done)[^:]*: watchers /.test(line)
    );
  const withoutSubject = (lines: string[]) =>
    lines[0]?.replace(/[.:]$/, '') === content.subject ? lines.slice(1) : lines;
  // A fix may speak of a watcher's id, and then the id stays.
  const tidy = (text: string) =>
    withShortTimes(/watchers \w+ ID\b/.test(text) ? text : text.replace(ID_IN_BRACKETS, ''), person);
  return {
    title: withShortTimes(content.subject, person),
    sizes: content.sizes,
    body: (size) => tidy(withoutSubject(content.body(size).split('\n')).filter(isKept).join('\n').trim()),
    howToAct: person.canAnswer ? undefined : content.howToAct,
    actions: content.actions,
  };
}

const nameOf = (event: WatcherEvent) => titleOf({ title: event.watchers[0]?.title ?? '' });

/** Says that a state is over. `since` is given if nobody has been told that the state began. */
function overTitle(event: WatcherEvent, person: Person, since?: string): string {
  const [, down] = /^(.*) is down$/.exec(nameOf(event)) ?? [];
  const [, job] = /^(.*) has not reported a success$/.exec(nameOf(event)) ?? [];
  if (job && since === undefined) return `${job} has reported a success`;
  if (since === undefined) return down ? `${down} is up again` : `No longer so: ${nameOf(event)}`;
  const span = `from ${shortTime(since, person)} to ${shortTime(event.at, person)}`;
  return down ? `${down} was down ${span}` : `Was so ${span}: ${nameOf(event)}`;
}

/** What one watcher's events come to: the news, and whether it asks for the next action. */
function newsOf(given: Events, person: Person): { title: string; next?: string } {
  const events = given.map(firstOf);
  const [first, last] = [firstOf(given[0]), firstOf(given.at(-1) ?? given[0])];
  const { outcome, escalate, title: ownTitle } = last.watchers[0] ?? {};
  if (last.type === 'recovered')
    return { title: overTitle(last, person, first.type === 'triggered' ? first.at : undefined) };
  if (last.stands?.isSo === false && !last.flapping)
    return {
      title: nameOf(last).endsWith(' is down')
        ? nameOf(last).replace(/is down$/, 'was down')
        : `No longer so: ${nameOf(last)}`,
    };
  const name = last.subject ?? (outcome ? `${titleOf({ title: outcome })} - ${nameOf(last)}` : nameOf(last));
  const title = last.repeats === 'things' && events.length > 1 ? `${name} (${events.length} times)` : name;
  return {
    title,
    next:
      escalate && !last.isNews && escalate !== ownTitle && escalate !== title ? plain(escalate) : undefined,
  };
}

/** What was seen, in few lines. Lines that differ only in their numbers count as one, so that a storm hides no other line. */
function seenLines({ watchers: [watcher] }: WatcherEvent): string[] {
  const most = MOST_SEEN_LINES;
  const { seen = '', data = {}, excerpt } = watcher ?? {};
  // The opening of a change or of a feed's items only repeats the title, and would push the news out of view.
  const own = plain(seen)
    .replace(/^.*(changed as follows|has \d+ new items?):\n/, '')
    .split('\n');
  const logged =
    Array.isArray(data.lines) && data.lines.length > most && 'path' in data
      ? data.lines.map(String)
      : undefined;
  const distinct =
    logged && Array.from(groupBy(logged, (line) => line.replace(/\d+/g, '#')).values(), ([line]) => line);
  const shown = distinct?.slice(0, most);
  const lines =
    logged && shown ? [...shown, `…and ${count(logged.length - shown.length, 'more line')}`] : own;
  return [...lines, ...(excerpt ? [`“${excerpt}”`] : [])];
}

/** What was seen, in one line. Of a change, that is what came, unless something only went. */
function gistOf(event: WatcherEvent, length: number): string {
  const lines = preferring(seenLines(event), (line) => !/^\s*- /.test(line));
  return cut(oneLine(lines.slice(0, 3).join(' ')), length);
}

/** What was seen in several things that came: the first and the last. */
function firstAndLast(events: Events, person: Person): string[] {
  const line = (label: string, event: WatcherEvent) =>
    `${label}, ${shortTime(event.at, person)}: ${gistOf(event, 300)}`;
  const total = events.reduce(
    (sum, { watchers }) => sum + ((watchers[0]?.data.lines as unknown[] | undefined)?.length ?? 0),
    0,
  );
  return [
    ...(total > events.length ? [`${count(total, 'line')} in all.`] : []),
    line('First', events[0]),
    line('Last', events.at(-1) ?? events[0]),
  ];
}

function flappingLines(events: readonly WatcherEvent[]): string[] {
  const times = events.filter(({ type, repeats }) => type === 'triggered' && repeats === 'state').length;
  if (events.some(({ flapping }) => flapping))
    return [`It keeps coming and going${times > 1 ? `: ${times} times since the last message` : ''}.`];
  return times > 1 ? [`It happened ${times} times.`] : [];
}

function outlookLine(event: WatcherEvent, person: Person): string[] {
  const {
    watchers: [watcher],
    watchedUntil,
    awaitsOnlyRecovery,
    setAt,
    fromJob,
  } = event;
  // Nobody expects a date or a job to come again.
  if (watcher?.watching === undefined || setAt || fromJob) return [];
  if (!watcher.watching) return person.canAnswer ? ['No longer watched.'] : outlookLines(event);
  if (awaitsOnlyRecovery) return ['Still watched, to tell you when this is over.'];
  const isNear = watchedUntil && Date.parse(watchedUntil) - person.now < 60 * DAY;
  return [
    isNear
      ? `Still watched until ${shortDay(Date.parse(watchedUntil), person.zone, person.now)}.`
      : 'Still watched.',
  ];
}

/** The title, the next action and the closing lines of an event that is neither a trigger nor a recovery. */
function noticeParts(
  event: WatcherEvent,
  content: Content,
  person: Person,
): { title: string; next?: string; lines: string[] } {
  const { escalate, data = {} } = event.watchers[0] ?? {};
  // "Late: Invoice paid" would read as good news on a lock screen.
  const title = content.subject
    .replace(/^Late: (.*)/, 'Late: still waiting for “$1”')
    .replace(/^Expired: (.*)/, 'Expired: no longer watching for “$1”');
  const maybes = (data.maybes ?? []) as MaybeReport[];
  if (event.type === 'maybe') {
    const command =
      event.confirmable && !person.canAnswer ? [`To count it: ${commandIn(event, 'confirm', event.id)}`] : [];
    return {
      title,
      next: escalate && `If it counts: ${plain(escalate)}`,
      lines: [`In doubt because ${String(data.why)}.`, ...command],
    };
  }
  const doubts = person.canAnswer
    ? maybes
        .slice(-3)
        .map(({ at, seen }) => `This may have been it (${shortTime(at, person)}): ${cut(oneLine(seen), 200)}`)
    : unconfirmedLines(event);
  const expected =
    event.type === 'late' ? [`It was expected by ${shortTime(String(data.late_at), person)}.`] : [];
  return { title, next: textOr(data.on_late, undefined), lines: [...expected, ...doubts] };
}

/** Writes the events of one watcher. `content` is what programs get of the last. */
export function aboutOneWatcher(
  events: Events,
  content: Content,
  person: Person,
): Omit<Personal, 'actions' | 'howToAct'> {
  const sent = events.at(-1) ?? events[0];
  const last = firstOf(sent);
  const isNotice = last.type !== 'triggered' && last.type !== 'recovered';
  const {
    title,
    next,
    lines = [],
  } = isNotice ? noticeParts(last, content, person) : { ...newsOf(events, person), lines: [] };
  const isHeld = person.now - Date.parse(last.at) > 5 * MINUTE + (last.setAt ? HOUR : 0) && !isNotice;
  const isMany = events.length > 1 && last.repeats === 'things';
  const { url } = last.watchers[0] ?? {};
  // A reminder's title says all but its time.
  const isBare = last.isNews && last.setAt;
  const seen = (
    isBare
      ? [`For ${shortTime(String(last.watchers[0]?.data.date), person)}.`]
      : isMany
        ? firstAndLast(events, person)
        : seenLines(last)
  ).join('\n  ');
  const isToday = localDay(Date.parse(last.at), person.zone).date === localDay(person.now, person.zone).date;
  const isDated = isMany || last.setAt || (events.length > 1 && last.type === 'recovered');
  const opening = [
    isHeld && !isDated && `That was ${isToday ? 'at' : 'on'} ${shortTime(last.at, person)}.`,
    next,
    ...unlessLines(last),
  ];
  const closing = [
    ...(url && !seen.includes(url) ? [url] : []),
    ...lines,
    ...(events.length > 1 && last.type === 'recovered' ? [] : (last.advice ?? []).map(plain)),
    ...flappingLines(events),
    ...(isHeld || sent.reminder || last.stands?.isSo === false ? standingLines(last) : []),
    ...(sent.outdated ? [OUTDATED_LINE] : []),
    ...(sent.reminder?.last ? ['This is the last reminder.'] : []),
    ...(person.canAnswer ? [] : wholeChangeLines(last)),
    ...outlookLine(last, person),
  ];
  const prefix =
    sent.outdated && last.repeats !== 'things' ? 'Outdated: ' : sent.reminder ? 'Reminder: ' : '';
  const tidy = (text: string) => withShortTimes(text.replace(ID_IN_BRACKETS, ''), person);
  return {
    title: prefix + tidy(title),
    sizes: [0, seen.length + 1],
    body: (size) =>
      tidy([...opening, size > 1 && cut(seen, size - 1), ...closing].filter(Boolean).join('\n')),
  };
}

/** Writes a group of several watchers. It names as many as fit, each with its next action, and counts the rest. */
export function aboutSeveral(byWatcher: Events[], person: Person): Omit<Personal, 'actions' | 'howToAct'> {
  const all = byWatcher.map((events) => ({ ...newsOf(events, person), events }));
  // What asks for something comes first, since the end may be cut.
  const ordered = all.toSorted((a, b) => Number(Boolean(b.next)) - Number(Boolean(a.next)));
  const sharedNext = all.every(({ next }) => next === all[0]?.next) ? all[0]?.next : undefined;
  const rows = ordered.map(({ title, next, events }) => {
    const last = events.at(-1) ?? events[0];
    const isHeld = person.now - Date.parse(last.at) > HOUR && last.type !== 'recovered';
    const seen =
      last.repeats === 'things' &&
      [...new Set([events[0], last])].map((each) => gistOf(each, 120)).join('\n  ');
    const notes = [
      ...flappingLines(events),
      ...(isHeld
        ? [`Seen ${shortTime(last.at, person)}.`, ...(last.stands?.isSo ? standingLines(last) : [])]
        : []),
      ...(last.outdated ? [OUTDATED_LINE] : []),
    ];
    return [`- ${title}${next && !sharedNext ? `: ${cut(oneLine(next), 200)}` : ''}`, seen, notes.join(' ')]
      .filter(Boolean)
      .join('\n  ');
  });
  const sharesEnd = (ending: string) => all.every(({ title }) => title.endsWith(ending));
  const shared = ['down', 'up again'].find((words) => sharesEnd(` is ${words}`));
  const title = shared
    ? `${all.length} services are ${shared}`
    : `${cut(ordered[0]?.title ?? '', 60)}, and ${all.length - 1} more`;
  return {
    title: (byWatcher.every(([{ reminder }]) => reminder) ? 'Reminder: ' : '') + title,
    sizes: [1, Math.min(rows.length, MOST_LISTED)],
    body: (size) =>
      withShortTimes(
        [
          ...(sharedNext ? [cut(sharedNext, 300)] : []),
          ...rows.slice(0, size),
          ...(size < rows.length ? [`…and ${rows.length - size} more.`] : []),
        ].join('\n'),
        person,
      ),
  };
}
