// `live` holds a lock while it runs, and notes which channels' replies it is waiting on.
import fs from 'node:fs';
import { SECOND } from '../core/duration.js';
import type { JsonObject } from '../core/values.js';
import { FORMAT } from '../core/watcher.js';
import { isLocked } from '../system/file-locks.js';
import { readCache } from '../system/cache-file.js';
import { saving, type Home } from '../home/home.js';

export const RENEW_NOTE_EVERY = 20 * SECOND;

/** A `live` that is frozen, or too old for the home, still holds its lock. So only a renewed note of this format counts. */
function freshNote({ files }: Home): JsonObject | undefined {
  const age = Date.now() - (fs.statSync(files.liveSources, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const isFresh = Math.abs(age) < 3 * RENEW_NOTE_EVERY && isLocked(files.liveLock);
  const note = isFresh ? readCache(files.liveSources) : undefined;
  return note?.v === FORMAT ? note : undefined;
}

export const isLiveRunning = (home: Home) => freshNote(home) !== undefined;

/** The channels whose replies a sweep leaves to `live`. */
export function heldByLive(home: Home): unknown[] {
  const { replies } = freshNote(home) ?? {};
  return Array.isArray(replies) ? replies : [];
}

export function noteLive({ files, world }: Home, replies: readonly string[]): void {
  saving(files.liveSources, () =>
    world.disk.replaceUnflushed(files.liveSources, JSON.stringify({ v: FORMAT, replies })),
  );
}
