import { digest } from '../core/ids.js';
import { MIB } from '../core/limits.js';
import { isObject } from '../core/values.js';
import type { Bookkeeping } from '../core/watcher.js';
import { makePrivateDirectory, withFile } from '../system/disk.js';
import { saving, type Home } from '../home/home.js';

// A `changed` watcher keeps a text to compare with. Each text is in a file named by its digest, so that neither
// the registry nor the journal carries a whole page.
import fs from 'node:fs';
import path from 'node:path';

/** A part of an entry's state that holds a text. */
export interface KeptText {
  /** The name of the file that holds the text. */
  textFile?: string;
  /** A check writes nothing, so the text stays here until the entry is saved. */
  unsavedText?: string;
}

const NAME = /^[0-9a-z]+$/;

/** The room for files that nothing names any more, which an editor's or a backup's copy of the registry may still need. */
const SPARE_BYTES = 20 * MIB;
const LEAST_WEIGHT = SPARE_BYTES / 200;

/** Finds the parts of a state that hold a text: the changes, the memory, and what stands directly in the memory. */
function keptIn(state: Bookkeeping | undefined): KeptText[] {
  if (!isObject(state?.memory) && !state?.changes) return [];
  const memory = isObject(state.memory) ? state.memory : {};
  return [state.changes, memory, ...Object.values(memory)].filter(
    (part): part is KeptText => isObject(part) && ('textFile' in part || 'unsavedText' in part),
  );
}

function fileOf({ files }: Home, { textFile }: KeptText): string | undefined {
  return typeof textFile === 'string' && NAME.test(textFile) ? path.join(files.texts, textFile) : undefined;
}

export function hasKeptText(home: Home, kept: KeptText): boolean {
  return kept.unsavedText !== undefined || fs.existsSync(fileOf(home, kept) ?? '');
}

/** Reads a kept text, or returns undefined if its file is lost or damaged. */
export function keptText(home: Home, kept: KeptText): string | undefined {
  const file = fileOf(home, kept);
  if (file === undefined) return kept.unsavedText;
  try {
    const text = withFile(file, 'r', (descriptor) => fs.readFileSync(descriptor, 'utf8'));
    return digest(text) === kept.textFile ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Moves the unsaved texts of a state into their files, and says if there were any. The caller must hold the state lock. */
export function saveKeptTexts(home: Home, state: Bookkeeping | undefined): boolean {
  const unsaved = keptIn(state).filter(({ unsavedText }) => typeof unsavedText === 'string');
  for (const kept of unsaved) {
    const text = String(kept.unsavedText).toWellFormed();
    const textFile = digest(text);
    const file = path.join(home.files.texts, textFile);
    if (keptText(home, { textFile }) === undefined)
      saving(file, () => {
        makePrivateDirectory(home.files.texts);
        home.world.disk.replace(file, text);
      });
    kept.textFile = textFile;
    delete kept.unsavedText;
  }
  return unsaved.length > 0;
}

/**
 * Deletes the text files that none of `states` refers to. With `keepsSpare`, the newest of those files stay. The
 * caller must hold the state lock.
 */
export function removeTextsExcept(
  { files }: Home,
  states: readonly (Bookkeeping | undefined)[],
  { keepsSpare = false } = {},
): void {
  const named = new Set(states.flatMap(keptIn).map(({ textFile }) => textFile));
  const unnamed = (fs.existsSync(files.texts) ? fs.readdirSync(files.texts) : [])
    .filter((name) => !named.has(name))
    .map((name) => ({
      file: path.join(files.texts, name),
      stats: fs.lstatSync(path.join(files.texts, name)),
    }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  let room = keepsSpare ? SPARE_BYTES : 0;
  for (const { file, stats } of unnamed)
    if ((room -= Math.max(stats.size, LEAST_WEIGHT)) < 0) fs.rmSync(file, { force: true, recursive: true });
}
