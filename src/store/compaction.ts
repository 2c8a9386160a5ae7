// This file makes the journal smaller. The summary, the inbox, the history of each watcher and every button stay as they are.

import { DAY } from '../core/duration.js';
import { formatJson } from '../core/json.js';
import { MIB } from '../core/limits.js';
import { messageName } from '../core/message.js';
import { stamp, type Instant } from '../core/time.js';
import type { Home } from '../home/home.js';
import { allLines, allTexts, parseWanted } from './journal-file.js';
import { destinationName, isNotice, needsBatch, type JournalRecord } from './journal-records.js';
import type { JournalSummary } from './journal-summary.js';
import type { Journal } from './journal.js';
import { withStateLock } from './lock.js';

/** How many failures of a delivery are journalled. Further failures of the same kind would add nothing. */
export const FAILURES_JOURNALLED = 2;
const SMALLEST_COMPACTED = 256 * 1024;
/** Growth by this share starts a compaction, so that the work of all compactions stays in proportion to the journal. */
const GROWTH = 0.25;

/** Finds the numbers of the lines about sends that nothing depends on any more. */
function spentLines(
  home: Home,
  { openEvents, notices, answerable }: JournalSummary,
  before: Instant,
): Set<number> {
  const spent = new Set<number>();
  const attempts = new Map<string, number>();
  const failures = new Map<string, number>();
  const noLongerTold = Math.min(before, home.world.now() - home.settings.sweep.remindEvery);
  const isAnswerable = new Set([...answerable.values()].flatMap(({ names }) => names));
  let line = -1;
  for (const text of allTexts(home.files.journal)) {
    line++;
    const record = parseWanted(text, home.files.journal, ['attempt', 'failure', 'receipt', 'collected']);
    if (record?.type === 'obsolete') spent.add(line);
    if (record?.type !== 'attempt' && record?.type !== 'failure' && record?.type !== 'receipt') continue;
    const name = destinationName(record);
    const at = Date.parse(record.at);
    const isOwed = isNotice(record) ? notices.has(name) : record.events.some((id) => openEvents.has(id));
    if (record.type === 'attempt') {
      // An attempt is the record of which events a message had, for its buttons and for `renew`.
      const isNeeded = needsBatch(record) || isAnswerable.has(messageName(record.message, undefined));
      if (!isNeeded && !isOwed && at <= before) spent.add(line);
      if (isOwed || !isNeeded) attempts.set(name, line);
      continue;
    }
    let isSpent = isNotice(record) && !isOwed && at < noLongerTold;
    if (record.type === 'failure') {
      const kind = [name, record.events[0], record.in_doubt, record.wide].join('\n');
      failures.set(kind, (failures.get(kind) ?? 0) + 1);
      const isRepeat =
        (failures.get(kind) ?? 0) > FAILURES_JOURNALLED && (!isOwed || !(record.in_doubt || record.retry_at));
      isSpent = isRepeat || (!isOwed && at <= before);
    }
    if (isSpent) spent.add(line).add(attempts.get(name) ?? line);
    attempts.delete(name);
  }
  return spent;
}

/** A record without what only a recent one needs: the means to undo an action, and a revision that a later one supersedes. */
function slimmed(record: JournalRecord, { revisions }: JournalSummary): JournalRecord {
  if (record.type === 'action' && record.images) return { ...record, images: undefined };
  if (!('mark' in record) || !record.mark) return record;
  const { key, born, state } = record.mark;
  const latest = revisions.get(key);
  if (latest?.born !== born || (latest.state.rev ?? 0) <= (state.rev ?? 0)) return record;
  if (record.type === 'event') return { ...record, mark: undefined };
  // A waiter tells by the life whether the watcher was armed anew here.
  return { ...record, mark: { key, born, state: { v: state.v, life: state.life } } };
}

/**
 * Rewrites the journal without what is spent of the time up to `before`. `remainder` gives what is to stay of any
 * other record. The caller must hold the state lock.
 */
export function compact(
  home: Home,
  journal: Journal,
  before: Instant,
  remainder = (record: JournalRecord): JournalRecord | undefined => record,
): void {
  journal.catchUpAndMend();
  // The checkpoint is about to be removed, and may hold the only record of a retry.
  const { retrying } = journal.summary;
  journal.append([...retrying.values()]);
  const spent = spentLines(home, journal.summary, before);
  const slimUntil = stamp(Math.min(before, home.world.now() - DAY));
  function* lines(): Generator<string> {
    let line = 0;
    for (const { text, record } of allLines(home.files.journal)) {
      if (spent.has(line++)) continue;
      const kept = record && remainder(record.at <= slimUntil ? slimmed(record, journal.summary) : record);
      // The line that ended a group may be gone, and the whole file is replaced at once, so no line is left in a group.
      if (kept === record && !record?.more) yield `${text}\n`;
      else if (kept) yield `${formatJson({ ...kept, more: undefined }, 0)}\n`;
    }
  }
  if (journal.size > 0) journal.rewrite(inPieces(lines()));
}

function* inPieces(lines: Iterable<string>): Generator<string> {
  let piece = '';
  for (const line of lines) {
    if ((piece += line).length < MIB) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

/** Compacts the journal if it has grown enough. All of the past day stays. The caller must hold the sweep lock. */
export async function compactIfGrown(home: Home, journal: Journal): Promise<boolean> {
  const isGrown = journal.size > Math.max(SMALLEST_COMPACTED, journal.summary.compactedSize * (1 + GROWTH));
  if (isGrown) await withStateLock(home, () => compact(home, journal, home.world.now() - DAY));
  return isGrown;
}
