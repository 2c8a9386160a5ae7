// This file finds what stands for each key of a file, and keeps the list of ended definitions in step.

import fs from 'node:fs';
import { UserError } from '../../core/errors.js';
import { quoted } from '../../core/text.js';
import { groupBy } from '../../core/values.js';
import type { Origin, Status } from '../../core/watcher.js';
import type { Definition, DefinitionFile } from '../../definitions/file.js';
import { heldBy } from '../../definitions/origin.js';
import { endedAs } from '../../engine/registry/entry.js';
import { fingerprint } from '../../engine/registry/fingerprint.js';
import type { Registry, Slot } from '../../engine/registry/registry.js';
import type { Home } from '../../home/home.js';
import { isInProject, projectOf, scopedKey } from '../../home/project.js';
import {
  readEndedDefinitions,
  writeEndedDefinitions,
  type EndedDefinition,
} from '../../store/ended-definitions.js';

/** A definition, with its watcher or with what is remembered of its pruned watcher. A new definition has neither. */
export interface Held {
  definition: Definition;
  slot?: Slot;
  pruned?: EndedDefinition;
}

export interface Holders {
  held: Held[];
  /** The watchers that the file holds, and no longer defines. */
  dropped: Slot[];
}

const isFrom = (origin: Origin | undefined, { name, path }: DefinitionFile) =>
  origin !== undefined && (origin.file === name || (path !== undefined && origin.path === path));

/**
 * Says whether a file speaks for a watcher that it holds. It always does in the projects that it names. It does
 * not in a project that the user has ruled out, or for a copy of itself that still stands in another repository.
 */
function reachOf(file: DefinitionFile): (owned: { project?: unknown }, origin?: Origin) => boolean {
  const named = new Set(file.definitions.map(({ request }) => request.project));
  const isElsewhere = (path: string | undefined) =>
    path !== undefined && path !== file.path && fs.existsSync(path);
  return (owned, origin) =>
    isFrom(origin, file) &&
    (named.has(projectOf(owned)) ||
      (isInProject(owned, file.home) && !(named.size > 0 && isElsewhere(origin?.path))));
}

/** Gives each new definition the dropped watcher that asks the same, so that a renamed key loses nothing. */
function followRenames({ held, dropped }: Holders, registry: Registry): Holders {
  const free = groupBy(
    dropped.filter(({ entry }) => !endedAs(entry, registry)),
    ({ entry }) => heldBy(entry)?.question ?? '',
  );
  for (const each of held)
    if (!each.slot && !each.pruned) each.slot = free.get(fingerprint(each.definition.request))?.shift();
  const kept = new Set(held.map(({ slot }) => slot));
  return { held, dropped: dropped.filter((slot) => !kept.has(slot)) };
}

/** Matches the definitions with the registry. Throws if another file holds one of the keys. */
export function holdersOf(file: DefinitionFile, registry: Registry): Holders {
  const candidates = groupBy(
    registry.slots.filter(({ entry }) => heldBy(entry) ?? !endedAs(entry, registry)),
    // `export` gives the id for a missing key.
    ({ entry, id }) => scopedKey({ project: entry.project, key: entry.key || id }),
  );
  const ended = new Map(readEndedDefinitions(file.home).map((each) => [scopedKey(each), each]));
  const held = file.definitions.map((definition): Held => {
    const { request } = definition;
    const slots = candidates.get(scopedKey(request)) ?? [];
    const slot = slots.find(({ entry }) => !endedAs(entry, registry)) ?? slots.at(-1);
    const pruned = slot ? undefined : ended.get(scopedKey(request));
    const other = [...slots.map(({ entry }) => heldBy(entry)), pruned?.origin].find(
      (origin) => origin && !isFrom(origin, file),
    );
    const refuse = (why: string) =>
      definition.blame(new UserError(`The key ${quoted(request.key)} belongs to ${why}`, { field: 'key' }));
    if (other)
      throw refuse(
        `another file. Use another key or project. If this is that file, moved, put this line at its top: name = ${JSON.stringify(other.file)}`,
      );
    if (slot?.entry.kind === 'job') throw refuse(`the job ${slot.id}. Use another key.`);
    return { definition, slot, pruned };
  });
  const kept = new Set(held.map(({ slot }) => slot));
  const isReached = reachOf(file);
  const dropped = registry.slots.filter(
    (slot) => !kept.has(slot) && isReached(slot.entry, heldBy(slot.entry)),
  );
  return followRenames({ held, dropped }, registry);
}

/** The ended definitions that are still needed after a file was applied, or undefined if all of them are. */
export function stillEnded(file: DefinitionFile, registry: Registry): EndedDefinition[] | undefined {
  const all = readEndedDefinitions(file.home);
  if (all.length === 0) return undefined;
  const inUse = new Set(
    holdersOf(file, registry).held.flatMap(({ pruned }) => (pruned ? scopedKey(pruned) : [])),
  );
  const isReached = reachOf(file);
  const needed = all.filter((each) => !isReached(each, each.origin) || inUse.has(scopedKey(each)));
  return needed.length < all.length ? needed : undefined;
}

/** Notes the definitions of watchers that are about to be pruned. The caller must hold the state lock. */
export function rememberEnded(home: Home, slots: readonly Slot[]): void {
  const ended = slots.flatMap(({ entry }): EndedDefinition[] => {
    const origin = heldBy(entry);
    return origin
      ? [{ key: String(entry.key), project: projectOf(entry), status: entry.status as Status, origin }]
      : [];
  });
  if (ended.length === 0) return;
  const latest = new Map([...readEndedDefinitions(home), ...ended].map((each) => [scopedKey(each), each]));
  writeEndedDefinitions(home, [...latest.values()]);
}
