import { rememberEnded } from '../actions/apply/holders.js';
import { ownerOf } from '../core/message.js';
import { hasEnded } from '../core/phase.js';
import { timeIfValid, type Instant } from '../core/time.js';
import { stateOf } from '../engine/registry/entry.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { removeJobFiles, stopEndedJobs } from '../kinds/job.js';
import { awaitedBy } from '../kinds/table.js';
import { compact } from '../store/compaction.js';
import { allRecords } from '../store/journal-file.js';
import {
  FOLLOW_UP_KEY,
  type Images,
  type JournalRecord,
  type PackedSummary,
} from '../store/journal-records.js';
import { pack, unpack, type JournalSummary } from '../store/journal-summary.js';
import { removeTextsExcept } from '../store/kept-texts.js';
import { withStateLock } from '../store/lock.js';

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

/** Makes the function that gives what stays of a record once these watchers are forgotten. */
function without(forgotten: ReadonlySet<string>): (record: JournalRecord) => JournalRecord | undefined {
  const events = new Set<string>();
  const isAbout = (images: Images | undefined) => images?.entries.some(({ id }) => forgotten.has(id));
  return (record) => {
    // An action's id stays, so that its request is never carried out again.
    if (record.type === 'action' && isAbout(record.images))
      return { ...record, images: undefined, result: undefined };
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
}

/** Removes watchers that ended at least `age` ago and have nothing owed, with their history. Returns their ids. */
export async function prune(home: Home, age: number): Promise<string[]> {
  const state = new State(home);
  await stopEndedJobs(home, state.read().slots);
  const before = home.world.now() - age;

  // The registry is changed before the journal. A kill in between leaves only history, which the next prune removes.
  const removed = await state.change((registry) => {
    const slots = prunable(registry, state.journal.summary, lastChanges(home), before);
    rememberEnded(home, slots);
    registry.remove(slots);
    return slots;
  });
  for (const { entry } of removed) removeJobFiles(entry, home);

  await withStateLock(home, () => {
    const fresh = new State(home);
    fresh.journal.catchUpAndMend();
    const kept = new Set([...fresh.read().slots.map(({ id }) => id), ...owedWatchers(fresh.journal.summary)]);
    const isWatched = (id: string) =>
      fresh.journal.summary.revisions.get(id)?.watched && !fresh.journal.summary.revisions.get(id)?.gone;
    const forgotten = new Set(
      [...lastChanges(home)].flatMap(([id, at]) =>
        at <= before && !kept.has(id) && !isWatched(id) ? [id] : [],
      ),
    );
    const revisions = [...fresh.journal.summary.revisions.values()].filter(({ key }) => !forgotten.has(key));
    removeTextsExcept(home, [
      ...fresh.latest.slots.map(({ entry }) => stateOf(entry)),
      ...revisions.map((each) => each.state),
    ]);
    compact(home, fresh.journal, before, without(forgotten));
  });
  return removed.map(({ id }) => id);
}
