import { perform } from '../../actions/perform.js';
import type { Notification } from '../../core/requests.js';
import { Cli, examples } from '../define.js';
import { whyWaiting } from '../describe.js';
import { collect } from '../field-flags.js';

export function defineNotify(cli: Cli): void {
  const command = cli
    .command('notify <text...>', 'send a message of your own')
    .option('--notify <channels>', 'these channels, not the default ones', collect)
    .option('--urgent', 'even in quiet hours or a pause')
    .addHelpText('after', examples('notify "The import is done."'));
  cli.handle<Notification>(command, async (terminal, words, flags) => {
    const sent = await perform(terminal.home, 'notify', { ...flags, text: words.join(' ') });
    await terminal.show(sent, () => [sent.waiting.length === 0 ? `Sent ${sent.id}.` : `Stored ${sent.id}.`]);
    for (const delivery of sent.waiting) terminal.remark(`Still owed to ${whyWaiting(delivery)}`);
  });
}
