import ical, { ICalAlarmType } from 'ical-generator';
import { digest } from '../../core/ids.js';
import { oneLine, plain } from '../../core/text.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { formatClock, localDay } from '../../core/zone.js';
import { insteadOfTitle } from '../../engine/lifecycle/events.js';
import { view } from '../../engine/lifecycle/view.js';
import { createdAtOf } from '../../engine/registry/entry.js';
import { identityOf, type Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { kindOf } from '../../kinds/table.js';
import { commandFor, type Home } from '../../store/home.js';
import { readLedger } from '../../store/ledger.js';

export interface CalendarItem {
  /** The item's id, which stays the same when the date or the title changes. */
  uid: string;
  title: string;
  next: string;
  at: string;
  /** The local date, if the item is for a whole day. */
  day: string | null;
  /** When the watcher fires, if that is before `at`. */
  alarm: string | null;
  url: string | null;
}

function item(
  id: string,
  createdAt: Instant,
  at: Instant,
  zone: string,
  details: Pick<CalendarItem, 'title' | 'next'> & Partial<CalendarItem>,
): CalendarItem {
  const isWholeDay = ['00:00', '23:59'].includes(formatClock(at, zone));
  return {
    uid: `${encodeURIComponent(id.toWellFormed())}-${digest(String(createdAt))}@watchers`,
    at: stamp(at),
    day: isWholeDay ? localDay(at, zone).date : null,
    alarm: null,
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
  const items: CalendarItem[] = [];
  if (moment !== undefined) {
    const { at, zone } = kindOf(entry)?.date?.(entry.config) ?? { at: moment, zone: timezone };
    const alarm = moment < at ? stamp(moment) : null;
    items.push(
      item(id, createdAtOf(entry), at, zone, { title: insteadOfTitle(slot) ?? title, next: escalate, alarm }),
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
      }),
    );
  }
  return items;
}

/** Lists an item for each date watcher, each `by` deadline, and each open loop that has a date. */
export function calendarItems(home: Home): CalendarItem[] {
  const loops = readLedger(home).loops.flatMap(
    ({ id, title, owner, status, due, due_zone: zone, created_at: createdAt }) => {
      const at = status === 'open' ? timeIfValid(due) : undefined;
      if (at === undefined) return [];
      const next = `${owner ? `From ${owner}. ` : ''}When it is done: ${commandFor(home, 'ledger', 'update', id, '--status', 'completed')}`;
      return item(id, timeIfValid(createdAt) ?? 0, at, zone ?? home.settings.timezone, { title, next });
    },
  );
  const watchers = new State(home).read().slots.flatMap((slot) => itemsOf(slot, home));
  return [...watchers, ...loops].sort((a, b) => a.at.localeCompare(b.at));
}

/**
 * Writes times in UTC or as whole days. Given a zone, the library writes no definition of the zone, and
 * calendar apps are then hours off.
 */
export function toICalendar(items: readonly CalendarItem[], now: Instant): string {
  const calendar = ical({ name: 'watchers', prodId: { company: 'watchers', product: 'watchers' } });
  for (const { uid, title, next, at, day, alarm, url } of items) {
    calendar.createEvent({
      id: uid,
      stamp: new Date(now),
      start: new Date(day ?? at),
      allDay: day !== null,
      summary: title,
      description: next || null,
      url,
      alarms: alarm ? [{ type: ICalAlarmType.display, trigger: new Date(alarm) }] : [],
    });
  }
  return `${calendar.toString()}\r\n`;
}
