import fs from 'node:fs';
import path from 'node:path';
import { formatDuration, HOUR, MINUTE, SECOND } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import type { Home } from '../../home/home.js';
import { describeEnd, lastLineSuffix, runChild } from '../../system/child.js';
import { packageFile } from '../../system/paths.js';
import { directoriesOf, findProgram, isExecutable } from '../../system/programs.js';
import { readText } from '../../system/read-text.js';

/** Something that can run the sweep on a schedule, and perhaps keep `live` running. */
export interface Scheduler {
  /** How the scheduler is named in a sentence. */
  place: string;
  isRunning(home: Home): Promise<boolean>;
  /** The text that `install` would write. */
  describe(home: Home, job: Scheduled): string;
  /** The words of the job's command as it is installed, or undefined if the job is not installed. */
  installed(home: Home, job: Scheduled): Promise<string[] | undefined>;
  /** `install` and `remove` return whether anything changed. */
  install(home: Home, job: Scheduled): Promise<boolean>;
  remove(home: Home, job: Scheduled): Promise<boolean>;
}

export type Scheduled = 'sweep' | 'live';

/** The sweeps' pace, as minutes that divide an hour or hours that divide a day. */
export function paceOf({ settings }: Home): { minutes: number } | { hours: number } {
  const { every } = settings.sweep;
  const [minutes, hours] = [every / MINUTE, every / HOUR];
  if (Number.isInteger(minutes) && minutes < 60 && 60 % minutes === 0) return { minutes };
  if (Number.isInteger(hours) && 24 % hours === 0) return { hours };
  throw new UserError(
    `A scheduler cannot keep an even pace of ${formatDuration(every)}. Set sweep.every to minutes that divide an hour, or hours that divide a day.`,
  );
}

/**
 * Finds a lasting path to node. A link on the PATH outlives the versioned folder that it points into, which an
 * upgrade deletes.
 */
function stableNode({ world }: Home): string {
  const real = fs.realpathSync(process.execPath);
  const candidates = [
    process.argv0,
    ...directoriesOf(world.env.PATH).map((directory) => path.join(directory, 'node')),
  ];
  // fnm makes a link for each shell, and removes it afterwards.
  const usable = candidates.filter(
    (each) => each.startsWith('/') && !each.includes('fnm_multishells') && isExecutable(each),
  );
  return usable.find((each) => each !== real && fs.realpathSync(each) === real) ?? real;
}

/** The folder in which a version manager such as nvm keeps one Node, with the packages that were installed for it. */
const VERSION_FOLDER = /\/v?\d+\.\d+\.\d+[^/]*(?=\/)/;

/**
 * Takes two patterns for other versions, then a node and a script, and runs the first pair that works. This is in the
 * schedule itself, since a file of the package would be removed together with its Node.
 */
const FIND_NODE = [
  'IFS=; for n in "$3" $1 /usr/local/bin/node /opt/homebrew/bin/node /usr/bin/node; do for s in "$4" $2; do',
  '[ -f "$s" ] && "$n" -e "process.exit(+(parseInt(process.versions.node)<20))" 2>/dev/null &&',
  'shift 4 && unset IFS && exec "$n" "$s" "$@"; done; done;',
  'echo "watchers or its Node is gone. Install it, and run: watchers cron install" >&2; exit 127',
].join(' ');

/** The words that run a shell script, which must end by `exec` so that the scheduler's process is the job itself. */
export const throughShell = (script: string, ...args: string[]) => [
  '/bin/sh',
  '-c',
  script,
  'watchers',
  ...args,
];

/** A sweep sends for some minutes after its deadline. One that takes longer than that is stuck, and keeps the next out. */
export const secondsUntilStuck = ({ settings }: Home) =>
  Math.ceil((settings.sweep.deadline + 10 * MINUTE) / SECOND);

export function wordsFor(home: Home, job: Scheduled): string[] {
  const main = packageFile('dist/main.cjs');
  const invoked = process.argv[1] ?? main;
  const script =
    fs.existsSync(invoked) && fs.realpathSync(invoked) === main && !invoked.includes('fnm_multishells')
      ? invoked
      : main;
  // The log is a flag and not a redirection: on a read-only disk the shell would never start the sweep that reports it.
  const program = [stableNode(home), script];
  const words = [...program, job, '--home', home.directory, '--log', home.files.cronLog];
  if (words.some((word) => /[\\\r\n]/.test(word)))
    throw new UserError('A scheduler cannot take a path with a backslash or a line break. Use another home.');
  return program.some((file) => VERSION_FOLDER.test(file))
    ? throughShell(FIND_NODE, ...program.map((file) => file.replace(VERSION_FOLDER, '/*')), ...words)
    : words;
}

/** Runs a scheduler's control program. A failure is returned, in words. */
export async function control(
  { world: { env } }: Home,
  name: string,
  ...args: string[]
): Promise<string | undefined> {
  const program = findProgram(name, directoriesOf(env.PATH ?? '/usr/bin:/bin'));
  if (!program) return `there is no ${name} program`;
  const result = await runChild([program, ...args], { env, signal: AbortSignal.timeout(MINUTE) });
  return result.code === 0
    ? undefined
    : `${name} ${args.join(' ')} ${describeEnd(result)}${lastLineSuffix(result.stderr, String)}`;
}

export async function mustControl(home: Home, name: string, ...args: string[]): Promise<void> {
  const failure = await control(home, name, ...args);
  if (failure) throw new UserError(`${failure}.`);
}

/** Writes each file that is not already as given, and returns whether any was not. */
export function writeAll(files: Record<string, string>): boolean {
  const stale = Object.entries(files).filter(([file, text]) => readText(file, MAX_SETTINGS_BYTES) !== text);
  for (const [file, text] of stale) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  return stale.length > 0;
}

export const listing = (files: Record<string, string>) =>
  Object.entries(files)
    .map(([file, text]) => `# ${file}\n${text}`)
    .join('\n')
    .trimEnd();
