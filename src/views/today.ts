import type { Loop } from '../core/loop.js';
import { isNewsType, ownerOf, type WatcherEvent } from '../core/message.js';
import { asItStands, occurrences } from '../core/occurrences.js';
import type { Today, TodayItem } from '../core/reports.js';
import { stamp, timeIfValid, type Instant } from '../core/time.js';
import { textOr } from '../core/watcher.js';
import { atMinuteOfDay, plusCalendar } from '../core/zone.js';
import { watcherProblems } from '../engine/checking/problems.js';
import { insteadOfTitle } from '../engine/lifecycle/events.js';
import { view } from '../engine/lifecycle/view.js';
import { asOfNow, asSentNow } from '../engine/outbox/as-of-now.js';
import { stateOf } from '../engine/registry/entry.js';
import { identityOf, type Registry, type Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { messageFor } from '../messages/events.js';
import { minorChangesOf } from '../store/changes.js';
import { JournalSummary } from '../store/journal-summary.js';
import { readableLoops, type Loops } from '../store/ledger.js';
import { unacknowledged } from './events.js';

/**
 * How many of the newest events are listed. A person can deal with no more at a sitting, and `inbox` has them
 * all.
 */
const MOST_EVENTS = 200;

function eventItem(event: WatcherEvent, type: TodayItem['type'], at: string): TodayItem {
  const [watcher] = event.watchers;
  const onExpiry = textOr(watcher?.data?.on_expiry ?? watcher?.data?.on_late, '');
  return {
    type,
    id: event.id,
    title: messageFor(event).subject,
    at,
    next: event.loop
      ? ''
      : event.type === 'triggered' || event.type === 'maybe'
        ? (watcher?.escalate ?? '')
        : onExpiry,
    detail: event.loop ? '' : (watcher?.seen ?? ''),
    watcher: event.loop ? null : (watcher?.id ?? null),
    loop: event.loop?.id ?? watcher?.linked_loop ?? null,
    url: watcher?.url ?? null,
    renewable: event.renewable ?? false,
    confirmable: event.confirmable,
    from_phone: event.fromPhone,
    event_type: event.type,
    ...(!event.loop && {
      outcome: watcher?.outcome ?? undefined,
      watching: watcher?.watching,
      change: textOr(watcher?.data?.change, undefined),
    }),
  };
}

function watcherItem(
  slot: Slot,
  type: TodayItem['type'],
  at: Instant | undefined,
  more: Partial<TodayItem> = {},
): TodayItem {
  const { id, title, escalate, linked_loop, url = null } = identityOf(slot);
  return {
    type,
    id,
    title: insteadOfTitle(slot) ?? title,
    at: at === undefined ? null : stamp(at),
    next: escalate,
    detail: '',
    watcher: id,
    loop: linked_loop,
    url,
    ...(slot.entry.from_phone && { from_phone: true }),
    ...more,
  };
}

function watcherItems(slot: Slot, { home, now }: Registry): TodayItem[] {
  if (!slot.watcher) return [];
  const { entry, expiresAt, lastCheckedAt } = slot.watcher;
  const { states, expected_by: expectedBy, fires_at: firesAt } = view(slot, home.settings, now);
  const items: TodayItem[] = [];
  if (states.includes('still_true')) items.push(watcherItem(slot, 'still_true', lastCheckedAt));
  if (expectedBy)
    items.push(
      watcherItem(slot, states.includes('late') ? 'late' : 'by', Date.parse(expectedBy), {
        next: entry.on_late ?? '',
      }),
    );
  if (firesAt) items.push(watcherItem(slot, 'fires', Math.max(Date.parse(firesAt), now)));
  else items.push(watcherItem(slot, 'expires', Math.max(expiresAt, now), { next: entry.on_expiry ?? '' }));
  return items;
}

/** Lists a loop's open date, and each later date before the horizon. */
function loopItems(stored: Loop, { home, now }: Registry, horizon: Instant): TodayItem[] {
  const loop = asItStands(stored, home.settings.timezone, now);
  if (loop.status !== 'open' || !isInProject(loop, home)) return [];
  const { id, title, owner, repeat_every: repeat, from_phone: fromPhone } = loop;
  const dates: Instant[] = [];
  for (const date of occurrences(loop, loop.due_zone ?? home.settings.timezone)) {
    if (date >= horizon) break;
    if (date > now || dates.length === 0) dates.push(date);
  }
  return dates.map((at) => ({
    type: at <= now ? 'overdue' : 'due',
    id,
    title,
    at: stamp(at),
    next: '',
    detail: [owner && `from ${owner}`, repeat && `repeats: ${repeat}`].filter(Boolean).join('; '),
    watcher: null,
    loop: id,
    ...(fromPhone && { from_phone: true as const }),
    url: null,
  }));
}

/**
 * Whether a loop's notice needs no attention: its date has been completed or moved, or has passed since an early
 * notice, or a later notice says more.
 */
function isOutdated(
  { loop, lead, at }: WatcherEvent,
  loops: Loops,
  summary: JournalSummary,
  now: Instant,
): boolean {
  if (!loop) return false;
  const current = loops.get(loop.id);
  const [due, openDate] = [Date.parse(loop.due), timeIfValid(current?.due) ?? Infinity];
  if (current?.status !== 'open' || openDate > due) return true;
  const hasLater = summary.loopNotices.get(loop.id)?.some((told) => told.at > Date.parse(at));
  if (loop.reminder) return Boolean(hasLater);
  return lead !== undefined && (openDate <= now || Boolean(hasLater));
}

function failingItems(registry: Registry): TodayItem[] {
  return watcherProblems(registry, 1)
    .filter(({ watcher }) => !watcher || isInProject(watcher, registry.home))
    .map(({ watcher, detail, fix }) => ({
      type: 'failing',
      id: watcher?.id ?? '',
      title: watcher?.title ?? 'The ledger',
      at: null,
      next: fix,
      detail,
      watcher: watcher?.id ?? null,
      loop: watcher?.linked_loop ?? null,
      url: watcher?.url ?? null,
    }));
}

const NEEDS_YOU: TodayItem['type'][] = ['event', 'late', 'overdue', 'failing', 'still_true'];

/** What needs the user now, and what comes in the next days. */
export function today(home: Home, { days = 7, state = new State(home) } = {}): Today {
  const registry = state.read();
  const { now } = registry;
  const { summary } = state.journal;
  const zone = home.settings.timezone;
  const horizon = plusCalendar(atMinuteOfDay(now, 0, zone), { days: days + 1 }, zone);
  const loops = readableLoops(home);
  const others = [
    ...registry.slots.flatMap((slot) => (isInProject(slot.entry, home) ? watcherItems(slot, registry) : [])),
    ...[...loops.values()].flatMap((loop) => loopItems(loop, registry, horizon)),
    ...failingItems(registry),
  ];

  const snoozedUntil = ({ id }: WatcherEvent) => summary.toRemind.get(id)?.snoozedUntil ?? 0;
  // A late watcher or an overdue loop is listed for exactly as long as that state lasts, whatever notices were sent.
  const isListedAsState = ({ type, lead, loop }: WatcherEvent) =>
    (type === 'ledger' && lead === undefined && !loop?.reminder) || type === 'late';
  const wasRenewed = (event: WatcherEvent) =>
    event.type === 'expired' &&
    ['active', 'triggered'].includes(registry.find(ownerOf(event) ?? '')?.entry.status ?? '');
  const events = unacknowledged(home, summary).filter(
    (event) => isNewsType(event.type) && !isOutdated(event, loops, summary, now) && !wasRenewed(event),
  );
  const current = (event: WatcherEvent) => (event.loop ? asSentNow : asOfNow)(event, summary, home);
  const snoozed = events.filter((event) => snoozedUntil(event) > now);
  const silenced = new Set(snoozed.filter(isListedAsState).map(ownerOf));
  const waiting = events.filter((event) => snoozedUntil(event) <= now && !isListedAsState(event));
  const notices = new Map(events.filter(isListedAsState).map((event) => [ownerOf(event), event.id]));
  // While a trigger is listed, a row that says it is still so would only repeat that trigger.
  const told = new Set(waiting.flatMap((event) => (event.type === 'triggered' ? ownerOf(event) : [])));
  const items = [
    ...waiting.slice(-MOST_EVENTS).map((event) => eventItem(current(event), 'event', event.at)),
    ...snoozed.map((event) => eventItem(current(event), 'snoozed', stamp(snoozedUntil(event)))),
    ...others.flatMap((item) => {
      if (item.type === 'failing' || item.type === 'expires' || item.type === 'due') return item;
      return silenced.has(item.id) || (item.type === 'still_true' && told.has(item.id))
        ? []
        : { ...item, ...(notices.has(item.id) && { event: notices.get(item.id) }) };
    }),
  ];

  const end = stamp(horizon);
  return {
    at: stamp(now),
    paused_until: summary.pausedUntil > now ? stamp(summary.pausedUntil) : null,
    needs_you: NEEDS_YOU.flatMap((type) => items.filter((item) => item.type === type)),
    older_events: Math.max(0, waiting.length - MOST_EVENTS),
    minor_changes: registry.slots.flatMap((slot) => {
      const changes = slot.watcher && isInProject(slot.entry, home) ? minorChangesOf(stateOf(slot.entry)) : 0;
      return changes > 0 ? [{ watcher: slot.id, title: identityOf(slot).title, count: changes }] : [];
    }),
    upcoming: items
      .filter(({ type, at }) => !NEEDS_YOU.includes(type) && (at ?? '') < end)
      .sort((a, b) => (a.at ?? '').localeCompare(b.at ?? '')),
  };
}
