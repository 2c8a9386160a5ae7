import { HOUR, SECOND } from '../core/duration.js';
import { UserError } from '../core/errors.js';
import { field, type Values } from '../core/fields.js';
import type { WaitResult } from '../core/reports.js';
import type { Home } from '../home/home.js';
import { wait, waitDuration } from '../runner/wait.js';
import { fittedEvent } from './fitting.js';
import type { Call } from './tool.js';

/** The default wait ends within the minute after which most clients give up on a call. */
const DEFAULT_WAIT = 50 * SECOND;
const LONGEST_WAIT = HOUR;

export const waitFields = {
  timeout: field.duration('Default 50s, at most 1h'),
  all: field.flag('Until each has fired or ended'),
  keep: field.flag('Always so here'),
  every: field.duration('Time between checks, for this wait only'),
};

export function timeoutOf(typed: string | undefined): number {
  const timeout = waitDuration('timeout', typed) ?? DEFAULT_WAIT;
  if (timeout <= LONGEST_WAIT) return timeout;
  throw new UserError(
    'timeout is longer than the limit of 1h. Call wait again, or leave the watcher to cron.',
    {
      field: 'timeout',
    },
  );
}

export async function waitFor(
  home: Home,
  ids: string[],
  input: Values<typeof waitFields>,
  call: Call,
): Promise<WaitResult> {
  const { all, every } = input;
  const result = await wait(home, ids, {
    all,
    isUnconfirmed: true,
    timeout: timeoutOf(input.timeout),
    every: waitDuration('every', every),
    signal: call.signal,
    onLook: ({ seen }) => call.saw(seen),
  });
  call.returns([...result.events, ...result.maybes].map(({ id }) => id));
  return { ...result, events: result.events.map(fittedEvent), maybes: result.maybes.map(fittedEvent) };
}
