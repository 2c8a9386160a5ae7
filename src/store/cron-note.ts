import fs from 'node:fs';
import { type Instant, stamp, timeIfValid } from '../core/time.js';
import { readCache } from '../system/cache-file.js';
import { type Home, saving } from '../home/home.js';

/**
 * When the line that `cron install` wrote first runs, so that `status` does not mistake the wait for stopped
 * sweeps.
 */
export function firstSweepAt({ files }: Home): Instant | undefined {
  return timeIfValid(readCache(files.cronNote)?.first_sweep_at);
}

export function noteFirstSweep({ files, world }: Home, at: Instant | undefined): void {
  saving(files.cronNote, () => {
    if (at === undefined) fs.rmSync(files.cronNote, { force: true });
    else world.disk.replaceUnflushed(files.cronNote, `${JSON.stringify({ first_sweep_at: stamp(at) })}\n`);
  });
}
