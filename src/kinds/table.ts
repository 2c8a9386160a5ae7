import { dateReached } from './date-reached.js';
import { fileExists } from './files/file-exists.js';
import { fileMtime } from './files/file-mtime.js';
import { githubPr } from './github/github-pr.js';
import { githubRun } from './github/github-run.js';
import { http } from './http/http.js';
import { job } from './job.js';
import type { Kind } from './kind.js';
import { logLine } from './log/log-line.js';
import { mailSearch } from './mail/mail-search.js';
import { portOpen } from './port-open.js';
import { shell } from './shell.js';
import { loopStatus, watcherStatus } from './statuses.js';
import { tmux } from './tmux.js';

export const kinds: Record<string, Kind> = {
  file_exists: fileExists,
  file_mtime: fileMtime,
  date_reached: dateReached,
  mail_search: mailSearch,
  shell,
  http,
  port_open: portOpen,
  log_line: logLine,
  github_pr: githubPr,
  github_run: githubRun,
  tmux,
  job,
  watcher_status: watcherStatus,
  loop_status: loopStatus,
};
