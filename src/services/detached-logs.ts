// A detached command outlives the sweep that started it, so its output and its failure are left in files.

import fs from 'node:fs';
import path from 'node:path';
import { DAY } from '../core/duration.js';
import { PRIVATE_FILE } from '../system/disk.js';
import { packageFile } from '../system/paths.js';
import { readCacheValue } from '../system/cache-file.js';
import type { Home } from '../home/home.js';

/** A later success clears a failure. Without one, the failure is named for this long. */
const NAMED_FOR = 7 * DAY;

/** The first word of `main.cjs WORD HOME TABLE`, which keeps the output of a detached command. */
export const KEEP_OUTPUT = '--keep-output';

export function detachedFiles({ files, directory }: Home, table: string) {
  const name = path.join(files.detached, encodeURIComponent(table));
  const keeper = [process.execPath, packageFile('dist/main.cjs'), KEEP_OUTPUT, directory, table];
  return { log: `${name}.log`, failure: `${name}.failed`, keeper };
}

/** Appends standard input to a detached command's log. Whole lines are redacted, so that no secret is cut in two. */
export async function keepOutput(home: Home, table: string): Promise<void> {
  const { log } = detachedFiles(home, table);
  const { createInterface } = await import('node:readline');
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity }))
    fs.appendFileSync(log, `${home.secrets.redactOutput(line)}\n`, { mode: PRIVATE_FILE });
}

export function detachedFailures(home: Home): string[] {
  return [...home.settings.channels].flatMap(([name, channel]) => {
    const { log, failure } = detachedFiles(home, `channels.${name}`);
    const at = channel?.detach ? fs.statSync(failure, { throwIfNoEntry: false })?.mtimeMs : undefined;
    if (at === undefined || home.world.now() - at > NAMED_FOR) return [];
    return `The command of the channel ${name} exited ${Number(readCacheValue(failure))} the last time. Its output is in ${log}`;
  });
}
