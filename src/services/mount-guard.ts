import { codeOf } from '../core/errors.js';
import { readCache } from '../system/cache-file.js';
import type { Home } from '../home/home.js';
import {
  isWithin,
  noteMount,
  remoteMounts,
  requireAnswering,
  resolveOutside,
  probeMount,
} from '../system/mounts.js';
import { identify, type ProcessIdentity, stateOfProcess } from '../system/process-identity.js';

/** Keeps the checks of one round away from a network mount until it has been seen to answer. */
class MountGuard {
  #mounts: string[] | undefined;
  readonly #resolved = new Map<string, string>();
  readonly #probes = new Map<string, Promise<void>>();

  constructor(private readonly home: Home) {}

  /**
   * Probes the network mounts that these files touch, and rejects if a file is on a dead mount. Returns
   * undefined if the files touch no network mount.
   */
  clearance(files: () => string[]): Promise<void> | undefined {
    const mounts = (this.#mounts ??= remoteMounts());
    if (mounts.length === 0) return undefined;
    const places = files().map((file) => resolveOutside(file, mounts, this.#resolved));
    const near = mounts.filter((mount) =>
      places.some((place) => isWithin(place, mount) || isWithin(mount, place)),
    );
    if (near.length === 0) return undefined;
    for (const mount of near) if (!this.#probes.has(mount)) this.#probes.set(mount, this.#probe(mount));
    return Promise.all(near.map((mount) => this.#probes.get(mount) as Promise<void>)).then(() =>
      places.forEach(requireAnswering),
    );
  }

  /**
   * Probes a mount, unless an earlier probe is still stuck on it. On some dead mounts even a killed process
   * cannot exit.
   */
  async #probe(mount: string): Promise<void> {
    const { files, world } = this.home;
    const earlier = readCache(files.stuckOnMounts)?.[mount] as ProcessIdentity | undefined;
    if (earlier && (await stateOfProcess(earlier)) !== 'gone') return noteMount(mount, { answers: false });
    const stuck = await probeMount(mount);
    noteMount(mount, { answers: stuck === undefined });
    if (stuck === undefined) return;
    const identity = await identify(stuck);
    try {
      world.disk.replaceUnflushed(
        files.stuckOnMounts,
        JSON.stringify({ ...readCache(files.stuckOnMounts), [mount]: identity }),
      );
    } catch (error) {
      if (!codeOf(error)) throw error;
    }
  }
}

/** Gives the round's shared guard, so that a mount is probed once however many checks use it. */
export function mountGuardOf(round: { home: Home; shared<T>(key: string, make: () => T): T }): MountGuard {
  return round.shared('mounts', () => new MountGuard(round.home));
}
