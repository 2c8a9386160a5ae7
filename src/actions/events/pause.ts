import { MAX_PAUSE_DAYS } from '../../core/limits.js';
import { stamp } from '../../core/time.js';
import type { Home } from '../../home/home.js';
import { Journal } from '../../store/journal.js';
import { TypedInput } from '../typed-input.js';

/** Holds every message that is not urgent. Checks and the heartbeat go on. */
export async function pause(
  home: Home,
  { until, timezone }: { until: string; timezone?: string },
): Promise<{ paused_until: string }> {
  const end = stamp(await new TypedInput(home, timezone).timeAhead('until', until, MAX_PAUSE_DAYS));
  await new Journal(home).write(() => [{ type: 'paused', until: end }]);
  return { paused_until: end };
}

/** Ends a pause. `resumed` is false if there was no pause. */
export async function resume(home: Home): Promise<{ resumed: boolean }> {
  const now = home.world.now();
  const resumed = await new Journal(home).write(({ pausedUntil }) =>
    pausedUntil > now ? [{ type: 'paused', until: stamp(now) }] : [],
  );
  return { resumed };
}
