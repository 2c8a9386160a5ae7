import type { Loop } from '../core/loop.js';
import { asItStands } from '../core/occurrences.js';
import type { LoopReport } from '../core/reports.js';
import { parseTime, timeIfValid } from '../core/time.js';
import { groupBy } from '../core/values.js';
import { publicEntry, textOr, type Entry } from '../core/watcher.js';
import { localDay } from '../core/zone.js';
import type { Registry } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { isInProject, isWithinReach } from '../home/project.js';
import { readableLoops, readLedger } from '../store/ledger.js';
import { requireLoop } from './names.js';

export function reportsOn(registry: Registry, loops: readonly Loop[]): LoopReport[] {
  const { home } = registry;
  const linked = groupBy(
    registry.slots.filter(({ entry }) => isWithinReach(entry, home)),
    ({ entry }) => textOr(entry.linked_loop, ''),
  );
  return loops.map((stored) => {
    const loop = asItStands(stored, home.settings.timezone, registry.now);
    const slots = linked.get(loop.id) ?? [];
    return {
      ...loop,
      ...occurrenceOf(loop, home),
      owner: loop.owner ?? null,
      due: loop.due ?? null,
      overdue: loop.status === 'open' && (timeIfValid(loop.due) ?? Infinity) <= registry.now,
      watched: slots.some(({ watcher }) => watcher && watcher.expiresAt > registry.now),
      watchers: slots.map(({ entry }) => publicEntry(entry) as Entry),
    };
  });
}

/** Lists the loops, overdue loops first and then by due date. */
export function listLoops(home: Home, { all = false } = {}): LoopReport[] {
  const loops = readLedger(home).loops.filter(
    (loop) =>
      isInProject(loop, home) &&
      (all || asItStands(loop, home.settings.timezone, home.world.now()).status === 'open'),
  );
  const rank = ({ due }: Loop) => timeIfValid(due) ?? Number.MAX_SAFE_INTEGER;
  return reportsOn(sharedState(home).read(), loops).sort(
    (a, b) => Number(b.status === 'open') - Number(a.status === 'open') || rank(a) - rank(b),
  );
}

export function showLoop(home: Home, id: string): LoopReport {
  return reportsOn(sharedState(home).read(), [
    requireLoop(readLedger(home).loops, id, home),
  ])[0] as LoopReport;
}

export const zoneOfLoop = (loop: Loop, { settings }: Home) => loop.due_zone ?? settings.timezone;

export function occurrenceOf(loop: Loop, home: Home): Pick<LoopReport, 'occurrence'> {
  return loop.repeat_every && loop.due
    ? { occurrence: localDay(parseTime(loop.due), zoneOfLoop(loop, home)).date }
    : {};
}

export const isLoopOpen = (home: Home, id: string) => readableLoops(home).get(id)?.status === 'open';
