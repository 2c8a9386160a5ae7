import { oneLine } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import { openHome } from '../../home/home.js';
import { Cli, examples, withHome } from '../define.js';
import { loggingTo } from '../sweep.js';

export function defineLive(cli: Cli): void {
  const command = withHome(cli.program.command('live'))
    .description('stay in the foreground, and tell within seconds')
    .option('--log <file>', 'write output to this file, and keep it small')
    .addHelpText('after', examples('live'));
  command.action(async () => {
    const { home, log: file } = cli.flagsOf<{ log?: string }>(command);
    const { world: outer, interruptions } = cli.surroundings;
    const world = file === undefined ? outer : loggingTo(file, outer);
    const log = (line: string) =>
      world.remark(`${file === undefined ? `${stamp(world.now())} ` : ''}${oneLine(line)}`);
    const signal = interruptions();
    cli.exitCode = await (
      await import('../../runner/live.js')
    ).live(() => openHome(world, home), signal, log);
  });
}
