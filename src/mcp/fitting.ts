// An agent reads all that a tool returns, so one long output must not fill its context.
import type { Message } from '../core/message.js';
import type { Logs } from '../core/reports.js';
import { isObject } from '../core/values.js';

/** The size limit of one value, which leaves room for the indentation that the value gets inside a result. */
const MOST_BYTES = 7000;
const LONGEST_LINE = 2000;

const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value, null, 2));

/** Cuts out the middle of a text, since a message begins with its next action, and output ends with its error. */
function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = Math.floor(length / 3);
  return `${text.slice(0, head)}\n[…]\n${text.slice(head - length)}`.toWellFormed();
}

function shrunk(value: unknown, length: number): unknown {
  if (typeof value === 'string') return shortened(value, length);
  const most = Math.ceil(length / 100);
  if (Array.isArray(value)) return value.slice(-most).map((each) => shrunk(each, length));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .slice(0, 20 + most)
      .map(([key, each]) => [key, shrunk(each, length)]),
  );
}

/** Shrinks a value until it fits. A shrunken value gets a `cut` key that says how to get the rest. */
export function fitted<T extends object>(value: T, rest: string): T {
  let result = value;
  for (let length = 3000; sizeOf(result) > MOST_BYTES && length > 40; length = Math.floor(length * 0.7))
    result = { ...(shrunk(value, length) as T), cut: `Long text and lists were cut. ${rest}` };
  return result;
}

export const restOf = (id: string) =>
  `For a job's whole output, call logs with the id ${id}. For any other text, run: watchers history ${id} --json`;

export const fittedEvent = <T extends Message>(event: T) =>
  fitted(event, restOf(event.watchers[0]?.id ?? event.id));

/** Keeps as many of a job's last lines as fit. */
export function fittedLogs(logs: Logs): Logs & { cut?: string } {
  const lines: string[] = [];
  let size = 0;
  for (const whole of logs.lines.toReversed()) {
    const line = shortened(whole, LONGEST_LINE);
    if ((size += sizeOf(line) + 6) > MOST_BYTES && lines.length > 0) break;
    lines.unshift(line);
  }
  const first = logs.first_line + logs.lines.length - lines.length;
  const notes = [
    ...(first > 1 ? [`For earlier lines, call again with before ${first}.`] : []),
    ...(logs.lines.slice(-lines.length).some((line) => line.length > LONGEST_LINE)
      ? [`Long lines were cut. To get them whole, run: watchers logs ${logs.id}`]
      : []),
  ];
  return { ...logs, lines, first_line: first, ...(notes.length > 0 && { cut: notes.join(' ') }) };
}

/** Returns a list under the key `name`, cut to `limit` items. A client drops the connection at an answer of 10 MB. */
export function limited<T>(name: string, items: readonly T[], limit = 200, keep: 'first' | 'last' = 'first') {
  const kept = keep === 'first' ? items.slice(0, limit) : items.slice(Math.max(0, items.length - limit));
  return { [name]: kept, ...(kept.length < items.length && { left_out: items.length - kept.length }) };
}

const MOST_IN_A_LIST = 8000;

/** How many items a list gets. With no limit, that is as many of the first as fit. */
export function howMany(items: readonly unknown[], limit: number | undefined): number {
  let size = 0;
  const tooMany = items.findIndex((item) => (size += sizeOf(item)) > MOST_IN_A_LIST);
  return limit ?? (tooMany < 0 ? items.length : Math.max(1, tooMany));
}

export const leftOut = (count: number) =>
  count > 0 && {
    left_out: count,
    rest: `${count} more. Deal with these and call again, or give a larger limit.`,
  };
