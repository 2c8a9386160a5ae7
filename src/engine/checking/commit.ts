import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { cadenceOf, heldUntil, pendingLateAt } from '../../core/schedule.js';
import { type Instant, stamp, wholeSeconds } from '../../core/time.js';
import { canonicalJson } from '../../core/values.js';
import type { Watcher } from '../../core/watcher.js';
import type { Answer } from '../../kinds/kind.js';
import type { Settings } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { type RecordBody, reportOnce } from '../../store/journal-records.js';
import { readableLoops } from '../../store/ledger.js';
import { advance } from '../lifecycle/advance.js';
import { subjectOf } from '../lifecycle/rules.js';
import { type Input, step, type Stepped } from '../lifecycle/step.js';
import { cancelSuperseded } from '../lifecycle/supersede.js';
import { supersededBecause } from '../lifecycle/unless.js';
import { identityOf, type Registry, type Slot } from '../registry/registry.js';
import { noteAnswer, noteProblem } from './notes.js';
import { safeLine } from './presentable.js';
import type { Check } from './run-checks.js';

function isUnchanged(slot: Slot | undefined, { watcher, rev }: Check): slot is Slot & { watcher: Watcher } {
  if (!slot?.watcher || slot.entry._state?.rev !== rev) return false;
  return slot.entry === watcher.entry || canonicalJson(slot.entry) === canonicalJson(watcher.entry);
}

function inputOf({ result }: Check, at: Instant): Input {
  return result instanceof Problem
    ? { type: 'failed', problem: result, at }
    : { type: 'answered', answer: result, at };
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

/** A check that failed is tried again by the next sweep, and then less and less often, up to its own cadence. */
function waitAfter(watcher: Watcher, result: Check['result'], { sweep }: Settings): number {
  if (!(result instanceof Problem)) return result.more ? 0 : cadenceOf(watcher);
  return Math.min(cadenceOf(watcher), sweep.every * 2 ** ((watcher.entry._state?.failure?.inARow ?? 1) - 1));
}

/** Applies what was seen at `checkedAt` to the entries that nobody changed meanwhile. Returns the checks that counted. */
export function commit(registry: Registry, checks: readonly Check[], checkedAt: Instant): Check[] {
  const { home } = registry;
  const loops = readableLoops(home);
  const stamps = new Map<Instant, string>();
  const stampOnce = (moment: Instant) =>
    stamps.get(moment) ?? (stamps.set(moment, stamp(moment)).get(moment) as string);
  const counted: Check[] = [];
  for (const check of unlessTargetsFirst(checks)) {
    const slot = registry.find(check.watcher.entry.id);
    if (!isUnchanged(slot, check) || supersededBecause(slot, registry, loops)) continue;
    const { watcher } = slot;
    const { result } = check;
    registry.touch(slot, (entry) => {
      if (result instanceof Problem) noteProblem(watcher, result);
      else noteAnswer(watcher, result, checkedAt, home);
      // The next check is timed from the start of the round, so that slow checks do not make a watcher miss the
      // next sweep.
      watcher.lastCheckedAt = wholeSeconds(checkedAt);
      watcher.nextCheckAt = wholeSeconds(checkedAt + waitAfter(watcher, result, home.settings));
      entry.next_check_at = stampOnce(watcher.nextCheckAt);
      entry.last_checked_at = stampOnce(watcher.lastCheckedAt);
    });
    if ('reportOnce' in result) registry.journal(...reportsOf(slot, result, home));
    advance(registry, slot, inputOf(check, checkedAt));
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
