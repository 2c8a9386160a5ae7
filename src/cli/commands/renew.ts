import type { Renewal } from '../../core/requests.js';
import { renewAll } from '../../operations/watchers/renew.js';
import { type Cli, examples } from '../define.js';
import { remarksOnStored, storedLines } from '../describe.js';

export function defineRenew(cli: Cli): void {
  const command = cli
    .projectCommand('renew <id...>', 'extend watchers, or carry on with ended ones')
    .option(
      '--expires <when>',
      'the new expiry (default: as long again, and at least as long as a new one gets)',
    )
    .option('--date <when>', 'a new date, for a date_reached watcher')
    .option('--timezone <zone>', 'the zone of the times typed here')
    .addHelpText('after', examples('renew w-7c1ea --expires 2w'));
  cli.handle<Renewal>(command, async (terminal, names, flags) => {
    const stored = await renewAll(terminal.home, names, flags);
    const entries = stored.map(({ entry }) => entry);
    await terminal.show(names.length > 1 ? entries : entries[0], () =>
      entries.flatMap((entry) => storedLines('Renewed', entry, terminal.home, flags.timezone)),
    );
    remarksOnStored(terminal, stored);
  });
}
