import { count } from '../../core/text.js';
import { todayLines } from '../../messages/today.js';
import { brief } from '../../views/brief.js';
import { sweepsStopped } from '../../views/status.js';
import { today } from '../../views/today.js';
import { examples, type Cli } from '../define.js';
import { when } from '../describe.js';

export function defineToday(cli: Cli): void {
  const command = cli
    .projectCommand('today', 'what needs you, and the next 7 days')
    .option('--brief', "at most 2,000 characters for an agent's hook, and nothing if nothing needs anybody")
    .addHelpText('after', examples('today', 'today --brief --project .'));
  cli.handle<{ brief?: boolean }>(command, async (terminal, _operands, flags) => {
    const { home } = terminal;
    if (flags.brief) {
      const text = brief(home);
      return terminal.show({ text }, () => [text]);
    }
    const report = today(home);
    await terminal.show(report, () => {
      const lines = todayLines(report, home.settings.timezone);
      return [
        ...(report.paused_until ? [`Messages are paused until ${when(report.paused_until, home)}.`] : []),
        ...(lines.length > 0 ? lines : ['Nothing needs you, and nothing is due in the next 7 days.']),
        ...(report.waiting > 0
          ? [`${count(report.waiting, 'watcher')} ${report.waiting === 1 ? 'is' : 'are'} waiting.`]
          : []),
      ];
    });
    terminal.warn([sweepsStopped(home) ?? []].flat());
  });
}
