import { parseDuration } from '../../core/duration.js';
import type { TestResult } from '../../setup/notify-test.js';
import { type Cli, examples } from '../define.js';
import { messagesAside } from '../sweep.js';

interface Flags {
  wait?: boolean;
  timeout: string;
}

function sentLine({ to, error, to_answer }: TestResult): string {
  if (error !== null) return `NOT sent to ${to}: ${error}`;
  return to_answer ? `Sent to ${to}. ${to_answer}` : `Sent to ${to}`;
}

function answerLines({ to, received, not_received }: TestResult): string[] {
  if (received === undefined) return [];
  return [received ? `Received the answer from ${to}` : `NOT received from ${to}: ${not_received}`];
}

export function defineNotifyTest(cli: Cli): void {
  const command = cli
    .command('notify-test [channel]', 'send a real test message')
    .option('--wait', 'wait until its button is tapped, or its reply comes')
    .option('--timeout <duration>', 'how long --wait waits', '5m')
    .addHelpText('after', examples('notify-test', 'notify-test phone', 'notify-test phone --wait'));
  cli.handle<Flags>(command, async (terminal, [channel], { wait, timeout }) => {
    const { awaitAnswers, notifyTest } = await import('../../setup/notify-test.js');
    const { home, json } = terminal;
    const sender = json ? { ...home, world: messagesAside(home.world) } : home;
    const results = wait
      ? await awaitAnswers(sender, channel, parseDuration(timeout), (sent) => {
          for (const result of sent) terminal.remark(sentLine(result));
        })
      : await notifyTest(sender, channel);
    const next = results.some(({ to_answer }) => to_answer)
      ? ['To see that your answer came back, run: watchers doctor']
      : [];
    await terminal.show(results, () =>
      wait ? results.flatMap(answerLines) : [...results.map(sentLine), ...next],
    );
    return results.every(({ sent, received }) => sent && received !== false) ? 0 : 1;
  });
}
