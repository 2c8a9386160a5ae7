import { once } from 'node:events';
import { UserError } from '../../core/errors.js';
import { quoted } from '../../core/text.js';
import { openHome } from '../../home/home.js';
import { forProject } from '../../home/project.js';
import { type Cli, examples } from '../define.js';

const DEFAULT_PORT = '8737';

export function defineServe(cli: Cli): void {
  const command = cli
    .projectCommand('serve', 'see everything, and add a watcher, in a browser')
    .option('--port <number>', `on 127.0.0.1; 0 takes a free one (default: ${DEFAULT_PORT})`)
    .addHelpText('after', examples('serve', 'serve --port 0'));
  cli.handle<{ port?: string }>(
    command,
    async (terminal, _operands, { port = DEFAULT_PORT }) => {
      if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535)
        throw new UserError(`--port ${quoted(port)} is not a port. Give 1 to 65535, or 0 for a free one.`);
      const { world, directory, project } = terminal.home;
      const stopped = once(terminal.interruptions(), 'abort');
      const { servePage } = await import('../../web/server.js');
      const url = await servePage(
        () => forProject(openHome(world, directory), project, { isConfined: true }),
        Number(port),
      );
      await terminal.show({ url }, () => [url]);
      terminal.remark('Open that address, and keep it to yourself: it is the key. Ctrl-C stops the page.');
      await stopped;
    },
    { changes: true },
  );
}
