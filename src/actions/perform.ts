import { UserError } from '../core/errors.js';
import { randomId } from '../core/ids.js';
import type { NewEvent } from '../core/message.js';
import { State } from '../engine/registry/state.js';
import type { Transaction } from '../engine/registry/transaction.js';
import type { Home } from '../home/home.js';
import { recheckJob, stopEndedJobs } from '../kinds/job.js';
import { journalIndex } from '../store/journal-index.js';
import type { ActionRecord } from '../store/journal-records.js';
import { signatureOf } from '../system/disk.js';
import { Outdated, type Action, type Commit } from './action.js';
import { updateAhead } from './ahead.js';
import { actions, type ActionName, type InputOf, type ResultOf } from './table.js';
import { imagesOf, sourceOf } from './undo.js';

const ATTEMPTS = 5;

/** The record of an action. An action that has an id, or changes two files, is journalled first and can be finished from its record. */
function recordOf(transaction: Transaction, isUndoable: boolean): Pick<ActionRecord, 'images' | 'undoable'> {
  const { home, opened: registry, changedLoops: loops } = transaction;
  const hasEntries = Boolean(registry?.formers?.size);
  const hasId = home.caller?.ids !== undefined;
  // An undo that died after saving its file could not be asked for again, and the reminders would stay lost.
  const isJournalledFirst = hasId || transaction.undoes !== undefined || (hasEntries && loops.length > 0);
  if (!isUndoable && !isJournalledFirst) return {};
  const over = {
    registry: hasEntries ? registry?.signature : undefined,
    ledger: loops.length > 0 ? signatureOf(home.files.ledger) : undefined,
  };
  return {
    undoable: isUndoable || undefined,
    images: { ...imagesOf(transaction, isUndoable), ...(isJournalledFirst && { over }) },
  };
}

/**
 * Takes an action, in one transaction. The same id again changes nothing, and gives the first result. `answer`
 * makes the message that tells a person on a phone what was done, which is saved together with the action.
 */
export async function perform<Name extends ActionName>(
  home: Home,
  name: Name,
  input: InputOf<Name>,
  answer?: (result: ResultOf<Name>) => NewEvent | undefined,
): Promise<ResultOf<Name>> {
  const action = actions[name] as Action<InputOf<Name>, ResultOf<Name>>;
  const { ids, buttons } = home.caller ?? {};
  const earlier = () => ids && journalIndex(home).actions.get(ids[0] ?? '');
  const state = new State(home);
  const later: (() => unknown)[] = [];

  function commit(change: Commit<ResultOf<Name>>, transaction: Transaction): ResultOf<Name> {
    const first = earlier();
    if (first) return first.result as ResultOf<Name>;
    later.length = 0;
    const result = change(transaction, (work) => later.push(work));
    const { changes, changedLoops, opened: registry } = transaction;
    const hasChanged = changes.length + changedLoops.length > 0 && name !== 'answer';
    if (!hasChanged && !ids) return result;
    const record = recordOf(transaction, hasChanged && Boolean(action.isUndoable?.(input)));
    const message = answer?.(result);
    if (message) transaction.raise(message);
    transaction.journal({
      type: 'action',
      action: name,
      ids: ids ?? [randomId('a', 8)],
      source: sourceOf(home),
      text: hasChanged ? action.words(result) : undefined,
      result: ids && result,
      buttons,
      undoes: transaction.undoes,
      ...record,
    });
    const revised = [...(registry?.formers ?? [])].flatMap(
      ([key, former]) => (former && registry?.find(key)) || [],
    );
    const hasDates =
      changedLoops.length > 0 ||
      [...(registry?.formers?.keys() ?? [])].some(
        (key) => registry?.find(key)?.entry.kind === 'date_reached',
      );
    // A sweep that acts on a tap brings the servers up to date at its end.
    if (
      hasChanged &&
      (hasDates || ['pause', 'resume', 'undo', 'cancel', 'ack', 'snooze'].includes(name)) &&
      !sourceOf(home).startsWith('channel ')
    )
      later.push(() => updateAhead(state, 'keep'));
    later.unshift(
      () => stopEndedJobs(home, revised),
      () => revised.forEach(({ entry }) => recheckJob(entry, home)),
    );
    return result;
  }

  for (let attempt = 1; ; attempt++) {
    try {
      // `prepare` reads the ledger's file without the lock, and must not decide by an old one.
      state.journal.catchUp();
      if (state.isLedgerBehind) await state.transact(() => {});
      const first = earlier();
      if (first) return first.result as ResultOf<Name>;
      const prepared = await action.prepare(state, input);
      if (typeof prepared !== 'function' && !ids) return prepared;
      const change = (typeof prepared === 'function' ? prepared : () => prepared) as Commit<ResultOf<Name>>;
      const result = await state.transact((transaction) => commit(change, transaction));
      for (const work of later) await work();
      return result;
    } catch (error) {
      // A request with the same id may have been carried out meanwhile, and have made this one impossible.
      const isRepeat = error instanceof UserError && later.length === 0 && earlier();
      if (!(error instanceof Outdated) && !isRepeat) throw error;
      if (attempt === ATTEMPTS)
        throw new UserError('Nothing was changed, since the watchers kept changing meanwhile. Try again.');
    }
  }
}
