import { oneLine } from '../../core/text.js';
import { type Cli, examples } from '../define.js';

export function defineExport(cli: Cli): void {
  const command = cli
    .projectCommand('export', 'print the active watchers as a file for apply')
    .addHelpText('after', examples('export > watchers.toml'));
  cli.handle(command, async (terminal) => {
    const { exportDefinitions } = await import('../../views/export.js');
    const exported = exportDefinitions(terminal.home);
    if (terminal.json) await terminal.show(exported, () => []);
    else await terminal.home.world.print(exported.text);
    for (const { id, why } of exported.left_out) terminal.remark(`Left out ${oneLine(id)}: ${why}.`);
    terminal.warn(exported.warnings);
  });
}
