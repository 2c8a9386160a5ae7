import type { Instant } from '../core/time.js';
import type { Home } from '../home/home.js';
import { allLines } from './journal-file.js';
import { destinationName, isNotice } from './journal-records.js';
import type { JournalSummary } from './journal-summary.js';
import { FAILURES_JOURNALLED } from '../engine/outbox/send.js';

/**
 * Finds the numbers of the journal's lines about sends that nothing depends on any more: repeats of the same
 * failure, and failures or notices that are older than `before` and no longer owed.
 */
export function spentLines(
  home: Home,
  { openEvents, notices }: JournalSummary,
  before: Instant,
): Set<number> {
  const spent = new Set<number>();
  const attempts = new Map<string, number>();
  const failures = new Map<string, number>();
  const noLongerTold = Math.min(before, home.world.now() - home.settings.sweep.remindEvery);
  let line = -1;
  for (const { record } of allLines(home.files.journal)) {
    line++;
    if (record?.type === 'obsolete') spent.add(line);
    if (record?.type !== 'attempt' && record?.type !== 'failure' && record?.type !== 'receipt') continue;
    const name = destinationName(record);
    if (record.type === 'attempt') {
      attempts.set(name, line);
      continue;
    }
    const at = Date.parse(record.at);
    const isOwed = isNotice(record) ? notices.has(name) : record.events.some((id) => openEvents.has(id));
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
