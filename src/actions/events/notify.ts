import { UserError } from '../../core/errors.js';
import type { NewEvent } from '../../core/message.js';
import type { Notified } from '../../core/reports.js';
import type { Notification } from '../../core/requests.js';
import { plain } from '../../core/text.js';
import { readPlan, waitingEvents } from '../../engine/outbox/read-plan.js';
import { addressees, destinationsFor } from '../../engine/outbox/routes.js';
import { sendAtOnce } from '../../engine/outbox/send-at-once.js';
import { requireValidConfig } from '../../home/home.js';
import { defineAction } from '../action.js';
import { requireLinks } from '../watchers/admission.js';

const LONGEST_TEXT = 4000;

/** Sends a message of the user's own. What cannot go now stays owed, as any message does. */
export const notify = defineAction<Notification & { text: string }, Notified>({
  prepare(state, { text, notify: to, urgent }) {
    const { home, journal } = state;
    requireValidConfig(home);
    if (text.trim() === '' || text.length > LONGEST_TEXT)
      throw new UserError(`The text must have between 1 and ${LONGEST_TEXT} characters.`, { field: 'text' });
    requireLinks(state.read(), { notify: to });
    const lines = home.secrets.redactKnown(plain(text), { isOutput: true }).trim().split('\n');
    const event: NewEvent = {
      type: 'custom',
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
    return (transaction, afterwards) => {
      const notified: Notified = { id: transaction.raise(event), waiting: [] };
      afterwards(async () => {
        await sendAtOnce(home, journal, [notified.id]);
        for (const { event: id, ...delivery } of waitingEvents(await readPlan(home, journal.summary), home))
          if (id === notified.id) notified.waiting.push(delivery);
      });
      return notified;
    };
  },
  words: ({ id }) => `Sent the message ${id}`,
});

/**
 * Changes nothing, and only has a request from a phone answered once. `tested` is the channel whose test message
 * the request answered, which `doctor` shows.
 */
export const answer = defineAction<{ tested?: string }, object>({
  prepare:
    (_state, { tested }) =>
    (transaction) => {
      if (tested) transaction.journal({ type: 'replied', tested });
      return {};
    },
  words: () => 'Answered',
});
