import { ping } from '../../runner/ping.js';
import { examples, type Cli } from '../define.js';

export function definePing(cli: Cli): void {
  const command = cli
    .command('ping <name> [words...]', 'report in to the ping watchers of that name, with code=N and a text')
    .addHelpText('after', examples('ping backup', 'ping backup code=1 "The disk is full"'));
  cli.handle(command, async (terminal, words) => {
    // A job's output is often mailed to somebody, so a ping prints nothing.
    await terminal.show(await ping(terminal.home, words.join(' ')), () => []);
  });
}
