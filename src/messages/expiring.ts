import type { WatcherEvent } from '../core/message.js';
import { oneLine } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { formatLocal } from '../core/zone.js';
import { commandIn } from './outlook.js';
import { andTheRest, MOST_LISTED, titleOf, type Content } from './rendered.js';

export const expiringSeen = (expiresAt: Instant, zone: string) => `expires ${formatLocal(expiresAt, zone)}`;

/** Renders the notice of the ongoing watchers that expire soon, the soonest first. */
export function expiring(events: readonly [WatcherEvent, ...WatcherEvent[]]): Content {
  const watchers = events
    .flatMap((event) => event.watchers)
    .sort((a, b) => String(a.data.expires_at).localeCompare(String(b.data.expires_at)));
  const [first] = watchers;
  const isOne = watchers.length === 1;
  const subject = first && isOne ? `Expires soon: ${first.title}` : `${watchers.length} watchers expire soon`;
  const lines = watchers
    .slice(0, MOST_LISTED)
    .map((watcher) => `- ${titleOf(watcher)} (${oneLine(watcher.id)}), ${watcher.seen}`);
  const project = first?.project === undefined ? [] : ['--project', first.project];
  return {
    type: 'expiring',
    subject,
    watchers,
    sizes: [1, lines.length],
    body: (size) =>
      [
        `${isOne ? 'An ongoing watcher expires' : `${watchers.length} ongoing watchers expire`} soon:`,
        ...lines.slice(0, size),
        ...andTheRest(watchers.length - size),
        `To keep watching: ${commandIn(events[0], 'renew', '--expiring', ...project)}`,
      ].join('\n'),
  };
}
