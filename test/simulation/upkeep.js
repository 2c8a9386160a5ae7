// Both simulations undo actions and compact the journal through this file.
import assert from 'node:assert/strict';
import { perform } from '../../src/actions/perform.js';
import { UserError } from '../../src/core/errors.js';
import { State } from '../../src/engine/registry/state.js';
import { compact } from '../../src/store/compaction.js';
import { journalIndex } from '../../src/store/journal-index.js';
import { withStateLock } from '../../src/store/lock.js';
import { Crash } from './world.js';

/** Compacts what is older than `age`, and returns whether the journal became smaller. */
export async function compactJournal(home, age, savesCheckpoint) {
  const state = new State(home);
  const formerSize = await withStateLock(home, () => {
    state.journal.catchUpAndMend();
    const { size } = state.journal;
    compact(home, state.journal, home.world.now() - age);
    return size;
  });
  if (savesCheckpoint) state.checkpoint(undefined);
  return state.journal.size < formerSize;
}

export const lastActionId = (home) => [...journalIndex(home).actions.keys()].at(-1);

/** Undoes an action, and asks again after a crash, as a user would. Returns the reason if the undo is refused. */
export async function undoDespiteCrash(home, world, id, crashAt = Infinity) {
  const attempt = () =>
    perform(home, 'undo', { id }).then(
      () => undefined,
      (error) => {
        assert(error instanceof UserError || error instanceof Crash, error);
        return error.message;
      },
    );
  world.crashAfter(crashAt);
  const first = await attempt();
  const { crashed } = world;
  world.crashAfter(Infinity);
  if (!crashed) return { refusal: first, crashed };
  const second = await attempt();
  return { refusal: second?.includes('undone already') ? undefined : second, crashed };
}
