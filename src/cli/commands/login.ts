import { Cli, examples } from '../define.js';

export function defineLogin(cli: Cli): void {
  const command = cli
    .command('login <account>', 'sign in to a mail account or an email channel by OAuth')
    .option('--device', 'sign in on another device, by a code')
    .addHelpText('after', examples('login work', 'login work --device'));
  cli.handle<{ device?: boolean }>(command, async (terminal, [name = ''], { device }) => {
    const { login } = await import('../../setup/login.js');
    const result = await login(terminal.home, name, (line) => terminal.remark(line), { device });
    await terminal.show(result, () => [`Signed in as ${result.user}. Sweeps keep the sign-in fresh.`]);
  });
}
