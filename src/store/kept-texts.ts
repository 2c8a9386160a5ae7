import { digest } from '../core/ids.js';
import { isObject } from '../core/values.js';
import type { Bookkeeping } from '../core/watcher.js';
import { makePrivateDirectory, withFile } from '../system/disk.js';
import { saving, type Home } from './home.js';

// A `changed` watcher keeps a text to compare with. Each text is in a file named by its digest, so that neither
// the registry nor the journal carries a whole page.
import fs from 'node:fs';
import path from 'node:path';

/** The part of a kind's memory that holds a text. */
export interface KeptText {
  /** The name of the file that holds the text. */
  textFile?: string;
  /** A check writes nothing, so the text stays here until the entry is saved. */
  unsavedText?: string;
}

const NAME = /^[0-9a-z]+$/;

const keptIn = (state: Bookkeeping | undefined): KeptText => (isObject(state?.memory) ? state.memory : {});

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

/** Moves an unsaved text from an entry's memory into its file. The caller must hold the state lock. */
export function saveKeptText(home: Home, state: Bookkeeping | undefined): void {
  const { unsavedText, ...memory } = keptIn(state);
  if (!state || typeof unsavedText !== 'string') return;
  const text = unsavedText.toWellFormed();
  const textFile = digest(text);
  const file = path.join(home.files.texts, textFile);
  if (keptText(home, { textFile }) === undefined)
    saving(file, () => {
      makePrivateDirectory(home.files.texts);
      home.world.disk.replace(file, text);
    });
  state.memory = { ...memory, textFile };
}

/** Deletes the text files that none of `states` refers to. The caller must hold the state lock. */
export function removeTextsExcept({ files }: Home, states: readonly (Bookkeeping | undefined)[]): void {
  const named = new Set(states.map((state) => keptIn(state).textFile));
  for (const name of fs.existsSync(files.texts) ? fs.readdirSync(files.texts) : [])
    if (!named.has(name)) fs.rmSync(path.join(files.texts, name), { force: true, recursive: true });
}
