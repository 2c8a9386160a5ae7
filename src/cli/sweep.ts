import type { SweepReport } from '../core/reports.js';
import { count, oneLine } from '../core/text.js';
import { sweep, type SweepOptions } from '../operations/sweep.js';
import { openHome } from '../store/home.js';
import { formatJson } from '../store/json.js';
import { logWriter } from '../system/log-file.js';
import type { World } from '../system/world.js';

export interface SweepFlags extends SweepOptions {
  home?: string;
  log?: string;
  json?: boolean;
}

const MOST_LISTED = 20;

/** With `--json` standard output is the report alone, so a `stdout` channel's messages join the remarks. */
export function messagesAside(world: World): World {
  return { ...world, print: async (text) => world.remark(text.trimEnd()) };
}

function loggingTo(file: string, world: World): World {
  const write = logWriter(file, () => world.now());
  return {
    ...world,
    print: async (text) => write(text),
    remark(line) {
      try {
        write(`${line}\n`);
      } catch {
        // Cron mails what is left on standard error.
        world.remark(line);
      }
    },
  };
}

function remarksOn(report: SweepReport): string[] {
  const problems = [
    ...report.invalid.map(({ id, error }) => `${id} is invalid: ${error}`),
    ...report.failed.map(({ id, error }) => `${id} could not be checked: ${error}`),
  ];
  return [
    ...(report.skipped ? ['Another sweep is running.'] : []),
    ...report.errors,
    ...problems.slice(0, MOST_LISTED),
    ...(problems.length > MOST_LISTED
      ? [`…and ${problems.length - MOST_LISTED} more. See: watchers list`]
      : []),
    ...report.unsent.map(({ to, error }) => `Could not send to ${to}: ${error}`),
    ...(report.unreached > 0
      ? [`The deadline passed with ${count(report.unreached, 'watcher')} unchecked. They go first next time.`]
      : []),
    ...new Set(report.held?.map(({ to, why }) => `Held for ${to}: ${why}`)),
    ...(report.dry_run
      ? [
          `Dry run: ${report.checked} checked, ${count(report.messages.length, 'event')} to send. Nothing was saved or sent.`,
        ]
      : []),
  ];
}

export async function runSweep(outer: World, flags: SweepFlags): Promise<number> {
  const logged = flags.log === undefined ? outer : loggingTo(flags.log, outer);
  const report = await sweep(openHome(flags.json ? messagesAside(logged) : logged, flags.home), flags);
  for (const line of remarksOn(report)) logged.remark(oneLine(line));
  if (flags.json) await outer.print(`${formatJson(report)}\n`);
  else if (flags.dryRun) for (const { text } of report.messages) await logged.print(`${text}\n`);
  return report.exit_code;
}
