// What comes back from a button or a reply is untrusted. Only a code that we signed does anything, and only once.

import { perform } from '../actions/perform.js';
import type { Reply } from '../channels/channel.js';
import { DAY, tryDuration } from '../core/duration.js';
import { UnwritableState, UserError } from '../core/errors.js';
import { digest } from '../core/ids.js';
import { MAX_LIFE_DAYS } from '../core/limits.js';
import { isTestMessage, type NewEvent, type WatcherEvent } from '../core/message.js';
import { isFilled } from '../core/values.js';
import type { Entry } from '../core/watcher.js';
import { localDay } from '../core/zone.js';
import type { Home } from '../home/home.js';
import {
  confirmation,
  confirmationsFor,
  TEST_RECEIVED,
  type Confirmation,
} from '../messages/confirmation.js';
import type { Button, Code } from '../messages/rendered.js';
import { eventsOfMessage } from '../views/events.js';
import { isLoopOpen, showLoop } from '../views/loops.js';
import { isButtonUsed, pastAction } from '../views/past-actions.js';

/** A tap or a reply whose code we signed. */
export interface Tap extends Omit<Reply, 'id'> {
  channel: string;
  /** The server's ids of the tap and of its repeats. */
  ids: string[];
  signed: Code;
}

type Answering = (wording: Confirmation | undefined) => NewEvent | undefined;

/** Takes the action that a tap asks for on its events. `say` makes the confirmation. */
type Handler = (
  home: Home,
  events: [WatcherEvent, ...WatcherEvent[]],
  say: Answering,
  tap: Tap,
) => Promise<unknown>;

const idsOf = (events: readonly WatcherEvent[]) => events.map(({ id }) => id);

const HANDLERS: Record<Button, Handler> = {
  done(home, events, say, { signed, from }) {
    const { loop } = events[0];
    const words = confirmationsFor(events, home.settings.timezone);
    const isOpenLoop = loop && !loop.reminder && isLoopOpen(home, loop.id);
    // A button takes its notification away, which says enough.
    const wording =
      signed.use !== 'reply'
        ? undefined
        : isOpenLoop
          ? words.stillOpen()
          : from
            ? undefined
            : words.cleared();
    return perform(home, 'ack', { names: idsOf(events) }, () => say(wording));
  },
  snooze: (home, events, say, tap) =>
    perform(home, 'snooze', { names: idsOf(events), until: tap.duration }, ({ until }) =>
      say(unlessByMail(tap, confirmationsFor(events, home.settings.timezone).snoozed(Date.parse(until)))),
    ),
  renew(home, events, say, tap) {
    const names = events.flatMap(({ loop, watchers }) => (loop ? [] : (watchers[0]?.id ?? [])));
    if (names.length === 0) throw new UserError('It is about no watcher.');
    return perform(home, 'renew', { names, answers: idsOf(events) }, ({ renewed, firesAgain, refusal }) => {
      const wording = confirmationsFor(events, home.settings.timezone).renewed(
        renewed.at(-1)?.entry as Entry,
        firesAgain.length > 0,
      );
      return say(refusal ? [...wording, refusal] : unlessByMail(tap, wording));
    });
  },
  confirm: (home, events, say, tap) =>
    perform(home, 'confirm', { name: events[0].id }, ({ entry }) =>
      say(unlessByMail(tap, confirmationsFor(events, home.settings.timezone).confirmed(entry))),
    ),
  ignore: (home, events, say, tap) =>
    perform(home, 'ignore', { name: events[0].id }, ({ entry, learnt }) =>
      say(unlessByMail(tap, confirmationsFor(events, home.settings.timezone).ignored(entry, learnt))),
    ),
  stop(home, events, say) {
    const [{ loop, stoppable }] = events;
    if (!loop || !stoppable) throw new UserError('It is no reminder that repeats. To clear it, reply: done');
    return perform(home, 'cancel', { names: [loop.id] }, () =>
      say(confirmationsFor(events, home.settings.timezone).stopped()),
    );
  },
  complete(home, events, say) {
    const { loop, zone = home.settings.timezone } = events[0];
    if (!loop) throw new UserError('It is about no loop. To clear it, reply: done');
    if (showLoop(home, loop.id).status === 'cancelled') throw new UserError('That loop was cancelled.');
    const update = {
      name: loop.id,
      status: 'completed',
      occurrence: localDay(Date.parse(loop.due), zone).date,
    } as const;
    return perform(home, 'updateLoop', update, (completed) =>
      say(confirmationsFor(events, zone).completed(completed)),
    );
  },
};

/** A server forgets a tap or a chat's reply after some hours, so the user must learn that it counted. A mail cannot be lost that way. */
const unlessByMail = ({ from }: Tap, wording: Confirmation) => (from === undefined ? wording : undefined);

function buttonOf({ signed: { use }, action, duration }: Tap): Button | undefined {
  const time = duration === undefined ? DAY : tryDuration(duration);
  return time && time <= MAX_LIFE_DAYS * DAY ? (use === 'reply' ? action : use) : undefined;
}

/** Acts on a tap, unless it has been acted on before or its button is used up. */
export async function actOnTap(tap: Tap, outer: Home): Promise<void> {
  const { channel, from, signed } = tap;
  const ids = tap.ids.filter((id) => !pastAction(outer, id));
  if (ids.length === 0) return;
  const using = (buttons?: string[]): Home => ({
    ...outer,
    caller: { source: `channel ${channel}`, ids, buttons },
  });
  const say: Answering = (wording) =>
    wording && {
      ...confirmation(channel, wording),
      recipient: from,
      answers: { id: signed.message, batch: signed.batch },
    };
  /** Answers without acting. An answer uses up a `button` of its own, so that an automatic reply cannot start a loop. */
  const onlyAnswer = (button: string, wording: Confirmation, tested?: string) =>
    isButtonUsed(outer, button)
      ? perform(using(), 'answer', {})
      : perform(using([button]), 'answer', { tested }, () => say(wording));

  if (isTestMessage(signed.message)) {
    await onlyAnswer(`${signed.message} test`, TEST_RECEIVED, channel);
    return;
  }
  const all = eventsOfMessage(outer, signed.message, signed.batch);
  if (!isFilled(all)) return;
  const words = confirmationsFor(all, outer.settings.timezone);
  const button = buttonOf(tap);
  if (!button) {
    await onlyAnswer(`${all.at(-1)?.id} unknown`, words.notUnderstood());
    return;
  }
  const nameOf = ({ id }: WatcherEvent) => `${signed.message} ${id} ${button}`;
  const events = all.filter((event) => !isButtonUsed(outer, nameOf(event)));
  // The id is kept all the same, or the tap would count if it were read again after an undo.
  if (!isFilled(events)) {
    await perform(using(), 'answer', {});
    return;
  }
  try {
    await HANDLERS[button](using(events.map(nameOf)), events, say, tap);
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnwritableState) throw error;
    // The button stays free, since what is refused now may be possible later.
    await onlyAnswer(
      `${nameOf(events[0])} refused ${digest(error.message)}`,
      words.refused(button, error.message),
    );
  }
}
