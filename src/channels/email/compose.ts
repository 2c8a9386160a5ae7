import MailComposer from 'nodemailer/lib/mail-composer';
import type { RenderedMessage } from '../../messages/rendered.js';
import { howToReply } from '../reply-words.js';
import { bareAddress, type Config } from './fields.js';
import { htmlPart } from './html.js';

const MAX_TEXT_LENGTH = 200_000;
const SENDER_NAME = 'Watchers';
export function compose(rendered: RenderedMessage, config: Config, domain: string): Promise<Buffer> {
  const { message, codes, follows, howToAct, priority } = rendered;
  // Our response to a user's reply has no code of its own. The response reuses the original code, so that a further
  // reply still reaches the event.
  const code = codes?.reply ?? follows?.code;
  const fits = (text: string) => text.length <= MAX_TEXT_LENGTH;
  const closing = [...(howToAct ? [howToAct] : []), ...(code ? howToReply(rendered, code) : [])];
  const first = follows && `<${follows.code ?? follows.id}@${domain}>`;
  const address = bareAddress(config.from);
  return new MailComposer({
    from: /^\s*<|^[^<]*$/.test(config.from) ? { name: SENDER_NAME, address } : config.from,
    to: config.to,
    // "=?" is split because a mail program would decode watched text that looks like an RFC 2047 encoded word,
    // including any line breaks.
    // Some mail programs drop In-Reply-To from a reply, so the code is also in the subject and the body.
    subject: rendered.title.replaceAll('=?', '= ?') + (code ? ` [${code}]` : ''),
    text: rendered.underTitle(fits, closing.join('\n')) || rendered.title,
    html: htmlPart(rendered, rendered.underTitle(fits, ''), closing),
    messageId: `<${codes?.reply ?? message.id}@${domain}>`,
    inReplyTo: first,
    references: first,
    headers: {
      'Auto-Submitted': 'auto-generated',
      ...(priority === 'highest' && { 'X-Priority': '1 (Highest)', Importance: 'high', Priority: 'urgent' }),
    },
  })
    .compile()
    .build();
}
