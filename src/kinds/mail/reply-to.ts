import { refusalOf, UserError } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import { stamp } from '../../core/time.js';
import { withoutUndefined } from '../../core/values.js';
import { bareId, type Mail } from '../../services/mail/mail.js';
import { bareSubject } from '../../services/mail/subjects.js';
import type { MailAccount } from '../../home/config.js';
import { ownAddresses, REPLY_TITLE } from './account.js';
import { parseQuery } from './query.js';

const MAX_THREAD_IDS = 20;

/** Builds the `mail_search` watcher that waits for the reply to a mail that the user sent. */
export function replyWatcher(sent: Mail, name: string, account: MailAccount) {
  const own = [...ownAddresses(account), sent.sender];
  const others = (addresses: string[]) =>
    [...new Set(addresses)].filter(
      (address) => !own.includes(address) && !refusalOf(() => parseQuery(`from:${address}`)),
    );
  // People in Cc or Bcc are not expected to reply, unless To names nobody but the user.
  const awaited =
    [sent.to, sent.addressees, sent.blindCopies].map(others).find(({ length }) => length > 0) ?? [];
  const copied = others(sent.addressees).filter((address) => !awaited.includes(address));
  const subject = oneLine(bareSubject(sent.subject));
  const id = bareId(sent.messageId);
  if (awaited.length === 0)
    throw new UserError('that mail went to nobody but you, so no answer can come. Choose another.');
  if (!id && !subject)
    throw new UserError(
      'that mail has no Message-ID and no subject to know its answer by. Use: watchers add mail_search from:ADDRESS',
    );
  const who = awaited.length > 2 ? `${awaited[0]} or ${awaited.length - 1} others` : awaited.join(' or ');
  const earlier = [...new Set(sent.repliesTo)].slice(-MAX_THREAD_IDS);
  return {
    kind: 'mail_search',
    isReply: true,
    title: `${REPLY_TITLE}${who}${subject && ` about ${cut(subject, 100)}`}`,
    config: withoutUndefined({
      query: awaited.map((address) => `from:${address}`).join(' '),
      maybe_from: copied.length > 0 ? copied : undefined,
      account: name,
      since: stamp(sent.sentAt),
      in_reply_to: id && `<${id}>`,
      same_subject: subject || undefined,
      thread: earlier.length > 0 ? earlier : undefined,
      bounces: id ? true : undefined,
    }),
  };
}
