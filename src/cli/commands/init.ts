import { init } from '../../setup/init.js';
import { type Cli, examples } from '../define.js';

export function defineInit(cli: Cli): void {
  cli.handle(
    cli
      .command('init', 'write a commented config, unless there is one')
      .addHelpText('after', examples('init')),
    async (terminal) => {
      const result = await init(terminal.home);
      await terminal.show(result, () => [
        result.created ? `Wrote ${result.config}` : `${result.config} exists, and is left as it is.`,
      ]);
      if (result.created) terminal.remark('Next: fill in a channel there, then run: watchers cron install');
    },
    { changes: true },
  );
}
