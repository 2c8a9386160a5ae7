import { perform } from '../../actions/perform.js';
import { UserError } from '../../core/errors.js';
import type { ReminderOptions } from '../../core/requests.js';
import { formatLocal } from '../../core/zone.js';
import { Cli, examples } from '../define.js';
import { collect } from '../field-flags.js';

export function defineRemind(cli: Cli): void {
  const command = cli
    .projectCommand('remind <when> <text...>', 'remind me at a time, once or again and again')
    .option('--nag <duration>', 'repeat the message this often, until it is acknowledged')
    .option('--urgent', 'even in quiet hours or a pause')
    .option('--notify <channels>', 'these channels, not the default ones', collect)
    .option('--timezone <zone>', 'the zone of the time typed here')
    .addHelpText(
      'after',
      `${examples('remind "friday 9am" "Call the dentist"', 'remind "every monday" "Put the bins out"', 'remind "every 8 hours for 10 days" Antibiotic', 'remind "the 1st of every month" "Pay the rent"')}\n\nA day with no time means 09:00.`,
    );
  cli.handle<ReminderOptions>(command, async (terminal, operands, { nag, urgent, notify, timezone }) => {
    const [when = '', ...words] = /^me$/i.test(operands[0] ?? '') ? operands.slice(1) : operands;
    // Without quotes, "friday 9:30 Call" would be Friday at 09:00, with the time in its text.
    if (words.length > 1 && /^(at$|\d+(:\d\d|[ap]m)|noon$)/i.test(words[0] ?? ''))
      throw new UserError(
        `Put quotes around the time, like this: watchers remind "friday 9am" "Call the dentist"`,
      );
    const { home } = terminal;
    const made = await perform(home, 'remind', {
      when,
      text: words.join(' '),
      nag,
      urgent,
      notify,
      timezone,
    });
    await terminal.show(made, () => [
      `Added ${made.id}: ${made.text}`,
      ...(made.repeat ? [`  repeats  ${made.repeat}`] : []),
      ...made.next.map(
        (at, index) =>
          `  ${index === 0 ? 'reminds' : 'then   '}  ${formatLocal(Date.parse(at), timezone ?? home.settings.timezone)}`,
      ),
    ]);
    terminal.warn(made.warnings);
  });
}
