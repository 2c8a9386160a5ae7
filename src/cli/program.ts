import fs from 'node:fs';
import { Command, CommanderError } from 'commander';
import { plain } from '../core/text.js';
import { packageFile } from '../system/paths.js';
import { defineAdd } from './add.js';
import { defineCompletion } from './completion.js';
import { Cli, examples, withHome } from './define.js';
import { defineEvents } from './events.js';
import { defineLedger } from './ledger.js';
import { defineLifeCycle } from './life-cycle.js';
import { defineListing } from './listing.js';
import { defineLive } from './live.js';
import { defineSetup } from './setup.js';
import { runSweep, type SweepFlags } from './sweep.js';
import type { Surroundings } from './terminal.js';

function defineSweep(cli: Cli): void {
  const command = cli
    .command('sweep', 'check what is due and send what is owed; cron runs this')
    .option('--force', 'check active watchers that are not due, too')
    .option('--dry-run', 'check, but save and send nothing')
    .option('--log <file>', 'write output to this file, and keep it small')
    .addHelpText('after', examples('sweep', 'sweep --force --dry-run'));
  command.action(async () => {
    cli.exitCode = await runSweep(cli.surroundings.world, cli.flagsOf<SweepFlags>(command));
  });
}

export async function runProgram(args: string[], surroundings: Surroundings): Promise<number> {
  const { world } = surroundings;
  const { version } = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  let help = '';
  const program = withHome(new Command('watchers'))
    .description('Tell me when this happens: one question on a schedule, one message with the next action.')
    .version(version)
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
        'add mail_search "from:claims@insurer.example" --escalate "Book the repair."',
        'add file_exists ~/Downloads/contract.pdf --escalate "Sign it." --expires 2w',
        'add run --wait -- make release',
        'cron install',
        'status',
      )}\n\nExit codes: 0 fine; 1 done, but a check or a send failed; 2 bad usage, input, config or state.`,
    );
  const cli = new Cli(program, surroundings);
  for (const define of [
    defineAdd,
    defineListing,
    defineLifeCycle,
    defineSweep,
    defineLive,
    defineEvents,
    defineLedger,
    defineSetup,
    defineCompletion,
  ])
    define(cli);
  try {
    await program.parseAsync(args, { from: 'user' });
    return cli.exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (help) await world.print(help);
    return error.exitCode === 0 ? 0 : 2;
  }
}
