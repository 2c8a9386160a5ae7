// Add starts from what a person wants done. A job is a kind with the few inputs that it usually needs.
import { REPLY } from '../../kinds/mail/account.js';
import { kinds } from '../../kinds/table.js';

export interface Job {
  kind: string;
  title: string;
  /** What follows "Tells you when". */
  summary: string;
  /** The inputs that are always shown, in their order. */
  main: string[];
  /** What the form holds at first. */
  preset?: Record<string, string>;
}

const DEADLINE = ['by', 'otherwise'];

const job = (
  kind: string,
  title: string,
  keys: string[],
  options: string[] = [],
  more: Partial<Job> = {},
): Job => ({
  kind,
  title,
  summary: kinds[kind]?.summary ?? '',
  main: [...keys.map((key) => `config.${key}`), ...options, 'escalate'],
  ...more,
});

export const JOBS: Record<string, Job> = {
  reply: job('reply', 'A reply', ['words'], DEADLINE, { summary: REPLY.summary }),
  down: job('http', 'A site that is down', ['url'], ['for', 'ongoing'], {
    summary: 'a site stops answering, and when it is back',
    preset: { 'config.down': 'on', for: '10m', ongoing: 'on', recovered: 'on' },
  }),
  http: job('http', 'A web page', ['url', 'changed', 'text', 'pick'], [], {
    summary: 'a page changes, or says something',
  }),
  price: job('price', 'A price', ['url', 'below', 'drops', 'in_stock']),
  feed: job('feed', 'A feed', ['url', 'match'], ['ongoing'], { preset: { ongoing: 'on' } }),
  mail_search: job('mail_search', 'A mail', ['query'], DEADLINE),
  date_reached: job('date_reached', 'A date', ['date', 'lead_days']),
  file_exists: job('file_exists', 'A file', ['path'], DEADLINE),
  file_mtime: job('file_mtime', 'A backup, or a file that changes', ['path', 'unchanged_for'], ['ongoing']),
  log_line: job('log_line', 'A line in a log', ['path', 'match'], ['ongoing']),
  ping: job('ping', 'A job that reports in', ['name'], ['expect_every', 'ongoing'], {
    preset: { ongoing: 'on' },
  }),
  certificate: job('certificate', 'A certificate', ['address', 'lead_days'], ['ongoing'], {
    preset: { ongoing: 'on' },
  }),
  domain: job('domain', 'A domain', ['name', 'lead_days'], ['ongoing'], { preset: { ongoing: 'on' } }),
  port_open: job('port_open', 'A port', ['address', 'down']),
  github_pr: job('github_pr', 'A pull request', ['pr', 'when']),
  github_run: job('github_run', 'A GitHub run', ['repo', 'branch', 'fails']),
  shell: job('shell', 'A command', ['command', 'match', 'changed']),
  tmux: job('tmux', 'A tmux pane', ['session', 'match', 'unchanged_for']),
  watcher_status: job('watcher_status', 'Another watcher', ['id', 'status']),
  loop_status: job('loop_status', 'A loop in the ledger', ['id', 'status']),
};
