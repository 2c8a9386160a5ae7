// Runs beside each job, in a process of its own, so that the job's end is told at once and even if its supervisor is killed.
import { SECOND } from '../../core/duration.js';
import type { WatcherEvent } from '../../core/message.js';
import { heldUntil } from '../../core/schedule.js';
import { commit } from '../../engine/checking/commit.js';
import { releaseEnded } from '../../engine/checking/release.js';
import { runChecks } from '../../engine/checking/run-checks.js';
import { passTime } from '../../engine/lifecycle/advance.js';
import { sendAtOnce } from '../../engine/outbox/send-at-once.js';
import type { Slot } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { readJob } from '../../services/jobs/job-files.js';
import { jobDirectory, observeJob } from '../../services/jobs/jobs.js';
import { heldWatchers } from '../../store/holds.js';
import { openHome, type Home } from '../../store/home.js';
import { FileWatches } from '../../system/file-watches.js';
import { stateOfProcess } from '../../system/process-identity.js';
import { Nap, sleep, steadyNow } from '../../system/timers.js';
import { requireSlot } from '../watcher-names.js';

/** No file changes when a supervisor is killed, so that is looked for this often. */
const LONGEST_NAP = SECOND;
/** How long whoever started a job to wait for it may take to begin, or to call again. */
const TIME_TO_BEGIN_WAITING = 30 * SECOND;

/** Resolves once the watcher has ended or gone. */
async function untilEnded(state: State, id: string, directory: string): Promise<void> {
  const nap = new Nap();
  const watches = new FileWatches(nap.wake);
  try {
    for (watches.watch([`${directory}/job.json`]); ;) {
      nap.forgetWakes();
      const registry = state.read();
      const watcher = registry.find(id)?.watcher;
      if (!watcher) return;
      const own = (slots: readonly Slot[]) => slots.filter((slot) => slot.id === id);
      if (watcher.expiresAt <= registry.now) {
        await state.change((current) => passTime(current, own(current.slots)));
        continue;
      }
      if (!heldUntil(watcher, registry.now) && (await observeJob(directory)).end) {
        const checks = await runChecks(registry, [watcher], {});
        const [counted] = await state.change((current) => commit(current, checks, registry.now));
        // A check that fails is a sweep's to try again, and to report.
        if (counted) return;
        continue;
      }
      await nap.take(Math.min(LONGEST_NAP, watcher.expiresAt - registry.now));
    }
  } finally {
    watches.close();
  }
}

function openEventsOf({ journal }: State, id: string): WatcherEvent[] {
  journal.catchUp();
  return [...journal.summary.openEvents.values()].flatMap(({ event }) =>
    event.fromJob && event.watchers[0]?.id === id ? [event] : [],
  );
}

/** A waiter prints the event in the channels' place. If it goes without doing so, they get it after all. */
async function whileWaiterMayPrint(state: State, id: string, directory: string): Promise<void> {
  const starter = readJob(directory)?.starter;
  const patience = steadyNow() + TIME_TO_BEGIN_WAITING;
  const isUnprinted = ({ id: event, attended }: WatcherEvent) =>
    attended && !state.journal.summary.openEvents.get(event)?.released;
  while (openEventsOf(state, id).some(isUnprinted)) {
    const mayBegin = starter && steadyNow() < patience && (await stateOfProcess(starter)) === 'running';
    if (!mayBegin && !(await heldWatchers(state.home)).has(id)) return;
    await sleep(100);
  }
}

export async function attendJob(home: Home, id: string): Promise<void> {
  const state = new State(home);
  const directory = jobDirectory(home, String(requireSlot(state.read(), id).entry.config?.token));
  await untilEnded(state, id, directory);
  const releasing = releaseEnded(
    home,
    state.read().slots.filter((slot) => slot.id === id),
  );
  await whileWaiterMayPrint(state, id, directory);
  // The config may have changed in the days that a job can take.
  const events = openEventsOf(state, id).map((event) => event.id);
  if (events.length > 0) await sendAtOnce(openHome(home.world, home.directory), state.journal, events);
  await releasing;
}
