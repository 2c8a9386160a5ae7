import type { Home } from '../../home/home.js';
import type { Journal } from '../../store/journal.js';
import type { EventDelivery } from './delivery.js';
import { readPlan } from './read-plan.js';
import { settingsOf } from './routes.js';
import { Sends } from './send.js';

/**
 * Makes the first attempt at these events, from outside a sweep. A message that cannot be sent from here stays
 * owed and counts as no failure, since this process has no standard output, and may lack a secret that cron
 * has.
 */
export async function sendAtOnce(home: Home, journal: Journal, ids: readonly string[]): Promise<void> {
  const { events: planned } = await readPlan(home, journal.summary);
  const deliveries = planned.flatMap((delivery): EventDelivery[] => {
    const [first, ...rest] = delivery.events.filter(({ id }) => ids.includes(id));
    const isPrinted = settingsOf(delivery.destination.channel, home.settings)?.type === 'stdout';
    return first && !delivery.progress && !isPrinted ? [{ ...delivery, events: [first, ...rest] }] : [];
  });
  const sends = new Sends(home, journal, { skipsUnopened: true });
  try {
    await sends.run(deliveries);
  } finally {
    await sends.close();
  }
}
