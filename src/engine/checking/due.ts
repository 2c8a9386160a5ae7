import { heldUntil, turnOf } from '../../core/schedule.js';
import type { Watcher } from '../../core/watcher.js';
import type { Registry } from '../registry/registry.js';

/**
 * Adds the watchers' `unless` targets to the list, since "unless the reply came" means checking for the reply
 * too.
 */
export function withUnlessTargets(
  registry: Registry,
  watchers: readonly Watcher[],
  mayCheck: (target: Watcher) => boolean,
): Watcher[] {
  if (!watchers.some(({ entry }) => entry.unless)) return [...watchers];
  const all = new Set(watchers);
  for (const { entry } of all) {
    const target = entry.unless ? registry.find(entry.unless)?.watcher : undefined;
    if (target && mayCheck(target)) all.add(target);
  }
  return [...all];
}

/**
 * Lists the watchers that a sweep is to check. The longest overdue come first, so that the next sweep starts
 * with what this sweep did not reach. `awaited` holds the watchers whose answer a message is waiting for.
 */
export function dueWatchers(
  registry: Registry,
  {
    waitedOn,
    awaited,
    force,
  }: { waitedOn: ReadonlySet<string>; awaited: ReadonlySet<string>; force?: boolean },
): Watcher[] {
  const { now, home } = registry;
  const mayCheck = (watcher: Watcher) => !waitedOn.has(watcher.entry.id) && !heldUntil(watcher, now);
  const due: Watcher[] = [];
  for (const { watcher } of registry.slots) {
    if (!watcher || !mayCheck(watcher)) continue;
    if (force || awaited.has(watcher.entry.id) || turnOf(watcher, now, home.settings.sweep.every).due)
      due.push(watcher);
  }
  return withUnlessTargets(registry, due, mayCheck).sort(
    (a, b) => (a.nextCheckAt ?? 0) - (b.nextCheckAt ?? 0),
  );
}
