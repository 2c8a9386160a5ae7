import type { TodayItem } from '../core/reports.js';
import { addressees, isProgram } from '../engine/outbox/routes.js';
import type { State } from '../engine/registry/state.js';
import { homeFlag } from '../home/home.js';
import { digestWording } from '../messages/today.js';
import { today } from '../views/today.js';

/** Journals the day's digest. If there is nothing to say, journals only that the day is done. */
export async function raiseDigest(state: State, day: string): Promise<void> {
  const { home } = state;
  const { settings } = home;
  const report = today(home, { state });
  const to = addressees(settings.digest?.notify, settings);
  const reachesProgram = to?.some((channel) => isProgram(channel, settings));
  const safe = (item: TodayItem) =>
    item.from_phone && reachesProgram ? { ...item, title: 'A reminder', next: '' } : item;
  const shown = { ...report, needs_you: report.needs_you.map(safe), upcoming: report.upcoming.map(safe) };
  const wording = digestWording(shown, settings.timezone, homeFlag(home));
  await state.transact((transaction) => {
    // `live` and a sweep may both have found the digest due.
    if (transaction.summary.digestDay === day) return;
    if (wording) transaction.raise({ type: 'digest', day, watchers: [], ...wording, to });
    else transaction.journal({ type: 'digested', day });
  });
}
