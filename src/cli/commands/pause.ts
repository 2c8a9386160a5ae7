import { perform } from '../../actions/perform.js';
import { upcomingLine } from '../../messages/today.js';
import { examples, type Cli } from '../define.js';
import { when } from '../describe.js';

export function definePause(cli: Cli): void {
  const command = cli
    .command('pause', 'hold all messages but urgent ones, as for a holiday')
    .requiredOption('--until <when>', 'when they are sent; at most 90 days ahead')
    .option('--timezone <zone>', 'the zone of the time typed here')
    .addHelpText('after', examples('pause --until "2027-08-16 09:00"', 'pause --until 2w'));
  cli.handle<{ until: string; timezone?: string }>(
    command,
    async (terminal, _operands, flags) => {
      const result = await perform(terminal.home, 'pause', flags);
      await terminal.show(result, () => [
        `Paused until ${when(result.paused_until, terminal.home, flags.timezone)}. Checks go on, and urgent messages still come.`,
        ...(result.during ? ['These fall inside it, and you hear of them only afterwards:'] : []),
        ...(result.during ?? []).map((item) => upcomingLine(item, terminal.home.settings.timezone)),
      ]);
    },
    { changes: true },
  );
}
