import { Option, type Command } from 'commander';
import {
  installSchedule,
  printSchedule,
  removeSchedule,
  SCHEDULERS,
  type Scheduling,
} from '../../setup/schedulers/install.js';
import { Cli, shareExamples, withHome } from '../define.js';

const withChoice = (command: Command) =>
  command
    .addOption(
      new Option('--with <scheduler>', 'default: the one that this machine runs').choices(
        Object.keys(SCHEDULERS),
      ),
    )
    .option('--live', 'also keep `watchers live` running, as a service');

export function defineCron(cli: Cli): void {
  const cron = withHome(
    cli.program.command('cron').description('schedule the sweep, with cron, systemd or launchd'),
  );
  cli.handle<Scheduling>(
    withChoice(cli.command('install', "add or update this home's schedule; others are left alone", cron)),
    async (terminal, _operands, flags) => {
      const { warnings, ...result } = await installSchedule(terminal.home, flags);
      await terminal.show(result, () => [
        `${result.changed ? 'Installed' : 'Already'} in ${SCHEDULERS[result.scheduler].place}:`,
        result.line,
      ]);
      terminal.warn(warnings);
    },
  );
  cli.handle(
    cli.command('remove', 'take it out', cron),
    async (terminal) => {
      const result = await removeSchedule(terminal.home);
      await terminal.show(result, () => [
        result.changed ? 'Removed. No watcher is being checked now.' : 'This home has nothing scheduled.',
      ]);
    },
    { changes: true },
  );
  cli.handle<Scheduling>(
    withChoice(cli.command('print', 'show it, and change nothing', cron)),
    async (terminal, _operands, flags) => {
      const line = await printSchedule(terminal.home, flags);
      await terminal.show({ line }, () => [line]);
    },
  );
  shareExamples(cron, 'cron install', 'cron install --with systemd --live', 'cron print', 'cron remove');
}
