// `ended-definitions.json` lists the pruned watchers that a file of definitions still holds. Without the list,
// `apply` would add those watchers again.
import { DamagedState, UserError } from '../core/errors.js';
import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import { isObject } from '../core/values.js';
import type { Origin, Status } from '../core/watcher.js';
import { readText } from '../system/read-text.js';
import { saving, type Home } from '../home/home.js';
import { parseJson } from '../core/json.js';

export interface EndedDefinition {
  key: string;
  project?: string;
  status: Status;
  origin: Origin;
}

export const isOrigin = (value: unknown): value is Origin =>
  isObject(value) && typeof value.file === 'string' && isObject(value.times);

const isWhole = (value: unknown): value is EndedDefinition =>
  isObject(value) && typeof value.key === 'string' && isOrigin(value.origin);

export function readEndedDefinitions({ files: { endedDefinitions: file } }: Home): EndedDefinition[] {
  try {
    const list = parseJson(readText(file, MAX_REGISTRY_BYTES) ?? '[]', file);
    if (Array.isArray(list) && list.every(isWhole)) return list;
    throw new UserError(`${file} is not a list of ended definitions.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new DamagedState(
      `${error.message} Mend it, or delete it: then apply starts the pruned watchers of its files again.`,
    );
  }
}

/** The caller must hold the state lock. */
export function writeEndedDefinitions({ files, world }: Home, list: readonly EndedDefinition[]): void {
  saving(files.endedDefinitions, () =>
    world.disk.replace(files.endedDefinitions, [`${JSON.stringify(list)}\n`]),
  );
}
