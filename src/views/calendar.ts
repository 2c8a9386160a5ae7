import { DAY, SECOND } from '../core/duration.js';
import { digest } from '../core/ids.js';
import type { Loop } from '../core/loop.js';
import { asItStands, leadTime, occurrences } from '../core/occurrences.js';
import { oneLine, plain } from '../core/text.js';
import { stamp, timeIfValid, type Instant } from '../core/time.js';
import { formatClock, localDay } from '../core/zone.js';
import { insteadOfTitle } from '../engine/lifecycle/events.js';
import { view } from '../engine/lifecycle/view.js';
import { createdAtOf } from '../engine/registry/entry.js';
import { identityOf, type Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import { commandFor, type Home } from '../home/home.js';
import { factsOf } from '../kinds/table.js';
import { readLedger } from '../store/ledger.js';

export interface CalendarItem {
  /** The item's id, which stays the same when the date or the title changes. */
  uid: string;
  title: string;
  next: string;
  at: string;
  /** The local date, if the item is for a whole day. */
  day: string | null;
  /** The first of `alarms`. */
  alarm: string | null;
  /** When a watcher fires or a loop's notices come, if that is before `at`. */
  alarms: string[];
  /** A number that rises when the date moves, so that a calendar takes the item as an update. */
  sequence: number;
  url: string | null;
}

const MOST_DATES_OF_A_LOOP = 60;

function item(
  id: string,
  createdAt: Instant,
  at: Instant,
  zone: string,
  details: Pick<CalendarItem, 'title' | 'next' | 'sequence'> & Partial<CalendarItem>,
): CalendarItem {
  const isWholeDay = ['00:00', '23:59'].includes(formatClock(at, zone));
  return {
    uid: `${encodeURIComponent(id.toWellFormed())}-${digest(String(createdAt))}@watchers`,
    at: stamp(at),
    day: isWholeDay ? localDay(at, zone).date : null,
    alarm: details.alarms?.[0] ?? null,
    alarms: [],
    url: null,
    ...details,
    title: oneLine(details.title),
    next: plain(details.next),
  };
}

function itemsOf(slot: Slot, home: Home): CalendarItem[] {
  const { watcher } = slot;
  if (!watcher) return [];
  const { entry } = watcher;
  const shown = view(slot, home.settings, home.world.now());
  const [moment, lateAt] = [shown.fires_at, shown.expected_by].map(timeIfValid);
  const { id, title, escalate, url = null } = identityOf(slot);
  const { timezone } = home.settings;
  const sequence = entry._state?.rev ?? 0;
  const items: CalendarItem[] = [];
  if (moment !== undefined) {
    const { at, zone } = factsOf(entry).date ?? { at: moment, zone: timezone };
    const alarms = moment < at ? [stamp(moment)] : [];
    items.push(
      item(id, createdAtOf(entry), at, zone, {
        title: insteadOfTitle(slot) ?? title,
        next: escalate,
        alarms,
        sequence,
      }),
    );
  }
  if (lateAt !== undefined) {
    const next = [
      entry.on_late && `If it has not happened: ${entry.on_late}`,
      escalate && `When it does: ${escalate}`,
    ];
    items.push(
      item(`${id}-by`, createdAtOf(entry), lateAt, timezone, {
        title: `Expected: ${title}`,
        next: next.filter(Boolean).join('\n'),
        url,
        sequence,
      }),
    );
  }
  return items;
}

/** Lists the open date of a loop and, if the loop repeats, its dates in the coming year. */
function itemsOfLoop(loop: Loop, home: Home): CalendarItem[] {
  const { id, title, owner } = loop;
  if (loop.status !== 'open' || timeIfValid(loop.due) === undefined) return [];
  const zone = loop.due_zone ?? home.settings.timezone;
  const [createdAt = 0, ...changedAt] = [loop.created_at, loop.dated_at, loop.last_completed_at].map(
    (time) => timeIfValid(time) ?? 0,
  );
  const sequence = Math.ceil((Math.max(createdAt, ...changedAt) - createdAt) / SECOND);
  const next = `${owner ? `From ${owner}. ` : ''}When it is done: ${commandFor(home, 'ledger', 'update', id, '--status', 'completed')}`;
  const items: CalendarItem[] = [];
  for (const due of occurrences(loop, zone)) {
    const isOpenDate = items.length === 0;
    if (!isOpenDate && (due > home.world.now() + 366 * DAY || items.length >= MOST_DATES_OF_A_LOOP)) break;
    const leads = (loop.lead_days ?? []).map((lead) => leadTime(due, lead, zone));
    const alarms = leads.filter((at) => at < due).map(stamp);
    const key = isOpenDate ? id : `${id}-${localDay(due, zone).date}`;
    items.push(item(key, createdAt, due, zone, { title, next, alarms, sequence }));
  }
  return items;
}

/** Lists an item for each date watcher, each `by` deadline, and each date of an open loop. */
export function calendarItems(home: Home): CalendarItem[] {
  const loops = readLedger(home).loops.flatMap((loop) =>
    itemsOfLoop(asItStands(loop, home.settings.timezone, home.world.now()), home),
  );
  const watchers = sharedState(home)
    .read()
    .slots.flatMap((slot) => itemsOf(slot, home));
  return [...watchers, ...loops].sort((a, b) => a.at.localeCompare(b.at));
}
