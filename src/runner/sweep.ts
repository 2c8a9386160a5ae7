import fs from 'node:fs';
import { MINUTE, SECOND } from '../core/duration.js';
import { DamagedState, UnwritableState } from '../core/errors.js';
import type { OpenProblem } from '../core/message.js';
import type { SweepReport } from '../core/reports.js';
import { commit, commitThrottled } from '../engine/checking/commit.js';
import { dueWatchers } from '../engine/checking/due.js';
import { checkAndCommit } from '../engine/checking/early-commits.js';
import { setupProblems, stateProblem, watcherProblems } from '../engine/checking/problems.js';
import { releaseEnded } from '../engine/checking/release.js';
import { announceExpiries, passTime } from '../engine/lifecycle/advance.js';
import { noticeLoops } from '../engine/lifecycle/loop-notices.js';
import { awaitingUnless, cancelSuperseded, settleUnless } from '../engine/lifecycle/supersede.js';
import { sendHeartbeat } from '../engine/outbox/heartbeat.js';
import { Outbox } from '../engine/outbox/outbox.js';
import { dueDigest } from '../engine/outbox/plan-reminders.js';
import { readPlan } from '../engine/outbox/read-plan.js';
import { sendUnjournalled } from '../engine/outbox/unjournalled.js';
import type { Registry } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import { removeAbandonedProfiles } from '../services/browser/profiles.js';
import { heldWatchers } from '../store/holds.js';
import type { Home } from '../home/home.js';
import { noteUnsaved, readLastSweep, writeLastSweep, type LastSweep } from '../store/last-sweep.js';
import { readableLoops } from '../store/ledger.js';
import { stuckSweep, takeSweepLock, type SweepLock } from '../store/sweep-lock.js';
import { steadyNow } from '../system/timers.js';
import { raiseDigest } from './digest.js';
import { NEWS_WAITS, REMINDERS_WAIT, startCollecting, type Replies } from './sweep-replies.js';
import { Tally } from './tally.js';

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
  const { state, outbox, tally } = run;
  if (options.dryRun) return dryRun(run);

  let lock: SweepLock | undefined;
  try {
    lock = takeSweepLock(home, tally.startedAt);
    if (!lock) return await leaveToOtherSweep(run);
    await outbox.open();
    if (lock.dying) await reportDying(run, lock.dying);
    live?.offer(() => outbox.startSending(run.timeToSend()));
    const replies = startCollecting(home, { only: live?.quick?.replies, isLive: live !== undefined });
    const { registry, problems } = await checkOrReportDamage(run);
    await replies.upTo(NEWS_WAITS);
    await outbox.sendEvents(run.timeToSend());
    await replies.upTo(REMINDERS_WAIT);
    await sendReminders(run, registry);
    problems.push(...(await finishReplies(run, replies)));
    if (live?.quick) state.checkpoint(registry);
    else await reportHealth(run, registry, problems);
    lock.finish();
  } catch (error) {
    if (!(error instanceof UnwritableState)) throw error;
    await reportUnwritable(run, error);
    lock?.finish();
  } finally {
    live?.offer(undefined);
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
  const outbox = new Outbox(home, state.journal, { retriesAfter: live?.quick ? QUICK_RETRY : 0 });
  return { ...options, live, home, state, outbox, tally, flushAfterMs: FLUSH_AFTER_MS, timeLeft, timeToSend };
}

/** Expires what is past its time, checks what is due, and commits the answers. Sending starts if the checks are slow. */
async function check(run: Run): Promise<Registry> {
  const { home, state, outbox, tally } = run;
  await state.change((registry) => {
    const loops = readableLoops(home);
    cancelSuperseded(registry, loops);
    passTime(registry);
    announceExpiries(registry);
    commitThrottled(registry);
    noticeLoops(registry, loops, state.journal.summary);
  });
  const due = run.live
    ? []
    : dueWatchers(state.latest, {
        waitedOn: await heldWatchers(home, { tidy: !run.dryRun }),
        awaited: new Set(awaitingUnless(state.journal.summary).map(({ unless }) => unless.id)),
        force: run.force,
      });
  const checks = await checkAndCommit(state.latest, due, {
    budget: run.timeLeft(),
    flushAfterMs: run.flushAfterMs,
    commit: (finished) => state.change((registry) => commit(registry, finished, tally.startedAt)),
    onEarly: () => run.dryRun || outbox.startSending(run.timeToSend()),
  });
  if (awaitingUnless(state.journal.summary).length > 0)
    await state.change((registry) => settleUnless(registry, state.journal.summary));
  tally.addChecks(checks, due, state.latest);
  return state.latest;
}

/** Runs the checks. A damaged registry stops the checks, but not the messages that are owed. */
async function checkOrReportDamage(run: Run): Promise<{ registry?: Registry; problems: OpenProblem[] }> {
  try {
    const registry = await check(run);
    await releaseEnded(run.home, registry.slots);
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
  if (day) await raiseDigest(state, day);
  if ((await outbox.raiseReminders()) || day) await outbox.sendEvents(LEAST_TIME_TO_SEND);
}

/** Sends the confirmations of replies that were slow to be read. */
async function finishReplies({ outbox, tally }: Run, replies: Replies): Promise<OpenProblem[]> {
  if (!replies.areTaken) return [];
  const problems = await replies.problems;
  tally.addReplyProblems(problems);
  await outbox.sendEvents(LEAST_TIME_TO_SEND);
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
  await check(run);
  const { summary } = run.state.journal;
  return run.tally.dryReport(await readPlan(run.home, summary), summary);
}

async function leaveToOtherSweep(run: Run): Promise<SweepReport> {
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
  return tally.report(outbox.sends);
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
