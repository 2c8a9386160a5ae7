import { Command, CommanderError } from 'commander';
import { plain } from '../core/text.js';
import { packageVersion } from '../system/paths.js';
import { defineSweep } from './commands/sweep.js';
import { Cli, examples, withHome } from './define.js';
import type { Surroundings } from './terminal.js';

export async function runProgram(args: string[], surroundings: Surroundings): Promise<number> {
  const { world } = surroundings;
  const version = packageVersion();
  let help = '';
  const program = withHome(new Command('watchers'))
    .description('Tell me when this happens: one question on a schedule, one message with the next action.')
    .version(version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('(add --help for the flags and examples)')
    .configureOutput({
      writeOut: (text) => (help += text),
      writeErr: (text) => world.remark(plain(text).trimEnd()),
    })
    .addHelpText(
      'after',
      `${examples(
        'add reply claim 4471 --by friday --otherwise "Ring them."',
        'add https://shop.example/toaster',
        'add file_exists ~/Downloads/contract.pdf --escalate "Sign it." --expires 2w',
        'add run --wait -- make release',
        'cron install',
        'today',
      )}\n\nExit codes: 0 fine; 1 done, but a check or a send failed; 2 bad usage, input, config or state.`,
    );
  const cli = new Cli(program, surroundings);
  // Cron runs `sweep` 96 times a day, and has no use for the code of the other commands.
  const groups =
    args[0] === 'sweep'
      ? { Sweep: { sweep: defineSweep } }
      : (await import('./commands/table.js')).commandGroups;
  for (const [task, commands] of Object.entries(groups)) {
    program.commandsGroup(`${task}:`);
    for (const define of Object.values(commands)) define(cli);
  }
  program.helpCommand('help [command]', 'the flags and examples of a command');
  try {
    await program.parseAsync(args, { from: 'user' });
    return cli.exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (help) await world.print(help);
    return error.exitCode === 0 ? 0 : 2;
  }
}
