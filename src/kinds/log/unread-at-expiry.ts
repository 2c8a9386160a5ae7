import { Problem } from '../../core/errors.js';
import type { Home } from '../../home/home.js';
import { remoteTest } from '../../system/mounts.js';
import { statIfPresent } from '../files/find-files.js';
import type { Answer } from '../kind.js';
import type { LogMemory } from './check-log.js';
import type { Cursors } from './check-logs.js';
import type { Place } from './cursor.js';

function hasUnread({ file, inode, offset, size = offset, modified }: Place & { file: string }): boolean {
  try {
    const stats = statIfPresent(file);
    if (!stats || (inode === null && stats.size === 0)) return false;
    return stats.ino !== inode || stats.size !== size || stats.mtimeMs !== (modified ?? stats.mtimeMs);
  } catch (error) {
    if (error instanceof Problem) return true;
    throw error;
  }
}

/** Gives the expiry notice's answer if a log was written after its last check, since "not seen" might then be wrong. */
export function unreadAtExpiry(
  path: string | undefined,
  memory: LogMemory | Cursors,
  home: Home,
): Answer<never> | undefined {
  const logs = 'files' in memory ? memory.files : [{ ...memory, file: home.resolve(path ?? '') }];
  // Network mounts are skipped: the registry is locked now, and a stat on a dead mount would never return.
  const isRemote = remoteTest();
  const unread = logs
    .flatMap((log) => [log, ...(log.rotated ?? [])])
    .find((place) => !isRemote(place.file) && hasUnread(place));
  return unread && { yes: false, seen: `not all had been read of ${unread.file}: it may have happened` };
}
