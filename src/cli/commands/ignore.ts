import { perform } from '../../actions/perform.js';
import { hasEnded } from '../../core/phase.js';
import { commandFor } from '../../home/home.js';
import { Cli, examples } from '../define.js';
import { when } from '../describe.js';

export function defineIgnore(cli: Cli): void {
  const command = cli
    .projectCommand(
      'ignore <id> [words...]',
      'say that a change, or its lines with these words, was noise, and keep watching',
    )
    .addHelpText(
      'after',
      `${examples('ignore e-k3v9x2qd7m', 'ignore w-7c1ea visitors')}\n\nA watcher's id stands for its last change that was told.`,
    );
  cli.handle(
    command,
    async (terminal, [name = '', ...words]) => {
      const { home } = terminal;
      const ignored = await perform(home, 'ignore', { name, words: words.join(' ') });
      const { entry, learnt, warnings } = ignored;
      await terminal.show(ignored, () => [
        learnt.length > 0
          ? `These lines are minor for ${entry.id} from now on, each in its place; # is any number, and {text} any words at all:`
          : warnings.length > 0
            ? 'Nothing was learnt.'
            : 'Those lines were minor already.',
        ...learnt.map((line) => `  ${line}`),
        `To forget all that it has learnt: ${commandFor(home, 'edit', entry.id, '--unset', 'noise')}`,
        ...(hasEnded(entry) ? [] : [`Still watched until ${when(entry.expires_at, home)}.`]),
      ]);
      terminal.warn(warnings);
    },
    { changes: true },
  );
}
