import { DAY } from '../core/duration.js';
import { MAX_PAUSE_DAYS } from '../core/limits.js';
import { firstOf, type OpenProblem, type WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { noteCodedAttempt, type Answerable } from './answerable.js';
import { isOutdatedBy, noteEvent, noteReceipt, noteSnooze, type FollowUps } from './follow-ups.js';
import {
  destinationName,
  isNotice,
  LEDGER_CHANNEL,
  NO_CHANNEL_CHOSEN,
  type Attempt,
  type Destination,
  type JournalRecord,
  type PackedSummary,
  type Revision,
  type SendFailure,
} from './journal-records.js';

/** How far one delivery has got. */
export interface Progress extends Destination {
  /** The id that it was last sent under. */
  message: string;
  taken?: true;
  /** An attempt has no outcome: it is under way, or its process died. */
  open?: boolean;
  /** An earlier attempt may have arrived. */
  doubted?: boolean;
  doubts: number;
  failures: number;
  firstTriedAt: Instant;
  lastTriedAt: Instant;
  /** The summary's `attempts` when it was last tried. */
  turn: number;
  lastFailure?: SendFailure;
  /** For a could-not-check notice: which problems it named. */
  digest?: string;
}

/** An event that may still have to go somewhere. */
export interface OpenEvent {
  event: WatcherEvent;
  progress: Progress[];
  /** Why no channel is owed it any more. Its loop may still be owed a note. */
  released?: 'acknowledged' | 'printed' | 'muted';
  /** A waiter has printed it, whether or not that releases it. */
  wasPrinted?: true;
  /** For a reminder, or a notice that was snoozed: the change to its watcher that has made it untrue. */
  outdatedBy?: string;
}

/** A notice that a loop has had. */
export interface ToldNotice {
  due: string;
  lead: number | undefined;
  at: Instant;
}

const LOOP_NOTICES_KEPT = 20;

/** What the journal comes to when read from its start. It holds what is still open, not what happened. */
export class JournalSummary {
  /** That of the latest line. */
  seq = 0;
  /** By event id, oldest first. */
  openEvents = new Map<string, OpenEvent>();
  /** The latest of each watcher. */
  revisions = new Map<string, Revision>();
  /** Could-not-check notices that have not got through, by destination. */
  notices = new Map<string, Progress>();
  /** When a destination last heard of a problem, by `toldKey`. */
  told = new Map<string, Instant>();
  /** Problems that are to be reported once, and have not been. */
  unreported = new Map<string, OpenProblem>();
  /** Until when a channel asked to be left alone. */
  throttled = new Map<string, Instant>();
  /** How many there have been. It orders them, which times in whole seconds cannot. */
  attempts = 0;
  /** By destination: `attempts` when it last took a message. */
  recovered = new Map<string, number>();
  /** By channel: an attempt that is under way, and that only the checkpoint has. */
  retrying = new Map<string, Attempt>();
  /** Whether a message was ever meant for a configured channel. */
  hadChannel = false;
  followUps: FollowUps = new Map();
  /** By event id: its reminder that is still open. */
  reminders = new Map<string, string>();
  /** When the latest pause ends or ended. */
  pausedUntil = 0;
  /** The last local day that has had its digest. */
  digestDay: string | null = null;
  codeKey: string | null = null;
  /** By event id. */
  answerable = new Map<string, Answerable>();
  /** The marks of the mails in follow-up folders that are dealt with. */
  followed = new Map<string, true>();
  /** By channel: when the answer to a test message last came back. */
  testedAt = new Map<string, Instant>();
  /** By loop: its latest notices. */
  loopNotices = new Map<string, ToldNotice[]>();
  /** The revisions of watchers that left the registry are forgotten. None of those was created after this. */
  forgottenUpTo = -1;
  /** Active entries created before `forgottenUpTo` that the whole journal is known to have no revision of. */
  withoutRevision = new Map<string, Instant>();

  apply(record: JournalRecord): void {
    if (record.type === 'restored') Object.assign(this, unpack(record.summary));
    this.seq = Math.max(this.seq, record.seq || 0);
    if ('mark' in record && record.mark) this.revisions.set(record.mark.key, record.mark);
    if ('watcher' in record && record.watcher)
      this.#outdate(record.watcher, record.type === 'event' ? record.event.type : record.type);
    switch (record.type) {
      case 'event':
        this.#open(record.event);
        break;
      case 'attempt':
      case 'receipt':
      case 'failure':
        this.#applySend(record);
        break;
      case 'settled':
        for (const id of record.events) {
          const about = this.openEvents.get(id)?.event.reminder?.event;
          if (about) this.reminders.delete(about);
          this.openEvents.delete(id);
        }
        break;
      case 'ack':
      case 'printed':
        for (const id of record.events) this.#release(id, record.type === 'ack' ? 'acknowledged' : 'printed');
        break;
      case 'remark':
        this.unreported.set(record.trouble.key, record.trouble);
        break;
      case 'reported':
        for (const key of record.troubles) this.unreported.delete(key);
        break;
      case 'mended':
        for (const key of this.told.keys())
          if (record.troubles.includes(problemKeyOf(key))) this.told.delete(key);
        break;
      case 'withdrawn':
        this.notices.delete(destinationName(record));
        break;
      case 'snoozed':
        this.#dropReminder(record.event.id);
        noteSnooze(this.followUps, record.event, Date.parse(record.until));
        break;
      case 'paused':
        this.pausedUntil = Math.min(Date.parse(record.until), Date.parse(record.at) + MAX_PAUSE_DAYS * DAY);
        break;
      case 'digested':
        this.digestDay = record.day;
        break;
      case 'keyed':
        this.codeKey = record.key;
        break;
      case 'dropped':
        for (const id of record.events) this.#drop(id);
        break;
      case 'unless_answered':
        for (const id of record.events)
          for (const holder of [this.openEvents.get(id), this.followUps.get(id)])
            if (holder) holder.event = { ...holder.event, unless: record.doubt };
        break;
      case 'followed':
        for (const mark of record.mails) this.followed.set(mark, true);
        break;
      case 'replied':
        if (record.tested) this.testedAt.set(record.tested, Date.parse(record.at));
        break;
      default:
    }
  }

  #outdate(watcher: string, change: string): void {
    for (const [id, { event, snoozedUntil }] of this.followUps) {
      if (!isOutdatedBy(event, watcher, change)) continue;
      this.followUps.delete(id);
      // Whoever snoozed a notice has seen it, and must not get it now that its snooze is gone.
      const unsent = snoozedUntil !== undefined && event.type !== 'triggered' && this.openEvents.get(id);
      if (unsent) unsent.outdatedBy = change;
    }
    for (const id of this.reminders.values()) {
      const open = this.openEvents.get(id);
      if (open && isOutdatedBy(firstOf(open.event), watcher, change)) open.outdatedBy = change;
    }
  }

  #open(event: WatcherEvent): void {
    const { id, type, loop, lead, reminder } = event;
    const isConfirmed = event.confirmed && !reminder;
    // A later reminder or digest says all that one which is still waiting does.
    if (reminder) this.#dropReminder(reminder.event);
    if (event.day)
      for (const [other, open] of this.openEvents) if (open.event.day) this.openEvents.delete(other);
    if (isConfirmed) this.#endFollowUp(id);
    this.digestDay = event.day ?? this.digestDay;
    if (reminder) this.reminders.set(reminder.event, id);
    noteEvent(this.followUps, event);
    const answerable = this.answerable.get(id);
    if (answerable) answerable.event = event;
    const released = isConfirmed || event.to?.length === 0 ? 'muted' : undefined;
    this.openEvents.set(id, { event, progress: [], released });
    this.hadChannel ||= Boolean(event.to?.length);
    if (!loop || type !== 'ledger') return;
    const earlier = this.loopNotices.get(loop.id)?.slice(-LOOP_NOTICES_KEPT) ?? [];
    this.loopNotices.set(loop.id, [...earlier, { due: loop.due, lead, at: Date.parse(event.at) }]);
  }

  #drop(id: string): void {
    const open = this.openEvents.get(id);
    if (!open) return;
    const { type, at, loop, lead } = open.event;
    this.#endFollowUp(firstOf(open.event).id);
    this.openEvents.delete(id);
    this.answerable.delete(id);
    if (!loop || type !== 'ledger' || open.progress.some(({ taken }) => taken)) return;
    // Nobody has had this notice, so a loop that is reopened must get it again.
    const isThis = (told: ToldNotice) =>
      told.due === loop.due && told.lead === lead && told.at <= Date.parse(at);
    this.loopNotices.set(loop.id, this.loopNotices.get(loop.id)?.filter((told) => !isThis(told)) ?? []);
  }

  #dropReminder(about: string): void {
    const id = this.reminders.get(about);
    if (id !== undefined) this.openEvents.delete(id);
    this.reminders.delete(about);
  }

  #endFollowUp(id: string): void {
    this.followUps.delete(id);
    this.#dropReminder(id);
  }

  #release(id: string, how: 'acknowledged' | 'printed'): void {
    const open = this.openEvents.get(id);
    if (how === 'acknowledged') this.answerable.delete(id);
    if (how === 'acknowledged' || this.followUps.get(id)?.event.attended) this.#endFollowUp(id);
    if (open?.event.reminder) this.#endFollowUp(open.event.reminder.event);
    if (open && how === 'printed') open.wasPrinted = true;
    if (!open || (how === 'printed' && !open.event.attended)) return;
    open.released = how;
    // A prompt ack must not cost the loop its note. It gives up only on a note that has failed.
    const note = progressOf(open, { channel: LEDGER_CHANNEL });
    if (!open.event.note || note?.taken || (how === 'acknowledged' && note?.lastFailure))
      this.openEvents.delete(id);
  }

  #applySend(record: Extract<JournalRecord, { type: 'attempt' | 'receipt' | 'failure' }>): void {
    const at = Date.parse(record.at);
    const { channel, recipient, message } = record;
    const fresh = (): Progress => ({
      channel,
      recipient,
      message,
      doubts: 0,
      failures: 0,
      firstTriedAt: at,
      lastTriedAt: at,
      turn: 0,
    });
    const name = destinationName(record);
    this.retrying.delete(channel);
    this.hadChannel ||= channel !== NO_CHANNEL_CHOSEN && channel !== LEDGER_CHANNEL;
    if (record.type === 'attempt') this.attempts++;
    const affected: Progress[] = [];
    for (const id of record.events) {
      const open = this.openEvents.get(id);
      if (!open) continue;
      if (record.type === 'receipt' && channel !== LEDGER_CHANNEL)
        noteReceipt(this.followUps, open.event, at);
      if (record.type === 'attempt' && record.coded)
        noteCodedAttempt(this.answerable, open.event, record, at);
      if (!progressOf(open, record)) open.progress.push(fresh());
      affected.push(progressOf(open, record) as Progress);
    }
    if (isNotice(record)) {
      const notice = this.notices.get(name) ?? fresh();
      this.notices.set(name, notice);
      affected.push(notice);
    }

    for (const progress of affected) {
      if (record.type === 'attempt') {
        const doubted = progress.message === message && mayHaveArrived(progress);
        Object.assign(progress, {
          message,
          doubted,
          open: true,
          lastTriedAt: at,
          turn: this.attempts,
          digest: record.digest,
        });
      } else if (record.type === 'receipt') {
        Object.assign(progress, { taken: true, open: false, lastFailure: undefined });
      } else {
        const { error, in_doubt, wide, lasting } = record;
        Object.assign(progress, {
          open: false,
          doubted: progress.doubted || in_doubt,
          lastFailure: { error, in_doubt, wide, lasting },
        });
        progress.failures++;
        if (in_doubt) progress.doubts++;
      }
    }
    if (record.type === 'failure' && record.retry_at) this.throttled.set(channel, record.retry_at);
    if (record.type === 'receipt') {
      this.throttled.delete(channel);
      this.recovered.set(name, this.attempts);
    }
    if (record.type === 'receipt' && isNotice(record)) {
      this.notices.delete(name);
      for (const key of record.troubles ?? []) this.told.set(toldKey(record, key), at);
    }
  }
}

export function pack(summary: JournalSummary): PackedSummary {
  return Object.fromEntries(
    Object.entries(summary).map(([key, value]: [string, unknown]) => [
      key,
      value instanceof Map ? [...value] : value,
    ]),
  );
}

/** Undefined if a field is missing, or is not of its type. */
export function unpack(packed: PackedSummary): JournalSummary | undefined {
  const summary = new JournalSummary();
  for (const [key, empty] of Object.entries(summary)) {
    const value = packed[key];
    const isMap = empty instanceof Map;
    if (value === undefined || (isMap && !(Array.isArray(value) && value.every(Array.isArray))))
      return undefined;
    Object.assign(summary, { [key]: isMap ? new Map(value as [string, unknown][]) : value });
  }
  return summary;
}

/** The events that a line brings, for those who read the whole journal. */
export function eventsIn(record: JournalRecord): WatcherEvent[] {
  if (record.type === 'event') return [record.event];
  const summary = record.type === 'restored' && unpack(record.summary);
  if (!summary) return [];
  const { answerable, followUps, openEvents } = summary;
  const unreleased = [...openEvents.values()].filter(({ released }) => !released || released === 'muted');
  return [...answerable.values(), ...followUps.values(), ...unreleased].map(({ event }) => event);
}

export function progressOf(
  { progress }: OpenEvent,
  { channel, recipient }: Destination,
): Progress | undefined {
  return progress.find((each) => each.channel === channel && each.recipient === recipient);
}

export function mayHaveArrived(progress: Progress | undefined): boolean {
  return Boolean(progress?.open || progress?.doubted);
}

export function toldKey(destination: Destination, problemKey: string): string {
  return `${destinationName(destination)}\n${problemKey}`;
}

export function problemKeyOf(told: string): string {
  return told.slice(told.indexOf('\n') + 1);
}

/** A time ahead of now means that the clock went back, and must not silence anything. */
export function isRecent(toldAt: Instant | undefined, now: Instant, within: number): boolean {
  return toldAt !== undefined && toldAt <= now && now - toldAt < within;
}

export function forgetOldTellings({ told }: JournalSummary, now: Instant, within: number): void {
  for (const [key, at] of told) if (!isRecent(at, now, within)) told.delete(key);
}

/** Whether the destination has shown, since this delivery last failed, that what failed there is mended. */
export function hasMended({ recovered }: JournalSummary, progress: Progress): boolean {
  return (recovered.get(destinationName(progress)) ?? 0) > progress.turn;
}
