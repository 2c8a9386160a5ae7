import type { Today, TodayItem } from '../core/reports.js';
import { calendarDaysBetween, localDay } from '../core/zone.js';
import { addressees, isProgram } from '../engine/outbox/routes.js';
import type { State } from '../engine/registry/state.js';
import { homeFlag } from '../home/home.js';
import { digestWording } from '../messages/today.js';
import type { JournalSummary } from '../store/journal-summary.js';
import { today } from '../views/today.js';

const rowsOf = ({ needs_you: needs }: Today) => needs.map(({ type, id, event }) => `${type} ${event ?? id}`);

const minorRow = ({ watcher, count: changes }: Today['minor_changes'][number]) =>
  `minor ${watcher} ${changes}`;

/** A digest goes when something is new or is due that day, and else once a week if something still waits. */
function isWorthSending(report: Today, last: JournalSummary['lastDigest'], zone: string): boolean {
  const now = Date.parse(report.at);
  const isToday = ({ at, type, reminder }: TodayItem) =>
    type !== 'snoozed' && !reminder && localDay(Date.parse(at ?? ''), zone).date === localDay(now, zone).date;
  const rows = rowsOf(report);
  if (report.upcoming.some(isToday) || rows.some((row) => !last?.rows.includes(row))) return true;
  return rows.length > 0 && Math.abs(calendarDaysBetween(last?.at ?? 0, now, zone)) >= 7;
}

/** Journals the day's digest. If it is not worth sending, journals only that the day is done. */
export async function raiseDigest(state: State, day: string): Promise<void> {
  const { home } = state;
  const { settings } = home;
  const report = today(home, { state });
  const to = addressees(settings.digest?.notify, settings);
  const reachesProgram = to?.some((channel) => isProgram(channel, settings));
  const safe = (item: TodayItem) =>
    item.from_phone && reachesProgram ? { ...item, title: 'A reminder', next: '' } : item;
  const shown = {
    ...report,
    needs_you: report.needs_you.map(safe),
    news: report.news.map(safe),
    minor_changes: report.minor_changes.filter(
      (each) => !state.journal.summary.lastDigest?.rows.includes(minorRow(each)),
    ),
    upcoming: report.upcoming.map(safe),
  };
  const goes = isWorthSending(report, state.journal.summary.lastDigest, settings.timezone);
  const wording = goes ? digestWording(shown, settings.timezone, homeFlag(home)) : undefined;
  await state.transact((transaction) => {
    // `live` and a sweep may both have found the digest due.
    if (transaction.summary.digestDay === day) return;
    if (wording) transaction.raise({ type: 'digest', day, watchers: [], ...wording, to });
    transaction.journal({
      type: 'digested',
      day,
      rows: wording && [...rowsOf(report), ...report.minor_changes.map(minorRow)],
    });
  });
}
