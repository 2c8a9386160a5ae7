import { execFileSync } from 'node:child_process';
import { onTestFinished } from 'vitest';

/** A real tmux server whose socket and shell are in the test's own directory. Returns a way to give it commands. */
export function tmuxServer(t, session, command) {
  t.env.TMUX_TMPDIR = t.directory;
  const tmux = (...args) =>
    execFileSync('tmux', args, { env: { ...t.env, PATH: process.env.PATH }, encoding: 'utf8' });
  tmux('-f', '/dev/null', 'new-session', '-d', '-s', session, '-c', t.directory, command);
  onTestFinished(() => void tmux('kill-server'));
  return tmux;
}
