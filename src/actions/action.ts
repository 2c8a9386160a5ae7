import { cut, oneLine } from '../core/text.js';
import { textOr } from '../core/watcher.js';
import type { State } from '../engine/registry/state.js';
import type { Transaction } from '../engine/registry/transaction.js';

/**
 * Makes an action's changes, under the state lock. What must wait until the changes are saved, such as a send,
 * goes to `afterwards`.
 */
export type Commit<Result> = (transaction: Transaction, afterwards: (work: () => unknown) => void) => Result;

/** Something that a user can do. Every front end does it in the same way, through `perform`. */
export interface Action<Input, Result> {
  /**
   * Reads the input, and does all that is slow, such as a first look. It holds no lock, and changes nothing. If
   * there is nothing to change, it may give the result at once.
   */
  prepare(state: State, input: Input): Promise<Commit<Result> | Result> | Commit<Result> | Result;
  /** What was done, in a few words that can follow "Undone:". */
  words(result: Result): string;
  /** Whether `undo` takes the action back. */
  isUndoable?(input: Input): boolean;
}

export const defineAction = <Input, Result>(action: Action<Input, Result>) => action;

/** Somebody has changed what an action was prepared on, so the action must be prepared again. */
export class Outdated extends Error {}

/** Names the things that an action was about, such as `“Rent” and 2 more`. */
export function titlesOf(all: readonly { title?: unknown }[]): string {
  const first = `“${cut(oneLine(textOr(all[0]?.title, '')), 100)}”`;
  return all.length > 1 ? `${first} and ${all.length - 1} more` : first;
}
