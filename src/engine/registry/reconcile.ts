import { type Instant, stamp, timeIfValid } from '../../core/time.js';
import { hasEnded } from '../../core/watcher.js';
import type { Revision } from '../../store/journal-records.js';
import type { Journal } from '../../store/journal.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { armAnew, createdAtOf, freshen, type LooseEntry, stateOf } from './entry.js';
import { asksTheSame, fingerprint, hasTuning } from './fingerprint.js';
import {
  noteLedgerLosses,
  noteLostEvent,
  noteMissingRegistry,
  noteUndoneEdits,
  noteVanished,
} from './losses.js';
import { type Registry, revisionOf, type Slot } from './registry.js';
import { derivedId, tidied } from './tidy.js';

/**
 * This copy of the entry is older than the journal: we crashed between the two, or a backup or an editor's
 * buffer was saved over it. What happened stands, and so does what the person changed in their copy.
 */
function bringUpToDate(entry: LooseEntry, revision: Revision, now: Instant): void {
  const own = stateOf(entry);
  const { ended } = revision.state;
  const [ownExpiry = 0, journalledExpiry = 0] = [entry.expires_at, revision.expires_at].map(timeIfValid);
  const endedByHand = hasEnded(entry) && entry.status !== own?.ended;
  const asksSomethingElse = ended === 'triggered' && !asksTheSame(entry, own?.def ?? revision.state.def);
  const extendedByHand = ended === 'expired' && ownExpiry > Math.max(journalledExpiry, now);

  if (!endedByHand) entry.status = asksSomethingElse || extendedByHand ? 'active' : (ended ?? 'active');
  if (journalledExpiry > ownExpiry) entry.expires_at = revision.expires_at;
  if (revision.armed_at) entry.armed_at = revision.armed_at;
  entry._state = structuredClone(revision.state);
  freshen(entry);
}

function noteEditsByHand(slot: Slot, registry: Registry): void {
  const { entry, watcher } = slot;
  const state = stateOf(entry);
  if (!state) return;
  if (hasEnded(entry) && entry.status !== state.ended) {
    registry.change(slot, entry.status === 'cancelled' ? 'cancelled' : 'noted', () => {}, 'by hand');
  }
  if (!watcher) return;
  const redefined = state.def !== undefined && !asksTheSame(entry, state.def);
  if (!redefined && state.def !== undefined && hasTuning(entry) && state.def !== fingerprint(entry))
    registry.touch(slot, () => (state.def = fingerprint(entry)));
  if (!redefined && !state.ended) return;
  // Armed as of the edit, not of this sweep: what happened in between counts.
  const editedAt = Math.min(registry.now, Math.max(registry.savedAt, watcher.lastCheckedAt ?? 0));
  const carriesOn = state.ended === 'expired' && !redefined;
  registry.change(slot, 'rearmed', carriesOn ? freshen : (each) => armAnew(each, editedAt), 'by hand');
}

/** Entries that may have come back with a restored backup, after we forgot their revisions. */
function unaccounted(registry: Registry, { revisions, forgottenUpTo }: JournalSummary): Slot[] {
  return forgottenUpTo < 0
    ? []
    : registry.slots.filter(
        ({ entry, key }) => !hasEnded(entry) && !revisions.has(key) && createdAtOf(entry) <= forgottenUpTo,
      );
}

/** The entry with all filled in and respelled that can mean only one thing. */
function readableForm({ entry }: Slot, registry: Registry, { revisions }: JournalSummary): LooseEntry {
  const tidy: LooseEntry = tidied(entry);
  if (!tidy.id) {
    const base = derivedId(tidy);
    tidy.id = base;
    for (let copy = 2; registry.find(tidy.id); copy++) tidy.id = `${base}-${copy}`;
  }
  if (!tidy.created_at) {
    // A stale copy of the file lacks the time that we filled in, and is still the same watcher.
    const known = revisions.get(tidy.id);
    const isSame = known !== undefined && known.expires_at === tidy.expires_at;
    tidy.created_at = stamp(isSame ? known.born : Math.min(registry.savedAt, registry.now));
  }
  return tidy;
}

/** Makes a registry that was just read agree with the journal, and validates its entries. */
export function reconcile(registry: Registry, journal: Journal): void {
  for (const slot of registry.slots) {
    registry.validate(slot);
    if (slot.problem === undefined) continue;
    registry.mend(slot, readableForm(slot, registry, journal.summary));
    registry.validate(slot);
  }
  const { withoutRevision } = journal.summary;
  if (
    unaccounted(registry, journal.summary).some(
      ({ key, entry }) => withoutRevision.get(key) !== createdAtOf(entry),
    )
  )
    journal.replay();

  for (const slot of registry.slots) {
    const found = journal.summary.revisions.get(slot.key);
    const revision = found?.born === (found && createdAtOf(slot.entry)) ? found : undefined;
    const ahead = (stateOf(slot.entry)?.rev ?? 0) - (revision?.state.rev ?? 0);
    if (revision && ahead < 0) {
      noteUndoneEdits(slot, revision, registry);
      registry.touch(slot, (entry) => bringUpToDate(entry, revision, registry.now));
    }
    if (ahead > 0) noteLostEvent(slot, revision, registry);
    // A command saves the registry first. If it was killed before it reached the journal, we finish for it.
    if (ahead > 0) registry.journal({ type: 'noted', watcher: slot.id, mark: revisionOf(slot) });
    if (revision?.gone)
      registry.journal({
        type: 'noted',
        watcher: slot.id,
        mark: revisionOf(slot),
        reason: 'back in the registry',
      });
    if (revision && ahead < 0) registry.validate(slot);
    noteEditsByHand(slot, registry);
  }
  noteMissingRegistry(registry);
  noteLedgerLosses(registry);
  noteVanished(registry, journal.summary);
}

/** Drops the revisions of watchers that left the registry, so that the checkpoint does not grow with the years. */
export function forgetRemovedWatchers(registry: Registry, summary: JournalSummary): void {
  for (const [key, revision] of summary.revisions) {
    if (registry.find(key) || (revision.watched && !revision.gone)) continue;
    summary.revisions.delete(key);
    summary.forgottenUpTo = Math.max(summary.forgottenUpTo, revision.born);
  }
  summary.withoutRevision = new Map(
    unaccounted(registry, summary).map(({ key, entry }) => [key, createdAtOf(entry)]),
  );
}
