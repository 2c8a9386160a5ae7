import { timeIfValid } from '../core/time.js';
import { fingerprint, hasEnded } from '../core/watcher.js';
import type { Mark } from '../store/journal-records.js';
import type { Journal } from '../store/journal.js';
import type { Standing } from '../store/standing.js';
import { armAnew, bornOf, type Draft, freshen, markOf, type Slot, stateOf } from './draft.js';

/**
 * This copy of the entry is older than the journal: we crashed between the two, or a backup or an editor's
 * buffer was saved over it. What happened stands, and so does what the person changed in their copy.
 */
function bringUpToDate({ entry }: Slot, mark: Mark, draft: Draft): void {
  const own = stateOf(entry);
  const { ended } = mark.state;
  const [ownExpiry = 0, markedExpiry = 0] = [entry.expires_at, mark.expires_at].map(timeIfValid);
  const endedByHand = hasEnded(entry) && entry.status !== own?.ended;
  const asksSomethingElse = ended === 'triggered' && fingerprint(entry) !== (own?.def ?? mark.state.def);
  const extendedByHand = ended === 'expired' && ownExpiry > Math.max(markedExpiry, draft.now);

  if (!endedByHand) entry.status = asksSomethingElse || extendedByHand ? 'active' : (ended ?? 'active');
  if (markedExpiry > ownExpiry) entry.expires_at = mark.expires_at;
  if (mark.armed_at) entry.armed_at = mark.armed_at;
  entry._state = structuredClone(mark.state);
  freshen(entry);
  draft.changed = true;
}

function noteEditsByHand(slot: Slot, draft: Draft): void {
  const { entry, watcher } = slot;
  const state = stateOf(entry);
  if (!state) return;
  if (hasEnded(entry) && entry.status !== state.ended) {
    draft.record(slot, entry.status === 'cancelled' ? 'cancelled' : 'noted', 'by hand');
  }
  if (!watcher) return;
  const redefined = state.def !== undefined && state.def !== fingerprint(entry);
  if (!redefined && !state.ended) return;
  if (state.ended === 'expired' && !redefined) freshen(entry);
  // Armed as of the edit, not of this sweep: what happened in between counts.
  else armAnew(entry, Math.min(draft.now, Math.max(draft.file.savedAt, watcher.lastCheckedAt ?? 0)));
  draft.record(slot, 'rearmed', 'by hand');
}

function noteVanished(draft: Draft, { marks }: Standing): void {
  for (const mark of marks.values()) {
    if (!mark.watched || mark.gone || draft.find(mark.key)) continue;
    const trouble = {
      key: `vanished:${mark.key}:${draft.now}`,
      category: 'vanished',
      detail: 'It is gone from the registry, but was never cancelled. Nothing is watching for it.',
      fix: 'If an old copy of the file was saved over it, add it again; `watchers history ID --json` has its entry.',
      watcher: { id: mark.key, ...mark.watched, linked_loop: null },
    };
    draft.records.push(
      { type: 'remark', trouble },
      { type: 'vanished', watcher: mark.key, mark: { ...mark, gone: true } },
    );
  }
}

/** Entries that could be watchers whose marks were shed, come back with a restored backup. */
function unaccounted(draft: Draft, { marks, shedUpTo }: Standing): Slot[] {
  return shedUpTo < 0
    ? []
    : draft.slots.filter(
        ({ entry, key }) => !hasEnded(entry) && !marks.has(key) && bornOf(entry) <= shedUpTo,
      );
}

/** Makes a registry that was just read agree with the journal, and validates its entries. */
export function reconcile(draft: Draft, journal: Journal): void {
  const { unmarked } = journal.standing;
  if (unaccounted(draft, journal.standing).some(({ key, entry }) => unmarked.get(key) !== bornOf(entry)))
    journal.replay();

  for (const slot of draft.slots) {
    const found = journal.standing.marks.get(slot.key);
    const mark = found?.born === (found && bornOf(slot.entry)) ? found : undefined;
    const ahead = (stateOf(slot.entry)?.rev ?? 0) - (mark?.state.rev ?? 0);
    if (mark && ahead < 0) bringUpToDate(slot, mark, draft);
    // A command saves the registry first. If it was killed before it reached the journal, we finish for it.
    else if (ahead > 0) draft.records.push({ type: 'noted', watcher: slot.id, mark: markOf(slot) });
    if (mark?.gone)
      draft.records.push({
        type: 'noted',
        watcher: slot.id,
        mark: markOf(slot),
        reason: 'back in the registry',
      });
    draft.validate(slot);
    noteEditsByHand(slot, draft);
  }
  noteVanished(draft, journal.standing);
}

/** Drops the marks of watchers that left the registry, so that the checkpoint does not grow with the years. */
export function shedMarks(draft: Draft, standing: Standing): void {
  for (const [key, mark] of standing.marks) {
    if (draft.find(key) || (mark.watched && !mark.gone)) continue;
    standing.marks.delete(key);
    standing.shedUpTo = Math.max(standing.shedUpTo, mark.born);
  }
  standing.unmarked = new Map(unaccounted(draft, standing).map(({ key, entry }) => [key, bornOf(entry)]));
}
