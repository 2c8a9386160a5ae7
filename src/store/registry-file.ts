import fs from 'node:fs';
import { DamagedState, UserError } from '../core/errors.js';
import { MAX_REGISTRY_BYTES, MIB } from '../core/limits.js';
import type { Instant } from '../core/time.js';
import { isObject } from '../core/values.js';
import { FORMAT } from '../core/watcher.js';
import { signatureOf } from '../system/disk.js';
import { readText } from '../system/read-text.js';
import { newerFormat, NewerFormat, saving, type Home } from '../home/home.js';
import { formatJson, parseJson } from '../core/json.js';
import { migrateEntry } from './migrate.js';

export interface RegistryFile {
  entries: unknown[];
  signature: string;
  /** When the file was last saved, which dates an edit by hand. */
  savedAt: Instant;
  /** The entries differ from the file, as they do after a migration. */
  needsSaving: boolean;
}

/** Somebody who does not take our lock, such as an editor, saved the file while we were changing it. */
export class SavedMeanwhile extends Error {}

const ENTRIES_PER_WRITE = 500;

export function readRegistry({ files }: Home): RegistryFile {
  const signature = signatureOf(files.registry);
  try {
    const text = readText(files.registry, MAX_REGISTRY_BYTES);
    if (text === undefined) return { entries: [], signature, savedAt: 0, needsSaving: false };
    const entries = parseJson(text, files.registry);
    if (!Array.isArray(entries)) throw new UserError(`${files.registry} is not a JSON array.`);
    let needsSaving = false;
    for (const entry of entries) {
      const format = isObject(entry) && isObject(entry._state) ? Number(entry._state.v) : FORMAT;
      if (format > FORMAT) throw newerFormat(files.registry, format);
      needsSaving = migrateEntry(entry) || needsSaving;
    }
    return { entries, signature, savedAt: Math.floor(fs.statSync(files.registry).mtimeMs), needsSaving };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof NewerFormat) throw error;
    const remedy = fs.existsSync(files.lastGoodRegistry)
      ? `Mend it, or put the last good copy in its place: ${files.lastGoodRegistry}`
      : 'Mend it or restore a backup; there is no last good copy yet.';
    throw new DamagedState(`${error.message} It is left as it is. ${remedy}`);
  }
}

/** Yields the registry's JSON in pieces, so that a large registry is never in memory twice. */
function* serialise(entries: readonly unknown[]): Generator<string> {
  let size = 0;
  for (let start = 0; start < entries.length; start += ENTRIES_PER_WRITE) {
    const piece = formatJson(entries.slice(start, start + ENTRIES_PER_WRITE)).slice(1, -2);
    if ((size += Buffer.byteLength(piece) + 4) > MAX_REGISTRY_BYTES) {
      throw Object.assign(
        new Error(`it would pass the limit of ${MAX_REGISTRY_BYTES / MIB} MiB; run: watchers prune`),
        { code: 'EFBIG' },
      );
    }
    yield start === 0 ? '[' : ',';
    yield piece;
  }
  yield entries.length === 0 ? '[]\n' : '\n]\n';
}

/** Replaces the file that `registry` was read from. The caller must hold the state lock. */
export function writeRegistry(home: Home, registry: RegistryFile): void {
  const file = home.files.registry;
  registry.signature = saving(file, () =>
    home.world.disk.replace(file, serialise(registry.entries), () => {
      if (signatureOf(file) !== registry.signature) throw new SavedMeanwhile();
    }),
  );
  copyAsLastGood(home, registry);
}

function copyAsLastGood({ files, world }: Home, { signature }: RegistryFile): void {
  try {
    world.disk.replaceUnflushed(files.lastGoodRegistry, { copyOf: files.registry }, () => {
      // An editor may have begun to save while we were copying.
      if (signatureOf(files.registry) !== signature) throw new SavedMeanwhile();
    });
  } catch {
    // The registry itself is safe, and the older copy is still whole.
  }
}

/**
 * Renews the last good copy, after a registry that somebody else wrote was read without error. The caller must
 * hold the state lock.
 */
export function refreshLastGood(home: Home, registry: RegistryFile): void {
  const copiedAt = fs.statSync(home.files.lastGoodRegistry, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (registry.savedAt > copiedAt) copyAsLastGood(home, registry);
}
