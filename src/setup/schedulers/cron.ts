import { split } from 'shlex';
import { commandText } from '../../core/command-line.js';
import { digest } from '../../core/ids.js';
import type { Home } from '../../home/home.js';
import { readCrontab, writeCrontab } from '../../system/crontab.js';
import { mayRunProgram } from '../../system/process-identity.js';
import { directoriesOf, findProgram } from '../../system/programs.js';
import { paceOf, wordsFor, type Scheduler } from './scheduler.js';

/** The comment that marks this home's line in the crontab. Each home has a line of its own. */
const markerOf = (home: Home) => `# watchers:${digest(home.directory)}`;

function cronLine(home: Home): string {
  const pace = paceOf(home);
  const schedule =
    'minutes' in pace
      ? `*${pace.minutes === 1 ? '' : `/${pace.minutes}`} * * * *`
      : `0 ${pace.hours === 24 ? 0 : `*/${pace.hours}`} * * *`;
  return `${schedule} ${commandText(wordsFor(home, 'sweep')).replaceAll('%', '\\%')} ${markerOf(home)}`;
}

/** Replaces this home's line in the crontab with `line`, and returns whether the crontab changed. */
async function setLine(home: Home, line: string | undefined): Promise<boolean> {
  const before = await readCrontab(home.world.env);
  const isOurs = (each: string) => each.trimEnd().endsWith(markerOf(home));
  const after = before.filter((each) => !isOurs(each));
  if (line)
    after.splice(
      before.some(isOurs) ? before.findIndex(isOurs) : after.length,
      0,
      Buffer.from(line).toString('latin1'),
    );
  const changed = after.join('\n') !== before.join('\n');
  if (changed) await writeCrontab(home.world.env, after);
  return changed;
}

/** Reads the crontab down to this home's line. `line` is undefined if there is none. */
export async function crontabOf(home: Home): Promise<{ above: string[]; line: string | undefined }> {
  const lines = await readCrontab(home.world.env).catch((): string[] => []);
  const at = lines.findIndex(
    (line) => line.trimEnd().endsWith(markerOf(home)) && !line.trimStart().startsWith('#'),
  );
  return { above: at === -1 ? lines : lines.slice(0, at), line: lines[at] };
}

export const cron: Scheduler = {
  place: 'your crontab',
  // macOS starts its cron when there is a crontab.
  isRunning: async () => process.platform === 'darwin' || mayRunProgram(/^(crond?|cronie|fcron|dcron)$/),
  describe: cronLine,
  async installed(home, job) {
    const { line } = job === 'sweep' ? await crontabOf(home) : {};
    return line === undefined
      ? undefined
      : split(Buffer.from(line, 'latin1').toString().replaceAll('\\%', '%')).slice(5);
  },
  install: (home) => setLine(home, cronLine(home)),
  remove: async (home, job) =>
    job === 'sweep' &&
    findProgram('crontab', directoriesOf(home.world.env.PATH ?? '/usr/bin:/bin')) !== undefined &&
    setLine(home, undefined),
};
