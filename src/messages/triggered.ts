import { formatDuration } from '../core/duration.js';
import type { MessageWatcher, WatcherEvent } from '../core/message.js';
import type { Maybe } from '../core/phase.js';
import { cut, oneLine } from '../core/text.js';
import { wholeSeconds } from '../core/time.js';
import { aboutWatcher } from './about-watcher.js';
import { commandIn, outlookLines, wholeChangeLines } from './outlook.js';
import { titleOf, type Content } from './rendered.js';

export function triggered(event: WatcherEvent, watcher: MessageWatcher): Content {
  const headline = watcher.outcome
    ? `${titleOf({ title: watcher.outcome })} - ${titleOf(watcher)}`
    : titleOf(watcher);
  const last = [
    ...wholeChangeLines(event),
    ...(event.ignorable ? [`If it is noise: ${commandIn(event, 'ignore', event.id)}`] : []),
    ...outlookLines(event),
  ];
  return aboutWatcher(event, watcher, { headline, next: watcher.escalate, last });
}

export function withTimeHeld<T extends { seen: string }>(answer: T, held: number | undefined): T {
  return held === undefined
    ? answer
    : { ...answer, seen: `${answer.seen}\nIt has been so for ${formatDuration(wholeSeconds(held))}.` };
}

export const notYetHeld = (seen: string, held: number, holdsFor: number) =>
  `${seen} (so for ${formatDuration(held)}, of the ${formatDuration(holdsFor)} that it must hold)`;

/**
 * The advice lines of a trigger. `alongside` holds the maybes that the same check found. `lastOf` is set for
 * the last of several events.
 */
export function triggerAdvice(alongside: readonly Maybe[], lastOf: number | undefined): string[] {
  return [
    ...alongside.slice(0, 5).map(({ seen, why }) => `Also seen: ${cut(oneLine(seen), 200)} (${why})`),
    ...(lastOf === undefined ? [] : [`This is the last of its ${lastOf} events.`]),
  ];
}
