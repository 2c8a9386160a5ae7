import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import type { Renewal } from '../../core/requests.js';
import { examples, type Cli } from '../define.js';
import { remarksOnStored, storedLines } from '../describe.js';

export function defineRenew(cli: Cli): void {
  const command = cli
    .projectCommand('renew [id...]', 'extend watchers, or carry on with ended ones')
    .option('--expiring', 'all the ongoing watchers that end within 30 days')
    .option(
      '--expires <when>',
      'the new expiry (default: as long again, and at least as long as a new one gets)',
    )
    .option('--date <when>', 'a new date, for a date_reached watcher')
    .option('--timezone <zone>', 'the zone of the times typed here')
    .addHelpText('after', examples('renew w-7c1ea --expires 2w', 'renew --expiring'));
  cli.handle<Renewal & { expiring?: boolean }>(command, async (terminal, names, flags) => {
    if (names.length > 0 === Boolean(flags.expiring))
      throw new UserError('Say what to renew: either give ids, or --expiring.');
    const { renewed: stored } = await perform(terminal.home, 'renew', {
      ...flags,
      names: flags.expiring ? undefined : names,
    });
    if (stored.length === 0) terminal.remark('Nothing needs renewing.');
    const entries = stored.map(({ entry }) => entry);
    await terminal.show(names.length === 1 && entries.length === 1 ? entries[0] : entries, () =>
      entries.flatMap((entry) => storedLines('Renewed', entry, terminal.home, flags.timezone)),
    );
    remarksOnStored(terminal, stored);
  });
}
