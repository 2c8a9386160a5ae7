import fs from 'node:fs';
import path from 'node:path';
import { commandText } from '../../core/command-line.js';
import { formatDuration, HOUR, MINUTE } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { Instant } from '../../core/time.js';
import { minuteOfDay, nextMinuteOfDay, SYSTEM_ZONE } from '../../core/zone.js';
import { noteFirstSweep } from '../../store/cron-note.js';
import { type Home, requireValidConfig, saving } from '../../store/home.js';
import { readCrontab, writeCrontab } from '../../system/crontab.js';
import { makePrivateDirectory } from '../../system/disk.js';
import { packageFile } from '../../system/paths.js';
import { directoriesOf, isExecutable } from '../../system/programs.js';
import { noChannelWarning } from './status.js';

/** The comment that marks this home's line in the crontab. Each home has a line of its own. */
export const markerOf = (home: Home) => `# watchers:${digest(home.directory)}`;

function scheduleFor(every: number): string {
  const [minutes, hours] = [every / MINUTE, every / HOUR];
  if (Number.isInteger(minutes) && minutes < 60 && 60 % minutes === 0)
    return minutes === 1 ? '* * * * *' : `*/${minutes} * * * *`;
  if (Number.isInteger(hours) && 24 % hours === 0) return hours === 24 ? '0 0 * * *' : `0 */${hours} * * *`;
  throw new UserError(
    `Cron cannot keep an even pace of ${formatDuration(every)}. Set sweep.every to minutes that divide an hour, or hours that divide a day.`,
  );
}

/** When cron next runs a sweep. Cron goes by the system's clock, and counts from the system's midnight. */
function nextRun({ settings, world }: Home): Instant {
  const every = settings.sweep.every / MINUTE;
  const now = world.now();
  const minute = (Math.floor(minuteOfDay(now, SYSTEM_ZONE) / every) + 1) * every;
  return nextMinuteOfDay(minute % (24 * 60), now, SYSTEM_ZONE);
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

export function cronLine(home: Home): string {
  const main = packageFile('dist/main.cjs');
  const invoked = process.argv[1] ?? main;
  const script =
    fs.existsSync(invoked) && fs.realpathSync(invoked) === main && !invoked.includes('fnm_multishells')
      ? invoked
      : main;
  // The log is a flag and not a redirection: on a read-only disk the shell would never start the sweep that reports it.
  const words = [stableNode(home), script, 'sweep', '--home', home.directory, '--log', home.files.cronLog];
  if (words.some((word) => /[\\\r\n]/.test(word)))
    throw new UserError('A crontab cannot hold a path with a backslash or a line break. Use another home.');
  return `${scheduleFor(home.settings.sweep.every)} ${commandText(words).replaceAll('%', '\\%')} ${markerOf(home)}`;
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

export async function installCron(
  home: Home,
): Promise<{ line: string; changed: boolean; warnings: string[] }> {
  requireValidConfig(home);
  const line = cronLine(home);
  saving(home.files.state, () => makePrivateDirectory(home.files.state));
  const warnings = [
    noChannelWarning(home),
    line.includes('/_npx/')
      ? "This copy of watchers is in npx's cache, which npm may clear. Install it, and run this again."
      : undefined,
  ];
  const changed = await setLine(home, line);
  if (changed) noteFirstSweep(home, nextRun(home));
  return {
    line,
    changed,
    warnings: warnings.filter((warning) => warning !== undefined),
  };
}

export async function removeCron(home: Home): Promise<{ changed: boolean }> {
  const changed = await setLine(home, undefined);
  noteFirstSweep(home, undefined);
  return { changed };
}
