import { perform } from '../../actions/perform.js';
import { oneLine } from '../../core/text.js';
import { commandFor } from '../../home/home.js';
import { examples, type Cli } from '../define.js';
import { when } from '../describe.js';

export function defineConfirm(cli: Cli): void {
  const command = cli
    .projectCommand('confirm <id>', 'say that a maybe was the awaited thing')
    .addHelpText(
      'after',
      `${examples('confirm e-k3v9x2qd7m', 'confirm w-7c1ea')}\n\nA watcher's id stands for its newest maybe.`,
    );
  cli.handle(
    command,
    async (terminal, [name = '']) => {
      const { home } = terminal;
      const confirmed = await perform(home, 'confirm', { name });
      const { entry, maybe, watching, cancelled } = confirmed;
      await terminal.show(confirmed, () => [
        `Confirmed for ${entry.id}: ${oneLine(maybe.seen)}`,
        ...(entry.escalate ? [`Next: ${oneLine(entry.escalate)}`] : []),
        ...cancelled.map(
          ({ id, title }) => `Cancelled ${id}, which was waiting unless this happened: ${oneLine(title)}`,
        ),
        watching
          ? `Still watched until ${when(entry.expires_at, home)}.`
          : `No longer watched. To go on: ${commandFor(home, 'renew', entry.id)}`,
      ]);
    },
    { changes: true },
  );
}
