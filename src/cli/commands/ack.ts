import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import { count } from '../../core/text.js';
import { examples, type Cli } from '../define.js';
import { remarkOnDropped } from '../describe.js';

export function defineAck(cli: Cli): void {
  const command = cli
    .projectCommand('ack [id...]', 'clear events from the inbox, and end their retries and reminders')
    .option('--all', 'every event in the inbox')
    .option('--undo', 'put acknowledged events back');
  command.addHelpText(
    'after',
    `${examples('ack e-k3v9x2qd7m', 'ack w-7c1ea "Roofer\'s answer"', 'ack --all')}\n\nA watcher's id stands for all of its events.`,
  );
  cli.handle<{ all?: boolean; undo?: boolean }>(
    command,
    async (terminal, ids, { all = false, undo }) => {
      if (undo) {
        if (ids.length === 0)
          throw new UserError('Give the id of the event to put back. See: watchers history');
        const { reopened } = await perform(terminal.home, 'reopen', { names: ids });
        return terminal.show({ reopened }, () => [
          `Put ${count(reopened.length, 'event')} back in the inbox`,
        ]);
      }
      if (all === ids.length > 0)
        throw new UserError('Give the ids of events or watchers, or --all. See: watchers inbox');
      const { acknowledged, dropped } = await perform(terminal.home, 'ack', { names: ids, all });
      await terminal.show({ acknowledged }, () => [`Acknowledged ${count(acknowledged.length, 'event')}`]);
      remarkOnDropped(terminal, dropped);
    },
    { changes: true },
  );
}
