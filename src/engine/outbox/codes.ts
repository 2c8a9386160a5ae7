// A code names a message and one action on that message, and is signed with the home's own key. So a forged
// code is detected without reading any history, and nothing need be stored for events that nobody answers.

import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { batchOf } from '../../core/message.js';
import type { Code, CodeUse, RenderedMessage } from '../../messages/rendered.js';
import type { Journal } from '../../store/journal.js';

const LETTERS: Record<CodeUse, string> = {
  done: 'd',
  snooze: 's',
  renew: 'k',
  confirm: 'y',
  ignore: 'i',
  complete: 'c',
  stop: 'x',
  reply: 'r',
};
const SIGNATURE_LENGTH = 24;

const signed = (text: string, key: string) =>
  `${text}${createHmac('sha256', key).update(text).digest('hex').slice(0, SIGNATURE_LENGTH)}`;

function makeCode({ message, batch, use }: Code, key: string): string {
  return signed(`${message}${batch ? `-${batch}` : ''}.${LETTERS[use]}`, key);
}

/** Parses a code, or returns undefined if the code was not signed with `key`. */
export function readCode(text: string, key: string | null): Code | undefined {
  const [, message, batch, letter] =
    /^(e-[0-9a-z]+)(?:-([0-9a-z]+))?\.([dskyicxr])[0-9a-f]{24}$/.exec(text) ?? [];
  if (!key || !message) return undefined;
  if (!timingSafeEqual(Buffer.from(signed(text.slice(0, -SIGNATURE_LENGTH), key)), Buffer.from(text)))
    return undefined;
  return {
    message,
    batch,
    use: Object.keys(LETTERS).find((use) => LETTERS[use as CodeUse] === letter) as CodeUse,
  };
}

export async function codeKeyOf(journal: Journal): Promise<string> {
  if (!journal.summary.codeKey)
    await journal.write(({ codeKey }) =>
      codeKey ? [] : [{ type: 'keyed', key: randomBytes(32).toString('hex') }],
    );
  return journal.summary.codeKey as string;
}

/** Adds a code for each of a message's actions, for a channel that takes replies. */
export async function withCodes(
  rendered: RenderedMessage,
  events: readonly string[],
  journal: Journal,
): Promise<RenderedMessage> {
  const { message, actions, follows } = rendered;
  if (actions.length === 0 && !follows) return rendered;
  const key = await codeKeyOf(journal);
  const codeFor = (use: CodeUse) => makeCode({ message: message.id, batch: batchOf(events), use }, key);
  return {
    ...rendered,
    codes:
      actions.length > 0
        ? Object.fromEntries([...actions, 'reply' as const].map((use) => [use, codeFor(use)]))
        : undefined,
    follows: follows && {
      ...follows,
      code: makeCode({ message: follows.id, batch: follows.batch, use: 'reply' }, key),
    },
  };
}
