import { UserError } from '../../core/errors.js';
import { randomId } from '../../core/ids.js';
import type { WatcherEvent } from '../../core/message.js';
import type { Notified } from '../../core/reports.js';
import type { Notification } from '../../core/requests.js';
import { plain } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import { readPlan, waitingEvents } from '../../engine/outbox/read-plan.js';
import { addressees, destinationsFor } from '../../engine/outbox/routes.js';
import { sendAtOnce } from '../../engine/outbox/send-at-once.js';
import { State } from '../../engine/registry/state.js';
import { requireValidConfig, type Home } from '../../home/home.js';
import { requireLinks } from '../watchers/admission.js';

const LONGEST_TEXT = 4000;

/** Sends a message of the user's own. What cannot go now stays owed, as any message does. */
export async function notify(
  home: Home,
  text: string,
  { notify: to, urgent }: Notification = {},
): Promise<Notified> {
  requireValidConfig(home);
  if (text.trim() === '' || text.length > LONGEST_TEXT)
    throw new UserError(`The text must have between 1 and ${LONGEST_TEXT} characters.`, { field: 'text' });
  const state = new State(home);
  requireLinks(state.read(), { notify: to });
  const lines = home.secrets.redactKnown(plain(text), { isOutput: true }).trim().split('\n');
  const event: WatcherEvent = {
    id: randomId('e', 10),
    type: 'custom',
    at: stamp(home.world.now()),
    watchers: [],
    subject: lines[0],
    advice: lines,
    to: addressees(to, home.settings),
    urgent: urgent || undefined,
  };
  if (destinationsFor(event, home.settings).length === 0)
    throw new UserError(
      'No channel would get it, since a channel with detach never gets such a message. Name another.',
      { field: 'notify' },
    );
  const { journal } = state;
  await journal.write(() => [{ type: 'event', event }]);
  await sendAtOnce(home, journal, [event.id]);
  const waiting = waitingEvents(await readPlan(home, journal.summary), home).filter(
    (each) => each.event === event.id,
  );
  return { id: event.id, waiting: waiting.map(({ event: _id, ...delivery }) => delivery) };
}
