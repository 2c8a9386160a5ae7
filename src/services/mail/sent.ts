import { Problem } from '../../core/errors.js';
import { folded } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { Connection } from './connection.js';
import { listFolders } from './folders.js';
import { bareId, type Mail } from './mail.js';
import { dayBefore, HEADER_QUERY, toMail } from './read-folder.js';
import { fetchUids, searchUids } from './requests.js';

const HIGHEST_UID = 2 ** 32 - 1;

/** The mail in Sent that has this Message-ID, or all that was sent since a time. Oldest first. */
export async function readSent(
  client: Connection,
  wanted: { id: string } | { since: Instant },
): Promise<Mail[]> {
  const folders = (await listFolders(client)).filter(({ use }) => use === '\\Sent');
  if (folders.length === 0)
    throw new Problem(
      'folder',
      'the mailbox has no Sent folder',
      'Name the sender yourself: watchers add mail_search from:ADDRESS',
    );
  const query = 'id' in wanted ? { header: { 'message-id': wanted.id } } : { since: dayBefore(wanted.since) };
  const mails: Mail[] = [];
  for (const { path } of folders) {
    const { exists, uidNext } = await client.mailboxOpen(path, { readOnly: true });
    const uids = exists === 0 ? [] : await searchUids(client, query, 1, uidNext || HIGHEST_UID);
    while (uids.length > 0) {
      const refused = await fetchUids(client, uids.splice(0, 500), {
        query: HEADER_QUERY,
        async take(row) {
          const mail = await toMail(row, path);
          if (mail) mails.push(mail);
          return Boolean(row.headers);
        },
      });
      if (refused.length > 0) throw new Error(`it did not give the mail with UID ${refused[0]} in ${path}`);
    }
  }
  return mails
    .filter((mail) => ('id' in wanted ? bareId(mail.messageId) === wanted.id : mail.sentAt >= wanted.since))
    .sort((a, b) => a.sentAt - b.sentAt);
}

const withoutAccents = (text: string) =>
  folded(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** Each word is in the subject or a recipient, with or without its accents. A number counts only whole: 17 is not in 170. */
export function hasWords({ subject, addressedTo }: Mail, words: string): boolean {
  const text = withoutAccents(`${subject} ${addressedTo}`);
  return (withoutAccents(words).match(/\S+/g) ?? []).every((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return new RegExp(
      `${/^\d/.test(word) ? '(?<!\\d)' : ''}${literal}${/\d$/.test(word) ? '(?!\\d)' : ''}`,
    ).test(text);
  });
}

/** The last mail of each thread, of mails that are in order. What was forwarded to other people is a thread of its own. */
export function lastOfEachThread(mails: readonly Mail[]): Mail[] {
  const idsOf = (mail: Mail) => [bareId(mail.messageId) ?? mail.identity, ...mail.repliesTo];
  const continues = (later: Mail, mail: Mail) =>
    later.addressees.some((address) => mail.addressees.includes(address)) &&
    idsOf(later).some((id) => idsOf(mail).includes(id));
  return mails.filter((mail, index) => !mails.slice(index + 1).some((later) => continues(later, mail)));
}
