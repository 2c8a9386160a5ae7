// A detached command outlives the sweep that started it, so its output and its failure are left in files.
import fs from 'node:fs';
import path from 'node:path';
import { DAY } from '../core/duration.js';
import { readCacheValue } from './cache-file.js';
import type { Home } from './home.js';

/** A later success clears a failure. Without one, the failure is named for this long. */
const NAMED_FOR = 7 * DAY;

export function detachedFiles({ files }: Home, table: string): { log: string; failure: string } {
  const name = path.join(files.detached, encodeURIComponent(table));
  return { log: `${name}.log`, failure: `${name}.failed` };
}

export function detachedFailures(home: Home): string[] {
  return [...home.settings.channels].flatMap(([name, channel]) => {
    const { log, failure } = detachedFiles(home, `channels.${name}`);
    const at = channel?.detach ? fs.statSync(failure, { throwIfNoEntry: false })?.mtimeMs : undefined;
    if (at === undefined || home.world.now() - at > NAMED_FOR) return [];
    return `The command of the channel ${name} exited ${Number(readCacheValue(failure))} the last time. Its output is in ${log}`;
  });
}
