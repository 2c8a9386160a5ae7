import { check } from '../../views/check.js';
import { type Cli, examples } from '../define.js';
import { answerText } from '../describe.js';

const CHECK_EXIT_CODES = { yes: 0, could_not_check: 1, not_yet: 3, maybe: 3 };

export function defineCheck(cli: Cli): void {
  const command = cli.projectCommand('check <id>', 'look once, and save and send nothing');
  command.addHelpText(
    'after',
    `${examples('check w-7c1ea')}\n\nExit codes: 0 yes; 1 could not check; 3 not yet, or maybe.`,
  );
  cli.handle(command, async (terminal, [id = '']) => {
    const report = await check(terminal.home, id);
    await terminal.show(report, () => [answerText(report)]);
    if ('warning' in report && report.warning) terminal.warn([report.warning]);
    return CHECK_EXIT_CODES[report.answer];
  });
}
