import { Command, CommanderError } from 'commander';
import { commandText } from '../core/command-line.js';
import { UserError } from '../core/errors.js';
import { masked } from '../core/secrets/inline.js';
import { plain } from '../core/text.js';
import { own } from '../core/values.js';
import { packageVersion } from '../system/paths.js';
import { defineSweep } from './commands/sweep.js';
import { Cli, examples, withHome } from './define.js';
import type { Surroundings } from './terminal.js';

/** The commands that people expect from other tools, and what each is called here. */
const OTHER_NAMES: Record<string, string> = {
  ls: 'list',
  rm: 'cancel',
  remove: 'cancel',
  delete: 'cancel',
  del: 'cancel',
  stop: 'cancel',
  done: 'ack',
  dismiss: 'ack',
  new: 'add',
  create: 'add',
  watch: 'add',
  extend: 'renew',
  info: 'show',
  update: 'edit',
  reminder: 'remind',
  daemon: 'live',
  start: 'live',
  install: 'cron install',
  configure: 'setup',
};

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
        'setup',
        'remind "friday 9am" "Call the dentist"',
        'add reply claim 4471 --by friday --otherwise "Ring them."',
        'add https://shop.example/toaster',
        'add file_exists ~/Downloads/contract.pdf --then "Sign it." --expires 2w',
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
  const meant = own(OTHER_NAMES, args[0] ?? '');
  if (meant)
    throw new UserError(
      `${args[0]} is not a command. Use: ${masked(commandText(['watchers', ...meant.split(' '), ...args.slice(1)]))}`,
    );
  try {
    await program.parseAsync(args, { from: 'user' });
    return cli.exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (help) await world.print(help);
    return error.exitCode === 0 ? 0 : 2;
  }
}
