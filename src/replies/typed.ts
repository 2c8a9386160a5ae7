// What is typed on a phone is untrusted. It can make a reminder or ask what today holds, and nothing else.

import { perform } from '../actions/perform.js';
import type { AskedBy } from '../actions/watchers/remind.js';
import type { Typed } from '../channels/channel.js';
import { DAY } from '../core/duration.js';
import { UnwritableState, UserError } from '../core/errors.js';
import { digest } from '../core/ids.js';
import type { NewEvent } from '../core/message.js';
import { cut, oneLine } from '../core/text.js';
import type { Home } from '../home/home.js';
import { confirmation, type Confirmation } from '../messages/confirmation.js';
import { PHONE_ANSWERS } from '../messages/phone.js';
import { todayLines } from '../messages/today.js';
import { isButtonUsed, timesOfActions } from '../views/past-actions.js';
import { today } from '../views/today.js';

const MOST_IN_A_DAY = 50;
const COMMAND = /^\/?(?:(?<today>today)[.?!]?$|remind(?:er(?!:))?\b(?: me\b)?(?<rest>[^]*))/i;

async function runCommand(
  rest: string | undefined,
  origin: AskedBy,
  home: Home,
  say: (wording: Confirmation) => NewEvent,
) {
  const zone = home.settings.timezone;
  const onlyAnswer = (wording: Confirmation) => perform(home, 'answer', {}, () => say(wording));
  if (rest === undefined) return onlyAnswer(PHONE_ANSWERS.today(todayLines(today(home), zone)));
  const [, when, text] = /^([^]*?):\s([^]*)$/.exec(rest) ?? [];
  try {
    if (when === undefined || text === undefined)
      throw new UserError('A colon and a space must divide the time from the text.');
    return await perform(home, 'remind', { when, text, origin }, (made) =>
      say(PHONE_ANSWERS.reminded(made, zone)),
    );
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnwritableState) throw error;
    return onlyAnswer(PHONE_ANSWERS.refused(cut(oneLine(home.secrets.redact(error.message)), 500)));
  }
}

/** Acts on a message once. A hint, and the word that there were too many commands, each go at most once a day. */
export async function actOnTyped(
  channel: string,
  { id, text, at, wantsHint }: Typed,
  outer: Home,
): Promise<void> {
  const name = digest(`${channel} ${id}`);
  const button = `typed ${name}`;
  const command = COMMAND.exec(text.trim())?.groups;
  if (isButtonUsed(outer, button) || !(command || wantsHint)) return;
  const commands = timesOfActions(outer, 'typed command ');
  const sort = !command ? 'hint' : commands.length >= MOST_IN_A_DAY ? 'excess' : 'command';
  const start = `typed ${sort} ${channel} `;
  const home = { ...outer, caller: { source: `channel ${channel}`, ids: [start + name], buttons: [button] } };
  const say = (wording: Confirmation) => ({ ...confirmation(channel, wording), fromPhone: true as const });
  if (sort === 'command') await runCommand(command?.rest, { name, at }, home, say);
  else if (timesOfActions(outer, start).length === 0) {
    const wording =
      sort === 'hint'
        ? PHONE_ANSWERS.hint()
        : PHONE_ANSWERS.tooMany(MOST_IN_A_DAY, Math.min(...commands) + DAY, outer.settings.timezone);
    await perform(home, 'answer', {}, () => say(wording));
  }
}
