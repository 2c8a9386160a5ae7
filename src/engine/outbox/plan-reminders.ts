// This file plans the messages that come with time: reminders and the digest. Each becomes an event when it is due.

import { DAY } from '../../core/duration.js';
import { MAX_REMINDERS } from '../../core/limits.js';
import type { WatcherEvent } from '../../core/message.js';
import { JITTER } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { localDay, minuteOfDay } from '../../core/zone.js';
import type { Settings } from '../../home/config.js';
import { LEDGER_CHANNEL } from '../../store/journal-records.js';
import { mutedUntil, type JournalSummary } from '../../store/journal-summary.js';
import type { Remindable } from '../../store/to-remind.js';
import { SEND, type DeliveryState } from './delivery.js';

export interface PlannedReminder {
  /** The event that the reminder is about. */
  about: WatcherEvent;
  /** The event that the reminder would be journalled as. */
  event: Omit<WatcherEvent, 'id' | 'at'>;
  state: DeliveryState;
}

function stateOf(
  { event, heardAt: takenAt, nags, snoozedUntil }: Remindable,
  summary: JournalSummary,
  now: Instant,
): DeliveryState {
  const { nag = 0, urgent, nagTo } = event;
  const pausedUntil = Math.max(urgent ? 0 : summary.pausedUntil, mutedUntil(summary, event.watchers[0]));
  const freeAt = Math.max(Date.parse(event.at), pausedUntil);
  // A second person is needed most when the first could not be reached at all.
  const heardAt = takenAt ?? (nagTo && nags === 0 ? Math.min(now, freeAt) : undefined);
  // Reminders would only pile up behind a message that nobody has been given yet.
  if (snoozedUntil === undefined && heardAt === undefined) return { name: 'hold', reason: 'unheard' };
  // A time ahead of now means that the clock went back, and must not silence anything.
  const nagAt = (heardAt ?? 0) > now ? now : (heardAt ?? 0) + nag - Math.min(JITTER, nag / 4);
  const dueAt = snoozedUntil ?? nagAt;
  if (pausedUntil > Math.max(now, dueAt)) return { name: 'hold', reason: 'paused', until: pausedUntil };
  return dueAt > now ? { name: 'hold', reason: snoozedUntil ? 'snoozed' : 'next_nag', until: dueAt } : SEND;
}

export function planReminders(summary: JournalSummary, now: Instant): PlannedReminder[] {
  return Array.from(summary.toRemind.values(), (remindable) => {
    const { event: about, nags, snoozedUntil } = remindable;
    const { id, at, type, attended: _attended, note: _note, ...content } = about;
    const number = snoozedUntil === undefined ? nags + 1 : null;
    const last = about.nag !== undefined && (number ?? nags) >= MAX_REMINDERS;
    // A channel that is still owed the first message needs no nag as well.
    const taken = summary.openEvents
      .get(id)
      ?.progress.filter((each) => each.taken && each.channel !== LEDGER_CHANNEL);
    const usual = about.to?.length ? about.to : null;
    const { nagTo = [] } = about;
    const isOwed = nagTo.length > 0 && nags === 0 && remindable.heardAt === undefined;
    const first = taken?.length || isOwed ? (taken ?? []).map(({ channel }) => channel) : usual;
    const to = number === null ? usual : first && [...new Set([...first, ...nagTo])];
    return {
      about,
      event: { ...content, type: 'reminder', to, reminder: { event: id, type, at, number, last } },
      state: stateOf(remindable, summary, now),
    };
  });
}

/** The local day whose digest is due now, if one is. */
export function dueDigest(
  { digestDay, pausedUntil }: JournalSummary,
  settings: Settings,
  now: Instant,
): string | undefined {
  const { digest, timezone, sweep } = settings;
  if (!digest || pausedUntil > now) return undefined;
  const { date, weekday } = localDay(now, timezone);
  // After a flight to the west, the last digest may be dated tomorrow.
  if (
    date === digestDay ||
    localDay(now + DAY, timezone).date === digestDay ||
    !digest.days.includes(weekday)
  )
    return undefined;
  // With few sweeps a day, no sweep may come after the digest's time, so the day's last sweep sends the digest.
  const isLastSweep = localDay(now + sweep.every - JITTER, timezone).date !== date;
  return minuteOfDay(now, timezone) >= digest.at || isLastSweep ? date : undefined;
}
