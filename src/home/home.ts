import fs from 'node:fs';
import path from 'node:path';
import { commandText } from '../core/command-line.js';
import { codeOf, messageOf, UnwritableState, UserError } from '../core/errors.js';
import { Secrets } from '../secrets/secrets.js';
import type { Environment } from '../system/environment.js';
import { absolutePath, expandTilde, isReadable, userDirectory } from '../system/paths.js';
import type { World } from '../system/world.js';
import { loadSettings, type Settings } from './config.js';
import { settingsWithLastGood } from './last-good-config.js';
import { savedTokens } from './tokens.js';

function filesOf(directory: string) {
  const state = (name: string) => path.join(directory, 'state', name);
  return {
    config: path.join(directory, 'config.toml'),
    lastGoodConfig: path.join(directory, 'config.last-good.toml'),
    allowlist: path.join(directory, 'allowlist'),
    secrets: path.join(directory, 'secrets'),
    state: state(''),
    registry: state('watchers.json'),
    lastGoodRegistry: state('watchers.last-good.json'),
    journal: state('journal.jsonl'),
    checkpoint: state('checkpoint.json'),
    inbox: state('inbox.json'),
    cursors: state('cursors.json'),
    ahead: state('ahead.json'),
    worktrees: state('worktrees.json'),
    pings: state('pings.json'),
    endedDefinitions: state('ended-definitions.json'),
    rdapServers: state('rdap-servers.json'),
    texts: state('texts'),
    ledger: state('ledger.json'),
    lastGoodLedger: state('ledger.last-good.json'),
    lastSweep: state('last-sweep.json'),
    stuckOnMounts: state('mounts.json'),
    cronNote: state('cron.json'),
    stateLock: state('state.lock'),
    sweepLock: state('sweep.lock'),
    liveLock: state('live.lock'),
    liveSources: state('live.json'),
    detached: state('detached'),
    cronLog: state('cron.log'),
    waiters: state('waiters'),
    jobs: state('jobs'),
    sendLocks: state('sending'),
    browser: state('browser'),
  };
}

export interface Caller {
  /** The front end or the channel. `undo` takes back the last action of the same source. */
  source: string;
  /** The id of the request, such as a form's token or the server's id of a tap, and then those of its repeats. */
  ids?: string[];
  /** The buttons that the action uses up. */
  buttons?: string[];
}

/** One user's watchers: where their files are, their settings, and the world they run in. */
export interface Home {
  directory: string;
  files: ReturnType<typeof filesOf>;
  world: World;
  settings: Settings;
  secrets: Secrets;
  /** Where programs are looked for. */
  path: string[];
  /** The project that keys, lists and the inbox are limited to. */
  project?: string;
  /** Another project's watchers and loops cannot be reached even by id. */
  isConfined?: boolean;
  /** The process's variables, with the config's `path` and `[network]` over them. */
  env: Environment;
  /** Who asks for the actions that are taken on this home. The default is a program that uses the library. */
  caller?: Caller;
  /** The environment that a child process inherits. */
  childEnv(): Environment;
  /** Makes a path from the registry or the config absolute. */
  resolve(file: string): string;
}

function defaultHomeDirectory(env: Environment): string {
  return path.join(userDirectory(env), '.watchers');
}

function locate(world: World, chosen: string | undefined): string {
  if (chosen === '') throw new UserError('--home is empty. Give a directory.');
  const named = chosen ?? world.env.WATCHERS_HOME;
  if (named) return path.resolve(expandTilde(named, world.env));
  const directory = defaultHomeDirectory(world.env);
  if (!fs.existsSync(filesOf(directory).registry) && fs.existsSync(filesOf('.').registry)) {
    throw new UserError(
      `${directory} has no registry, but ./state/watchers.json exists. To start a new one, run this from another directory. To use that one, add: --home .`,
    );
  }
  return directory;
}

/**
 * Refuses to run as root in another user's home. Root would leave files that the owner's cron cannot write, and
 * would run the owner's commands as root.
 */
function refuseRootInOthersHome(...files: string[]): void {
  if (process.getuid?.() !== 0) return;
  for (const file of files) {
    const owner = fs.statSync(file, { throwIfNoEntry: false })?.uid ?? 0;
    if (owner !== 0)
      throw new UserError(`${file} belongs to user ${owner}. Run watchers as that user, not as root.`);
  }
}

/** `[network]` stands for the usual variables, so that a browser or a watched command goes the same way as our own requests. */
function networkVariables(settings: Settings, resolve: Home['resolve']): Environment {
  const { proxy, no_proxy: direct, authorities } = { ...settings.lastGood?.network, ...settings.network };
  if (authorities && !isReadable(resolve(authorities)))
    settings.problems.push(`network.authorities names ${resolve(authorities)}, which cannot be read.`);
  return {
    ...(proxy && { http_proxy: proxy, https_proxy: proxy }),
    ...(direct && { no_proxy: direct.join(',') }),
    ...(authorities && { NODE_EXTRA_CA_CERTS: resolve(authorities) }),
  };
}

/** With `proposed`, that text stands for the config, so that it can be tried before it is saved. */
export function openHome(world: World, chosen?: string, proposed?: string): Home {
  const directory = locate(world, chosen);
  const files = filesOf(directory);
  if (fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UserError(`The home ${directory} is not a directory. Give another with --home.`);
  }
  refuseRootInOthersHome(fs.existsSync(directory) ? directory : path.dirname(directory), files.state);
  const settings =
    proposed !== undefined
      ? loadSettings(files.config, proposed)
      : settingsWithLastGood(files.config, files.lastGoodConfig);
  const programPath = settings.path
    .map((each) => expandTilde(each, world.env))
    .filter((each) => each.startsWith('/'));
  const resolve = (file: string) => absolutePath(file, directory, world.env);
  const env = { ...world.env, ...networkVariables(settings, resolve), PATH: programPath.join(':') };
  const secrets = new Secrets(settings.secrets, directory, env, () => savedTokens(files.secrets));
  return {
    directory,
    files,
    world: { ...world, request: (request) => world.request({ env, ...request }) },
    env,
    settings,
    secrets,
    path: programPath,
    childEnv: () => secrets.scrub(env),
    resolve,
  };
}

export function requireValidConfig({ settings, files }: Home): void {
  if (settings.problems.length > 0)
    throw new UserError([`Correct ${files.config}:`, ...settings.problems].join('\n  '));
}

/** Turns a failed write into the error that stops triggers from being sent. */
export function saving<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw codeOf(error) ? new UnwritableState(`${file} cannot be saved: ${messageOf(error)}`) : error;
  }
}

export class NewerFormat extends UnwritableState {}

export function newerFormat(file: string, version: number): NewerFormat {
  return new NewerFormat(
    `${file} was written by a newer version of watchers (format ${version}). It is left untouched: upgrade watchers.`,
  );
}

/** The `--home` flag that lets a command find this home from any shell, or undefined for the default home. */
export function homeFlag({ directory, world }: Home): string | undefined {
  return directory === defaultHomeDirectory(world.env) ? undefined : ` ${commandText(['--home', directory])}`;
}

/** Formats a command for this home, ready for the user to paste. */
export function commandFor(home: Home, ...words: string[]): string {
  return commandText(['watchers', ...words]) + (homeFlag(home) ?? '');
}
