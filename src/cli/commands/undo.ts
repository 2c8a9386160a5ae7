import { perform } from '../../actions/perform.js';
import { examples, type Cli } from '../define.js';

export function defineUndo(cli: Cli): void {
  const command = cli
    .projectCommand('undo [action]', 'take back your last action of the past day')
    .addHelpText(
      'after',
      `${examples('undo')}\n\nIt covers ack, snooze, confirm, ignore, cancel, renew, remind, and completing a loop.`,
    );
  cli.handle(
    command,
    async (terminal, [id]) => {
      const undone = await perform(terminal.home, 'undo', { id });
      await terminal.show(undone, () => [
        `Undone: ${undone.text}`,
        ...undone.restored.map((line) => `  ${line}`),
      ]);
      terminal.warn(undone.warnings);
    },
    { changes: true },
  );
}
