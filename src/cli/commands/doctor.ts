import { type Cli, examples } from '../define.js';

export function defineDoctor(cli: Cli): void {
  const command = cli
    .command('doctor', 'try every setting, secret and login as cron will see them')
    .option('--this-environment', "try them with this shell's variables, not cron's")
    .addHelpText('after', examples('doctor'));
  cli.handle<{ thisEnvironment?: boolean }>(command, async (terminal, _operands, flags) => {
    const { doctor, examine } = await import('../../setup/doctor.js');
    const results = await (flags.thisEnvironment ? examine : doctor)(terminal.home);
    await terminal.show(results, () =>
      results.flatMap(({ check, status: result, detail, fix }) => [
        `${(result === 'failed' ? 'FAILED' : result).padEnd(8)}${check}${detail && `: ${detail}`}`,
        ...(fix ? [`        Fix: ${fix}`] : []),
      ]),
    );
    return results.some((result) => result.status === 'failed') ? 1 : 0;
  });
}
