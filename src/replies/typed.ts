// What is typed on a phone is untrusted. It can ask what today holds, and reaches nothing but the reminders of its channel.

import { perform } from '../actions/perform.js';
import type { AskedBy } from '../actions/watchers/remind.js';
import type { Typed } from '../channels/channel.js';
import { DAY } from '../core/duration.js';
import { UnwritableState, UserError } from '../core/errors.js';
import { digest } from '../core/ids.js';
import type { NewEvent } from '../core/message.js';
import { isRepeat } from '../core/repeat/grammar.js';
import type { Reminded } from '../core/reports.js';
import { cut, oneLine, quoted } from '../core/text.js';
import { preferring } from '../core/values.js';
import { formatLocal } from '../core/zone.js';
import type { Home } from '../home/home.js';
import { confirmation, type Confirmation } from '../messages/confirmation.js';
import { PHONE_ANSWERS } from '../messages/phone.js';
import { todayLines } from '../messages/today.js';
import { fitsSearch } from '../views/list.js';
import { fitsName } from '../views/names.js';
import { isButtonUsed, pastAction, timesOfActions } from '../views/past-actions.js';
import { pendingReminders, type PendingReminder } from '../views/reminders.js';
import { today } from '../views/today.js';

const MOST_IN_A_DAY = 50;
const COMMAND =
  /^\/?(?:(?<bare>today|list|undo|help)[.?!]?$|(?<word>remind(?:er(?!:))?\b(?: me\b)?|stop\b|cancel\b|move\b)(?<rest>[^]*))/i;

interface Asking {
  home: Home;
  channel: string;
  origin: AskedBy;
  say: (wording: Confirmation) => NewEvent;
}

const remindersOf = ({ home, channel }: Asking) =>
  pendingReminders(home).filter(({ channels }) => channels.includes(channel));
const onlyAnswer = ({ home, say }: Asking, wording: Confirmation) =>
  perform(home, 'answer', {}, () => say(wording));

function split(rest: string, parts: string): [string, string] {
  const [, before, after] = /^([^]*?):\s([^]*)$/.exec(rest) ?? [];
  if (before === undefined || after === undefined)
    throw new UserError(`A colon and a space must divide ${parts}.`);
  return [before, after];
}

/** Acts on the one reminder that has these words. Words that fit several get the candidates. */
function withReminder(words: string, asking: Asking, act: (reminder: PendingReminder) => Promise<unknown>) {
  const all = remindersOf(asking);
  const fitting = preferring(
    all.filter(
      ({ title, repeat, at }) =>
        words.trim() &&
        fitsSearch([title, repeat, formatLocal(at, asking.home.settings.timezone)], words.trim()),
    ),
    ({ title }) => fitsName(words)(title),
  );
  const [only, other] = fitting;
  if (!only)
    throw new UserError(
      `No reminder that comes here has the words ${quoted(words.trim())}. A loop or a watcher cannot be changed from here. To see the reminders, write: list`,
    );
  return other ? onlyAnswer(asking, PHONE_ANSWERS.which(fitting, asking.home.settings.timezone)) : act(only);
}

const COMMANDS: Record<string, (asking: Asking, rest: string, zone: string) => Promise<unknown>> = {
  help: (asking) => onlyAnswer(asking, PHONE_ANSWERS.help()),
  list: (asking, _rest, zone) => onlyAnswer(asking, PHONE_ANSWERS.list(remindersOf(asking), zone)),
  today: (asking, _rest, zone) =>
    onlyAnswer(
      asking,
      PHONE_ANSWERS.today(todayLines(today(asking.home, { channel: asking.channel }), zone)),
    ),
  remind(asking, rest, zone) {
    const { home, channel, origin, say } = asking;
    const [when, text] = split(rest, 'the time from the text');
    const replaces = remindersOf(asking).find(({ fromPhone }) => fromPhone === origin.name)?.id;
    return perform(home, 'remind', { when, text, origin, replaces, notify: [channel] }, (made) =>
      say(PHONE_ANSWERS.reminded(made, zone, replaces && 'corrected')),
    );
  },
  stop: (asking, rest) =>
    withReminder(rest, asking, ({ id, title }) =>
      perform(asking.home, 'cancel', { names: [id] }, () => asking.say(PHONE_ANSWERS.stopped(title))),
    ),
  move(asking, rest, zone) {
    const { home, origin, say } = asking;
    const [words, when] = split(
      rest.includes(': ') ? rest : rest.replace(/ to (?!.* to )/i, ': '),
      "the reminder's words from its new time",
    );
    const answer = (made: Reminded) => say(PHONE_ANSWERS.reminded(made, zone, 'moved'));
    return withReminder(words, asking, ({ id, title, options }) =>
      isRepeat(when)
        ? perform(home, 'remind', { ...options, when, text: title, origin, replaces: id }, answer)
        : perform(home, 'move', { id, when }, answer),
    );
  },
  undo: ({ home, channel, say }) =>
    perform(home, 'undo', { remindersOf: channel }, (undone) => say(PHONE_ANSWERS.undone(undone))),
};

async function runCommand(
  { bare, word = '', rest = '' }: Record<string, string | undefined>,
  asking: Asking,
): Promise<void> {
  const { home } = asking;
  const name = (bare ?? word)
    .toLowerCase()
    .replace(/^remind.*/, 'remind')
    .replace('cancel', 'stop');
  try {
    await COMMANDS[name]?.(asking, rest, home.settings.timezone);
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof UnwritableState) throw error;
    const why = cut(oneLine(home.secrets.redact(error.message)), 500);
    await onlyAnswer(asking, PHONE_ANSWERS[name === 'remind' ? 'refused' : 'unchanged'](why));
  }
}

/** Acts on a message once. A hint, and the word that there were too many commands, each go at most once a day. */
export async function actOnTyped(
  channel: string,
  { id, text, at, editedAt, wantsHint }: Typed,
  outer: Home,
): Promise<void> {
  const name = digest(`${channel} ${id}`);
  const version = editedAt ? `${name} ${editedAt}` : name;
  const button = `typed ${version}`;
  const command = COMMAND.exec(text.trim())?.groups;
  // An undo frees the button, but a message that is read again must not count again.
  if (
    isButtonUsed(outer, button) ||
    pastAction(outer, `typed command ${channel} ${version}`) ||
    !(command || wantsHint)
  )
    return;
  const commands = timesOfActions(outer, 'typed command ');
  const sort = !command ? 'hint' : commands.length >= MOST_IN_A_DAY ? 'excess' : 'command';
  const start = `typed ${sort} ${channel} `;
  const home = {
    ...outer,
    caller: { source: `channel ${channel}`, ids: [start + version], buttons: [button] },
  };
  const say = (wording: Confirmation) => ({ ...confirmation(channel, wording), fromPhone: true as const });
  if (command && sort === 'command') await runCommand(command, { home, channel, origin: { name, at }, say });
  else if (timesOfActions(outer, start).length === 0) {
    const wording =
      sort === 'hint'
        ? PHONE_ANSWERS.hint()
        : PHONE_ANSWERS.tooMany(MOST_IN_A_DAY, Math.min(...commands) + DAY, outer.settings.timezone);
    await perform(home, 'answer', {}, () => say(wording));
  }
}

export const isCommand = ({ text }: Typed) => COMMAND.test(text.trim());
