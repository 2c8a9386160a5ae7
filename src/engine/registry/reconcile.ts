import { endOf, hasEnded, storedLife } from '../../core/phase.js';
import { stamp } from '../../core/time.js';
import { reportOnce, type Change } from '../../store/journal-records.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import type { Journal } from '../../store/journal.js';
import { retired } from '../lifecycle/answers.js';
import { subjectOf } from '../lifecycle/rules.js';
import { step, type Input } from '../lifecycle/step.js';
import { createdAtOf, stateOf, type LooseEntry } from './entry.js';
import { asksAnother } from './fingerprint.js';
import {
  noteLedgerLosses,
  noteLostEvent,
  noteMissingRegistry,
  noteUndoneEdits,
  noteVanished,
} from './losses.js';
import { identityOf, revisionOf, type Registry, type Slot } from './registry.js';
import { derivedId, tidied } from './tidy.js';

function stepped(slot: Slot, input: Input, { home, now }: Registry): LooseEntry {
  return step(subjectOf(slot, home.settings), input, now).entry;
}

/** The type of change to journal, if the entry was edited by hand in a way that affects its lifecycle. */
function editByHand({ entry, watcher }: Slot, { home }: Registry): Change | undefined {
  const life = storedLife(entry);
  if (hasEnded(entry))
    return entry.status === endOf(life) ? undefined : entry.status === 'cancelled' ? 'cancelled' : 'noted';
  if (!watcher) return undefined;
  if (endOf(life) || asksAnother(entry)) return 'rearmed';
  const hasNewDeadline = life.deadline !== undefined && life.deadline.at !== watcher.lateAt;
  const isRetired =
    life.fired > 0 && retired(life, subjectOf({ entry, watcher }, home.settings).rules) !== life;
  return hasNewDeadline || isRetired ? 'edited' : undefined;
}

function noteEditByHand(slot: Slot, registry: Registry): void {
  const change = stateOf(slot.entry) && editByHand(slot, registry);
  if (!change) return;
  // The watcher is armed as of the edit rather than this sweep, so that what happened in between counts.
  const at = Math.min(registry.now, Math.max(registry.savedAt, slot.watcher?.lastCheckedAt ?? 0));
  registry.change(slot, change, stepped(slot, { type: 'edited', at }, registry), 'by hand');
  if (change !== 'edited' || !hasEnded(slot.entry)) return;
  registry.journal(
    reportOnce({
      key: `retired:${slot.id}:${registry.now}`,
      category: 'ended',
      detail: 'It was edited by hand, has fired as often as it now may, and is no longer watched.',
      fix: 'Unless you meant that: watchers renew ID',
      watcher: identityOf(slot),
    }),
  );
}

/**
 * Finds the entries that may have come back with a restored backup, after their revisions were dropped from the
 * summary.
 */
function unaccounted(registry: Registry, { revisions, forgottenUpTo }: JournalSummary): Slot[] {
  return forgottenUpTo < 0
    ? []
    : registry.slots.filter(
        ({ entry, key }) => !hasEnded(entry) && !revisions.has(key) && createdAtOf(entry) <= forgottenUpTo,
      );
}

/** A copy of the entry with missing fields filled in and spellings corrected, wherever the meaning is unambiguous. */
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
      registry.update(slot, stepped(slot, { type: 'caught up', revision }, registry));
    }
    if (ahead > 0) noteLostEvent(slot, revision, registry);
    // A command saves the registry before the journal. If the command was killed in between, its revision is
    // journalled here.
    if (ahead > 0) registry.journal({ type: 'noted', watcher: slot.id, mark: revisionOf(slot) });
    if (revision?.gone)
      registry.journal({
        type: 'noted',
        watcher: slot.id,
        mark: revisionOf(slot),
        reason: 'back in the registry',
      });
    if (revision && ahead < 0) registry.validate(slot);
    noteEditByHand(slot, registry);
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
