// `cursors.json` records how far each source of replies has been read. Losing the file costs only a longer
// reading, since the journal marks each reply that has been acted on.

import { MAX_REGISTRY_BYTES } from '../core/limits.js';
import type { Instant } from '../core/time.js';
import { isObject, own } from '../core/values.js';
import { saving, type Home } from '../home/home.js';
import { readCacheValue } from '../system/cache-file.js';
import { allTexts } from './journal-file.js';
import { withStateLock } from './lock.js';
import { cursorsInOldJournal } from './migrate.js';

export interface SavedCursor {
  cursor?: unknown;
  /** When the source was last read to its end. */
  readAt?: Instant;
  /** When somebody last typed there. */
  typedAt?: Instant;
  /** The start of the last gap between two readings that the user was told of. */
  noticedAt?: Instant;
}

function readAll({ files }: Home): Record<string, SavedCursor> {
  const saved = readCacheValue(files.cursors, MAX_REGISTRY_BYTES);
  return isObject(saved)
    ? (saved as Record<string, SavedCursor>)
    : cursorsInOldJournal(allTexts(files.journal));
}

export function readCursor(home: Home, source: string): SavedCursor {
  return own(readAll(home), source) ?? {};
}

/**
 * Saves a source's cursor. The caller must first journal all that the reading led to.
 */
export function saveCursor(home: Home, source: string, saved: SavedCursor): Promise<void> {
  return withStateLock(home, () => {
    const text = JSON.stringify({ ...readAll(home), [source]: saved });
    saving(home.files.cursors, () => home.world.disk.replaceUnflushed(home.files.cursors, `${text}\n`));
  });
}
