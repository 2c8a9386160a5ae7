import { DAY } from '../core/duration.js';
import { MAX_PAUSE_DAYS } from '../core/limits.js';
import { loopNoticeKey, type OpenProblem, type WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { type FollowUps, noteEvent, noteReceipt, noteSnooze, outdatedBy } from './follow-ups.js';
import {
  type Attempt,
  type Destination,
  destinationName,
  isNotice,
  type JournalRecord,
  LEDGER_CHANNEL,
  NO_CHANNEL_CHOSEN,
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
}

const LOOP_NOTICES_KEPT = 20;

/** What the journal comes to when read from its start. It holds what is still open, not what happened. */
export class JournalSummary {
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
  /** By destination: `attempts` when it last took a message that it had failed to take before. */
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
  /** By channel: how far its replies have been read. */
  replyCursors = new Map<string, unknown>();
  /** The marks of the mails in follow-up folders that are dealt with. */
  followed = new Map<string, true>();
  /** By channel: when the answer to a test message last came back. */
  testedAt = new Map<string, Instant>();
  /** By loop: its latest notices, by `loopNoticeKey`. */
  loopNotices = new Map<string, string[]>();
  /** The revisions of watchers that left the registry are forgotten. None of those was created after this. */
  forgottenUpTo = -1;
  /** Active entries created before `forgottenUpTo` that the whole journal is known to have no revision of. */
  withoutRevision = new Map<string, Instant>();

  apply(record: JournalRecord): void {
    if ('mark' in record && record.mark) this.revisions.set(record.mark.key, record.mark);
    if ('watcher' in record && record.watcher && this.followUps.size > 0) {
      const change = record.type === 'event' ? record.event.type : record.type;
      for (const id of outdatedBy(this.followUps, record.watcher, change)) this.#endFollowUp(id);
    }
    switch (record.type) {
      case 'event': {
        const { event } = record;
        const released = event.to?.length === 0 ? 'muted' : undefined;
        // A later reminder or digest says all that one which is still waiting does.
        if (event.reminder) this.#dropReminder(event.reminder.event);
        if (event.day)
          for (const [id, open] of this.openEvents) if (open.event.day) this.openEvents.delete(id);
        this.digestDay = event.day ?? this.digestDay;
        if (event.reminder) this.reminders.set(event.reminder.event, event.id);
        noteEvent(this.followUps, event);
        this.openEvents.set(event.id, { event, progress: [], released });
        this.hadChannel ||= Boolean(event.to?.length);
        if (event.loop && event.type === 'ledger') {
          const earlier = this.loopNotices.get(event.loop.id)?.slice(-LOOP_NOTICES_KEPT) ?? [];
          this.loopNotices.set(event.loop.id, [...earlier, loopNoticeKey(event.loop.due, event.lead)]);
        }
        break;
      }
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
      case 'collected':
        this.replyCursors.set(record.channel, record.cursor);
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
        if (progress.lastFailure && !isNotice(record)) this.recovered.set(name, this.attempts);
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
    if (record.type === 'receipt') this.throttled.delete(channel);
    if (record.type === 'receipt' && isNotice(record)) {
      this.notices.delete(name);
      for (const key of record.troubles ?? []) this.told.set(toldKey(record, key), at);
    }
  }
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
