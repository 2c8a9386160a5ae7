import { Problem, UserError } from '../core/errors.js';
import { hasEnded, lifeOf } from '../core/phase.js';
import type { CheckReport } from '../core/reports.js';
import type { Watcher } from '../core/watcher.js';
import { presentable, safeLine } from '../engine/checking/presentable.js';
import { runChecks, type Check } from '../engine/checking/run-checks.js';
import { hasHeld, spellAt } from '../engine/lifecycle/answers.js';
import { asAsked } from '../engine/lifecycle/quiet.js';
import { subjectOf } from '../engine/lifecycle/rules.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import { requireValidConfig, type Home } from '../home/home.js';
import type { Answer } from '../kinds/kind.js';
import { notYetHeld, withTimeHeld } from '../messages/triggered.js';
import { requireSlot } from './names.js';

/** Answers the watcher's own question. A yes counts as "not yet" until it has held for as long as the watcher asks. */
function onceHeld(watcher: Watcher, found: Answer, { settings, world }: Home): Answer {
  const { entry, holdsFor } = watcher;
  const { rules } = subjectOf({ entry, watcher }, settings);
  const { answer } = asAsked(lifeOf(entry), found, world.now(), rules);
  if (holdsFor === undefined || !answer.yes || answer.ends) return answer;
  const { phase } = lifeOf(entry);
  const spell = spellAt(phase, world.now(), rules);
  if (phase.name === 'true' || hasHeld(spell, rules)) return withTimeHeld(answer, spell.held);
  return { ...answer, yes: false, outcome: undefined, seen: notYetHeld(answer.seen, spell.held, holdsFor) };
}

export function checkReport({ watcher, result: own }: Check, home: Home): CheckReport {
  const { id } = watcher.entry;
  if (own instanceof Problem)
    return { id, answer: 'could_not_check', seen: own.message, cause: own.category, fix: own.fix };
  // The check skipped a part that was too large, and the awaited thing may have been in that part.
  const limit = own.yes ? undefined : own.reportOnce?.find(({ category }) => category === 'too_large');
  if (limit) {
    const { category: cause, detail, fix } = limit;
    return { id, answer: 'could_not_check', seen: safeLine(detail, home), cause, fix: safeLine(fix, home) };
  }
  const result = onceHeld(watcher, own, home);
  const { yes, nearMiss, warning } = result;
  const maybe = yes ? undefined : result.maybes?.at(-1);
  return {
    id,
    answer: yes ? 'yes' : maybe ? 'maybe' : 'not_yet',
    ...presentable(maybe ?? result, home),
    ...(maybe && { why: maybe.why }),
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

/** Checks a watcher once, and saves and sends nothing. */
export async function check(home: Home, id: string): Promise<CheckReport> {
  requireValidConfig(home);
  const registry = sharedState(home).read();
  const [only] = await runChecks(registry, [checkable(requireSlot(registry, id), registry)], {
    isAsked: true,
  });
  return checkReport(only as Check, home);
}
