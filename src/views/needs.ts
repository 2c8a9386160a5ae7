// This pure function gives the one list that `today`, the digest, the phone, MCP and the page show.

import { ownerOf, type WatcherEvent } from '../core/message.js';
import type { Today, TodayItem } from '../core/reports.js';
import { stamp, type Instant } from '../core/time.js';
import { groupBy, preferring } from '../core/values.js';

/** A person can deal with no more at a sitting, and `inbox` has them all. */
const MOST_ROWS_OF_EVENTS = 200;
const NEEDS_YOU: TodayItem['type'][] = ['event', 'late', 'overdue', 'failing', 'still_true'];

interface Situation {
  /** The inbox, oldest first. */
  events: readonly WatcherEvent[];
  /** How the watchers and loops stand, and their coming dates. */
  states: readonly TodayItem[];
  snoozedUntil: (event: WatcherEvent) => Instant;
  /** Makes an event's item. This is slow, and so is done only for the events that are shown. */
  itemOf: (event: WatcherEvent, type: TodayItem['type'], at: string) => TodayItem;
  now: Instant;
}

/** A late watcher or an overdue loop is listed for exactly as long as that state lasts, whatever notices were sent. */
const isOfState = ({ type, lead, loop }: WatcherEvent) =>
  (type === 'ledger' && lead === undefined && !loop?.reminder) || type === 'late';

const ALSO: Partial<Record<TodayItem['type'], (item: TodayItem) => string>> = {
  late: () => 'It is late.',
  failing: ({ detail }) => `It cannot be checked: ${detail}`,
};

/** One row for a watcher or a loop, as it stands now, with its newest event and a count. */
function rowOf(
  events: readonly WatcherEvent[],
  states: readonly TodayItem[],
  { itemOf }: Situation,
): TodayItem | undefined {
  const lasting = states.find(({ type }) => type === 'late' || type === 'overdue');
  // The notice of a coming expiry says the least, so any other event stands before it.
  const newest = preferring([...events], ({ type }) => type !== 'expiring').at(-1);
  const isShownAsState = newest && lasting && (isOfState(newest) || newest.loop);
  const shown = isShownAsState
    ? undefined
    : newest && isOfState(newest)
      ? events.findLast((event) => !isOfState(event))
      : newest;
  const row = shown
    ? itemOf(shown, 'event', shown.at)
    : (lasting ?? states.find(({ type }) => type === 'failing') ?? states[0]);
  if (!row) return undefined;
  const also = [
    ...(row.also ?? []),
    ...states.flatMap((state) => (state === row ? [] : (ALSO[state.type]?.(state) ?? []))),
  ];
  return {
    ...row,
    ...(newest && !shown && { event: newest.id }),
    ...(newest && { events: events.map(({ id }) => id), count: events.length }),
    ...(also.length > 0 && { also }),
  };
}

export function whatNeedsYou(
  situation: Situation,
): Pick<Today, 'needs_you' | 'news' | 'older_events' | 'upcoming'> {
  const { events, states, snoozedUntil, itemOf, now } = situation;
  const ownerOfEvent = (event: WatcherEvent) => ownerOf(event) ?? event.id;
  const snoozed = events.filter((event) => snoozedUntil(event) > now);
  const silenced = new Set(
    snoozed.filter((event) => isOfState(event) || event.type === 'triggered').map(ownerOfEvent),
  );
  const isSilenced = ({ id, type }: TodayItem) =>
    silenced.has(id) && ['late', 'overdue', 'still_true'].includes(type);
  const statesBy = groupBy(
    states.filter((item) => NEEDS_YOU.includes(item.type) && !isSilenced(item)),
    ({ id }) => id,
  );
  const eventsBy = groupBy(
    events.filter((event) => snoozedUntil(event) <= now),
    ownerOfEvent,
  );
  const byNewest = [...eventsBy].sort(([, a], [, b]) =>
    String(a.at(-1)?.at).localeCompare(String(b.at(-1)?.at)),
  );
  const isNews = ([owner, own]: (typeof byNewest)[number]) =>
    own.every((event) => event.isNews) && !statesBy.has(owner);
  const tasks = byNewest.filter((each) => !isNews(each));
  const shown = new Map(tasks.slice(-MOST_ROWS_OF_EVENTS));
  const rows = [...new Set([...shown.keys(), ...statesBy.keys()])].flatMap(
    (owner) => rowOf(shown.get(owner) ?? [], statesBy.get(owner) ?? [], situation) ?? [],
  );
  const waking = [
    ...groupBy(snoozed, (event) => `${ownerOfEvent(event)} ${snoozedUntil(event)}`).values(),
  ].map((own) => {
    const newest = own.at(-1) ?? own[0];
    return {
      ...itemOf(newest, 'snoozed', stamp(snoozedUntil(newest))),
      events: own.map(({ id }) => id),
      count: own.length,
    };
  });
  return {
    needs_you: NEEDS_YOU.flatMap((type) => rows.filter((row) => row.type === type)),
    news: byNewest
      .filter(isNews)
      .slice(-MOST_ROWS_OF_EVENTS)
      .flatMap(([, own]) => rowOf(own, [], situation) ?? []),
    older_events: tasks.length - shown.size,
    upcoming: [...waking, ...states.filter(({ type }) => !NEEDS_YOU.includes(type))].sort((a, b) =>
      (a.at ?? '').localeCompare(b.at ?? ''),
    ),
  };
}
