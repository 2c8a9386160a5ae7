import { DAY } from '../core/duration.js';
import { MAX_PAUSE_DAYS } from '../core/limits.js';
import { firstOf, isInboxType, ownerOf, type OpenProblem, type WatcherEvent } from '../core/message.js';
import type { Instant } from '../core/time.js';
import { lastToldKey, spend, type Allowances, type LastTold } from './allowances.js';
import { noteCodedAttempt, type Answerable } from './answerable.js';
import {
  destinationName,
  EVENT_PARTS,
  isNotice,
  LEDGER_CHANNEL,
  NO_CHANNEL_CHOSEN,
  type Attempt,
  type Destination,
  type EventImage,
  type Images,
  type JournalRecord,
  type PackedSummary,
  type Revision,
  type SendFailure,
} from './journal-records.js';
import {
  isOutdatedBy,
  noteEvent,
  noteReceipt,
  noteReopened,
  noteSnooze,
  type ToRemind,
} from './to-remind.js';

/** How far one delivery has got. */
export interface Progress extends Destination {
  /** The id that the message was last sent under. */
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
  /** The summary's `attempts` when this delivery was last tried. */
  turn: number;
  lastFailure?: SendFailure;
  /** A digest of the problems that a could-not-check notice named. */
  digest?: string;
}

/** An event that may still have to go somewhere. */
export interface OpenEvent {
  event: WatcherEvent;
  /** The `seq` of the event's line, which orders the events of one second. */
  seq?: number;
  /** A channel with `group` has taken the event. */
  isRead?: true;
  progress: Progress[];
  /** Why no channel is owed the event any more. The event's loop may still be owed a note. */
  released?: 'acknowledged' | 'printed' | 'muted';
  /** A waiter has printed the event, whether or not that released the event. */
  wasPrinted?: true;
  /** The change to the watcher that has made this reminder, or this snoozed notice, untrue. */
  outdatedBy?: string;
}

/** A notice that was raised for a loop. */
export interface ToldNotice {
  due: string;
  lead: number | undefined;
  at: Instant;
}

const LOOP_NOTICES_KEPT = 20;

/** The state that results from replaying the journal. The summary holds what is still open, not the history. */
export class JournalSummary {
  /** The `seq` of the latest line. */
  seq = 0;
  /** The open events by id, oldest first. */
  openEvents = new Map<string, OpenEvent>();
  /** The latest revision of each watcher. */
  revisions = new Map<string, Revision>();
  /** Could-not-check notices that have not got through, by destination. */
  notices = new Map<string, Progress>();
  /** When a destination last heard of a problem, by `toldKey`. */
  told = new Map<string, Instant>();
  /** Problems that are to be reported once, and have not been reported yet. */
  unreported = new Map<string, OpenProblem>();
  /** Until when each throttled channel asked us to wait. */
  throttled = new Map<string, Instant>();
  /** How many attempts there have been. The count orders attempts, which times in whole seconds cannot. */
  attempts = 0;
  /** The value of `attempts` when each destination last took a message. */
  recovered = new Map<string, number>();
  /** Each channel's retry that is under way, which only the checkpoint records. */
  retrying = new Map<string, Attempt>();
  /** Whether a message was ever meant for a configured channel. */
  hadChannel = false;
  toRemind: ToRemind = new Map();
  /** The id of each event's open reminder, by event id. */
  reminders = new Map<string, string>();
  allowances: Allowances = new Map();
  /** What each destination last heard of each watcher, by `lastToldKey`. */
  lastTold = new Map<string, LastTold>();
  /** When the latest digest went, and what it listed. */
  lastDigest: { at: Instant; rows: string[] } | null = null;
  /** When the latest pause began. */
  pausedSince = 0;
  /** When the latest pause ends or ended. */
  pausedUntil = 0;
  /** The latest mute of each watcher or project. */
  mutes = new Map<string, { since: Instant; until: Instant }>();
  /** The last local day that has had its digest. */
  digestDay: string | null = null;
  codeKey: string | null = null;
  /** The events that were sent with buttons or take a reply, by event id. */
  answerable = new Map<string, Answerable>();
  /** The marks of the mails in follow-up folders that have been handled. */
  followed = new Map<string, true>();
  /** When each channel last returned the answer to a test message. */
  testedAt = new Map<string, Instant>();
  /** Each loop's latest notices, by loop id. */
  loopNotices = new Map<string, ToldNotice[]>();
  /** The changes of the latest action that was journalled before its files were saved. */
  unsaved: Images | null = null;
  /** The journal's size after its last compaction. */
  compactedSize = 0;
  /** The latest creation time among the watchers whose revisions were dropped when they left the registry. */
  forgottenUpTo = -1;
  /** Active entries created up to `forgottenUpTo` that are known to have no revision anywhere in the journal. */
  withoutRevision = new Map<string, Instant>();

  apply(record: JournalRecord): void {
    if (record.type === 'restored') Object.assign(this, unpack(record.summary));
    this.seq = Math.max(this.seq, record.seq || 0);
    if ('mark' in record && record.mark) this.revisions.set(record.mark.key, record.mark);
    if ('watcher' in record && record.watcher)
      this.#outdate(record.watcher, record.type === 'event' ? record.event.type : record.type);
    switch (record.type) {
      case 'event':
        this.#open(record.event, record.seq || this.seq);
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
        noteSnooze(this.toRemind, record.event, Date.parse(record.until));
        break;
      case 'reopened':
        if (record.parts) this.#restore(record.event.id, record.parts);
        else noteReopened(this.toRemind, record.event, Date.parse(record.at));
        break;
      case 'action':
        if (record.images?.over) this.unsaved = { ...record.images, events: [] };
        break;
      case 'paused':
        if (record.of) {
          this.#mute(record.of, Date.parse(record.at), Date.parse(record.until));
          break;
        }
        if (this.pausedUntil <= Date.parse(record.at)) this.pausedSince = Date.parse(record.at);
        this.pausedUntil = Math.min(Date.parse(record.until), Date.parse(record.at) + MAX_PAUSE_DAYS * DAY);
        break;
      case 'throttled':
        this.throttled.set(record.channel, record.retry_at);
        break;
      case 'digested':
        this.digestDay = record.day;
        if (record.rows) this.lastDigest = { at: Date.parse(record.at), rows: record.rows };
        break;
      case 'keyed':
        this.codeKey = record.key;
        break;
      case 'dropped':
        for (const id of record.events) this.#drop(id);
        break;
      case 'unless_answered':
        for (const id of record.events)
          for (const holder of [this.openEvents.get(id), this.toRemind.get(id)])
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

  #mute(keys: string[], at: Instant, until: Instant): void {
    for (const [key, mute] of this.mutes) if (mute.until < at - DAY) this.mutes.delete(key);
    for (const key of keys) {
      const former = this.mutes.get(key);
      this.mutes.set(key, { since: former && former.until > at ? former.since : at, until });
    }
  }

  #outdate(watcher: string, change: string): void {
    for (const [id, { event, snoozedUntil }] of this.toRemind) {
      if (!isOutdatedBy(event, watcher, change)) continue;
      this.toRemind.delete(id);
      // Whoever snoozed a notice has seen it, and must not get it now that its snooze is gone.
      const unsent = snoozedUntil !== undefined && event.type !== 'triggered' && this.openEvents.get(id);
      if (unsent) unsent.outdatedBy = change;
    }
    for (const id of this.reminders.values()) {
      const open = this.openEvents.get(id);
      if (open && isOutdatedBy(firstOf(open.event), watcher, change)) open.outdatedBy = change;
    }
  }

  #open(event: WatcherEvent, seq: number): void {
    const { id, type, loop, lead, reminder } = event;
    const isConfirmed = event.confirmed && !reminder;
    // A new reminder or digest replaces an earlier one that is still waiting.
    if (reminder) this.#dropReminder(reminder.event);
    if (event.day)
      for (const [other, open] of this.openEvents) if (open.event.day) this.openEvents.delete(other);
    if (isConfirmed) this.#endReminders(id);
    this.digestDay = event.day ?? this.digestDay;
    if (reminder) this.reminders.set(reminder.event, id);
    noteEvent(this.toRemind, event);
    const answerable = this.answerable.get(id);
    if (answerable) answerable.event = event;
    const released = isConfirmed || event.to?.length === 0 ? 'muted' : undefined;
    this.openEvents.set(id, { event, seq, progress: [], released });
    this.hadChannel ||= Boolean(event.to?.length);
    if (!loop || type !== 'ledger') return;
    const earlier = this.loopNotices.get(loop.id)?.slice(-LOOP_NOTICES_KEPT) ?? [];
    this.loopNotices.set(loop.id, [...earlier, { due: loop.due, lead, at: Date.parse(event.at) }]);
  }

  /** Gives an event the parts that an undo names. A part that is null is removed. */
  #restore(id: string, parts: EventImage['parts']): void {
    for (const name of EVENT_PARTS) {
      if (parts[name] === null) this[name].delete(id);
      else if (parts[name]) this[name].set(id, structuredClone(parts[name]) as never);
    }
    const about = this.openEvents.get(id)?.event.reminder?.event;
    if (about) this.reminders.set(about, id);
  }

  #drop(id: string): void {
    const open = this.openEvents.get(id);
    if (!open) return;
    const { type, at, loop, lead } = open.event;
    this.#endReminders(firstOf(open.event).id);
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

  #endReminders(id: string): void {
    this.toRemind.delete(id);
    this.#dropReminder(id);
  }

  #release(id: string, how: 'acknowledged' | 'printed'): void {
    const open = this.openEvents.get(id);
    if (how === 'acknowledged') this.answerable.delete(id);
    if (how === 'acknowledged' || this.toRemind.get(id)?.event.attended) this.#endReminders(id);
    if (open?.event.reminder) this.#endReminders(open.event.reminder.event);
    if (open && how === 'printed') open.wasPrinted = true;
    if (!open || (how === 'printed' && !open.event.attended)) return;
    open.released = how;
    // A prompt ack must not cost the loop its note. An ack gives up only on a note whose delivery has failed.
    const note = progressOf(open, { channel: LEDGER_CHANNEL });
    if (!open.event.note || note?.taken || (how === 'acknowledged' && note?.lastFailure))
      this.openEvents.delete(id);
  }

  /** A message counts from its first attempt, unless that attempt certainly failed. */
  #noteSpent(record: Extract<JournalRecord, { type: 'attempt' | 'failure' }>, at: Instant): void {
    const sent = record.events.flatMap((id) => this.openEvents.get(id) ?? []);
    const progress = sent[0] && progressOf(sent[0], record);
    const events = sent.map(({ event }) => event);
    if (record.type === 'attempt' ? !mayHaveArrived(progress) : !record.in_doubt && !progress?.doubted)
      spend(this.allowances, record, events, at, record.type === 'attempt' ? 1 : -1);
  }

  #noteTold(receipt: Extract<JournalRecord, { type: 'receipt' }>, at: Instant): void {
    const taken = receipt.events.flatMap((id) => this.openEvents.get(id) ?? []);
    for (const open of taken) {
      const { event, seq = 0 } = open;
      open.isRead ??= receipt.grouping;
      const key = lastToldKey(receipt, event);
      if (isInboxType(event.type) && !event.loop && seq >= (this.lastTold.get(key)?.seq ?? 0))
        this.lastTold.set(key, { seq, type: event.type, at, flapping: receipt.grouping && event.flapping });
    }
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
    if (record.type === 'receipt' && channel !== LEDGER_CHANNEL) this.#noteTold(record, at);
    if (record.grouping && record.type !== 'receipt') this.#noteSpent(record, at);
    const affected: Progress[] = [];
    for (const id of record.events) {
      const open = this.openEvents.get(id);
      if (!open) continue;
      if (record.type === 'receipt' && channel !== LEDGER_CHANNEL) noteReceipt(this.toRemind, open.event, at);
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

/** Rebuilds a summary from JSON, or returns undefined if a field is missing or has the wrong type. */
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

/** The events that a record contains, for code that reads the whole journal. */
export function eventsIn(record: JournalRecord): WatcherEvent[] {
  if (record.type === 'event' || record.type === 'reopened') return [record.event];
  const summary = record.type === 'restored' && unpack(record.summary);
  if (!summary) return [];
  const { answerable, toRemind, openEvents } = summary;
  const unreleased = [...openEvents.values()].filter(({ released }) => !released || released === 'muted');
  return [...answerable.values(), ...toRemind.values(), ...unreleased].map(({ event }) => event);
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

/**
 * Whether `toldAt` is less than `within` ago. A time ahead of now means that the clock went back, and must not
 * silence anything.
 */
export function isRecent(toldAt: Instant | undefined, now: Instant, within: number): boolean {
  return toldAt !== undefined && toldAt <= now && now - toldAt < within;
}

/** Drops what was told so long ago that it holds nothing back any more. */
export function forgetOldReports(
  { told, allowances, lastTold, openEvents }: JournalSummary,
  now: Instant,
  within: number,
): void {
  for (const [key, at] of told) if (!isRecent(at, now, within)) told.delete(key);
  for (const [key, wholeAt] of allowances) if (wholeAt <= now) allowances.delete(key);
  const owed = new Set(Array.from(openEvents.values(), ({ event }) => ownerOf(event)));
  for (const [key, { flapping, at }] of lastTold)
    if (!owed.has(problemKeyOf(key)) && !(flapping && isRecent(at, now, DAY))) lastTold.delete(key);
}

/** Whether the destination has taken another message since this delivery was last tried. */
export function hasMended({ recovered }: JournalSummary, progress: Progress): boolean {
  return (recovered.get(destinationName(progress)) ?? 0) > progress.turn;
}

type Mutable = { id?: unknown; project?: unknown };
export const muteKeys = ({ id, project }: Mutable) => [
  ...(typeof id === 'string' ? [`watcher ${id}`] : []),
  ...(typeof project === 'string' ? [`project ${project}`] : []),
];

/** When the latest mute of a watcher ends or ended, or 0. */
export const mutedUntil = ({ mutes }: JournalSummary, watcher: Mutable = {}): Instant =>
  mutes.size === 0 ? 0 : Math.max(0, ...muteKeys(watcher).map((key) => mutes.get(key)?.until ?? 0));
