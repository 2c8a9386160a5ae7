import { oneLine } from '../core/text.js';
import { remarksOn } from '../messages/sweep-remarks.js';
import { sweep, type SweepOptions } from '../runner/sweep.js';
import { openHome } from '../home/home.js';
import { formatJson } from '../core/json.js';
import { logWriter } from '../system/log-file.js';
import type { World } from '../system/world.js';

export interface SweepFlags extends SweepOptions {
  home?: string;
  log?: string;
  json?: boolean;
}

/** With `--json` standard output is the report alone, so a `stdout` channel's messages join the remarks. */
export function messagesAside(world: World): World {
  return { ...world, print: async (text) => world.remark(text.trimEnd()) };
}

export function loggingTo(file: string, world: World): World {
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

export async function runSweep(outer: World, flags: SweepFlags): Promise<number> {
  const logged = flags.log === undefined ? outer : loggingTo(flags.log, outer);
  const report = await sweep(openHome(flags.json ? messagesAside(logged) : logged, flags.home), flags);
  for (const line of remarksOn(report)) logged.remark(oneLine(line));
  if (flags.json) await outer.print(`${formatJson(report)}\n`);
  else if (flags.dryRun) for (const { text } of report.messages) await logged.print(`${text}\n`);
  return report.exit_code;
}
