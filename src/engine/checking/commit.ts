import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { heldUntil, pendingLateAt } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { canonicalJson } from '../../core/values.js';
import type { Watcher } from '../../core/watcher.js';
import type { Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import type { Answer } from '../../kinds/kind.js';
import { reportOnce, type RecordBody } from '../../store/journal-records.js';
import { readableLoops } from '../../store/ledger.js';
import { advance } from '../lifecycle/advance.js';
import type { Notes } from '../lifecycle/bookkeeping.js';
import { subjectOf } from '../lifecycle/rules.js';
import { step, type Input, type Stepped } from '../lifecycle/step.js';
import { cancelSuperseded } from '../lifecycle/supersede.js';
import { supersededBecause } from '../lifecycle/unless.js';
import { identityOf, type Registry, type Slot } from '../registry/registry.js';
import { notesOf, safeLine } from './presentable.js';
import type { Check } from './run-checks.js';

function isUnchanged(slot: Slot | undefined, { watcher, rev }: Check): slot is Slot & { watcher: Watcher } {
  if (!slot?.watcher || slot.entry._state?.rev !== rev) return false;
  return slot.entry === watcher.entry || canonicalJson(slot.entry) === canonicalJson(watcher.entry);
}

function inputOf({ result }: Check, at: Instant, notes?: Notes): Input {
  return result instanceof Problem
    ? { type: 'failed', problem: result, at, notes }
    : { type: 'answered', answer: result, at, notes };
}

/** Computes the step that committing the check would take, and changes nothing. */
export function previewStep(check: Check, at: Instant, settings: Settings): Stepped {
  const { watcher } = check;
  return step(subjectOf({ entry: watcher.entry, watcher }, settings), inputOf(check, at), at);
}

function reportsOf(slot: Slot, { reportOnce: problems = [] }: Answer, home: Home): RecordBody[] {
  return problems.map(({ category, detail, fix }) =>
    reportOnce({
      key: `once:${slot.id}:${digest(detail)}`,
      category,
      detail: safeLine(detail, home),
      fix: safeLine(fix, home),
      watcher: identityOf(slot),
      notify: slot.entry.notify ?? undefined,
    }),
  );
}

/**
 * Orders each check after the check of its `unless` target, so that "Friday, unless the reply came" is
 * cancelled when both say yes.
 */
function unlessTargetsFirst(checks: readonly Check[]): readonly Check[] {
  if (!checks.some(({ watcher }) => watcher.entry.unless)) return checks;
  const waiting = new Map(checks.map((each) => [each.watcher.entry.id, each]));
  return checks.flatMap((first) => {
    const chain: Check[] = [];
    for (
      let next = waiting.get(first.watcher.entry.id);
      next;
      next = waiting.get(next.watcher.entry.unless ?? '')
    ) {
      waiting.delete(next.watcher.entry.id);
      chain.push(next);
    }
    return chain.reverse();
  });
}

/** Applies what was seen at `checkedAt` to the entries that nobody changed meanwhile. Returns the checks that counted. */
export function commit(registry: Registry, checks: readonly Check[], checkedAt: Instant): Check[] {
  const { home } = registry;
  const loops = readableLoops(home);
  const counted: Check[] = [];
  for (const check of unlessTargetsFirst(checks)) {
    const slot = registry.find(check.watcher.entry.id);
    if (!isUnchanged(slot, check) || supersededBecause(slot, registry, loops)) continue;
    const { watcher } = slot;
    const { result } = check;
    if ('reportOnce' in result) registry.journal(...reportsOf(slot, result, home));
    advance(registry, slot, inputOf(check, checkedAt, notesOf(watcher, result, checkedAt, home)));
    counted.push(check);
  }
  cancelSuperseded(registry, loops);
  return counted;
}

/**
 * Records a failed check for each throttled watcher that has a deadline. Its service cannot be asked now, and a
 * late notice must not wait for that service.
 */
export function commitThrottled(registry: Registry): void {
  const { now } = registry;
  for (const slot of registry.slots) {
    const { watcher, entry } = slot;
    if (!watcher || pendingLateAt(watcher) === undefined || heldUntil(watcher, now)?.why !== 'throttled')
      continue;
    const detail = entry.last_error ?? 'the service asked us to wait';
    const problem = new Problem('throttled', detail, entry._state?.failure?.fix ?? '');
    advance(registry, slot, { type: 'failed', problem, at: now });
  }
}
