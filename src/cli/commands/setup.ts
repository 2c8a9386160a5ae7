import { UserError } from '../../core/errors.js';
import { openHome } from '../../home/home.js';
import { Cli, examples, withHome } from '../define.js';

export function defineSetup(cli: Cli): void {
  const command = withHome(cli.program.command('setup'))
    .description('set up your phone, your mail and the schedule, by questions')
    .option('--telegram-api <url>', 'a Bot API server of your own')
    .addHelpText('after', examples('setup'));
  command.action(async () => {
    if (!process.stdin.isTTY || !process.stdout.isTTY)
      throw new UserError(
        'setup asks questions, so it needs a terminal. To write a config that you fill in, run: watchers init',
      );
    const { home, telegramApi } = cli.flagsOf<{ telegramApi?: string }>(command);
    const { setup } = await import('../setup/setup.js');
    cli.exitCode = await setup(() => openHome(cli.surroundings.world, home), telegramApi);
  });
}
