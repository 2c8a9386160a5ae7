// This file detects watchers, events, edits and loops that have vanished from the home although nobody ended them.
import fs from 'node:fs';
import { digest } from '../../core/ids.js';
import { MAX_REGISTRY_BYTES } from '../../core/limits.js';
import { endOf, hasEnded, storedLife } from '../../core/phase.js';
import { count, quoted } from '../../core/text.js';
import { isObject } from '../../core/values.js';
import { readCacheValue } from '../../system/cache-file.js';
import { reportOnce, type Revision } from '../../store/journal-records.js';
import type { JournalSummary } from '../../store/journal-summary.js';
import { lossesOfLedger, type LedgerLoss } from '../../store/ledger.js';
import { signatureOf } from '../../system/disk.js';
import { stateOf } from './entry.js';
import { identityOf, type Registry, type Slot } from './registry.js';

const MOST_NAMED = 10;

export function noteVanished(registry: Registry, { revisions }: JournalSummary): void {
  for (const revision of revisions.values()) {
    if (!revision.watched || revision.gone || registry.find(revision.key)) continue;
    const problem = {
      key: `vanished:${revision.key}:${registry.now}`,
      category: 'vanished',
      detail: 'It is gone from the registry, but was never cancelled. Nothing is watching for it.',
      fix: 'If an old copy of the file was saved over it, add it again; `watchers history ID --json` has its entry.',
      watcher: { id: revision.key, ...revision.watched, linked_loop: null },
    };
    registry.journal(reportOnce(problem), {
      type: 'vanished',
      watcher: revision.key,
      mark: { ...revision, gone: true },
    });
  }
}

/**
 * Reports an event that the journal has lost. Events are journalled before the registry is saved, so a registry
 * that knows of more events shows a loss.
 */
export function noteLostEvent(slot: Slot, revision: Revision | undefined, registry: Registry): void {
  const [own, journalled] = [storedLife(slot.entry), storedLife({ _state: revision?.state })];
  const { fired } = own;
  const hasExpired = endOf(own) === 'expired' && endOf(journalled) !== 'expired';
  if (fired <= journalled.fired && !hasExpired) return;
  registry.journal(
    reportOnce({
      key: `lost-event:${slot.id}:${fired}`,
      category: 'journal',
      detail: `It ${hasExpired ? 'expired' : 'fired'}, but the journal has lost the record of that, so its message may not have been sent.`,
      fix: 'Read its next action with: watchers show ID',
      watcher: identityOf(slot),
    }),
  );
}

/**
 * Reports the edits that were undone when an old copy of the entry was restored. The copy stands, since the
 * user may have meant to restore it.
 */
export function noteUndoneEdits(slot: Slot, { state }: Revision, registry: Registry): void {
  const rev = stateOf(slot.entry)?.rev ?? 0;
  const keys = Object.entries(state.edited ?? {}).flatMap(([key, editedIn]) => (editedIn > rev ? key : []));
  if (keys.length === 0 || endOf(storedLife({ _state: state })) || hasEnded(slot.entry)) return;
  registry.journal(
    reportOnce({
      key: `undone:${slot.id}:${state.rev}`,
      category: 'vanished',
      detail: `An old copy of the registry was saved over it, from before the change of: ${keys.join(', ')}.`,
      fix: 'Unless you meant that, edit it again; `watchers history ID --json` has the entry as you left it.',
      watcher: identityOf(slot),
    }),
  );
}

/**
 * Finds a free name for the copy of a lost file. An earlier copy is never overwritten, since that loss may not
 * have been repaired yet.
 */
function unusedName(file: string): string {
  for (let number = 1; ; number++) {
    const name = file.replace(/\.json$/, number === 1 ? '.lost.json' : `.lost-${number}.json`);
    if (!fs.lstatSync(name, { throwIfNoEntry: false })) return name;
  }
}

/** Reports a loss, and moves the last good copy aside, where the next save cannot replace it. */
function noteLoss(registry: Registry, file: string, copy: string, detail: string): void {
  const aside = unusedName(file);
  registry.setAside(copy, aside, {
    key: `missing:${digest(signatureOf(copy))}`,
    category: 'vanished',
    detail,
    fix: `Unless you meant that, take what is missing from its last good copy: ${aside}`,
  });
}

/**
 * Reports a missing registry if its last good copy had active watchers. Otherwise a missing registry just
 * counts as empty.
 */
export function noteMissingRegistry(registry: Registry): void {
  const { registry: file, lastGoodRegistry: copy } = registry.home.files;
  if (fs.lstatSync(file, { throwIfNoEntry: false })) return;
  const saved = readCacheValue(copy, MAX_REGISTRY_BYTES);
  const lost = Array.isArray(saved) ? saved.filter((entry) => isObject(entry) && !hasEnded(entry)).length : 0;
  if (lost > 0)
    noteLoss(registry, file, copy, `${file} is gone, and with it ${count(lost, 'active watcher')}.`);
}

export function noteLedgerLosses(registry: Registry): void {
  const { ledger: file, lastGoodLedger: copy } = registry.home.files;
  const losses = lossesOfLedger(registry.home);
  const sentence = (lost: LedgerLoss['lost'], how: string) => {
    const titles = losses.flatMap((loss) => (loss.lost === lost ? loss.title : []));
    const named =
      titles.slice(0, MOST_NAMED).map(quoted).join(', ') + (titles.length > MOST_NAMED ? ', …' : '');
    return titles.length > 0 ? [`${file} ${how} ${count(titles.length, 'open loop')}: ${named}.`] : [];
  };
  if (losses.length === 0) return;
  const detail = [
    ...sentence('loop', fs.existsSync(file) ? 'has lost' : 'is gone, and with it'),
    ...sentence('date', 'has lost a change to the dates of'),
  ];
  noteLoss(registry, file, copy, detail.join(' '));
}
