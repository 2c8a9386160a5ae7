import { parseDuration } from '../../core/duration.js';
import { withLabel } from '../../core/errors.js';
import { count } from '../../core/text.js';
import { prune } from '../../runner/prune.js';
import { type Cli, examples } from '../define.js';

export function definePrune(cli: Cli): void {
  const command = cli
    .command('prune', 'remove ended watchers with nothing owed, and their history')
    .option('--older-than <duration>', 'only those that ended this long ago', '90d')
    .addHelpText('after', examples('prune --older-than 30d'));
  cli.handle<{ olderThan: string }>(
    command,
    async (terminal, _operands, { olderThan }) => {
      const removed = await prune(
        terminal.home,
        withLabel('--older-than', () => parseDuration(olderThan, { zero: true })),
      );
      await terminal.show({ removed }, () => [`Removed ${count(removed.length, 'watcher')}`]);
    },
    { changes: true },
  );
}
