// This file finds the watcher that a user names, and suggests what the user may have meant if there is none.
import { UserError } from '../core/errors.js';
import { nearest } from '../core/nearest.js';
import { hasEnded } from '../core/phase.js';
import { cut, folded, oneLine, quoted } from '../core/text.js';
import { textOr } from '../core/watcher.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { readableLoops } from '../store/ledger.js';
import { isInProject, isWithinReach } from '../store/project.js';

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
  const preferred = (slots: Slot[]) =>
    slots.some(({ entry }) => !hasEnded(entry)) ? slots.filter(({ entry }) => !hasEnded(entry)) : slots;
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
  const lines = meant
    .slice(-10)
    .map(({ id, entry }) => `  ${oneLine(`${id} (${entry.status}): ${cut(textOr(entry.title, ''), 100)}`)}`);
  throw new UserError(
    [`${quoted(name)} fits ${meant.length} watchers. Give the id of one:`, ...lines].join('\n'),
    { field: 'id' },
  );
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
