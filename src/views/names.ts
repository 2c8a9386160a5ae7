// Wherever a command takes an id, it also takes a whole key or title.

import { UserError } from '../core/errors.js';
import type { Loop } from '../core/loop.js';
import { nearest } from '../core/nearest.js';
import { hasEnded } from '../core/phase.js';
import { cut, folded, oneLine, quoted } from '../core/text.js';
import { preferring } from '../core/values.js';
import { textOr, type Entry } from '../core/watcher.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import type { Home } from '../home/home.js';
import { isInProject, isWithinReach } from '../home/project.js';
import { loopsOrDamage, readableLoops, usesOwnLedger } from '../store/ledger.js';

export function idsOf(registry: Registry, names: readonly string[]): string[] {
  return [...new Set(names.map((name) => requireSlot(registry, name).id))];
}

const unknownLoop = (name: string) =>
  new UserError(`There is no loop ${quoted(name)}. See: watchers ledger list --all`);

function ambiguous(
  name: string,
  what: string,
  meant: { id: string; status?: string; title?: string }[],
): UserError {
  const lines = meant
    .slice(-10)
    .map(({ id, status, title }) => `  ${oneLine(`${id} (${status}): ${cut(textOr(title, ''), 100)}`)}`);
  return new UserError(
    [`${quoted(name)} fits ${meant.length} ${what}. Give the id of one:`, ...lines].join('\n'),
    { field: 'id' },
  );
}

/** Finds a loop by its id or title. An open loop is preferred to a closed loop of the same title. */
function loopNamed(all: readonly Loop[], name: string, home: Home): Loop | undefined {
  if (all.some((loop) => loop.id === name && !isWithinReach(loop, home))) throw unknownLoop(name);
  const loops = all.filter((loop) => loop.id === name || isInProject(loop, home));
  const fits = fitsName(name);
  const fitting = loops.filter(({ id, title }) => [id, title].some(fits));
  const meant = preferring(fitting, ({ status }) => status === 'open');
  const exact = fitting.find(({ id }) => id === name);
  if (exact || meant.length <= 1) return exact ?? meant[0];
  throw ambiguous(name, 'loops', meant);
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

/** Makes a test of whether a text equals a typed name, ignoring case. */
export function fitsName(name: string): (text: unknown) => boolean {
  const wanted = folded(name).trim();
  return (text) => typeof text === 'string' && folded(text).trim() === wanted;
}

/**
 * Finds the entry that a user means by an id, or else by a whole key or title, ignoring case. An entry that has
 * not ended is preferred.
 */
export function slotNamed(registry: Registry, name: string): Slot | undefined {
  const preferred = (slots: Slot[]) => preferring(slots, ({ entry }) => !hasEnded(entry));
  const [byId] = preferred(registry.slots.filter((slot) => slot.id === name));
  if (byId && !isWithinReach(byId.entry, registry.home)) throw unknownWatcher(registry, name);
  if (byId) return byId;
  const fits = fitsName(name);
  const meant = preferred(
    registry.slots.filter(
      ({ id, entry }) =>
        isInProject(entry, registry.home) && (fits(id) || fits(entry.key) || fits(entry.title)),
    ),
  );
  // A key is reused for each run of the same task, and then means the latest run.
  const isRun = ({ entry }: Slot) =>
    hasEnded(entry) &&
    fits(entry.key) &&
    entry.key === meant[0]?.entry.key &&
    entry.project === meant[0]?.entry.project;
  if (meant.length <= 1 || meant.every(isRun)) return meant.at(-1);
  throw ambiguous(
    name,
    'watchers',
    meant.map(({ id, entry }) => ({ ...entry, id })),
  );
}

/** Finds the watcher or the loop that a name stands for. If the name fits one of each, the watcher is meant. */
export function findNamed(registry: Registry, name: string): { slot?: Slot; loop?: Loop } {
  const slot = slotNamed(registry, name);
  return slot
    ? { slot }
    : { loop: loopNamed([...readableLoops(registry.home).values()], name, registry.home) };
}

export function requireNamed(
  registry: Registry,
  name: string,
): { slot: Slot; loop?: never } | { loop: Loop; slot?: never } {
  const { slot, loop } = findNamed(registry, name);
  return loop ? { loop } : { slot: slot ?? requireSlot(registry, name) };
}

export function requireLoop(loops: readonly Loop[], name: string, home: Home): Loop {
  const loop = loopNamed(loops, name, home);
  if (!loop) throw unknownLoop(name);
  return loop;
}

export function requireSlot(registry: Registry, id: string): Slot {
  const slot = slotNamed(registry, id);
  if (slot) return slot;
  throw unknownWatcher(registry, id);
}

function unknownWatcher(registry: Registry, id: string): UserError {
  const { project } = registry.home;
  const fits = fitsName(id);
  const loop = [...readableLoops(registry.home).values()].find(
    (each) => isInProject(each, registry.home) && [each.id, each.title].some(fits),
  );
  if (loop)
    return new UserError(
      `There is no watcher ${quoted(id)}: that is the loop ${oneLine(loop.id)}, in the ledger. See: watchers ledger --help`,
    );
  const where = project === undefined ? '' : ` in the project ${quoted(project)}`;
  return new UserError(
    `There is no watcher ${quoted(id)}${where}. ${hintFor(registry, id)}See: watchers list --all`,
  );
}

/** Suggests an id that is a typo away, or else the watchers with the typed words in their title. */
function hintFor(registry: Registry, typed: string): string {
  const recent = registry.slots.slice(-1000).filter(({ entry }) => isInProject(entry, registry.home));
  const words = folded(typed).trim();
  const titled = recent.filter(({ entry }) => words && folded(textOr(entry.title, '')).includes(words));
  const near = nearest(
    typed,
    recent.map(({ id }) => id),
    2,
  );
  const meant =
    near === undefined
      ? titled.slice(-5).map(({ id, entry }) => `${quoted(id)} (${quoted(entry.title)})`)
      : [quoted(near)];
  return meant.length > 0 ? `Did you mean ${meant.join(' or ')}? ` : '';
}
