import type { Loop } from '../core/loop.js';
import { isInboxType, ownerOf, type WatcherEvent } from '../core/message.js';
import { asItStands, occurrences, repeatInWords } from '../core/occurrences.js';
import { lifeOf, type MaybeReport } from '../core/phase.js';
import type { Today, TodayItem } from '../core/reports.js';
import { stamp, type Instant } from '../core/time.js';
import { textOr } from '../core/watcher.js';
import { atMinuteOfDay, plusCalendar } from '../core/zone.js';
import { watcherProblems } from '../engine/checking/problems.js';
import { insteadOfTitle } from '../engine/lifecycle/events.js';
import { view } from '../engine/lifecycle/view.js';
import { asOfNow, asSentNow } from '../engine/outbox/as-of-now.js';
import { channelsOf, watcherAddressees } from '../engine/outbox/routes.js';
import { stateOf } from '../engine/registry/entry.js';
import { identityOf, type Registry, type Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { messageFor } from '../messages/events.js';
import { dueSubject } from '../messages/ledger.js';
import { minorChangesOf } from '../store/changes.js';
import { readableLoops } from '../store/ledger.js';
import { unacknowledged } from './events.js';
import { whatNeedsYou } from './needs.js';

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
    maybe: event.confirmable && (watcher?.data.maybes as MaybeReport[] | undefined)?.at(-1),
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
  const { states, expected_by: expectedBy, fires_at: firesAt, maybes } = view(slot, home.settings, now);
  const items: TodayItem[] = [];
  if (states.includes('still_true')) items.push(watcherItem(slot, 'still_true', lastCheckedAt));
  if (expectedBy)
    items.push(
      watcherItem(slot, states.includes('late') ? 'late' : 'by', Date.parse(expectedBy), {
        next: entry.on_late ?? '',
        maybe: maybes.at(-1),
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
  const { id, title, owner, from_phone: fromPhone } = loop;
  const repeat = repeatInWords(loop);
  const dates: Instant[] = [];
  for (const date of occurrences(loop, loop.due_zone ?? home.settings.timezone)) {
    // A reminder that comes each day is one row, which says how it repeats.
    if (date >= horizon || (loop.reminder && dates.length > 0)) break;
    if (date > now || dates.length === 0) dates.push(date);
  }
  return dates.map((at) => ({
    type: at <= now ? 'overdue' : 'due',
    ...(loop.reminder && { reminder: true as const }),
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

/** What needs the user now, what is news, and what comes in the next days. With `channel`, only what is sent there. */
export function today(
  home: Home,
  { days = 7, state = sharedState(home), channel = undefined as string | undefined } = {},
): Today {
  const registry = state.read();
  const { now } = registry;
  const { summary } = state.journal;
  const zone = home.settings.timezone;
  const horizon = plusCalendar(atMinuteOfDay(now, 0, zone), { days: days + 1 }, zone);
  const loops = readableLoops(home);
  const isShown = (to: string[] | null) =>
    channel === undefined || channelsOf({ to }, home.settings).includes(channel);
  const isSent = (routed: object = {}) =>
    channel === undefined || isShown(watcherAddressees(routed, home.settings));
  const slots = registry.slots.filter(
    ({ entry, watcher }) => watcher && isInProject(entry, home) && isSent(entry),
  );
  const wasRenewed = (event: WatcherEvent) =>
    event.type === 'expired' &&
    ['active', 'triggered'].includes(registry.find(ownerOf(event) ?? '')?.entry.status ?? '');
  const { upcoming, ...rows } = whatNeedsYou({
    events: unacknowledged(home, summary).filter(
      (event) => isInboxType(event.type) && !wasRenewed(event) && isShown(event.to),
    ),
    states: [
      ...slots.flatMap((slot) => watcherItems(slot, registry)),
      ...[...loops.values()].filter(isSent).flatMap((loop) => loopItems(loop, registry, horizon)),
      ...failingItems(registry).filter(({ id }) => isSent(registry.find(id)?.entry)),
    ],
    snoozedUntil: ({ id }) => summary.toRemind.get(id)?.snoozedUntil ?? 0,
    itemOf(event, type, at) {
      const current = event.loop ? { ...asSentNow(event, summary, home) } : asOfNow(event, summary, home);
      const loop = event.loop && loops.get(event.loop.id);
      if (loop && event.loop) {
        current.loop = { ...event.loop, title: loop.title };
        current.subject = loop.reminder
          ? loop.title
          : dueSubject(loop.title, Date.parse(event.loop.due), now, zone);
      }
      const { entry = {}, watcher } = registry.find(ownerOf(event) ?? '') ?? {};
      const isOver = event.repeats === 'state' && watcher && lifeOf(entry).phase.name === 'waiting';
      return { ...eventItem(current, type, at), ...(isOver && { also: ['It is no longer so.'] }) };
    },
    now,
  });
  const end = stamp(horizon);
  const listed = new Set(rows.needs_you.map(({ watcher }) => watcher));
  return {
    at: stamp(now),
    paused_until: summary.pausedUntil > now ? stamp(summary.pausedUntil) : null,
    ...rows,
    waiting: slots.filter(({ id }) => !listed.has(id)).length,
    minor_changes: slots.flatMap((slot) => {
      const changes = minorChangesOf(stateOf(slot.entry));
      return changes > 0 ? [{ watcher: slot.id, title: identityOf(slot).title, count: changes }] : [];
    }),
    upcoming: upcoming.filter(({ at }) => (at ?? '') < end),
  };
}
