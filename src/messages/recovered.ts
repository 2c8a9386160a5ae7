import { formatDuration, HOUR, MINUTE, SECOND } from '../core/duration.js';
import type { MessageWatcher, WatcherEvent } from '../core/message.js';
import type { Spell } from '../core/phase.js';
import { aboutWatcher } from './about-watcher.js';
import { titleOf, type Content } from './rendered.js';

/** Renders a recovery, which has no next action: the watcher's next action was for the state that has now ended. */
export function recovered(event: WatcherEvent, watcher: MessageWatcher): Content {
  return aboutWatcher(event, watcher, { headline: `No longer so: ${titleOf(watcher)}` });
}

export function recoveryAdvice({ since, lastYesAt, held }: Spell): string[] {
  const lasted = lastYesAt - since;
  const unseen = lasted - held >= HOUR ? `, of which ${formatDuration(lasted - held)} went unchecked` : '';
  const unit = lasted < 5 * MINUTE ? SECOND : MINUTE;
  return [`It lasted about ${formatDuration(Math.max(1, Math.round(lasted / unit)) * unit)}${unseen}.`];
}
