import { DAY } from '../../core/duration.js';
import { isNewsType, ownerOf, type WatcherEvent } from '../../core/message.js';
import { asItStands } from '../../core/occurrences.js';
import type { Today, TodayItem } from '../../core/reports.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { textOr } from '../../core/watcher.js';
import { watcherProblems } from '../../engine/checking/problems.js';
import { insteadOfTitle } from '../../engine/lifecycle/events.js';
import { view } from '../../engine/lifecycle/view.js';
import { stateOf } from '../../engine/registry/entry.js';
import { identityOf, type Registry, type Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { messageFor } from '../../messages/events.js';
import { minorChangesOf } from '../../store/changes.js';
import type { Home } from '../../store/home.js';
import { readableLoops } from '../../store/ledger.js';
import { isInProject } from '../../store/project.js';
import { unacknowledged } from './unacknowledged.js';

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

function loopItems(registry: Registry): TodayItem[] {
  return [...readableLoops(registry.home).values()]
    .filter((loop) => isInProject(loop, registry.home))
    .map((loop) => asItStands(loop, registry.home.settings.timezone, registry.now))
    .flatMap(
      ({ id, title, owner, status, due, repeat_every: repeat, from_phone: fromPhone }): TodayItem[] => {
        const at = status === 'open' ? timeIfValid(due) : undefined;
        if (at === undefined) return [];
        const type = at <= registry.now ? 'overdue' : 'due';
        return [
          {
            type,
            id,
            title,
            at: stamp(at),
            next: '',
            detail: [owner && `from ${owner}`, repeat && `repeats: ${repeat}`].filter(Boolean).join('; '),
            watcher: null,
            loop: id,
            ...(fromPhone && { from_phone: true }),
            url: null,
          },
        ];
      },
    );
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
  const others = [
    ...registry.slots.flatMap((slot) => (isInProject(slot.entry, home) ? watcherItems(slot, registry) : [])),
    ...loopItems(registry),
    ...failingItems(registry),
  ];

  const snoozedUntil = ({ id }: WatcherEvent) => summary.followUps.get(id)?.snoozedUntil ?? 0;
  // A late watcher or an overdue loop is listed for exactly as long as that state lasts, whatever notices were sent.
  const isListedAsState = ({ type, lead, loop }: WatcherEvent) =>
    (type === 'ledger' && lead === undefined && !loop?.reminder) || type === 'late';
  const loops = readableLoops(registry.home);
  // A notice needs no attention if its date has since been completed or moved.
  const isOutdated = ({ loop }: WatcherEvent) => {
    const current = loop && loops.get(loop.id);
    return (
      loop !== undefined &&
      (current?.status !== 'open' || (timeIfValid(current.due) ?? Infinity) > Date.parse(loop.due))
    );
  };
  const events = unacknowledged(home, summary).filter(
    (event) => isNewsType(event.type) && !isOutdated(event),
  );
  const snoozed = events.filter((event) => snoozedUntil(event) > now);
  const silenced = new Set(snoozed.filter(isListedAsState).map(ownerOf));
  const waiting = events.filter((event) => snoozedUntil(event) <= now && !isListedAsState(event));
  const notices = new Map(events.filter(isListedAsState).map((event) => [ownerOf(event), event.id]));
  const items = [
    ...waiting.slice(-MOST_EVENTS).map((event) => eventItem(event, 'event', event.at)),
    ...snoozed.map((event) => eventItem(event, 'snoozed', stamp(snoozedUntil(event)))),
    ...others.flatMap((item) => {
      if (item.type === 'failing' || item.type === 'expires') return item;
      return silenced.has(item.id)
        ? []
        : { ...item, ...(notices.has(item.id) && { event: notices.get(item.id) }) };
    }),
  ];

  const horizon = stamp(now + days * DAY);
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
      .filter(({ type, at }) => !NEEDS_YOU.includes(type) && (at ?? '') <= horizon)
      .sort((a, b) => (a.at ?? '').localeCompare(b.at ?? '')),
  };
}
