import { cut, oneLine } from '../core/text.js';
import { sharedState } from '../engine/registry/state.js';
import { homeFlag, type Home } from '../home/home.js';
import { isInProject } from '../home/project.js';
import { briefText, eventLine } from '../messages/one-line.js';
import { unacknowledged } from './events.js';
import { sweepsStopped } from './status.js';
import { today } from './today.js';

/** Says in at most 2,000 characters what needs somebody. */
export function brief(home: Home): string {
  const state = sharedState(home);
  const { needs_you: tasks, news, older_events: older } = today(home, { state });
  const events = new Map(unacknowledged(home, state.journal.summary).map((event) => [event.id, event]));
  const lines = [...news, ...tasks].map(({ id, type, title, from_phone: fromPhone }) => {
    const event = events.get(id);
    return `- ${event ? eventLine(event) : `${oneLine(id)} ${type} ${fromPhone ? '' : cut(oneLine(title), 200)}`}`;
  });
  const isWatching = state.latest.slots.some(({ watcher }) => watcher && isInProject(watcher.entry, home));
  return briefText(lines.toReversed(), older, isWatching ? sweepsStopped(home) : undefined, homeFlag(home));
}
