// These messages are about a time in which this machine did not run.

import type { WatcherEvent } from '../core/message.js';
import { count, cut } from '../core/text.js';
import type { Instant } from '../core/time.js';
import { formatLocal } from '../core/zone.js';
import { labelOf } from './buttons.js';
import { actionsFor, messageFor } from './events.js';
import { REPEAT_LINE } from './rendered.js';

type Wording = Pick<WatcherEvent, 'subject' | 'advice'>;
const MOST_NAMED = 10;

const listed = (lines: string[]) => [
  ...lines.slice(0, MOST_NAMED).map((line) => `- ${line}`),
  ...(lines.length > MOST_NAMED ? [`…and ${lines.length - MOST_NAMED} more.`] : []),
];
const subjectOfEvent = (event: WatcherEvent) => cut(messageFor(event).subject, 100);

/** Says that taps and typed text may have been lost, and names what is open with the button that deals with each. */
export function gapWording(
  open: readonly WatcherEvent[],
  gap: [Instant, Instant],
  zone: string,
  hasButtons: boolean,
): Wording {
  const [from, to] = gap.map((at) => formatLocal(at, zone));
  const lines = open.toReversed().map((event) => {
    const buttons = actionsFor([event]);
    const [button = 'done'] = buttons;
    const how = hasButtons
      ? `tap ${labelOf(button, buttons, event.type)}`
      : `reply "${button === 'confirm' ? 'yes' : button}"`;
    return `${subjectOfEvent(event)} (${how})`;
  });
  return {
    subject: 'What you typed or tapped may have been lost',
    advice: [
      `Nothing was read here from ${from} to ${to}. If you typed or tapped something then and got no answer, do it again.`,
      ...(lines.length > 0 ? ['Still open:', ...listed(lines)] : []),
    ],
  };
}

/** The one copy of the reminders that the server was to deliver, and has forgotten since. */
export const doubtedWording = (events: readonly WatcherEvent[], zone: string): Wording => ({
  subject: `${count(events.length, 'reminder')} while this machine was off`,
  advice: [
    ...listed(events.map((event) => `${subjectOfEvent(event)}, ${formatLocal(Date.parse(event.at), zone)}`)),
    REPEAT_LINE,
  ],
});

export const alarmWording = (host: string, since: Instant, zone: string): Wording => ({
  subject: `Nothing has been checked on ${host} since ${formatLocal(since, zone)}`,
  advice: [
    'The last check was then, or up to a few hours later. Switch the machine on. If it is on, run there: watchers doctor',
  ],
});
