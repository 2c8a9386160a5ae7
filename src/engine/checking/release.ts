import { messageOf } from '../../core/errors.js';
import { hasEnded } from '../../core/phase.js';
import { isObject, own } from '../../core/values.js';
import { kinds } from '../../kinds/table.js';
import type { Home } from '../../home/home.js';
import type { Slot } from '../registry/registry.js';

/**
 * Lets the kinds of ended watchers free their resources. Every sweep calls this, in case a command was killed
 * before it could.
 */
export async function releaseEnded(home: Home, slots: readonly Slot[]): Promise<void> {
  const releases: Promise<void>[] = [];
  for (const { entry, id } of slots) {
    const release =
      hasEnded(entry) &&
      isObject(entry.config) &&
      own(kinds, entry.kind ?? '')?.release?.(entry.config, home);
    if (release)
      releases.push(release.catch((error: unknown) => home.world.remark(`${id}: ${messageOf(error)}`)));
  }
  await Promise.all(releases);
}
