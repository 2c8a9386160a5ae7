import { maskedLine } from '../content/changes/describe.js';
import { piecesOf } from '../content/changes/words.js';
import type { ChangeReport } from '../core/change.js';
import { UserError } from '../core/errors.js';
import { stateOf } from '../engine/registry/entry.js';
import { Registry, type Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { changesOf } from '../store/changes.js';
import { eventWithId } from './events.js';
import { requireSlot } from './names.js';

/** Finds the watcher that a name stands for, and the id of the change if the name is an event's. */
export function changeNamed(name: string, registry: Registry): { slot: Slot; id?: unknown } {
  const named = name.startsWith('e-') ? eventWithId(registry.home, name) : undefined;
  if (!named) return { slot: requireSlot(registry, name) };
  const [watcher] = named.watchers;
  const slot = requireSlot(registry, watcher?.id ?? name);
  if (!watcher?.data.change)
    throw new UserError(`${name} has no changed lines to it. See: watchers history ${slot.id}`, {
      field: 'id',
    });
  return { slot, id: watcher.data.change };
}

export const noLongerKept = (name: string) =>
  new UserError(`The change of ${name} is no longer kept. Only the last 50 are.`, { field: 'id' });

/** Gives an event's change, or a watcher's last change. With `all`, it gives all that are kept, oldest first. */
export function diff(home: Home, name: string, { all = false } = {}): ChangeReport[] {
  const { slot, id } = changeNamed(name, sharedState(home).read());
  const kept = changesOf(home, stateOf(slot.entry));
  if (kept.length === 0 && !id && !slot.entry.config?.changed)
    throw new UserError(`${slot.id} does not watch for changes. See: watchers history ${slot.id}`, {
      field: 'id',
    });
  const changes = all ? kept : kept.filter((change) => change.id === (id ?? change.id)).slice(-1);
  if (id && changes.length === 0) throw noLongerKept(name);
  const noise: unknown[] = [slot.entry.config?.noise].flat();
  const isLearnt = (rules: string[] = []) => rules.length > 0 && rules.every((rule) => noise.includes(rule));
  return changes.map(({ lines, lessons = [], ...change }) => ({
    ...change,
    watcher: slot.id,
    lines: lines.map(maskedLine).map((line, index) => ({
      ...line,
      pieces: piecesOf(line),
      ...(isLearnt(lessons[index]) && { ignored: true as const }),
    })),
  }));
}
