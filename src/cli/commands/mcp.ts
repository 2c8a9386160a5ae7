import { openHome } from '../../home/home.js';
import { forProject } from '../../home/project.js';
import { examples, withHome, withProject, type Cli } from '../define.js';

export function defineMcp(cli: Cli): void {
  const { world } = cli.surroundings;
  const command = withProject(
    withHome(cli.program.command('mcp').description('serve these operations to a coding agent, over stdio')),
  ).addHelpText('after', examples('mcp --project .'));
  command.action(async () => {
    const { home, project } = cli.flagsOf<{ project?: string }>(command);
    await (
      await import('../../mcp/server.js')
    ).serve(
      () => forProject(openHome(world, home), project, { isConfined: true }),
      cli.program.version() ?? '',
    );
  });
}
