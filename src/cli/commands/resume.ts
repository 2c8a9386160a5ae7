import { perform } from '../../actions/perform.js';
import { examples, type Cli } from '../define.js';

export function defineResume(cli: Cli): void {
  cli.handle(
    cli.command('resume', 'end a pause now').addHelpText('after', examples('resume')),
    async (terminal) => {
      const result = await perform(terminal.home, 'resume', {});
      await terminal.show(result, () => [
        result.resumed ? 'Resumed. What was held goes at the next sweep.' : 'There was no pause.',
      ]);
    },
    { changes: true },
  );
}
