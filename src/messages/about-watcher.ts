import type { MessageWatcher, WatcherEvent } from '../core/message.js';
import { cut, plain } from '../core/text.js';
import { heldLines, outlookLines, unlessLines } from './outlook.js';
import type { Content } from './rendered.js';

/** Indents later lines, so that watched text cannot pass for a line of the message itself. */
const indented = (text: string) => plain(text).replaceAll('\n', '\n  ');

interface Parts {
  headline: string;
  /** The next action, which follows the headline. */
  next?: string;
  /** Lines that come before what was seen. */
  first?: string[];
  /** Lines that come after the event's advice. */
  last?: string[];
}

/** A message about one watcher: its headline and next action, what was seen, the link, advice, and what comes next. */
export function aboutWatcher(
  event: WatcherEvent,
  watcher: MessageWatcher,
  { headline, next, first = [], last = outlookLines(event) }: Parts,
): Content {
  const { type, subject, advice = [] } = event;
  const opening = [
    next && next !== watcher.title ? `${headline}: ${plain(next)}` : headline,
    ...unlessLines(event),
    ...first,
  ];
  const seen = indented(watcher.excerpt ? `${watcher.seen}\n“${watcher.excerpt}”` : watcher.seen);
  const { url } = watcher;
  return {
    type,
    subject: subject ?? headline,
    watchers: [watcher],
    sizes: [0, seen.length + 1],
    body(size) {
      // If there is no room for what was seen, the link is left out too.
      const shown = size > 1 ? [`Seen: ${cut(seen, size - 1)}`] : [];
      const link = size > 0 && url && !shown[0]?.split(/\s/).includes(url) ? [`Link: ${url}`] : [];
      return [...opening, ...shown, ...link, ...advice.map(plain), ...heldLines(event), ...last].join('\n');
    },
  };
}
