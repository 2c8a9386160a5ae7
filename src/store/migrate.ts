// This file converts data of formats 1 to 3 to the current format as the data is read.

import { firstOf, isInboxType, type WatcherEvent } from '../core/message.js';
import { WAITING, type ActivePhase, type End, type Life } from '../core/phase.js';
import { mapPathTokens } from '../core/secrets/addresses.js';
import { masked } from '../core/secrets/inline.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { isObject, type JsonObject } from '../core/values.js';
import { FORMAT, questionDigest, type Bookkeeping, type Entry } from '../core/watcher.js';
import { parseWebUrl } from '../system/http.js';
import type { JournalRecord, PackedSummary, Revision } from './journal-records.js';
import { JournalSummary, pack } from './journal-summary.js';

/** Before format 3, an entry's `_state` had these fields in place of `life`. */
interface OldState extends Bookkeeping {
  ended?: End;
  fired?: number;
  yes?: true;
  isState?: true;
  lateTold?: Instant;
  yesSince?: Instant;
  awaitsRecovery?: true;
}

/** The entry's fields that a migration uses. A revision in the journal has none of them, only its `_state`. */
type Context = Partial<Pick<Entry, 'late_at' | 'last_checked_at' | 'holds_for'>>;

function activePhase(old: OldState, entry: Context): ActivePhase {
  const checkedAt = (old.failure ? old.failure.lastGood : timeIfValid(entry.last_checked_at)) ?? 0;
  const since = old.yesSince ?? checkedAt;
  const lastYesAt = Math.max(since, checkedAt);
  const spell = { since, lastYesAt, held: lastYesAt - since };
  // Format 1 did not tell a state from an arrival. A kind that reports arrivals takes no notice of the phase.
  const wasTrue = old.awaitsRecovery ?? (old.yes && (old.isState ?? old.v === 1));
  if (wasTrue && old.fired) return { name: 'true', ...spell };
  return old.yesSince !== undefined && entry.holds_for ? { name: 'holding', ...spell } : WAITING;
}

function lifeFrom(old: OldState, entry: Context): Life {
  const { fired = 0, lateTold, ended: why } = old;
  const at = fired > 0 ? (timeIfValid(entry.late_at) ?? lateTold) : lateTold;
  const life: Life = {
    phase: activePhase(old, entry),
    fired,
    ...(at !== undefined && { deadline: { at, was: fired > 0 ? 'met' : 'missed' } }),
  };
  if (!why) return life;
  // Formats 1 and 2 dropped a watcher's memory after its last trigger, so only an expired watcher can be resumed.
  return {
    ...life,
    phase: { name: 'ended', why, resume: why === 'expired' ? activePhase(old, entry) : undefined },
  };
}

function unpacked(packed: string): string | undefined {
  try {
    return process.getBuiltinModule('node:zlib').inflateRawSync(Buffer.from(packed, 'base64')).toString();
  } catch {
    return undefined;
  }
}

/**
 * Older formats only noted an answer from another address. Clearing the cursors makes the next check find that
 * answer again, as a maybe.
 */
function mailMemoryFrom({ stranger: _sender, missed, ...memory }: JsonObject): JsonObject {
  return { ...memory, cursors: {}, missed: { ...(missed as JsonObject), stranger: undefined } };
}

/**
 * Converts a kind's memory. An old baseline held its text inline, deflated if long. A text that was cut is
 * dropped, since it is of no use for a comparison.
 */
function memoryFrom(memory: unknown): unknown {
  if (isObject(memory) && memory.stranger !== undefined) return mailMemoryFrom(memory);
  if (!isObject(memory) || typeof memory.digest !== 'string' || typeof memory.text !== 'string')
    return memory;
  const { text, packed, isCut, reading = 1, ...rest } = memory;
  const isWhole = reading === 1 ? text.length < 32 * 1024 - 1 : !isCut;
  const whole = typeof packed === 'string' ? unpacked(packed) : text;
  return { ...rest, reading, unsavedText: isWhole ? whole : undefined };
}

function stateFrom(old: OldState, entry: Context): Bookkeeping {
  const kept: JsonObject = { ...old };
  for (const key of ['ended', 'fired', 'yes', 'isState', 'lateTold', 'yesSince', 'awaitsRecovery'])
    delete kept[key];
  return { ...kept, v: FORMAT, life: lifeFrom(old, entry), memory: memoryFrom(old.memory) };
}

/** Format 1 included these keys in a question's fingerprint, though they say only how to check. */
const TUNING_KEYS = ['check_timeout', 'not_yet_codes', 'require_text'];

/** Older formats could make a title from a command with its password, or from an address with its token. */
function titleFrom(title: string, kind: unknown, { url }: JsonObject): string {
  if (kind === 'shell' || kind === 'job') return masked(title);
  const path = parseWebUrl(String(url))?.pathname;
  return path ? title.replace(path, () => mapPathTokens(path, () => '…')) : title;
}

/** Migrates an entry of the registry in place, and returns whether the entry changed. */
export function migrateEntry(entry: unknown): boolean {
  if (!isObject(entry) || !isObject(entry._state) || Number(entry._state.v) >= FORMAT) return false;
  if (entry._state.v === 3) return Boolean((entry._state.v = FORMAT));
  const state = (entry._state = stateFrom(entry._state as unknown as OldState, entry));
  const { kind, config, title } = entry;
  if (isObject(config) && typeof title === 'string') entry.title = titleFrom(title, kind, config);
  if (isObject(config) && state.def === questionDigest(kind, config))
    state.def = questionDigest(
      kind,
      Object.fromEntries(Object.entries(config).filter(([key]) => !TUNING_KEYS.includes(key))),
    );
  return true;
}

/**
 * Older formats stored in an event's advice whether the watcher goes on. That line is now written when the
 * message is sent.
 */
const OLD_OUTLOOK =
  /^To keep watching: watchers renew .*|^It was expected by .*, and is still being watched\.$|(?<=^This is the last of its \d+ events\.).*/s;

function migrateEvent(event: WatcherEvent): void {
  const { type } = firstOf(event);
  for (const watcher of event.watchers) {
    watcher.url ??= null;
    if (type !== 'ledger') watcher.watching = false;
  }
  if (isInboxType(type))
    event.advice &&= event.advice.map((line) => line.replace(OLD_OUTLOOK, '')).filter(Boolean);
}

/** Before format 4, a line of any type could name as `used` the button or the typed message that caused the line. */
export const hasOldMark = (line: string) => line[5] !== String(FORMAT) && line.includes('"used":"');

/** Migrates a record in memory, and leaves its line on disk unchanged. The record must have passed `isWhole`. */
export function migrateRecord(record: JournalRecord & { used?: string }): JournalRecord {
  if (record.v === FORMAT) return record;
  const { used, ...rest } = record;
  const current = { ...rest, v: FORMAT, buttons: used ? [used.replace(/^typed .* /, 'typed ')] : undefined };
  if (record.v === 3) return current;
  if ('event' in record) migrateEvent(record.event);
  if ('mark' in record && record.mark) record.mark.state = stateFrom(record.mark.state, {});
  return { ...current, seq: 0 };
}

export function summaryFromFormat3({ followUps: toRemind, ...saved }: PackedSummary): PackedSummary {
  return { ...pack(new JournalSummary()), ...saved, toRemind };
}

/** Format 2 journalled how far each source of replies had been read. */
export const isObsolete = ({ v, type }: JsonObject) => v === 2 && type === 'collected';

export function cursorsInOldJournal(lines: Iterable<string>): Record<string, { cursor: unknown }> {
  const cursors = new Map<string, { cursor: unknown }>();
  for (const line of lines) {
    if (!line.includes('"type":"collected"')) continue;
    try {
      const { channel, cursor } = JSON.parse(line) as { channel: string; cursor: unknown };
      cursors.set(channel, { cursor });
    } catch {
      // The journal's own reader reports a damaged line.
    }
  }
  return Object.fromEntries(cursors);
}

/**
 * Migrates a checkpoint's summary. A format 2 checkpoint may be the only record of a retry, or of what a lost
 * journal held. A format 1 checkpoint was only a cache.
 */
export function migrateSummary(saved: PackedSummary): PackedSummary {
  if ('seq' in saved) return 'followUps' in saved ? summaryFromFormat3(saved) : saved;
  const old = saved as unknown as {
    openEvents: [string, { event: WatcherEvent }][];
    followUps: [string, { event: WatcherEvent }][];
    revisions: [string, Revision][];
    loopNotices: [string, string[]][];
  };
  for (const [, { event }] of [...old.openEvents, ...old.followUps]) migrateEvent(event);
  for (const [, revision] of old.revisions) revision.state = stateFrom(revision.state, {});
  const loopNotices = old.loopNotices.map(([loop, keys]) => [
    loop,
    keys.map((key) => {
      const [due, lead] = key.split(' ');
      return { due, lead: lead === 'overdue' ? undefined : Number(lead), at: 0 };
    }),
  ]);
  return summaryFromFormat3({ ...saved, loopNotices });
}
