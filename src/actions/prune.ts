import fs from 'node:fs';
import { ownerOf } from '../core/message.js';
import { hasEnded } from '../core/phase.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { releaseEnded } from '../engine/checking/release.js';
import { stateOf } from '../engine/registry/entry.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import { awaitedBy, kindOf } from '../kinds/table.js';
import { saving, type Home } from '../home/home.js';
import { allLines, allRecords } from '../store/journal-file.js';
import { FOLLOW_UP_KEY, type JournalRecord, type PackedSummary } from '../store/journal-records.js';
import { pack, unpack, type JournalSummary } from '../store/journal-summary.js';
import { removeTextsExcept } from '../store/kept-texts.js';
import { withStateLock } from '../store/lock.js';
import { rememberEnded } from './apply/holders.js';
import { spentLines } from '../store/compaction.js';

/** When the journal last noted a change to each watcher. */
function lastChanges(home: Home): Map<string, Instant> {
  const changes = new Map<string, Instant>();
  for (const record of allRecords(home.files.journal))
    if ('watcher' in record && record.watcher) changes.set(record.watcher, Date.parse(record.at));
  return changes;
}

function owedWatchers({ openEvents, toRemind }: JournalSummary): string[] {
  return [...openEvents.values(), ...toRemind.values()].flatMap(({ event }) =>
    event.watchers.map(({ id }) => id),
  );
}

function prunable(
  registry: Registry,
  summary: JournalSummary,
  changes: Map<string, Instant>,
  before: Instant,
): Slot[] {
  const live = registry.slots.filter(({ entry }) => !hasEnded(entry));
  const needed = new Set([
    ...owedWatchers(summary),
    ...live.flatMap(({ entry }) => [entry.unless, awaitedBy(entry).watcher]),
  ]);
  return registry.slots.filter(({ entry, id }) => {
    const endedAt =
      changes.get(id) ??
      timeIfValid(entry.status === 'expired' ? entry.expires_at : entry.last_checked_at) ??
      timeIfValid(entry.created_at) ??
      0;
    // After a crash, the entry's key may be the only sign that its mail has had a watcher.
    const key = String(entry.key);
    if (key.startsWith(FOLLOW_UP_KEY) && !summary.followed.has(key)) return false;
    return hasEnded(entry) && !needed.has(id) && endedAt <= before;
  });
}

function summaryWithout(packed: PackedSummary, forgotten: ReadonlySet<string>): PackedSummary {
  const summary = unpack(packed) as JournalSummary;
  for (const id of forgotten) summary.revisions.delete(id);
  for (const events of [summary.openEvents, summary.toRemind, summary.answerable])
    for (const [id, { event }] of events) if (forgotten.has(ownerOf(event) ?? '')) events.delete(id);
  return pack(summary);
}

/** Yields the journal's lines, except those about the `forgotten` watchers and those whose numbers are in `spent`. */
function* linesWithout(
  home: Home,
  forgotten: ReadonlySet<string>,
  spent: ReadonlySet<number>,
): Generator<string> {
  const events = new Set<string>();
  const remainder = (record: JournalRecord): JournalRecord | undefined => {
    if (record.type === 'restored') return { ...record, summary: summaryWithout(record.summary, forgotten) };
    if ('watcher' in record && forgotten.has(record.watcher ?? '')) {
      if (record.type === 'event') events.add(record.event.id);
      return undefined;
    }
    if ('event' in record && events.has(record.event.reminder?.event ?? record.event.id)) {
      events.add(record.event.id);
      return undefined;
    }
    if (!('events' in record) || !record.events.some((id) => events.has(id))) return record;
    const others = record.events.filter((id) => !events.has(id));
    return others.length > 0 ? { ...record, events: others } : undefined;
  };
  let line = 0;
  for (const { text, record } of allLines(home.files.journal)) {
    if (spent.has(line++)) continue;
    const kept = record && remainder(record);
    if (kept === record) yield `${text}\n`;
    else if (kept) yield `${JSON.stringify(kept)}\n`;
  }
}

/** Removes watchers that ended at least `age` ago and have nothing owed, with their history. Returns their ids. */
export async function prune(home: Home, age: number): Promise<string[]> {
  const state = new State(home);
  await releaseEnded(home, state.read().slots);
  const before = home.world.now() - age;

  // The registry is changed before the journal. A kill in between leaves only history, which the next prune removes.
  const removed = await state.change((registry) => {
    const slots = prunable(registry, state.journal.summary, lastChanges(home), before);
    rememberEnded(home, slots);
    registry.remove(slots);
    return slots;
  });
  for (const { entry } of removed) kindOf(entry)?.removeFiles?.(entry.config ?? {}, home);

  await withStateLock(home, () => {
    const fresh = new State(home);
    fresh.journal.catchUpAndMend();
    // The checkpoint is about to be removed, and may hold the only record of a retry.
    fresh.journal.append([...fresh.journal.summary.retrying.values()]);
    const kept = new Set([...fresh.read().slots.map(({ id }) => id), ...owedWatchers(fresh.journal.summary)]);
    const isWatched = (id: string) =>
      fresh.journal.summary.revisions.get(id)?.watched && !fresh.journal.summary.revisions.get(id)?.gone;
    const forgotten = new Set(
      [...lastChanges(home)].flatMap(([id, at]) =>
        at <= before && !kept.has(id) && !isWatched(id) ? [id] : [],
      ),
    );
    const spent = spentLines(home, fresh.journal.summary, before);
    const revisions = [...fresh.journal.summary.revisions.values()].filter(({ key }) => !forgotten.has(key));
    removeTextsExcept(home, [
      ...fresh.latest.slots.map(({ entry }) => stateOf(entry)),
      ...revisions.map((each) => each.state),
    ]);
    if (forgotten.size + spent.size === 0) return;
    saving(home.files.journal, () => {
      fs.rmSync(home.files.checkpoint, { force: true });
      home.world.disk.replace(home.files.journal, linesWithout(home, forgotten, spent));
    });
  });
  return removed.map(({ id }) => id);
}
