import fs from 'node:fs';
import path from 'node:path';
import { SECOND } from '../core/duration.js';
import { randomId } from '../core/ids.js';
import { makePrivateDirectory } from '../system/disk.js';
import { identify, type ProcessIdentity, stateOfProcess } from '../system/process-identity.js';
import { readCacheValue } from '../system/cache-file.js';
import { type Home, saving } from '../home/home.js';

const RENEW_EVERY = 5 * SECOND;
/** A waiter that is alive but frozen, as in a paused container, loses its hold after this long. */
const LEASE = 4 * RENEW_EVERY;

interface Hold {
  process: ProcessIdentity;
  watchers: string[];
}

/** Tells sweeps that this process is checking these watchers. Returns a function that releases the hold. */
export async function holdWatchers(home: Home, watchers: string[]): Promise<() => void> {
  const file = path.join(home.files.waiters, `${randomId('h', 10)}.json`);
  const hold: Hold = { process: await identify(process.pid), watchers };
  saving(file, () => {
    makePrivateDirectory(home.files.waiters);
    home.world.disk.replaceUnflushed(file, JSON.stringify(hold));
  });
  // If a renewal fails, the hold lapses and sweeps check the watchers too, which is wasteful but safe.
  const renewal = setInterval(() => fs.utimes(file, new Date(), new Date(), () => {}), RENEW_EVERY).unref();
  return () => {
    clearInterval(renewal);
    fs.rmSync(file, { force: true });
  };
}

/** The ids of the watchers that a live waiter is checking. */
export async function heldWatchers({ files }: Home, { tidy = false } = {}): Promise<Set<string>> {
  const held = new Set<string>();
  const names =
    fs.existsSync(files.waiters) && fs.statSync(files.waiters).isDirectory()
      ? fs.readdirSync(files.waiters)
      : [];
  for (const file of names.map((name) => path.join(files.waiters, name))) {
    try {
      const hold = readCacheValue(file) as Hold;
      const state = await stateOfProcess(hold.process);
      if (state === 'gone' && tidy) fs.rmSync(file);
      if (state === 'running' && Math.abs(Date.now() - fs.statSync(file).mtimeMs) < LEASE)
        hold.watchers.forEach((id) => held.add(id));
    } catch {
      // The file is being written or was just released. Either way it holds no watcher.
    }
  }
  return held;
}
