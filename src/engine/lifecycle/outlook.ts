import type { NewEvent } from '../../core/message.js';
import { type Life, openMaybes } from '../../core/phase.js';

/** Adds to an event what comes next for its watcher. `life` may be newer than the event. */
export function withOutlook<T extends NewEvent>(event: T, life: Life, expiresAt: string | undefined): T {
  const watching = life.phase.name !== 'ended';
  const maybe = event.reminder?.event ?? event.id;
  return {
    ...event,
    watchers: event.watchers.map((watcher) => ({ ...watcher, watching })),
    watchedUntil: watching ? expiresAt : undefined,
    awaitsOnlyRecovery: life.phase.name === 'true' && life.fired > 0 ? event.awaitsOnlyRecovery : undefined,
    confirmable: openMaybes(life).some(({ id }) => id === maybe) || undefined,
  };
}
