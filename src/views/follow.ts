import { SECOND } from '../core/duration.js';
import { isInboxType, type WatcherEvent } from '../core/message.js';
import type { Home } from '../home/home.js';
import { readJournal } from '../store/journal.js';
import { FileWatches } from '../system/file-watches.js';
import { WakeableSleep } from '../system/timers.js';
import { isEventInProject } from './events.js';

const LONGEST_SLEEP = 2 * SECOND;

/** Calls `onEvent` for each piece of news from now on, until `signal` aborts. It writes nothing, so the channels lose nothing. */
export async function follow(
  home: Home,
  signal: AbortSignal,
  onEvent: (event: WatcherEvent) => Promise<void>,
): Promise<void> {
  const journal = readJournal(home);
  const news: WatcherEvent[] = [];
  journal.listener = (record) => {
    if (record.type === 'event' && isInboxType(record.event.type) && isEventInProject(record.event, home))
      news.push(record.event);
  };
  const sleeper = new WakeableSleep();
  const watches = new FileWatches(sleeper.wake);
  signal.addEventListener('abort', sleeper.wake);
  try {
    while (!signal.aborted) {
      sleeper.forgetWakes();
      watches.watch([home.files.journal]);
      journal.catchUp();
      for (const event of news.splice(0)) await onEvent(event);
      await sleeper.take(LONGEST_SLEEP);
    }
  } finally {
    watches.close();
  }
}
