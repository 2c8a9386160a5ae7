// This file works out which reminders and notices a channel's server should have, and for when.

import { DAY, MINUTE } from '../../core/duration.js';
import type { Loop } from '../../core/loop.js';
import { ownerOf, type WatcherEvent } from '../../core/message.js';
import { noticesOf } from '../../core/occurrences.js';
import { stamp, type Instant } from '../../core/time.js';
import type { Answer, Context } from '../../kinds/kind.js';
import { kindNamed } from '../../kinds/table.js';
import { dateKeyOfEvent } from '../../store/ahead.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { readableLoops } from '../../store/ledger.js';
import { eventFor } from '../lifecycle/events.js';
import { noticeEvent } from '../lifecycle/loop-notices.js';
import { subjectOf } from '../lifecycle/rules.js';
import { step } from '../lifecycle/step.js';
import { whyUntrue } from '../outbox/as-of-now.js';
import { holdRule, isSetInPause } from '../outbox/holds.js';
import { doneBecause } from '../outbox/plan.js';
import { destinationsFor } from '../outbox/routes.js';
import type { Registry, Slot } from '../registry/registry.js';

const MOST_LEFT = 20;
/** ntfy refuses a longer delay than three days. */
const FURTHEST = 3 * DAY - 5 * MINUTE;

export interface Coming {
  /** The event as it will be, or already is. */
  event: WatcherEvent;
  /** When quiet hours and a pause let the message go. */
  at: Instant;
}

/** The trigger that a date watcher will have. One whose message depends on anything but the date has none. */
function triggerOf(slot: Slot, registry: Registry): WatcherEvent[] {
  const { watcher } = slot;
  const { home, now } = registry;
  const at = Math.max(watcher?.moment ?? Infinity, watcher?.startsAt ?? 0);
  if (!watcher || at <= now || at > now + FURTHEST || at >= watcher.expiresAt) return [];
  const { entry } = watcher;
  if (entry.unless || entry.holds_for || entry._state?.attended) return [];
  const answer = kindNamed(entry.kind).check(entry.config, undefined, { now: at } as Context) as Answer;
  const { events } = step(subjectOf(slot, home.settings), { type: 'answered', answer, at }, at);
  return events
    .slice(0, 1)
    .map((happening) => ({ ...eventFor(happening, slot, registry, at), id: '', at: stamp(at) }));
}

/** A loop's coming notices, but for those that say it is overdue: by then it may have been done. */
function noticesAhead(loop: Loop, registry: Registry): WatcherEvent[] {
  const { home, now } = registry;
  const events: WatcherEvent[] = [];
  if (loop.status !== 'open') return events;
  for (const notice of noticesOf(loop, loop.due_zone ?? home.settings.timezone, now, now + FURTHEST))
    if (notice.at > now && (loop.reminder || notice.lead !== undefined))
      events.push({ ...noticeEvent(loop, notice, registry, notice.at), id: '', at: stamp(notice.at) });
  return events;
}

/** `left` holds the date keys that the server has already. An event of those that is raised, and still held, stays there. */
export function comingOn(
  channel: string,
  registry: Registry,
  summary: JournalSummary,
  left: ReadonlySet<unknown>,
): Coming[] {
  const { home, now } = registry;
  const { settings } = home;
  const loops = readableLoops(home);
  const raised = [...summary.openEvents.values()].flatMap((open) =>
    left.has(dateKeyOfEvent(open.event) ?? '') &&
    !doneBecause(open, { channel }, settings) &&
    !summary.toRemind.get(open.event.id)?.snoozedUntil &&
    !whyUntrue(open, { summary, loops }, settings, now)
      ? open.event
      : [],
  );
  const events = [
    ...raised,
    ...registry.slots.flatMap((slot) => triggerOf(slot, registry)),
    ...[...loops.values()].flatMap((loop) => noticesAhead(loop, registry)),
  ].filter((event) => destinationsFor(event, settings).some((to) => to.channel === channel));
  // Of a loop's notices that quiet hours put off to the same morning, only the latest says anything.
  const latest = new Map<string, Coming & { missed: Instant[] }>();
  for (const event of events.sort((a, b) => a.at.localeCompare(b.at))) {
    const since = Date.parse(event.at);
    const waiting = {
      channel,
      progress: undefined,
      since,
      goesAnyway: event.urgent,
      ignoresPause: isSetInPause(event, summary),
    };
    const at = holdRule(summary, settings, Math.max(since, now))(waiting)?.until ?? since;
    const isTrueThen = event.lead === undefined || at < Date.parse(event.loop?.due ?? '');
    if (at <= now || at > now + FURTHEST || !isTrueThen) continue;
    const key = `${ownerOf(event)} ${at} ${event.lead === undefined || event.loop?.due}`;
    const [earlier, loop] = [latest.get(key), loops.get(event.loop?.id ?? '')];
    const missed =
      earlier && loop?.reminder ? [...earlier.missed, Date.parse(earlier.event.loop?.due ?? '')] : [];
    const notice = { at: since, due: Date.parse(event.loop?.due ?? ''), lead: event.lead };
    const { advice } = loop && missed.length > 0 ? noticeEvent(loop, notice, registry, since, missed) : event;
    latest.set(key, { event: { ...event, advice }, at, missed });
  }
  return [...latest.values()].sort((a, b) => a.at - b.at).slice(0, MOST_LEFT);
}
