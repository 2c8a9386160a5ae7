import { detachedFailures } from '../../store/detached-logs.js';
import { isLiveRunning } from '../../store/live-note.js';
import { isWithinReach } from '../../store/project.js';
import { formatRelative } from '../../core/duration.js';
import { DamagedState, UnwritableState } from '../../core/errors.js';
import type { StatusReport } from '../../core/reports.js';
import { JITTER } from '../../core/schedule.js';
import { count } from '../../core/text.js';
import { type Instant, stamp } from '../../core/time.js';
import { isWaiting } from '../../engine/outbox/delivery.js';
import { readPlan, waitingDelivery, waitingEvents } from '../../engine/outbox/read-plan.js';
import type { Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import {
  hasLostChannels,
  lostChannelsProblem,
  setupProblems,
  watcherProblems,
} from '../../engine/checking/problems.js';
import { firstSweepAt } from '../../store/cron-note.js';
import { heldWatchers } from '../../store/holds.js';
import { type Home, NewerFormat } from '../../store/home.js';
import { readLastSweep } from '../../store/last-sweep.js';
import { dyingSweeps } from '../../store/sweep-lock.js';
import { ALWAYS_QUIET_FIX, alwaysQuiet, leftBehind, unchecked, unwritable } from './health.js';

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
  const state = new State(home);
  const last = readLastSweep(home);
  const problems = [
    unwritable(home, last),
    sweepsStopped(home),
    dyingSweeps(home),
    ...detachedFailures(home),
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
  const found = problems.filter((problem) => problem !== undefined);
  return {
    healthy: found.length === 0,
    home: home.directory,
    live: isLiveRunning(home),
    last_sweep_at: last ? stamp(last.at) : null,
    ...(firstSweep !== undefined && { first_sweep_at: stamp(firstSweep) }),
    ...(summary.pausedUntil > home.world.now() && { paused_until: stamp(summary.pausedUntil) }),
    active: slots.filter(({ watcher }) => watcher && isWithinReach(watcher.entry, home)).length,
    channels: [...home.settings.channels.keys()],
    failing,
    owed,
    notices: planned.notices.filter(isWaiting).map((notice) => waitingDelivery(notice, home)),
    problems: found,
  };
}
