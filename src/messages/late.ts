import { Problem } from '../core/errors.js';
import type { MessageWatcher, WatcherEvent } from '../core/message.js';
import { textOr } from '../core/watcher.js';
import { aboutWatcher } from './about-watcher.js';
import { outlookLines, timeIn, unconfirmedLines } from './outlook.js';
import { titleOf, type Content } from './rendered.js';

export function late(event: WatcherEvent, watcher: MessageWatcher): Content {
  const { on_late: onLate, late_at: lateAt, checked } = watcher.data;
  const otherwise = textOr(onLate, '');
  const expected = `It was expected by ${timeIn(event, String(lateAt))}`;
  const lines = {
    first: unconfirmedLines(event),
    last: watcher.watching
      ? [`${expected}, and is still being watched.`]
      : [`${expected}.`, ...outlookLines(event)],
  };
  if (checked === false)
    return aboutWatcher(event, watcher, {
      headline: `May be late, but could not be checked: ${titleOf(watcher)}`,
      next: otherwise && `If it is: ${otherwise}`,
      ...lines,
    });
  const headline = titleOf({ title: event.subject ?? `Late: ${watcher.title}` });
  return aboutWatcher(event, watcher, { headline, next: otherwise, ...lines });
}

/**
 * The text to show in place of what was seen, when the check failed or, with no `problem`, did not read
 * everything.
 */
export const lateSeen = (problem: Problem | undefined) =>
  `${problem ? `could not check: ${problem.message}` : 'not all could be read'}, so it may have happened`;

interface AtDeadline {
  seen: string;
  nearMiss: string | undefined;
  problem: Problem | undefined;
  isStillTrue: boolean;
}

export function lateAdvice({ seen, nearMiss, problem, isStillTrue }: AtDeadline): string[] {
  return [
    ...(isStillTrue ? ['You have been told of that already, and nothing new has come.'] : []),
    ...(nearMiss && !seen.includes(nearMiss) ? [`Near miss: ${nearMiss}`] : []),
    ...(problem ? [`Fix: ${problem.fix}`] : []),
  ];
}
