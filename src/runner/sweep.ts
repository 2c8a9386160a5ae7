import fs from 'node:fs';
import { MINUTE, SECOND } from '../core/duration.js';
import { DamagedState, UnwritableState } from '../core/errors.js';
import type { OpenProblem } from '../core/message.js';
import type { SweepReport } from '../core/reports.js';
import type { Instant } from '../core/time.js';
import { dueWatchers } from '../engine/checking/due.js';
import { setupProblems, stateProblem, watcherProblems } from '../engine/checking/problems.js';
import { awaitingUnless } from '../engine/lifecycle/supersede.js';
import { sendHeartbeat } from '../engine/outbox/heartbeat.js';
import { Outbox } from '../engine/outbox/outbox.js';
import { dueDigest } from '../engine/outbox/plan-reminders.js';
import { readPlan } from '../engine/outbox/read-plan.js';
import { sendUnjournalled } from '../engine/outbox/unjournalled.js';
import type { Registry, Slot } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { removeAbandonedProfiles } from '../services/browser/profiles.js';
import { aheadChannels, datesLeft } from '../store/ahead.js';
import { compactIfGrown } from '../store/compaction.js';
import { heldWatchers } from '../store/holds.js';
import { noteUnsaved, readLastSweep, writeLastSweep, type LastSweep } from '../store/last-sweep.js';
import { stuckSweep, takeSweepLock, type SweepLock } from '../store/sweep-lock.js';
import { steadyNow } from '../system/timers.js';
import { NEWS_WAITS, REMINDERS_WAIT, startCollecting, type Replies } from './collecting.js';
import { Tally } from './tally.js';
import { tick, type Scope } from './tick.js';

export interface SweepOptions {
  /** Check active watchers that are not due, too. */
  force?: boolean;
  /** Check, but save and send nothing. */
  dryRun?: boolean;
}

/** How `live` runs a sweep. It makes the checks itself, so its sweeps do all but those. */
export interface LiveRound {
  /**
   * A quick round reads only these channels' replies, and leaves the could-not-check notice and the heartbeat to the
   * next full sweep.
   */
  quick?: { replies: readonly string[] };
  /** While the round may send, it gives a way to send newer events, so that a slow channel holds up no other. */
  offer(sendNow: (() => void) | undefined): void;
  /** Is told when the first of the held messages can go. */
  comeBackAt(time: Instant): void;
}

/** What the steps of one sweep share. */
interface Run extends SweepOptions {
  live: LiveRound | undefined;
  home: Home;
  state: State;
  outbox: Outbox;
  tally: Tally;
  /** How long finished checks may wait for slower checks before they are committed and sent. */
  flushAfterMs: number;
  timeLeft(): number;
  timeToSend(): number;
}

/** Sending gets at least this long, so that events go out even when the checks used up the deadline. */
const LEAST_TIME_TO_SEND = MINUTE;
const FLUSH_AFTER_MS = 800;
/** A quick round comes at least each minute, and with each event. Rounds that come this soon try no failed message again. */
const QUICK_RETRY = 10 * SECOND;

export async function sweep(home: Home, options: SweepOptions = {}, live?: LiveRound): Promise<SweepReport> {
  const run = begin(home, options, live);
  const { outbox, tally } = run;
  if (options.dryRun) return dryRun(run);

  let lock: SweepLock | undefined;
  try {
    lock = takeSweepLock(home, tally.startedAt);
    if (lock) await outbox.open();
    else await leaveToOtherSweep(run);
    // Another sweep's checks may take minutes, and must not hold up what `live` has found.
    if (!lock && !live) return tally.report(outbox.sends);
    if (lock?.dying) await reportDying(run, lock.dying);
    live?.offer(() => outbox.startSending(run.timeToSend()));
    const hasAhead = aheadChannels(home).length > 0;
    if (hasAhead && datesLeft(home).size > 0)
      tally.errors.push(...(await (await import('./read-back.js')).readBack(run.state)));
    const replies = startCollecting(home, {
      only: live?.quick?.replies ?? (lock ? undefined : []),
      isLive: live !== undefined,
    });
    const { registry, problems } = await tickOrReportDamage(run, async () => {
      await replies.upTo(NEWS_WAITS);
      await outbox.sendEvents(run.timeToSend());
    });
    await replies.upTo(REMINDERS_WAIT);
    await sendReminders(run, registry);
    problems.push(...(await finishReplies(run, replies)));
    if (lock && !live?.quick) await reportHealth(run, registry, problems);
    // The alarm stays where it is if nothing could be checked.
    if (hasAhead && registry && !(live?.quick && outbox.sends.stuck.size > 0))
      tally.errors.push(
        ...(await (await import('../engine/ahead/hand-over.js')).handOver(run.state, 'move')),
      );
    lock?.finish();
  } catch (error) {
    if (!(error instanceof UnwritableState)) throw error;
    await reportUnwritable(run, error);
    lock?.finish();
  } finally {
    live?.offer(undefined);
    live?.comeBackAt(outbox.nextSendAt);
    await outbox.close();
    lock?.release();
  }
  return tally.report(outbox.sends);
}

/** Sends the could-not-check notice and the heartbeat, and records the sweep for `status`. */
async function reportHealth(
  run: Run,
  registry: Registry | undefined,
  problems: OpenProblem[],
): Promise<void> {
  const { home, state, outbox, tally } = run;
  await outbox.sendNotice([...setupProblems(home, readLastSweep(home)), ...problems], LEAST_TIME_TO_SEND);
  // Reading the inbox makes its cache anew, for which the next `today` would otherwise wait.
  if (await compactIfGrown(home, state.journal))
    (await import('../views/events.js')).unacknowledged(home, state.journal.summary);
  state.checkpoint(registry);
  tally.unreadSecrets = await unreadSecrets(run);
  writeLastSweep(home, tally.asLastSweep(outbox, await pingHeartbeat(run)));
}

function begin(home: Home, options: SweepOptions, live: LiveRound | undefined): Run {
  const tally = new Tally(home, options.dryRun ?? false);
  const state = new State(home, { dryRun: options.dryRun, onChange: (records) => tally.addChanges(records) });
  const deadline = steadyNow() + home.settings.sweep.deadline;
  const timeLeft = () => deadline - steadyNow();
  const timeToSend = () => Math.max(LEAST_TIME_TO_SEND, timeLeft());
  const outbox = new Outbox(home, state.journal, {
    retriesAfter: live?.quick ? QUICK_RETRY : 0,
    isLive: live !== undefined,
    findWatcher: (id) => state.findIfRead(id),
  });
  return { ...options, live, home, state, outbox, tally, flushAfterMs: FLUSH_AFTER_MS, timeLeft, timeToSend };
}

/** Ticks everything. Sending starts early if the checks are slow. */
async function tickAll(run: Run, send?: Scope['send']): Promise<Registry> {
  const { home, state, outbox, tally, live, force } = run;
  const { registry, due, checks } = await tick(state, {
    async due(current) {
      if (live) return [];
      const awaited = new Set(awaitingUnless(state.journal.summary).map(({ unless }) => unless.id));
      return dueWatchers(current, {
        waitedOn: await heldWatchers(home, { tidy: !run.dryRun }),
        awaited,
        force,
      });
    },
    pace: {
      budget: run.timeLeft(),
      flushAfterMs: run.flushAfterMs,
      startedAt: tally.startedAt,
      onEarly: () => run.dryRun || outbox.startSending(run.timeToSend()),
    },
    send,
  });
  tally.addChecks(checks, due, registry);
  return registry;
}

async function tickOrReportDamage(
  run: Run,
  send: Scope['send'],
): Promise<{ registry?: Registry; problems: OpenProblem[] }> {
  try {
    const registry = await tickAll(run, send);
    if (fs.existsSync(run.home.files.browser)) await removeAbandonedProfiles(run.home);
    return { registry, problems: watcherProblems(registry, run.home.settings.sweep.errorsAfter) };
  } catch (error) {
    if (!(error instanceof DamagedState)) throw error;
    run.tally.addStateError(error);
    const detail = `No watcher is being checked. ${error.message}`;
    return { problems: [stateProblem('registry', detail, 'Mend the file; the next sweep then carries on.')] };
  }
}

/** Sends the reminders that are due, and the digest. */
async function sendReminders({ home, state, outbox }: Run, registry: Registry | undefined): Promise<void> {
  const day = registry && dueDigest(state.journal.summary, home.settings, home.world.now());
  if (day) await (await import('./digest.js')).raiseDigest(state, day);
  if ((await outbox.raiseReminders()) || day) await outbox.sendEvents(LEAST_TIME_TO_SEND);
}

/** Sends the confirmations of replies that were slow to be read. */
async function finishReplies({ state, outbox, tally }: Run, replies: Replies): Promise<OpenProblem[]> {
  if (!replies.areTaken) return [];
  const problems = await replies.problems;
  tally.addReplyProblems(problems);
  // A reminder may have come due before its message was read, and must not wait for one more sweep.
  const covers = ({ watcher }: Slot) =>
    Boolean(watcher?.entry.from_phone) &&
    !watcher?.lastCheckedAt &&
    (watcher?.moment ?? Infinity) <= state.home.world.now();
  const due = ({ slots }: Registry) => slots.filter(covers).flatMap(({ watcher }) => watcher ?? []);
  const send = () => outbox.sendEvents(LEAST_TIME_TO_SEND);
  await (tally.stateIsSound ? tick(state, { covers, due, send }) : send());
  return problems;
}

/**
 * Finds the channel secrets that cannot be read, as happens because cron lacks most variables. The fault must
 * show before a message needs the channel, when nobody could be told.
 */
async function unreadSecrets({ home, outbox }: Run): Promise<string[]> {
  const reasons: string[] = [];
  for (const [name, table] of home.settings.channels)
    if (table && !outbox.sends.stuck.has(name))
      reasons.push(...(await home.secrets.unreadable(table, `channels.${name}`)));
  return reasons;
}

async function dryRun(run: Run): Promise<SweepReport> {
  await tickAll(run);
  const { summary } = run.state.journal;
  return run.tally.dryReport(await readPlan(run.home, summary), summary);
}

async function leaveToOtherSweep(run: Run): Promise<void> {
  const { home, state, outbox, tally } = run;
  tally.skipped = true;
  const stuck = run.live?.quick ? undefined : await stuckSweep(home);
  if (stuck !== undefined) {
    tally.errors.push(stuck);
    state.journal.catchUp();
    await outbox.sendAlarm(
      stateProblem('stuck', stuck, 'End that `watchers sweep` process, with kill -9 if need be.'),
    );
    await pingHeartbeat(run);
  }
}

/**
 * Reports that sweeps keep dying. This sweep may die too, so owed messages are sent before any check, and new
 * events are sent at once.
 */
async function reportDying(run: Run, detail: string): Promise<void> {
  const fix = `Run \`watchers sweep\` by hand to see why, and read ${run.home.files.cronLog}. Too little memory, or a scheduler's time limit, is a likely cause.`;
  await run.outbox.sendAlarm(stateProblem('dying', detail, fix));
  await run.outbox.sendEvents(LEAST_TIME_TO_SEND);
  run.flushAfterMs = 0;
}

async function reportUnwritable(run: Run, error: UnwritableState): Promise<void> {
  run.tally.addStateError(error);
  const detail = `No trigger is being sent, because state cannot be saved. ${error.message}`;
  const fix = 'Free some space, or mend the file or its permissions; the next sweep then carries on.';
  await sendUnjournalled(run.home, stateProblem('unsaved', detail, fix));
  noteUnsaved(run.home, detail);
  await pingHeartbeat(run);
}

async function pingHeartbeat({ home, outbox, tally, live }: Run): Promise<LastSweep['heartbeat']> {
  if (live?.quick) return undefined;
  const failure = await sendHeartbeat(
    home,
    tally.stateIsSound && !tally.skipped && outbox.sends.stuck.size + tally.unreadSecrets.length === 0,
  );
  if (failure) tally.errors.push(`The heartbeat was not sent: ${failure.error}`);
  return failure;
}
