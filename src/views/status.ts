import fs from 'node:fs';
import { DAY, formatDuration, formatRelative } from '../core/duration.js';
import { codeOf, DamagedState, UnwritableState } from '../core/errors.js';
import { MIB } from '../core/limits.js';
import type { OpenProblem } from '../core/message.js';
import { quietUntil } from '../core/quiet-hours.js';
import type { StatusReport } from '../core/reports.js';
import { heldUntil, JITTER } from '../core/schedule.js';
import { count } from '../core/text.js';
import { stamp, type Instant } from '../core/time.js';
import { nextMinuteOfDay, SYSTEM_ZONE } from '../core/zone.js';
import {
  hasLostChannels,
  lostChannelsProblem,
  problemOf,
  setupProblems,
  watcherProblems,
} from '../engine/checking/problems.js';
import { isWaiting } from '../engine/outbox/delivery.js';
import type { Plan } from '../engine/outbox/plan.js';
import { readPlan, waitingDelivery, waitingEvents } from '../engine/outbox/read-plan.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { sharedState } from '../engine/registry/state.js';
import { NewerFormat, type Home } from '../home/home.js';
import { isWithinReach } from '../home/project.js';
import { firstSweepAt } from '../store/cron-note.js';
import { detachedFailures } from '../services/detached-logs.js';
import { heldWatchers } from '../store/holds.js';
import { destinationName } from '../store/journal-records.js';
import { readLastSweep, type LastSweep } from '../store/last-sweep.js';
import { isLiveRunning } from '../store/live-note.js';
import { dyingSweeps } from '../store/sweep-lock.js';
import { isDanglingLink, sizeOfDirectory, tryWriting } from '../system/disk.js';

/** When the first sweep of a newly installed cron line is due, or undefined if that sweep has run or is overdue. */
function awaitedFirstSweep(home: Home): Instant | undefined {
  const at = firstSweepAt(home);
  const { deadline, every } = home.settings.sweep;
  const ahead = at === undefined ? Infinity : at - home.world.now();
  const hasRun = (readLastSweep(home)?.at ?? 0) >= (at ?? 0);
  return !hasRun && ahead <= every && -ahead <= Math.min(deadline, every) + JITTER ? at : undefined;
}

/** Returns a warning if sweeps have stopped. One missed sweep is forgiven, since a laptop sleeps. */
export function sweepsStopped(home: Home): string | undefined {
  const last = readLastSweep(home);
  const now = home.world.now();
  if (last && Math.abs(now - last.at) <= 2 * home.settings.sweep.every + JITTER) return undefined;
  if (awaitedFirstSweep(home) !== undefined || isLiveRunning(home)) return undefined;
  if (last)
    return `The last sweep was ${formatRelative(last.at, now)}, so nothing is being checked. Find out why with: watchers doctor`;
  return firstSweepAt(home) === undefined
    ? 'No sweep has run yet, so nothing is being checked. Schedule it with: watchers cron install'
    : 'The sweep is scheduled, but no sweep has run, so nothing is being checked. Find out why with: watchers doctor';
}

export function noChannelWarning(home: Home): string | undefined {
  const { settings, files } = home;
  if (hasLostChannels(settings))
    return `${lostChannelsProblem(home).detail} ${lostChannelsProblem(home).fix}`;
  if (settings.channels.size > 0 || settings.lastGood) return undefined;
  return `No channel is configured, so messages only go to the sweep's output. Run watchers setup, or add one to ${files.config}.`;
}

/** Reports whether sweeps run and messages arrive. */
export async function status(home: Home): Promise<StatusReport> {
  const state = sharedState(home);
  const last = readLastSweep(home);
  const problems = [
    unwritable(home, last),
    sweepsStopped(home),
    dyingSweeps(home),
    ...detachedFailures(home).map(({ detail }) => detail),
    ...(last?.unreadReplies ?? []),
    ...(last?.unreadSecrets ?? []).map((reason) => `In the last sweep, ${reason}`),
    noChannelWarning(home),
    ...alwaysQuiet(home).map((problem) => `${problem} ${ALWAYS_QUIET_FIX}`),
    last?.heartbeat && home.settings.sweep.heartbeat_url
      ? `The last heartbeat was not taken: ${last.heartbeat.error}`
      : undefined,
    ...home.settings.problems.map((problem) => `config.toml: ${problem}`),
  ];
  const failing: StatusReport['failing'] = [];
  let slots: readonly Slot[] = [];
  const toReport = setupProblems(home, last);
  try {
    const registry = state.read();
    slots = registry.slots;
    toReport.push(...watcherProblems(registry, home.settings.sweep.errorsAfter));
    const unreported = registry.unjournalled.flatMap((record) =>
      record.type === 'remark' ? [record.trouble] : [],
    );
    for (const { watcher, detail, fix } of [
      ...watcherProblems(registry, 1),
      ...unchecked(registry, last, await heldWatchers(home)),
      ...unreported,
      ...state.journal.summary.unreported.values(),
    ]) {
      if (watcher && !isWithinReach(watcher, home)) continue;
      if (watcher) failing.push({ id: watcher.id, title: watcher.title, error: detail, fix });
      else problems.push(detail);
    }
  } catch (error) {
    if (error instanceof NewerFormat || !(error instanceof DamagedState || error instanceof UnwritableState))
      throw error;
    problems.push(error.message);
  }

  const { summary } = state.journal;
  const planned = await readPlan(home, summary, toReport);
  const isOurs = ({ event }: { event: string }) =>
    isWithinReach(summary.openEvents.get(event)?.event.watchers[0] ?? {}, home);
  const owed = waitingEvents(planned, home)
    .filter(isOurs)
    .map((each) => ({
      ...each,
      quiet: each.reason === 'quiet_hours',
    }));
  const stuck = new Set(
    owed
      .filter(({ error, reason }) => error !== null || reason === 'throttled')
      .map(({ to }) => to)
      .concat(leftBehind(planned, last)),
  );
  for (const [name, { lastFailure }] of summary.notices)
    if (lastFailure) problems.push(`The could-not-check notice did not reach ${name}: ${lastFailure.error}`);
  if (stuck.size > 0)
    problems.push(
      `Messages are stuck for ${[...stuck].join(', ')}. ${home.settings.problems.length > 0 ? 'Correct config.toml' : 'Try: watchers notify-test'}. To give up on one: watchers ack ID`,
    );
  const withProblems = new Set(failing.map(({ id }) => id)).size;
  if (withProblems > 0)
    problems.push(
      `${count(withProblems, 'watcher')} cannot be checked or ${withProblems === 1 ? 'has' : 'have'} a fault.`,
    );
  if (last?.unreached)
    problems.push(
      `The last sweep ran out of time with ${count(last.unreached, 'watcher')} unchecked. Raise [sweep] deadline.`,
    );
  const firstSweep = awaitedFirstSweep(home);
  const muted = [...summary.mutes].flatMap(([what, { until }]) =>
    until > home.world.now() ? { what, until: stamp(until) } : [],
  );
  const found = problems.filter((problem) => problem !== undefined);
  return {
    healthy: found.length === 0,
    home: home.directory,
    live: isLiveRunning(home),
    last_sweep_at: last ? stamp(last.at) : null,
    ...(firstSweep !== undefined && { first_sweep_at: stamp(firstSweep) }),
    ...(summary.pausedUntil > home.world.now() && { paused_until: stamp(summary.pausedUntil) }),
    ...(muted.length > 0 && { muted }),
    active: slots.filter(({ watcher }) => watcher && isWithinReach(watcher.entry, home)).length,
    channels: [...home.settings.channels.keys()],
    state_bytes: sizeOfDirectory(home.files.state),
    failing,
    owed,
    notices: planned.notices.filter(isWaiting).map((notice) => waitingDelivery(notice, home)),
    problems: found,
  };
}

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
function unchecked(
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
function leftBehind({ events }: Plan, last: LastSweep | undefined): string[] {
  const unsent = events.filter(
    ({ state, destination }) =>
      state.name === 'send' && last && Object.hasOwn(last.unsent, destinationName(destination)),
  );
  return unsent.map(({ destination }) => destinationName(destination));
}
