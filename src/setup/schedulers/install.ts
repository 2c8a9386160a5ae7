// This file chooses a scheduler, and keeps a home's jobs with that one alone.

import fs from 'node:fs';
import os from 'node:os';
import { updateAhead } from '../../actions/ahead.js';
import { MINUTE } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import type { Instant } from '../../core/time.js';
import { minuteOfDay, nextMinuteOfDay, SYSTEM_ZONE } from '../../core/zone.js';
import { State } from '../../engine/registry/state.js';
import { requireValidConfig, saving, type Home } from '../../home/home.js';
import { noteFirstSweep } from '../../store/cron-note.js';
import { makePrivateDirectory } from '../../system/disk.js';
import { directoriesOf, findProgram } from '../../system/programs.js';
import { noChannelWarning } from '../../views/status.js';
import { cron } from './cron.js';
import { launchd } from './launchd.js';
import type { Scheduled } from './scheduler.js';
import { systemd } from './systemd.js';

export const SCHEDULERS = { cron, systemd, launchd };
export type SchedulerName = keyof typeof SCHEDULERS;
const NAMES = Object.keys(SCHEDULERS) as SchedulerName[];

export interface Scheduling {
  with?: SchedulerName;
  /** Also keep `live` running. */
  live?: boolean;
}

/** When the scheduler next runs a sweep. It goes by the system's clock, and counts from the system's midnight. */
function nextRun({ settings, world }: Home): Instant {
  const every = settings.sweep.every / MINUTE;
  const now = world.now();
  const minute = (Math.floor(minuteOfDay(now, SYSTEM_ZONE) / every) + 1) * every;
  return nextMinuteOfDay(minute % (24 * 60), now, SYSTEM_ZONE);
}

/** Finds the scheduler that has this job of the home, and the job's command, without any shell around it. */
export async function installedWith(
  home: Home,
  job: Scheduled,
): Promise<{ name: SchedulerName; words: string[] } | undefined> {
  for (const name of NAMES) {
    const words = await SCHEDULERS[name].installed(home, job);
    if (words) return { name, words: words.slice(Math.max(0, words.indexOf(job) - 2)) };
  }
  return undefined;
}

/** A scheduler that already works for this home stays. With none running, the line waits in the crontab for cron to start. */
async function choose(home: Home): Promise<SchedulerName> {
  const current = (await installedWith(home, 'sweep'))?.name;
  const hasCrontab =
    findProgram('crontab', directoriesOf(home.world.env.PATH ?? '/usr/bin:/bin')) !== undefined;
  const usual: SchedulerName[] =
    process.platform === 'darwin' ? ['launchd'] : hasCrontab ? ['cron', 'systemd'] : ['systemd'];
  for (const name of current ? [current, ...usual] : usual)
    if (await SCHEDULERS[name].isRunning(home)) return name;
  return 'cron';
}

/** Pairs each job with the scheduler that is to run it. Cron cannot keep a process running, so `live` needs one of the others. */
async function jobsFor(
  home: Home,
  { with: chosen, live }: Scheduling,
): Promise<[SchedulerName, Scheduled][]> {
  const name = chosen ?? (await choose(home));
  if (!live && !(await installedWith(home, 'live'))) return [[name, 'sweep']];
  const manager = name !== 'cron' ? name : process.platform === 'darwin' ? 'launchd' : 'systemd';
  if (name === 'cron' && !(await SCHEDULERS[manager].isRunning(home))) {
    if (!live) return [[name, 'sweep']];
    throw new UserError(
      `--live needs ${manager}, which does not run for your user here. Start \`watchers live\` in another way, such as in tmux.`,
    );
  }
  return [
    [name, 'sweep'],
    [manager, 'live'],
  ];
}

const describe = (home: Home, jobs: [SchedulerName, Scheduled][]) =>
  jobs.map(([name, job]) => SCHEDULERS[name].describe(home, job)).join('\n\n');

export const printSchedule = async (home: Home, scheduling: Scheduling) =>
  describe(home, await jobsFor(home, scheduling));

export async function installSchedule(
  home: Home,
  scheduling: Scheduling = {},
): Promise<{ scheduler: SchedulerName; line: string; changed: boolean; warnings: string[] }> {
  requireValidConfig(home);
  const jobs = await jobsFor(home, scheduling);
  const [scheduler] = jobs[0] ?? ['cron'];
  const line = describe(home, jobs);
  saving(home.files.state, () => makePrivateDirectory(home.files.state));
  let changed = false;
  for (const [name, job] of jobs) {
    changed = (await SCHEDULERS[name].install(home, job)) || changed;
    for (const other of NAMES.filter((each) => each !== name))
      if (await SCHEDULERS[other].installed(home, job)) await SCHEDULERS[other].remove(home, job);
  }
  if (changed) noteFirstSweep(home, nextRun(home));
  const needsLinger =
    jobs.some(([name]) => name === 'systemd') &&
    !fs.existsSync(`/var/lib/systemd/linger/${os.userInfo().username}`);
  const warnings = [
    noChannelWarning(home),
    line.includes('/_npx/') &&
      "This copy of watchers is in npx's cache, which npm may clear. Install it, and run this again.",
    !(await SCHEDULERS[scheduler].isRunning(home)) &&
      `No cron is running, so nothing is checked until one is. ${START_A_SCHEDULER}`,
    needsLinger &&
      'systemd stops your units when you log out. To keep them going, run: loginctl enable-linger',
  ];
  return { scheduler, line, changed, warnings: warnings.filter((warning) => typeof warning === 'string') };
}

export const START_A_SCHEDULER = 'Start the cron service, or keep `watchers live` running.';

export async function removeSchedule(home: Home): Promise<{ changed: boolean }> {
  let changed = false;
  for (const scheduler of Object.values(SCHEDULERS))
    for (const job of ['sweep', 'live'] as const) changed = (await scheduler.remove(home, job)) || changed;
  noteFirstSweep(home, undefined);
  await updateAhead(new State(home), 'withdraw');
  return { changed };
}
