import { endOf, hasFired, lifeOf, maybeReport, openMaybes } from '../../core/phase.js';
import type { View } from '../../core/reports.js';
import { pendingDeadline, turnOf } from '../../core/schedule.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import type { Settings } from '../../home/config.js';
import type { Slot } from '../registry/registry.js';

const stampIfAny = (moment: Instant | undefined) => (moment === undefined ? null : stamp(moment));

/**
 * Derives a watcher's current state. `list`, `show`, `today`, the calendar, MCP and the page all show this
 * view, and derive nothing themselves.
 */
export function view(
  { entry, watcher: valid, problem }: Pick<Slot, 'entry' | 'watcher' | 'problem'>,
  { sweep }: Settings,
  now: Instant,
): View {
  const life = lifeOf(entry);
  const expiresAt = valid?.expiresAt ?? timeIfValid(entry.expires_at) ?? Infinity;
  // A watcher past its expiry is never checked again, so it shows as expired even before a sweep has marked it.
  const end = endOf(life) ?? (expiresAt <= now ? 'expired' : undefined);
  const watcher = end ? undefined : valid;
  const turn = watcher && turnOf(watcher, now, sweep.every);
  const isMissed = life.deadline?.was === 'missed' && life.deadline.at === watcher?.lateAt;
  const expectedBy = isMissed ? watcher?.lateAt : pendingDeadline(life, watcher?.lateAt);
  const maybes = openMaybes(life).map(maybeReport);
  const facts = {
    invalid: problem !== undefined,
    failing: Boolean(watcher && entry.last_error),
    maybe: maybes.length > 0,
    late: expectedBy !== undefined && expectedBy <= now,
    still_true: life.phase.name === 'true',
    holding: life.phase.name === 'holding',
  };
  const states = end ? [] : (Object.keys(facts) as (keyof typeof facts)[]).filter((state) => facts[state]);
  return {
    state: end ?? states[0] ?? 'active',
    states,
    watching: watcher !== undefined,
    next_check_at: stampIfAny(turn && (turn.due ? now : turn.at)),
    fires_at: stampIfAny(hasFired(entry) ? undefined : watcher?.moment),
    expected_by: stampIfAny(expectedBy),
    expires_at: stampIfAny(end || expiresAt === Infinity ? undefined : expiresAt),
    maybes,
  };
}
