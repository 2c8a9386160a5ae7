import { eventHeading, eventLine } from '../../messages/one-line.js';
import { follow } from '../../views/follow.js';
import { newestInInbox } from '../../views/inbox.js';
import type { JsonObject } from '../../core/values.js';
import { cutRemark, limitFrom, withLimit } from '../limit.js';
import { type Cli, examples } from '../define.js';
import { when, whyWaiting } from '../describe.js';

export function defineInbox(cli: Cli): void {
  const command = cli
    .projectCommand('inbox', "the last 30 days' events that nobody acknowledged")
    .option('--follow', 'stay, and print one line for each new event')
    .addHelpText('after', examples('inbox --json', 'inbox --follow'));
  cli.handle<JsonObject>(withLimit(command), async (terminal, _operands, flags) => {
    if (flags.follow)
      return follow(terminal.home, terminal.interruptions(), (event) => {
        const line = terminal.json ? JSON.stringify(eventHeading(event)) : eventLine(event);
        return terminal.home.world.print(`${line}\n`);
      });
    const { items, older } = await newestInInbox(terminal.home, limitFrom(flags));
    if (items.length + older === 0 && !terminal.json) terminal.remark('The inbox is empty.');
    await terminal.show(items, () =>
      items.flatMap(({ id, type, at, text, waiting = [], snoozed_until: snoozedUntil }) => [
        `${id}  ${type}  ${when(at, terminal.home)}`,
        ...text.split('\n').map((line) => `  ${line}`),
        ...(snoozedUntil ? [`  snoozed until ${when(snoozedUntil, terminal.home)}`] : []),
        ...waiting.map((delivery) => `  ! still owed to ${whyWaiting(delivery)}`),
      ]),
    );
    if (older > 0) terminal.remark(cutRemark(older));
  });
}
