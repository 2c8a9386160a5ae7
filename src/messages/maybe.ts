import type { MessageWatcher, WatcherEvent } from '../core/message.js';
import type { KeptMaybe, MaybeReport } from '../core/phase.js';
import { cut, oneLine, plain } from '../core/text.js';
import { aboutWatcher } from './about-watcher.js';
import { commandIn, outlookLines, wholeChangeLines } from './outlook.js';
import { titleOf, type Content } from './rendered.js';

export function maybe(event: WatcherEvent, watcher: MessageWatcher): Content {
  const { escalate, data } = watcher;
  const { id = event.id } = (data.maybes as MaybeReport[]).at(-1) ?? {};
  return aboutWatcher(event, watcher, {
    headline: `Maybe: ${titleOf(watcher)}`,
    last: [
      `In doubt because ${String(data.why)}.`,
      ...wholeChangeLines(event),
      ...(escalate ? [`If it counts: ${plain(escalate)}`] : []),
      ...(event.confirmable ? [`To count it: ${commandIn(event, 'confirm', id)}`] : []),
      ...outlookLines(event),
    ],
  });
}

/**
 * What was seen, for a message of one maybe or of several. `leftOut` counts the maybes that the watcher had no
 * room to keep.
 */
export function maybesSeen(maybes: readonly [KeptMaybe, ...KeptMaybe[]], leftOut: number): string {
  if (maybes.length + leftOut === 1) return maybes[0].seen;
  return [
    `${maybes.length + leftOut} more that may be it, the newest first:`,
    ...maybes.toReversed().map(({ id, seen, why }) => `- ${cut(oneLine(seen), 150)} (${id}: ${why})`),
  ].join('\n');
}
