import { messageOf, UserError } from '../core/errors.js';
import { field, required } from '../core/fields.js';
import { MAX_OUTPUT_BYTES, MIB } from '../core/limits.js';
import { hasEnded } from '../core/phase.js';
import { plain } from '../core/text.js';
import type { JsonObject } from '../core/values.js';
import { textOr, type Entry } from '../core/watcher.js';
import type { Home } from '../home/home.js';
import { readJob, readOutput, type JobEnd } from '../services/jobs/job-files.js';
import {
  askToRecheck,
  jobDirectory,
  observeJob,
  removeJob,
  stopJob,
  TOKEN_PATTERN,
  type Observed,
} from '../services/jobs/jobs.js';
import { describeEnd } from '../system/child.js';
import { defineKind, type Answer } from './kind.js';

const fields = {
  token: required(field.text('Names its files under state/jobs', { pattern: TOKEN_PATTERN })),
};

/** How many bytes of a stream's output have been reported. More than the limit means that streaming has stopped. */
type Memory = number;

const TAIL_LINES = 20;
const TAIL_LENGTH = 3000;
const NEWLINE = 10;

function linesOf(output: Buffer, { secrets }: Home): string[] {
  return secrets
    .redactOutput(plain(output.toString()))
    .split('\n')
    .filter((line) => line.trim() !== '');
}

function ending(end: JobEnd | 'vanished'): {
  said: string;
  outcome?: string;
  ends: Answer['ends'];
  data: object;
} {
  if (end === 'vanished') {
    return {
      said: 'the command is gone and left no exit status; the machine may have restarted',
      outcome: 'Vanished',
      ends: 'triggered',
      data: { exit_code: null },
    };
  }
  const data = { exit_code: end.code, ...(end.signal && { signal: end.signal }) };
  if (end.runawayAt)
    return {
      said: `the command was stopped after printing more than ${end.runawayAt} MiB`,
      outcome: 'Cancelled: runaway output',
      ends: 'cancelled',
      data,
    };
  const said = `the command ${describeEnd(end)}${end.error ? `; ${end.error}` : ''}`;
  return {
    said,
    outcome: end.code === 0 ? undefined : `Failed: ${describeEnd(end)}`,
    ends: 'triggered',
    data,
  };
}

function withTail(said: string, output: Buffer, home: Home): { seen: string; tail: string } {
  const tail = linesOf(output, home).slice(-TAIL_LINES).join('\n').slice(-TAIL_LENGTH);
  return { seen: tail ? `${said}; its output ends:\n${tail}` : said, tail };
}

const STREAMING_STOPS = `streaming stops here, at ${MAX_OUTPUT_BYTES / MIB} MiB of output`;

function answerFor({ mode, end }: Observed, directory: string, reported: number, home: Home): Answer<Memory> {
  const last = end && ending(end);
  const streams = mode === 'stream' && reported <= MAX_OUTPUT_BYTES;
  if (!streams && !last) return { yes: false, seen: 'the command is still running' };
  const output = readOutput(directory);
  const isPastLimit = output.length > MAX_OUTPUT_BYTES;
  const tail = last && (!streams || isPastLimit) ? withTail(last.said, output, home) : undefined;
  const { outcome, ends } = last ?? {};
  const data = { ...last?.data, ...(tail && { output: tail.tail }) };
  if (!streams) return { yes: true, seen: tail?.seen ?? '', outcome, ends, data };
  const wholeLines = output.lastIndexOf(NEWLINE, MAX_OUTPUT_BYTES - 1) + 1;
  const until = last && !isPastLimit ? output.length : Math.max(reported, wholeLines);
  const lines = linesOf(output.subarray(reported, until), home);
  if (lines.length === 0 && !last && !isPastLimit)
    return { yes: false, seen: 'the command has printed nothing new', memory: until };
  // A long text is cut at its end, so these words stand before the lines.
  const stopped = `${STREAMING_STOPS}; ${tail?.seen ?? 'the command runs on, and you will be told of its end'}`;
  const seen = isPastLimit ? [stopped, ...(last ? [] : lines)] : [...lines, ...(last ? [last.said] : [])];
  return {
    yes: true,
    fresh: true,
    seen: seen.join('\n'),
    outcome,
    ends,
    data: { ...data, lines, ...(isPastLimit && { streaming_stopped: true }) },
    memory: isPastLimit ? MAX_OUTPUT_BYTES + 1 : until,
  };
}

export const job = defineKind<typeof fields, Memory>({
  summary: 'a command started by `add run` or `add stream` ended, or printed a line',
  example: '',
  fields,
  title: () => 'The job ended',
  paths: ({ token }, home) => [jobDirectory(home, token)],
  admit({ token }, { home }) {
    if (!readJob(jobDirectory(home, token)))
      throw new UserError('A job is made by starting its command: watchers add run -- COMMAND');
  },
  async check({ token }, reported = 0, { home }) {
    const directory = jobDirectory(home, token);
    // The output is read after the job's state, so that the output of an ended job is complete.
    const { mode, end } = await observeJob(directory);
    return answerFor({ mode, end }, directory, reported, home);
  },
  atExpiry({ token }, reported = 0, home) {
    const directory = jobDirectory(home, token);
    try {
      const state = readJob(directory);
      if (!state) return undefined;
      if (state.end) return answerFor(state, directory, reported, home);
      const { seen, tail } = withTail(
        'the command had not finished, and runs no more',
        readOutput(directory),
        home,
      );
      return { yes: false, seen, data: { output: tail } };
    } catch {
      // The expiry notice then says that the job was not checked, which is true.
      return undefined;
    }
  },
});

export const isJob = ({ kind }: Partial<Entry>) => kind === 'job';

const tokenOf = ({ config }: Partial<Entry>) => textOr(config?.token, '');

/** Stops the commands of the jobs that have ended. Every sweep calls this, in case a command was killed before it could. */
export async function stopEndedJobs(
  home: Home,
  slots: readonly { id: string; entry: Partial<Entry> }[],
): Promise<void> {
  const ended = slots.filter(({ entry }) => isJob(entry) && hasEnded(entry));
  await Promise.all(
    ended.map(({ id, entry }) =>
      stopJob(home, tokenOf(entry)).catch((error: unknown) =>
        home.world.remark(`${id}: ${messageOf(error)}`),
      ),
    ),
  );
}

/** Tells a running job's attendant that its watcher has been changed. */
export function recheckJob(entry: Partial<Entry>, home: Home): void {
  if (isJob(entry) && !hasEnded(entry)) askToRecheck(home, tokenOf(entry));
}

export function removeJobFiles(entry: Partial<Entry>, home: Home): void {
  if (isJob(entry)) removeJob(home, tokenOf(entry));
}

export function refuseNewJobToken(entry: Partial<Entry>, changed: JsonObject): void {
  if (isJob(entry) && changed.token !== undefined)
    throw new UserError("A job's token cannot be changed. Start another job instead.");
}

export const whyJobIsNotRenewable = (id: string) =>
  `${id} is a job that has ended. Start the command again with: watchers add run -- COMMAND`;
