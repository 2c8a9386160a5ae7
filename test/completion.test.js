import { expect, test } from 'vitest';
import { eventually, has, start, TestHome } from './support/home.js';
import { tmuxServer } from './support/tmux.js';

async function homeWithCompletion(shell) {
  const t = new TestHome();
  t.installCommand();
  t.write('completion', (await t.ok('completion', shell)).stdout);
  return t;
}

test.runIf(has('bash'))('bash completes commands, flags, kinds, recipes and ids', async () => {
  const t = await homeWithCompletion('bash');
  const id = await t.add('timer', '1h');
  const elsewhere = await t.add('timer', '1h', '--home', 'other');
  const complete = async (line) => {
    const script =
      '. ./completion; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _watchers; echo "${COMPREPLY[*]}"';
    const args = ['-c', script, 'bash', 'watchers', ...line.split(' ')];
    const { stdout, stderr } = await start('bash', args, { cwd: t.directory, env: t.env }).done;
    return (stdout + stderr).trim();
  };
  const cases = {
    c: 'check cancel confirm calendar cron completion',
    'ledger up': 'update',
    'ledger update --st': '--status',
    'add file_': 'file_exists file_mtime',
    'add date_reached friday --lea': '--lead-days',
    'add file_exists ': '',
    'recipe wait-for-h': 'wait-for-http-ready',
    'cancel ': id,
    'snooze ': id,
    'logs ': id,
    '--home other show w': elsewhere,
  };
  for (const [line, expected] of Object.entries(cases)) expect(await complete(line), line).toBe(expected);
});

test.runIf(has('zsh') && has('tmux'))('a tab in zsh completes a command, an id and a flag', async () => {
  const t = await homeWithCompletion('zsh');
  const id = await t.add('timer', '1h');
  t.write(
    '.zshrc',
    `PATH=${t.env.PATH}\nautoload -Uz compinit && compinit -u\nsource ~/completion\nPS1="ready> "`,
  );
  const tmux = tmuxServer(t, 'shell', 'zsh -d');
  const shows = (text) => eventually(() => expect(tmux('capture-pane', '-p')).toContain(text));
  await shows('ready>');
  tmux('send-keys', 'watchers ren', 'Tab', 'Tab', '--expire', 'Tab');
  await shows(`ready> watchers renew ${id} --expires`);
});
