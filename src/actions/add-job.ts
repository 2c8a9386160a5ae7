import fs from 'node:fs';
import { commandText, wordsOf } from '../core/command-line.js';
import { explain, Problem, UserError } from '../core/errors.js';
import { MAX_EVENTS } from '../core/limits.js';
import type { Stored } from '../core/reports.js';
import type { NewJob } from '../core/requests.js';
import { masked } from '../core/secrets/inline.js';
import { cut, quoted } from '../core/text.js';
import type { Home } from '../home/home.js';
import { authorise, locateProgram, readAllowlist, withAbsoluteProgram } from '../services/allowlist.js';
import { launchJob, prepareJob, removeJob, type Launch } from '../services/jobs/jobs.js';
import { absolutePath } from '../system/paths.js';
import { isInSandbox } from '../system/process-identity.js';
import { directoriesOf, findProgram } from '../system/programs.js';
import { perform } from './perform.js';

const ENDS_WITH_SANDBOX =
  'This runs in a sandbox, and the job is killed when the sandbox ends. Start it outside, or wait for it in this same call: watchers add run --wait -- COMMAND';

/**
 * Launches a command as the user's shell would, with no allowlist, since whoever types a command could run it
 * themselves.
 */
function asTyped({ world, secrets }: Home, [name, ...args]: [string, ...string[]], cwd: string): Launch {
  const program = findProgram(
    name.includes('/') ? absolutePath(name, cwd, world.env) : name,
    directoriesOf(world.env.PATH ?? '/usr/bin:/bin'),
  );
  if (!program)
    throw new UserError(
      `${quoted(name)} is not a program that can be run. ${/[&|;<>]/.test(name) ? 'For a line of shell, put sh -c before it' : 'Give it and its arguments as separate words after --'}.`,
      { field: 'command' },
    );
  return { words: [program, ...args], cwd, env: secrets.scrub(world.env) };
}

function asAllowed(home: Home, typed: [string, ...string[]], cwd: string): Launch {
  const [name, ...args] = withAbsoluteProgram(typed, cwd);
  try {
    authorise(home, readAllowlist(home), [name, ...args], cwd);
    return { words: [locateProgram(home, name), ...args], cwd, env: home.childEnv() };
  } catch (error) {
    throw error instanceof Problem ? new UserError(explain(error)) : error;
  }
}

/**
 * Adds a job. The watcher is stored before the command starts, so that no command runs unwatched, or twice for
 * one key.
 */
export async function addJob(
  home: Home,
  { mode, command, cwd: typed = '.', ...request }: NewJob,
  { needsAllowlist }: { needsAllowlist: boolean },
): Promise<Stored> {
  const cwd = absolutePath(typed, home.world.cwd(), home.world.env);
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(
      (name) => `${name('config.cwd')} ${quoted(cwd)} is not a directory. Give one that exists.`,
    );
  const launch = (needsAllowlist ? asAllowed : asTyped)(home, wordsOf(command), fs.realpathSync(cwd));
  const prepared = await prepareJob(home, mode, launch);
  const { token } = prepared;
  let stored: Stored | undefined;
  try {
    const watcher = {
      ...request,
      title: request.title ?? cut(home.secrets.redactOutput(masked(commandText(command))), 80),
      max_events: request.max_events ?? (mode === 'stream' && !request.ongoing ? MAX_EVENTS : undefined),
      kind: 'job',
      config: { ...request.config, token },
      check: false,
    };
    stored = await perform(home, 'add', { watcher });
    if (!stored.created) return stored;
    await launchJob(home, stored.entry, prepared, launch);
  } finally {
    fs.closeSync(prepared.lock);
    if (!stored?.created) removeJob(home, token);
  }
  return isInSandbox() ? { ...stored, warnings: [...stored.warnings, ENDS_WITH_SANDBOX] } : stored;
}
