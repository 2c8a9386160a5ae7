import fs from 'node:fs';
import os from 'node:os';
import { secretUrl } from '../channels/post.js';
import { MINUTE, SECOND } from '../core/duration.js';
import { Caveat, messageOf, Problem, UserError } from '../core/errors.js';
import { JITTER } from '../core/schedule.js';
import { cut, oneLine } from '../core/text.js';
import { formatClock } from '../core/zone.js';
import { hasLostChannels } from '../engine/checking/problems.js';
import { OpenChannel } from '../engine/outbox/open-channel.js';
import { takesReplies } from '../engine/outbox/routes.js';
import { State } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { kindNamed } from '../kinds/table.js';
import { readAllowlist } from '../services/allowlist.js';
import { findBrowser, tryBrowser } from '../services/browser/launch.js';
import { verifyGithub } from '../services/github/client.js';
import { examineAccount } from '../services/mail/examine.js';
import { firstSweepAt } from '../store/cron-note.js';
import { LEDGER_CHANNEL } from '../store/journal-records.js';
import { readLastSweep } from '../store/last-sweep.js';
import { readLedger } from '../store/ledger.js';
import { isLiveRunning } from '../store/live-note.js';
import { describeEnd, lastLineSuffix, runChild } from '../system/child.js';
import { variablesIn } from '../system/crontab.js';
import { NetworkFailure } from '../system/network-failure.js';
import { packageFile, userDirectory } from '../system/paths.js';
import { withDeadline } from '../system/timers.js';
import { shellOnlyVariables } from '../views/shell-only.js';
import {
  ALWAYS_QUIET_FIX,
  alwaysQuiet,
  noChannelWarning,
  sweepsStopped,
  unwritable,
} from '../views/status.js';
import { crontabOf } from './schedulers/cron.js';
import { installedWith, SCHEDULERS, START_A_SCHEDULER } from './schedulers/install.js';
import { examineReplies } from './test-answers.js';

export interface DoctorResult {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  fix: string | null;
}

type Trial = [check: string, run: (signal: AbortSignal) => unknown];

const TRIAL_TIMEOUT = 30 * SECOND;

const failed = (check: string, detail: string, fix: string): DoctorResult => ({
  check,
  status: 'failed',
  detail,
  fix,
});

async function attempt(home: Home, [check, run]: Trial): Promise<DoctorResult> {
  const over = new AbortController();
  try {
    const work = (signal: AbortSignal) => run(AbortSignal.any([signal, over.signal]));
    const detail = await withDeadline(TRIAL_TIMEOUT, work, () => {
      throw new NetworkFailure('silent', 'it');
    });
    if (detail instanceof Caveat) return { check, status: 'warning', detail: detail.detail, fix: detail.fix };
    return { check, status: 'ok', detail: typeof detail === 'string' ? detail : '', fix: null };
  } catch (error) {
    return failed(
      check,
      cut(oneLine(home.secrets.redact(messageOf(error))), 600),
      error instanceof Problem ? error.fix : 'Mend that, and run this again.',
    );
  } finally {
    over.abort();
  }
}

function* fileTrials(home: Home): Generator<Trial> {
  yield [
    'state',
    () => {
      const why = unwritable(home);
      if (why) throw new Problem('state', why, 'Free some space, or mend the permissions.');
      new State(home).read();
      readLedger(home);
    },
  ];
  yield [
    'allowlist',
    () => {
      const [problem] = readAllowlist(home).problems;
      if (problem)
        throw new Problem('allowlist', problem, 'Correct that line. Until then it allows nothing.');
    },
  ];
}

function* settingTrials(home: Home): Generator<Trial> {
  const { settings, secrets } = home;
  for (const name of [...settings.channels.keys(), ...(settings.ledger?.command ? [LEDGER_CHANNEL] : [])]) {
    const channel = OpenChannel.named(home, name);
    if (channel)
      yield [
        name === LEDGER_CHANNEL ? 'ledger.command' : `channels.${name}`,
        () => channel.verify().finally(() => channel.close()),
      ];
    if (takesReplies(name, settings)) yield [`channels.${name}.replies`, () => examineReplies(home, name)];
  }
  for (const [name, account] of settings.mail) {
    if (account) yield [`mail.${name}`, (signal) => examineAccount(home, name, account, signal)];
  }
  for (const [origin, table] of settings.http) {
    for (const [name, secret] of Object.entries(table?.headers ?? {})) {
      const setting = `http."${origin}".headers.${name}`;
      yield [setting, () => secrets.reveal(secret, setting).then(() => 'can be read')];
    }
  }
  if (settings.github?.token) yield ['github', (signal) => verifyGithub(home, signal)];
  const found = findBrowser(home);
  if (settings.browser?.program) yield ['browser', (signal) => tryBrowser(home, signal)];
  else if (found)
    yield [
      'browser',
      () => `not set. For render, add to config.toml, under [browser]: program = ${JSON.stringify(found)}`,
    ];
  const { heartbeat_url: heartbeat } = settings.sweep;
  // The URL is not fetched, since a ping from here would claim that sweeps are running.
  if (heartbeat) yield ['sweep.heartbeat_url', () => secretUrl(home, heartbeat, 'sweep.heartbeat_url')];
}

async function watcherResults(home: Home): Promise<DoctorResult[]> {
  const results: DoctorResult[] = [];
  for (const { id, problem, watcher } of new State(home).read().slots) {
    if (problem)
      results.push(
        failed(id, `invalid entry: ${problem}`, `Run: watchers edit ${id}, or: watchers cancel ${id}`),
      );
    const kind = watcher && kindNamed(watcher.entry.kind);
    if (kind?.verify)
      results.push(
        await attempt(home, [id, (signal) => kind.verify?.(watcher?.entry.config ?? {}, home, signal)]),
      );
  }
  return results;
}

/** Tries every setting in this process's own environment. */
export async function examine(home: Home): Promise<DoctorResult[]> {
  const config = home.settings.problems.map((problem) =>
    failed('config', problem, `Correct ${home.files.config}.`),
  );
  const noChannel =
    home.settings.partlyUnread && !hasLostChannels(home.settings) ? undefined : noChannelWarning(home);
  if (noChannel) config.push(failed('channels', 'no channel is configured', noChannel));
  for (const detail of alwaysQuiet(home)) config.push(failed('quiet_hours', detail, ALWAYS_QUIET_FIX));
  const tried = await Promise.all(
    [...fileTrials(home), ...settingTrials(home)].map((trial) => attempt(home, trial)),
  );
  const stateIsSound = tried[0]?.status === 'ok';
  return [
    ...(config.length > 0 ? config : [{ check: 'config', status: 'ok', detail: '', fix: null } as const]),
    ...tried,
    ...(stateIsSound ? await watcherResults(home) : []),
  ];
}

async function schedulerResult(home: Home): Promise<DoctorResult> {
  const ok = (detail: string): DoctorResult => ({ check: 'cron', status: 'ok', detail, fix: null });
  const warning = (detail: string, fix: string): DoctorResult => ({
    check: 'cron',
    status: 'warning',
    detail,
    fix,
  });
  const stopped = sweepsStopped(home) !== undefined;
  const { name, words = [] } = (await installedWith(home, 'sweep')) ?? {};
  const gone = words.slice(0, 2).find((file) => file.startsWith('/') && !fs.existsSync(file));
  const last = readLastSweep(home);
  const hasSwept = last && Math.abs(home.world.now() - last.at) <= 2 * home.settings.sweep.every + JITTER;
  // Sweeps may go on all the same, with another Node that the schedule has found.
  if (gone)
    return {
      ...failed('cron', `${name} runs ${gone}, which is gone`, 'Run: watchers cron install'),
      status: hasSwept ? 'warning' : 'failed',
    };
  if (isLiveRunning(home)) return ok('live is running');
  if (!name)
    return stopped
      ? warning('no scheduler has this home, and no sweep has run lately', 'Run: watchers cron install')
      : ok('not installed, but sweeps are running');
  const first = last ? undefined : firstSweepAt(home);
  if ((stopped || first !== undefined) && !(await SCHEDULERS[name].isRunning(home)))
    return warning(
      `installed, but ${name} is not running`,
      name === 'cron' ? START_A_SCHEDULER : 'Run: watchers cron install',
    );
  if (stopped)
    return warning('installed, but no sweep has run lately', `If that lasts, read ${home.files.cronLog}`);
  return ok(
    first === undefined
      ? 'installed, and sweeps are running'
      : `installed; the first sweep comes at ${formatClock(first, home.settings.timezone)}`,
  );
}

/** Runs `examine` in a new process that has only what cron would give it. */
export async function doctor(home: Home): Promise<DoctorResult[]> {
  const { env } = home.world;
  const bare = {
    HOME: userDirectory(env),
    LOGNAME: env.LOGNAME ?? os.userInfo().username,
    PATH: '/usr/bin:/bin',
    SHELL: '/bin/sh',
    ...variablesIn((await crontabOf(home)).above),
  };
  const words = [
    process.execPath,
    packageFile('dist/main.cjs'),
    'doctor',
    '--this-environment',
    '--json',
    '--home',
    home.directory,
  ];
  const result = await runChild(words, { env: bare, cwd: '/', signal: AbortSignal.timeout(5 * MINUTE) });
  if (result.stdout.length === 0)
    throw new UserError(
      `In cron's environment, watchers ${describeEnd(result)}${lastLineSuffix(result.stderr, home.secrets.redact)}`,
    );

  const variables = shellOnlyVariables(home).flatMap(({ name, fix }): DoctorResult[] =>
    name in bare
      ? []
      : [
          {
            check: name,
            status: 'warning',
            detail: 'is set in your shell, but sweeps will not have it',
            fix,
          },
        ],
  );
  return [
    ...(JSON.parse(result.stdout.toString()) as DoctorResult[]),
    await schedulerResult(home),
    ...variables,
  ];
}
