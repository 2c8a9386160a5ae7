import { UserError } from '../core/errors.js';
import type { KindFacts } from '../core/kind-facts.js';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { isObject, own } from '../core/values.js';
import type { Entry } from '../core/watcher.js';
import { dateReached } from './date-reached.js';
import { certificate } from './endings/certificate.js';
import { domain } from './endings/domain.js';
import { feed } from './feed/feed.js';
import { fileExists } from './files/file-exists.js';
import { fileMtime } from './files/file-mtime.js';
import { githubPr } from './github/github-pr.js';
import { githubRun } from './github/github-run.js';
import { http } from './http/http.js';
import { isJob, job } from './job.js';
import type { Kind } from './kind.js';
import { logLine } from './log/log-line.js';
import { mailSearch } from './mail/mail-search.js';
import { ping } from './ping.js';
import { portOpen } from './port-open.js';
import { price } from './price/price.js';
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
  price,
  feed,
  certificate,
  domain,
  port_open: portOpen,
  log_line: logLine,
  ping,
  github_pr: githubPr,
  github_run: githubRun,
  tmux,
  job,
  watcher_status: watcherStatus,
  loop_status: loopStatus,
};

/** The kinds that a person can choose. A job is made by starting its command instead. */
export const OFFERED_KINDS = Object.keys(kinds).filter((kind) => !isJob({ kind }));

/** The kind of an entry that may be invalid. */
export function kindOf({ kind }: Partial<Entry>): Kind | undefined {
  return typeof kind === 'string' ? own(kinds, kind) : undefined;
}

/** The facts of an entry that may be invalid. An unknown kind has none. A valid `Watcher` carries its own. */
export function factsOf(entry: Partial<Entry>): KindFacts {
  return kindOf(entry)?.facts?.(isObject(entry.config) ? entry.config : {}) ?? {};
}

/** The watcher or loop whose status an entry asks about. */
export function awaitedBy(entry: Partial<Entry>): { watcher?: unknown; loop?: unknown } {
  return factsOf(entry).awaits ?? {};
}

export function kindNamed(name: string): Kind {
  const kind = own(kinds, name);
  if (!kind) throw new UserError(`kind ${quoted(name)} is not known. ${suggest(name, Object.keys(kinds))}`);
  return kind;
}
