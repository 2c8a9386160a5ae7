import { Problem, UserError } from '../core/errors.js';
import type { CheckReport } from '../core/reports.js';
import { hasEnded, type Watcher } from '../core/watcher.js';
import type { Draft, Slot } from '../engine/draft.js';
import { type Look, look, presentable } from '../engine/look.js';
import { State } from '../engine/state.js';
import { type Home, requireValidConfig } from '../store/home.js';

export function checkReport(
  {
    watcher: {
      entry: { id },
    },
    result,
  }: Look,
  home: Home,
): CheckReport {
  if (result instanceof Problem)
    return { id, answer: 'could_not_check', seen: result.message, cause: result.category, fix: result.fix };
  return { id, answer: result.yes ? 'yes' : 'not_yet', ...presentable(result, home) };
}

function checkable({ id, entry, watcher, fault }: Slot, { now }: Draft): Watcher {
  if (fault) throw new UserError(`${id} is invalid: ${fault}`);
  if (watcher && watcher.expiresAt > now) return watcher;
  throw new UserError(
    `${id} is ${hasEnded(entry) ? entry.status : 'expired'}, and is not checked any more. To watch again: watchers renew ${id}`,
  );
}

/** One look, with nothing saved or sent. */
export async function check(home: Home, id: string): Promise<CheckReport> {
  requireValidConfig(home);
  const draft = new State(home).read();
  const [only] = await look(draft, [checkable(draft.require(id), draft)]);
  return checkReport(only as Look, home);
}
