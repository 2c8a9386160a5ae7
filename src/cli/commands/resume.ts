import { perform } from '../../actions/perform.js';
import { examples, type Cli } from '../define.js';

export function defineResume(cli: Cli): void {
  cli.handle<{ project?: string }>(
    cli
      .projectCommand('resume [ids...]', 'end a pause, or the mute of some watchers or a project')
      .addHelpText('after', examples('resume', 'resume --project shop')),
    async (terminal, names, { project }) => {
      const result = await perform(terminal.home, 'resume', { names, isOfProject: project !== undefined });
      await terminal.show(result, () => [
        result.resumed
          ? 'Resumed. What was held goes at the next sweep.'
          : names.length > 0 || project
            ? 'That was not muted.'
            : 'There was no pause.',
      ]);
    },
    { changes: true },
  );
}
