import type { InboxItem } from '../core/reports.js';
import { stamp } from '../core/time.js';
import { groupBy } from '../core/values.js';
import { asOfNow } from '../engine/outbox/as-of-now.js';
import { readPlan, waitingEvents } from '../engine/outbox/read-plan.js';
import type { Home } from '../home/home.js';
import { messageFor } from '../messages/events.js';
import { readJournal } from '../store/journal.js';
import { unacknowledged } from './events.js';

export const inbox = async (home: Home) => (await newestInInbox(home)).items;

/** Lists the newest events in the inbox, oldest first. `older` is how many events the limit left out. */
export async function newestInInbox(
  home: Home,
  limit = Infinity,
): Promise<{ items: InboxItem[]; older: number }> {
  const { summary } = readJournal(home);
  const byEvent = groupBy(waitingEvents(await readPlan(home, summary), home), ({ event }) => event);
  const events = unacknowledged(home, summary);
  const older = Math.max(0, events.length - limit);
  const items = events.slice(older).map((event) => {
    const waiting = byEvent.get(event.id)?.map(({ event: _id, ...delivery }) => delivery);
    const snoozedUntil = summary.toRemind.get(event.id)?.snoozedUntil;
    return Object.assign(messageFor(asOfNow(event, summary, home)), {
      owed_to: waiting?.map(({ to }) => to) ?? [],
      ...(waiting && { waiting }),
      ...(snoozedUntil !== undefined && { snoozed_until: stamp(snoozedUntil) }),
    });
  });
  return { items, older };
}
