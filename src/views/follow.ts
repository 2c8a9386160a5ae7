import { SECOND } from '../core/duration.js';
import { isNewsType, type WatcherEvent } from '../core/message.js';
import type { Home } from '../home/home.js';
import { Journal } from '../store/journal.js';
import { FileWatches } from '../system/file-watches.js';
import { WakeableSleep } from '../system/timers.js';
import { isEventInProject } from './unacknowledged.js';

const LONGEST_SLEEP = 2 * SECOND;

/** Calls `onEvent` for each piece of news from now on, until `signal` aborts. It writes nothing, so the channels lose nothing. */
export async function follow(
  home: Home,
  signal: AbortSignal,
  onEvent: (event: WatcherEvent) => Promise<void>,
): Promise<void> {
  const journal = new Journal(home);
  journal.catchUp();
  // After `prune` the journal is read again from its start, and only the later records are new.
  let seq = journal.summary.seq;
  const news: WatcherEvent[] = [];
  journal.listener = (record) => {
    if (record.seq <= seq) return;
    seq = record.seq;
    if (record.type === 'event' && isNewsType(record.event.type) && isEventInProject(record.event, home))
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
