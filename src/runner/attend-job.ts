// This code runs beside each job, in a process of its own, so that the job's end is reported at once, even if
// its supervisor is killed.

import fs from 'node:fs';
import { SECOND } from '../core/duration.js';
import { Problem } from '../core/errors.js';
import type { WatcherEvent } from '../core/message.js';
import { heldUntil } from '../core/schedule.js';
import type { Instant } from '../core/time.js';
import { sendAtOnce } from '../engine/outbox/send-at-once.js';
import type { Registry } from '../engine/registry/registry.js';
import { State } from '../engine/registry/state.js';
import { openHome, type Home } from '../home/home.js';
import { readJob, recheckFileOf } from '../services/jobs/job-files.js';
import { observeJob } from '../services/jobs/jobs.js';
import { heldWatchers } from '../store/holds.js';
import { FileWatches } from '../system/file-watches.js';
import { stateOfProcess } from '../system/process-identity.js';
import { sleep, steadyNow, WakeableSleep } from '../system/timers.js';
import { tick } from './tick.js';

/** No file changes when a supervisor is killed, so the job is also polled this often. */
const LONGEST_SLEEP = SECOND;
/** How long the process that started a job may take to begin waiting for the job, or to call `wait` again. */
const TIME_TO_BEGIN_WAITING = 30 * SECOND;

/** Resolves when the job has ended, `until` has come, or somebody has changed the job's watcher. */
async function untilThereIsWork({ world }: Home, directory: string, until: Instant): Promise<void> {
  const sleeper = new WakeableSleep();
  const watches = new FileWatches(sleeper.wake);
  const recheck = recheckFileOf(directory);
  try {
    watches.watch([`${directory}/job.json`, recheck]);
    while (world.now() < until && !fs.existsSync(recheck) && !(await observeJob(directory)).end) {
      await sleeper.take(Math.min(LONGEST_SLEEP, until - world.now()));
      sleeper.forgetWakes();
    }
  } finally {
    watches.close();
  }
  fs.rmSync(recheck, { force: true });
}

/** Ends the watcher if its job has ended or its time is up. Otherwise it returns when to look again. */
async function settle(state: State, id: string, directory: string): Promise<Instant | 'ended'> {
  const hasJobEnded = Boolean((await observeJob(directory)).end);
  const due = ({ slots, now }: Registry) =>
    slots.flatMap(({ watcher }) =>
      hasJobEnded && watcher?.entry.id === id && !heldUntil(watcher, now) ? watcher : [],
    );
  const { registry, checks } = await tick(state, { covers: (slot) => slot.id === id, due });
  const watcher = registry.find(id)?.watcher;
  // If the check failed, a sweep will retry it and report the failure.
  if (!watcher || checks.some(({ result }) => result instanceof Problem)) return 'ended';
  if (!hasJobEnded) return watcher.expiresAt;
  await sleep(Math.min(5 * LONGEST_SLEEP, (heldUntil(watcher, registry.now)?.at ?? 0) - registry.now));
  return 0;
}

function openEventsOf({ journal }: State, id: string): WatcherEvent[] {
  journal.catchUp();
  return [...journal.summary.openEvents.values()].flatMap(({ event }) =>
    event.fromJob && event.watchers[0]?.id === id ? [event] : [],
  );
}

/**
 * Waits while a waiter may still print the job's event in place of the channels. If the waiter leaves without
 * printing, the channels get the event after all.
 */
async function whileWaiterMayPrint(state: State, id: string, directory: string): Promise<void> {
  const starter = readJob(directory)?.starter;
  const deadline = steadyNow() + TIME_TO_BEGIN_WAITING;
  const isUnprinted = ({ id: event, attended }: WatcherEvent) =>
    attended && !state.journal.summary.openEvents.get(event)?.released;
  while (openEventsOf(state, id).some(isUnprinted)) {
    const mayBegin = starter && steadyNow() < deadline && (await stateOfProcess(starter)) === 'running';
    if (!mayBegin && !(await heldWatchers(state.home)).has(id)) return;
    await sleep(100);
  }
}

/** The registry is not read while the job runs, so that this process stays small however many watchers there are. */
export async function attendJob(home: Home, id: string, directory: string): Promise<void> {
  let next: Instant | 'ended' = readJob(directory)?.expiresAt ?? 0;
  while (next !== 'ended') {
    await untilThereIsWork(home, directory, next);
    next = await settle(new State(home), id, directory);
  }
  const state = new State(home);
  await whileWaiterMayPrint(state, id, directory);
  // The config may have changed in the days that a job can take.
  const events = openEventsOf(state, id).map((event) => event.id);
  if (events.length > 0) await sendAtOnce(openHome(home.world, home.directory), state.journal, events);
}
