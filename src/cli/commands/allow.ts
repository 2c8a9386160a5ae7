import { allow } from '../../setup/allow.js';
import { type Cli, examples } from '../define.js';

export function defineAllow(cli: Cli): void {
  const command = cli.command(
    'allow <prefix...>',
    'let shell watchers run commands that start with these words',
  );
  // An unknown option is taken as a word of the prefix, as in `allow grep -q`.
  command
    .allowUnknownOption()
    .addHelpText('after', examples('allow dig +short', 'allow ~/bin/backup-ok', 'allow -- df -h'));
  cli.handle(
    command,
    async (terminal, words) => {
      const { warnings, ...result } = await allow(
        terminal.home,
        words.length === 1 ? (words[0] ?? '') : words,
      );
      await terminal.show(result, () => [`${result.added ? 'Allowed' : 'Already allowed'}: ${result.line}`]);
      terminal.warn(warnings);
    },
    { changes: true },
  );
}
