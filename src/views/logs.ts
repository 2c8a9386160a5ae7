import { UserError } from '../core/errors.js';
import type { Logs } from '../core/reports.js';
import { plain } from '../core/text.js';
import { textOr } from '../core/watcher.js';
import { sharedState } from '../engine/registry/state.js';
import type { Home } from '../home/home.js';
import { readJob, readOutput } from '../services/jobs/job-files.js';
import { jobDirectory } from '../services/jobs/jobs.js';
import { requireSlot } from './names.js';

/** What a job has printed so far. `tail` keeps that many lines, counted back from the end or from line `before`. */
export function logs(home: Home, name: string, { tail = Infinity, before = Infinity } = {}): Logs {
  const { id, entry } = requireSlot(sharedState(home).read(), name);
  if (entry.kind !== 'job')
    throw new UserError(`${id} is not a job, so it has no output. See: watchers show ${id}`, { field: 'id' });
  if (!(tail >= 0))
    throw new UserError((nameOf) => `${nameOf('tail')} is not a number of lines. Give one such as 50.`);
  const directory = jobDirectory(home, textOr(entry.config?.token, ''));
  const job = readJob(directory);
  if (!job) throw new UserError(`The output of ${id} is gone. See: watchers history ${id}`, { field: 'id' });
  const text = home.secrets.redactOutput(plain(readOutput(directory).toString()));
  const all = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const end = Math.min(all.length, before - 1);
  const start = Math.max(0, end - tail);
  return {
    id,
    lines: all.slice(start, end),
    first_line: start + 1,
    total_lines: all.length,
    start_dropped: job.startDropped ?? false,
    running: job.end === undefined && entry.status === 'active',
    command: job.shown,
    exit_code: job.end?.code ?? null,
  };
}
