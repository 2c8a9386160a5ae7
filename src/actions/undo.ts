// These operations also return the means to take back what they did.
import { UserError } from '../core/errors.js';
import type { Loop } from '../core/loop.js';
import { quoted } from '../core/text.js';
import { subjectOf } from '../engine/lifecycle/rules.js';
import { step } from '../engine/lifecycle/step.js';
import type { LooseEntry } from '../engine/registry/entry.js';
import { State } from '../engine/registry/state.js';
import { kindOf } from '../kinds/table.js';
import type { Home } from '../home/home.js';
import { changeLedger, readLedger } from '../store/ledger.js';
import { undoAck } from './events/ack.js';
import { unacknowledged } from '../views/unacknowledged.js';
import { showLoop, updateLoop } from './loops/loops.js';
import { cancel } from './watchers/cancel.js';
import { edit } from './watchers/edit.js';
import { ignore } from './watchers/ignore.js';
import { activeByKey, scopedKey } from './watchers/keys.js';
import { show } from '../views/list.js';

/** Takes an action back, and returns a warning for each part that stays as it is. */
export type Undo = (home: Home) => Promise<string[]>;

/** Brings cancelled watchers back, each as it was before its cancel. */
function restore(home: Home, formers: readonly LooseEntry[]): Promise<string[]> {
  return new State(home).change((registry) =>
    formers.flatMap((former) => {
      const slot = registry.find(String(former.id));
      const stays = (why: string) => `${quoted(former.title)} stays cancelled, since ${why}.`;
      if (!slot) return stays('it has been pruned');
      if (slot.entry.status !== 'cancelled') return [];
      if (kindOf(former)?.whyNotRenewable) return stays('its command was stopped');
      if (former.key && activeByKey(registry).has(scopedKey(former)))
        return stays('another watcher has its key now');
      const { entry } = step(subjectOf(slot, home.settings), { type: 'restored', former }, registry.now);
      registry.change(slot, 'renewed', entry, 'the cancel was undone');
      return [];
    }),
  );
}

function entriesIn(state: State): (ids: readonly string[]) => LooseEntry[] {
  const registry = state.read();
  return (ids) => ids.flatMap((id) => registry.find(id)?.entry ?? []);
}

/** A job's command is stopped for good, so its cancel cannot be undone. */
export async function cancelWithUndo(home: Home, name: string) {
  const before = entriesIn(new State(home));
  const result = await cancel(home, name);
  const formers = before([result.id]);
  const canUndo = result.cancelled && !kindOf(result.entry)?.whyNotRenewable;
  return { ...result, undo: canUndo ? (((later) => restore(later, formers)) satisfies Undo) : undefined };
}

function reopen(home: Home, before: Loop, after: Loop, completed: unknown): Promise<void> {
  return changeLedger(home, ({ loops }) => {
    const loop = loops.find(({ id }) => id === before.id);
    if (loop?.status !== after.status || loop.due !== after.due)
      throw new UserError(`${quoted(before.title)} has been changed since, so nothing was undone.`);
    const { status, due, repeat_from: from, last_completed_at: completedAt } = before;
    const notes = loop.notes.filter(({ occurrence }) => !completed || occurrence !== completed);
    Object.assign(loop, { status, due, repeat_from: from, last_completed_at: completedAt, notes });
  });
}

/** Completes or ends a loop. Undoing that also brings back the watchers that it cancelled, and its notices. */
export async function closeLoopWithUndo(
  home: Home,
  name: string,
  end: 'completed' | 'cancelled',
  occurrence?: string,
) {
  const { id, status } = showLoop(home, name);
  const state = new State(home);
  const stored = () => readLedger(home).loops.find((loop) => loop.id === id) as Loop;
  const [before, entriesBefore] = [stored(), entriesIn(state)];
  const notices = unacknowledged(home, state.journal.summary).filter(({ loop }) => loop?.id === id);
  const result = await updateLoop(home, id, { status: end, occurrence }, { needsOccurrence: true });
  const [after, formers] = [stored(), entriesBefore(result.cancelled)];
  const undo: Undo = async (later) => {
    await reopen(later, before, after, result.completed);
    // A notice that was dropped unsent has no acknowledgement to take back.
    for (const notice of notices)
      await undoAck(later, [notice.id]).catch((error: unknown) => {
        if (!(error instanceof UserError && error.field === 'id')) throw error;
      });
    return restore(later, formers);
  };
  const wasOpen = status === 'open' && result.completed !== null;
  return { ...result, undo: wasOpen ? undo : undefined };
}

/** Ignores a change. Undoing that forgets the lines that were learnt, and the watcher goes on. */
export async function ignoreWithUndo(home: Home, name: string) {
  const result = await ignore(home, name);
  const { entry, learnt } = result;
  const undo: Undo = async (later) => {
    const noise = ((show(later, entry.id).entry.config.noise ?? []) as string[]).filter(
      (line) => !learnt.includes(line),
    );
    await edit(later, entry.id, noise.length > 0 ? { config: { noise } } : { unset: ['noise'] });
    return [];
  };
  return { ...result, undo: learnt.length > 0 ? undo : undefined };
}
