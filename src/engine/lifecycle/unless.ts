// This file decides from a watcher's `unless` and `linked_loop` whether the watcher is still wanted, or whether
// that cannot be known.

import { HOUR, MINUTE } from '../../core/duration.js';
import { statusSince } from '../../core/loop.js';
import type { UncheckedUnless } from '../../core/message.js';
import { hasFired, lifeOf, openMaybes } from '../../core/phase.js';
import { timeIfValid, type Instant } from '../../core/time.js';
import { textOr } from '../../core/watcher.js';
import { awaitedBy } from '../../kinds/table.js';
import { mayHaveBeenIt, whyUnchecked } from '../../messages/outlook.js';
import { readableLoops, usesOwnLedger, type Loops } from '../../store/ledger.js';
import { stateOf } from '../registry/entry.js';
import type { Registry, Slot } from '../registry/registry.js';
import { lastAnsweredAt } from './bookkeeping.js';
import { wasCheckedToTheEnd } from './last-known.js';

const LONGEST_WAIT = HOUR;

/** Why a watcher is no longer wanted, or undefined if it is still wanted. */
export function supersededBecause(
  { entry }: Pick<Slot, 'entry'>,
  registry: Registry,
  loops: Loops,
): string | undefined {
  const { unless, linked_loop: linked } = entry;
  if (!unless && !linked) return undefined;
  const target = unless ? registry.find(unless)?.entry : undefined;
  if (target && target !== entry && hasFired(target)) return `${unless} fired`;
  // A watcher that waits for its own loop to close must fire then, and not be cancelled.
  const awaitsLinked = awaitedBy(entry).loop === linked;
  const candidates = [
    target ? undefined : unless,
    awaitsLinked || !usesOwnLedger(registry.home) ? undefined : linked,
  ];
  const since = lifeOf(entry).renewedAt ?? timeIfValid(entry.armed_at) ?? timeIfValid(entry.created_at) ?? 0;
  const closed = candidates
    .map((id) => loops.get(id ?? ''))
    .find((loop) => loop && statusSince(loop, since) !== 'open');
  return closed && `loop ${closed.id} is ${statusSince(closed, since)}`;
}

/**
 * Says why the watcher or loop that `unless` names could not be checked. Returns undefined if the target leaves
 * no doubt as of `since`.
 */
export function uncheckedUnless(
  unless: unknown,
  registry: Registry,
  since: Instant,
): UncheckedUnless | undefined {
  if (typeof unless !== 'string' || unless === '') return undefined;
  const { home, now } = registry;
  const target = registry.find(unless);
  const unchecked = (why: string, wait = LONGEST_WAIT) => ({
    id: unless,
    title: textOr(target?.entry.title, unless),
    why: whyUnchecked(why),
    since,
    heldUntil: wait > 0 ? now + wait : undefined,
  });
  if (!target)
    return readableLoops(home).has(unless)
      ? undefined
      : unchecked('it is not in the registry or a readable ledger');
  const { entry, watcher, problem } = target;
  const expiresAt = timeIfValid(entry.expires_at) ?? Infinity;
  if (entry.status === 'cancelled' || hasFired(entry) || (watcher?.startsAt ?? 0) > now) return undefined;
  if (problem) return unchecked(`its entry is invalid: ${problem}`);
  const isUpToDate = !stateOf(entry)?.behindSince && (lastAnsweredAt(entry) ?? -Infinity) >= since - MINUTE;
  const maybe = openMaybes(lifeOf(entry)).at(-1);
  if (isUpToDate) return maybe && { ...unchecked('', 0), why: mayHaveBeenIt(maybe) };
  if (entry.status !== 'expired' && expiresAt > now)
    return unchecked(textOr(entry.last_error, 'its check has not come to an end'));
  // A target that was checked until its expiry has no answer missing, so the message need not wait.
  return wasCheckedToTheEnd(entry, expiresAt, home.settings)
    ? unchecked('it has expired', 0)
    : unchecked('it expired unchecked');
}
