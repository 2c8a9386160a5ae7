import { perform } from '../../actions/perform.js';
import { count } from '../../core/text.js';
import { examples, type Cli } from '../define.js';
import { when } from '../describe.js';

export function defineMute(cli: Cli): void {
  const command = cli
    .projectCommand('mute [ids...]', 'hold the messages of some watchers or a project, as for planned work')
    .requiredOption('--until <when>', 'when what is still so is sent; at most 7 days ahead')
    .option('--timezone <zone>', 'the zone of the time typed here')
    .addHelpText('after', examples('mute w-7c1ea --until 2h', 'mute --project shop --until "sunday 06:00"'));
  cli.handle<{ until: string; timezone?: string }>(
    command,
    async (terminal, names, { until, timezone }) => {
      const result = await perform(terminal.home, 'mute', { names, until, timezone });
      await terminal.show(result, () => [
        `Muted ${count(result.watchers.length, 'watcher')} until ${when(result.muted_until, terminal.home, timezone)}, urgent ones too. Checks go on.`,
      ]);
    },
    { changes: true },
  );
}
