import { Problem, UserError } from '../../core/errors.js';
import type { CheckReport } from '../../core/reports.js';
import { hasEnded, type Watcher } from '../../core/watcher.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import { type Check, presentable, runChecks, safeLine } from '../../engine/checking/run-checks.js';
import { onceHeld } from '../../engine/checking/spells.js';
import { State } from '../../engine/registry/state.js';
import { type Home, requireValidConfig } from '../../store/home.js';
import { requireSlot } from '../watcher-names.js';

export function checkReport({ watcher, result: own }: Check, home: Home): CheckReport {
  const { id } = watcher.entry;
  if (own instanceof Problem)
    return { id, answer: 'could_not_check', seen: own.message, cause: own.category, fix: own.fix };
  // The check has read on past it, but what it awaits may have been in the part that was too large.
  const limit = own.yes ? undefined : own.reportOnce?.find(({ category }) => category === 'too_large');
  if (limit) {
    const { category: cause, detail, fix } = limit;
    return { id, answer: 'could_not_check', seen: safeLine(detail, home), cause, fix: safeLine(fix, home) };
  }
  const result = onceHeld(watcher, own, home.world.now());
  const { yes, nearMiss, warning } = result;
  return {
    id,
    answer: yes ? 'yes' : 'not_yet',
    ...presentable(result, home),
    ...(nearMiss && { near_miss: safeLine(nearMiss, home) }),
    ...(warning && { warning: safeLine(warning, home) }),
  };
}

function checkable({ id, entry, watcher, problem }: Slot, { now }: Registry): Watcher {
  if (problem) throw new UserError(`${id} is invalid: ${problem}`);
  if (watcher && watcher.expiresAt > now) return watcher;
  throw new UserError(
    `${id} is ${hasEnded(entry) ? entry.status : 'expired'}, and is not checked any more. To watch again: watchers renew ${id}`,
  );
}

/** One check, with nothing saved or sent. */
export async function check(home: Home, id: string): Promise<CheckReport> {
  requireValidConfig(home);
  const registry = new State(home).read();
  const [only] = await runChecks(registry, [checkable(requireSlot(registry, id), registry)], {
    isAsked: true,
  });
  return checkReport(only as Check, home);
}
