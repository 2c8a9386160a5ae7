import type { Message } from '../../core/message.js';
import type { Stored } from '../../core/reports.js';
import type { NewWatcher } from '../../core/requests.js';
import { stamp } from '../../core/time.js';
import { eventFor } from '../../engine/lifecycle/events.js';
import { subjectOf } from '../../engine/lifecycle/rules.js';
import { step } from '../../engine/lifecycle/step.js';
import { watcherAddressees } from '../../engine/outbox/routes.js';
import { messageFor } from '../../messages/events.js';
import type { Home } from '../../store/home.js';
import { admit } from './add.js';

export interface Preview extends Stored {
  /**
   * The message that the watcher would send. It is undefined if an active watcher already has the key, so that
   * nothing would be added.
   */
  message?: Message;
  /** The channels that would get the message. */
  to: string[];
}

/** What `add` would answer, and the message that the watcher would send. Nothing is stored or sent. */
export async function preview(home: Home, request: NewWatcher): Promise<Preview> {
  const admitted = await admit(home, request);
  if ('entry' in admitted) return { ...admitted, to: [] };
  const { registry, watcher } = admitted;
  const { entry } = watcher;
  const stored = admitted.result();
  const look = stored.first_look;
  const slot = { id: entry.id, key: entry.id, entry, watcher, problem: undefined };
  const to = watcherAddressees(entry, home.settings);
  // The preview always shows the message for a yes that has held, whatever the first look found.
  const subject = subjectOf(slot, home.settings);
  const answer = {
    yes: true,
    seen: '(what it reads then)',
    ...(look?.answer === 'yes' && { seen: look.seen, data: look.data, outcome: look.outcome ?? undefined }),
  };
  const { now } = registry;
  const [trigger] = step(
    { ...subject, rules: { ...subject.rules, holdsFor: 0, expects: undefined } },
    { type: 'answered', answer, at: now },
    now,
  ).events;
  const message =
    trigger &&
    messageFor({ ...eventFor(trigger, slot, registry, now), id: 'ID', at: stamp(now), unless: undefined });
  return { ...stored, message, to: to ?? [] };
}
