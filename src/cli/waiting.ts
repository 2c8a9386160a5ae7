import type { Command } from 'commander';
import { formatDuration, SECOND } from '../core/duration.js';
import type { Message } from '../core/message.js';
import type { WaitResult } from '../core/reports.js';
import { cut, oneLine, plain } from '../core/text.js';
import { timeIfValid } from '../core/time.js';
import type { JsonObject } from '../core/values.js';
import { commandFor } from '../home/home.js';
import { wait, waitDuration } from '../runner/wait.js';
import { show } from '../views/list.js';
import { sweepsStopped } from '../views/status.js';
import type { Terminal } from './terminal.js';

export interface WaitFlags {
  timeout?: string;
  follow?: boolean;
  all?: boolean;
  keep?: boolean;
  exitStatus?: boolean;
}

const EXIT_CODES = { triggered: 0, could_not_check: 3, ended: 4, timeout: 124 };
const CLEAR_LINE = '\r\u001b[K';

export function withWaitFlags(command: Command): Command {
  return command
    .option('--timeout <duration>', 'stop waiting after this long; the watcher stays')
    .option('--follow', 'print each event until the watchers end')
    .option('--all', 'wait until each has fired or ended')
    .option('--keep', 'leave the event in the inbox until ack')
    .option('--exit-status', 'exit 1 if it fired with an outcome, such as a failed job');
}

/**
 * Formats a tag line, then a TAG_KEY=value line for each fact. Line breaks are escaped, so that no value can
 * pass for another line.
 */
function tagged(tag: string, facts: JsonObject): string {
  const lines = Object.entries(facts).flatMap(([key, value]) => {
    if (value === null || value === undefined || value === '') return [];
    const text = plain(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('\n', '\\n');
    return [`${tag}_${key.toUpperCase()}=${text}`];
  });
  return `${[tag, ...lines].join('\n')}\n`;
}

function eventText({ id: event, type, at, watchers: [watcher] }: Message): string {
  const { data, ...about } = watcher ?? {};
  return tagged(type.toUpperCase(), { ...about, event, at, ...data });
}

/** The output of a wait that ends with no event to print. */
function closingText({ outcome, watchers, error }: WaitResult, json: boolean): string {
  const type = outcome === 'ended' ? 'cancelled' : outcome;
  if (json) return `${JSON.stringify({ type, watchers, error })}\n`;
  const facts =
    error?.answer === 'could_not_check'
      ? { id: error.id, error: error.seen, fix: error.fix }
      : {
          id: watchers.map(({ id }) => id).join(' '),
          seen: watchers
            .flatMap(({ id, seen }) =>
              seen === undefined ? [] : watchers.length > 1 ? `${id}: ${seen}` : seen,
            )
            .join('\n'),
        };
  return tagged(type.toUpperCase(), facts);
}

/** Keeps one terminal line, rewritten in place, that shows what was last seen and the time left. */
function statusLine(endsAt: number, now: () => number) {
  const { stderr } = process;
  let seen = 'looking';
  const draw = () =>
    stderr.write(
      CLEAR_LINE +
        cut(`[${formatDuration(Math.max(SECOND, endsAt - now()))} left] ${seen}`, (stderr.columns || 80) - 1),
    );
  const timer = stderr.isTTY ? setInterval(draw, SECOND) : undefined;
  const clear = () => timer && stderr.write(CLEAR_LINE);
  return {
    clear,
    saw(text: string) {
      seen = oneLine(text);
      if (timer) draw();
    },
    end() {
      clearInterval(timer);
      clear();
    },
  };
}

export async function runWait(
  terminal: Terminal,
  ids: string[],
  flags: WaitFlags & { every?: string },
): Promise<number> {
  const { home, json } = terminal;
  const { world } = home;
  const timeout = waitDuration('timeout', flags.timeout);
  const every = waitDuration('every', flags.every);
  const signal = terminal.interruptions();
  const expiries = process.stderr.isTTY
    ? ids.map((id) => timeIfValid(show(home, id).entry.expires_at) ?? 0)
    : [];
  const status = statusLine(Math.min(Math.max(...expiries), world.now() + (timeout ?? Infinity)), () =>
    world.now(),
  );
  const warned = new Set<string>();
  let result: WaitResult;
  try {
    result = await wait(home, ids, {
      timeout,
      follow: flags.follow,
      all: flags.all,
      keep: flags.keep,
      every,
      signal,
      onLook(report) {
        // The wait goes on after a size limit is hit, and the next check would overwrite the status line, so
        // the limit gets a warning.
        if (report.answer === 'could_not_check' && report.cause === 'too_large' && !warned.has(report.id)) {
          warned.add(report.id);
          status.clear();
          terminal.warn([`${report.id}: ${report.seen}`]);
        }
        status.saw(report.seen);
      },
      onMaybe({ text }) {
        status.clear();
        terminal.remark(text);
      },
      onEvent(message) {
        status.clear();
        return world.print(json ? `${JSON.stringify(message)}\n` : eventText(message));
      },
    });
  } finally {
    status.end();
  }

  const { outcome, events, watchers } = result;
  const unanswered = watchers.filter(({ id }) => !events.some((event) => event.watchers[0]?.id === id));
  if (outcome === 'ended' && flags.all && unanswered.length > 0)
    await world.print(closingText({ ...result, watchers: unanswered }, json));
  else if (
    outcome !== 'triggered' &&
    outcome !== 'interrupted' &&
    !(outcome === 'ended' && events.length > 0)
  )
    await world.print(closingText(result, json));
  const active = outcome === 'triggered' ? [] : watchers.filter((watcher) => watcher.status === 'active');
  for (const { id } of active)
    terminal.remark(
      `${id} is still active, and sweeps carry on with it. To end it: ${commandFor(home, 'cancel', id)}`,
    );
  if (active.length > 0) terminal.warn([sweepsStopped(home) ?? []].flat());
  if (flags.exitStatus && outcome === 'triggered' && events.some((event) => event.watchers[0]?.outcome))
    return 1;
  return outcome === 'interrupted' ? Number(signal.reason) : EXIT_CODES[outcome];
}
