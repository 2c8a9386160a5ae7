import type { WatcherEvent } from '../core/message.js';
import { cut, oneLine } from '../core/text.js';

// These lines reach logs and agents' contexts, so they hold only what the user wrote, and nothing that was seen.

const BRIEF_LENGTH = 2000;

/** An outcome may go on with a stranger's words, such as a check's name, so only its start is given. */
const outcomeWord = (outcome: string) =>
  /fail|did not pass/i.test(outcome.split(':')[0] ?? '')
    ? 'failed'
    : /\p{L}+/u.exec(outcome)?.[0].toLowerCase();

export function eventHeading({ id, type, loop, watchers: [watcher], fromPhone }: WatcherEvent) {
  const outcome = watcher?.outcome && outcomeWord(watcher.outcome);
  return {
    id,
    type,
    ...(outcome && { outcome }),
    title: fromPhone ? '' : cut(oneLine(loop?.title ?? watcher?.title ?? ''), 200),
  };
}

export const eventLine = (event: WatcherEvent) => Object.values(eventHeading(event)).join(' ').trimEnd();

/** What needs somebody, for the start of an agent's session. It is empty if nothing does. */
export function briefText(
  lines: readonly string[],
  leftOut: number,
  warning: string | undefined,
  homeFlag = '',
): string {
  if (lines.length === 0 && !warning) return '';
  const text = (size: number) => {
    const rest = lines.length - size + leftOut;
    return [
      ...(warning ? [`watchers: ${warning}`] : []),
      ...(lines.length > 0
        ? [`These need attention. For the details and next actions, run: watchers today${homeFlag}`]
        : []),
      ...lines.slice(0, size),
      ...(rest > 0 ? [`…and ${rest} more.`] : []),
    ].join('\n');
  };
  let size = Math.min(lines.length, 100);
  while (size > 0 && text(size).length >= BRIEF_LENGTH) size--;
  return cut(text(size), BRIEF_LENGTH - 1);
}
