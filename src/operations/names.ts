// Wherever a command takes an id, it also takes a whole key or title.
import { isInProject, isWithinReach } from '../store/project.js';
import { UserError } from '../core/errors.js';
import type { Loop } from '../core/loop.js';
import { cut, oneLine, quoted } from '../core/text.js';
import type { Entry } from '../core/watcher.js';
import type { Registry } from '../engine/registry/registry.js';
import type { Home } from '../store/home.js';
import { loopsOrDamage, usesOwnLedger } from '../store/ledger.js';
import { fitsName, requireSlot, slotNamed } from './watcher-names.js';

export function idsOf(registry: Registry, names: readonly string[]): string[] {
  return [...new Set(names.map((name) => requireSlot(registry, name).id))];
}

export const unknownLoop = (name: string) =>
  new UserError(`There is no loop ${quoted(name)}. See: watchers ledger list --all`);

/** Finds a loop by its id or title. An open loop is preferred to a closed loop of the same title. */
export function loopNamed(all: readonly Loop[], name: string, home: Home): Loop | undefined {
  if (all.some((loop) => loop.id === name && !isWithinReach(loop, home))) throw unknownLoop(name);
  const loops = all.filter((loop) => loop.id === name || isInProject(loop, home));
  const fits = fitsName(name);
  const fitting = loops.filter(({ id, title }) => [id, title].some(fits));
  const open = fitting.filter(({ status }) => status === 'open');
  const meant = open.length > 0 ? open : fitting;
  const exact = fitting.find(({ id }) => id === name);
  if (exact || meant.length <= 1) return exact ?? meant[0];
  const lines = meant
    .slice(-10)
    .map(({ id, status, title }) => `  ${oneLine(`${id} (${status}): ${cut(title, 100)}`)}`);
  throw new UserError(
    [`${quoted(name)} fits ${meant.length} loops. Give the id of one:`, ...lines].join('\n'),
    { field: 'id' },
  );
}

/** Resolves a loop's name to its id. A name that fits no loop is returned unchanged, for the caller to refuse. */
export function loopIdOf(home: Home, name: string): string {
  const loops = usesOwnLedger(home) ? loopsOrDamage(home) : undefined;
  return (loops instanceof Map && loopNamed([...loops.values()], name, home)?.id) || name;
}

/** Replaces the names in `linked_loop` and `unless` with ids. */
export function withLinkIds<T extends Partial<Entry>>(options: T, registry: Registry): T {
  const { linked_loop: loop, unless } = options;
  return {
    ...options,
    ...(loop && { linked_loop: loopIdOf(registry.home, loop) }),
    ...(unless && { unless: slotNamed(registry, unless)?.id ?? loopIdOf(registry.home, unless) }),
  };
}
