import { perform } from '../../actions/perform.js';
import { count } from '../../core/text.js';
import { examples, type Cli } from '../define.js';
import { when } from '../describe.js';

export function defineSnooze(cli: Cli): void {
  const command = cli
    .projectCommand('snooze <id...>', "silence an event, or a watcher's events, and be reminded later")
    .option('--until <when>', 'when to be reminded (default: 1d)')
    .option('--timezone <zone>', 'the zone of the time typed here')
    .addHelpText('after', examples('snooze e-k3v9x2qd7m', 'snooze w-7c1ea --until "monday 9:00"'));
  cli.handle<{ until?: string; timezone?: string }>(
    command,
    async (terminal, ids, flags) => {
      const { titles, ...result } = await perform(terminal.home, 'snooze', { ...flags, names: ids });
      await terminal.show(result, () => [
        `Snoozed ${result.snoozed[0]?.startsWith('e-') ? count(result.snoozed.length, 'event') : titles} until ${when(result.until, terminal.home, flags.timezone)}`,
      ]);
    },
    { changes: true },
  );
}
