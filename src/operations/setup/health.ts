// These functions find work that has waited for longer than the settings explain.

import fs from 'node:fs';
import { DAY, formatDuration, formatRelative } from '../../core/duration.js';
import { codeOf } from '../../core/errors.js';
import { MIB } from '../../core/limits.js';
import type { OpenProblem } from '../../core/message.js';
import { quietUntil } from '../../core/quiet-hours.js';
import { heldUntil, JITTER } from '../../core/schedule.js';
import type { Instant } from '../../core/time.js';
import { nextMinuteOfDay, SYSTEM_ZONE } from '../../core/zone.js';
import { problemOf } from '../../engine/checking/problems.js';
import type { Plan } from '../../engine/outbox/plan.js';
import type { Registry } from '../../engine/registry/registry.js';
import { firstSweepAt } from '../../store/cron-note.js';
import type { Home } from '../../store/home.js';
import { destinationName } from '../../store/journal-records.js';
import { readLastSweep, type LastSweep } from '../../store/last-sweep.js';
import { isDanglingLink, tryWriting } from '../../system/disk.js';

/**
 * Describes each channel whose quiet hours cover every sweep. The installed cron line counts from the system's
 * midnight.
 */
export function alwaysQuiet(home: Home): string[] {
  const { sweep, channels, timezone } = home.settings;
  return [...channels].flatMap(([name, channel]) => {
    const hours = channel?.quiet_hours;
    if (!hours) return [];
    const last = firstSweepAt(home) === undefined ? readLastSweep(home)?.at : undefined;
    const first = last ?? nextMinuteOfDay(0, home.world.now(), SYSTEM_ZONE);
    const times = Array.from(
      { length: Math.ceil(DAY / sweep.every) },
      (_, index) => first + index * sweep.every,
    );
    if (!times.every((time) => quietUntil(hours, time, timezone))) return [];
    return `Every sweep (one each ${formatDuration(sweep.every)}) falls in the quiet hours of ${name}, ${hours}, so its messages are held for a day and then sent in them.`;
  });
}

export const ALWAYS_QUIET_FIX =
  'Shorten [sweep] every and run `watchers cron install`, or change quiet_hours.';

/**
 * Why sweeps cannot save, if they cannot. The directory is tested here, since a sweep that can write nothing
 * cannot record its failure.
 */
export function unwritable({ files }: Home, last?: LastSweep): string | undefined {
  const why = (fault: string) => `No trigger can be sent, because ${files.state} ${fault}.`;
  if (isDanglingLink(files.state)) return why('is a link that leads nowhere');
  try {
    // Each save writes a new copy of the registry.
    const size = fs.statSync(files.registry, { throwIfNoEntry: false })?.size ?? 0;
    if (fs.existsSync(files.state)) tryWriting(files.state, Math.min(size, MIB) + 4096);
    if (fs.existsSync(files.journal)) fs.accessSync(files.journal, fs.constants.W_OK);
  } catch (error) {
    return why(`cannot be written to (${codeOf(error)})`);
  }
  return last?.unsaved;
}

/** Lists a problem for each due watcher that sweeps keep skipping. */
export function unchecked(
  registry: Registry,
  last: LastSweep | undefined,
  waitedOn: ReadonlySet<string>,
): OpenProblem[] {
  const { now, home } = registry;
  const grace = 2 * home.settings.sweep.every + JITTER;
  return registry.slots.flatMap((slot) => {
    const { watcher } = slot;
    if (!last || !watcher?.entry._state || waitedOn.has(slot.id) || heldUntil(watcher, now)) return [];
    const dueAt: Instant = Math.max(watcher.nextCheckAt ?? Infinity, watcher.startsAt ?? 0, watcher.armedAt);
    if (last.at - dueAt <= grace || last.at > now) return [];
    const detail = `it was due ${formatRelative(dueAt, now)}, and no sweep has checked it since`;
    return [
      problemOf(slot, 'unchecked', detail, 'Raise [sweep] deadline, and try it with: watchers check ID'),
    ];
  });
}

/** The destinations that the last sweep failed to send to, and that have a message ready to go now. */
export function leftBehind({ events }: Plan, last: LastSweep | undefined): string[] {
  const unsent = events.filter(
    ({ state, destination }) =>
      state.name === 'send' && last && Object.hasOwn(last.unsent, destinationName(destination)),
  );
  return unsent.map(({ destination }) => destinationName(destination));
}
