import { perform } from '../../actions/perform.js';
import { examples, type Cli } from '../define.js';
import { remarkOnDropped } from '../describe.js';

export function defineCancel(cli: Cli): void {
  const command = cli
    .projectCommand('cancel <id...>', 'end watchers or loops without a message')
    .addHelpText('after', examples('cancel w-7c1ea', 'cancel w-7c1ea "VAT return"'));
  cli.handle(
    command,
    async (terminal, names) => {
      const results = await perform(terminal.home, 'cancel', { names });
      const entries = results.map(({ entry }) => entry);
      await terminal.show(names.length > 1 ? entries : entries[0], () =>
        results.map(({ id, entry: { status }, cancelled }) =>
          cancelled ? `Cancelled ${id}` : `${id} had ended already: it is ${status}`,
        ),
      );
      remarkOnDropped(
        terminal,
        results.flatMap(({ dropped }) => dropped),
      );
    },
    { changes: true },
  );
}
