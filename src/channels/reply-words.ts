import type { RenderedMessage } from '../messages/rendered.js';
import type { Button } from '../messages/rendered.js';
import type { Reply } from './channel.js';

// These words answer a message by mail or on Telegram.

export const REPLY_CODE = /e-[0-9a-z]+(?:-[0-9a-z]+)?\.r[0-9a-f]{24}/g;

const WORDS: Record<Button, string> = {
  done: '"done"',
  snooze: '"snooze" (or "snooze 3d")',
  renew: '"renew" to keep watching',
  confirm: '"yes" if that was it',
  ignore: '"ignore" if such a change is noise',
  complete: '"complete" when it is done',
  stop: '"stop" to end the reminder',
};

export function howToReply({ actions }: RenderedMessage, code: string): string[] {
  const offered = actions.filter((each) => each !== 'done' || !actions.includes('complete'));
  const words = new Intl.ListFormat('en', { type: 'disjunction' }).format(offered.map((each) => WORDS[each]));
  return [...(actions.length > 0 ? [`Reply with ${words}.`] : []), `Code: ${code}`];
}

/**
 * Samsung's mail program drops the line breaks from its plain text, so a line also ends where a capitalised word
 * follows with no space, or where a phone's signature or the rule above a quote begins.
 */
const LINE_END = /\n|(?<=[\p{L}\d.!])\p{Lu}\p{Ll}|Sent from |Get Outlook |-{4}/u;

/** Parses the command in the first line of a reply, such as "done" or "snooze 3d". */
export function parseCommand(text: string): Pick<Reply, 'action' | 'duration'> {
  const [line = ''] = text.trim().split(LINE_END, 1);
  const [, word, duration] =
    /^(done|renew|yes|ignore|complete|stop|snooze)(?:(?<=snooze)\s+(\S.*?))?[.!]?$/.exec(
      line.trim().toLowerCase(),
    ) ?? [];
  return { action: word === 'yes' ? 'confirm' : (word as Reply['action']), duration };
}
