import { Problem } from '../../core/errors.js';
import { withoutAccents } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import type { Connection } from './connection.js';
import { listFolders } from './folders.js';
import { bareId, type Mail } from './mail.js';
import { dayBefore, HEADER_QUERY, toMail } from './read-folder.js';
import { fetchUids, messageIdSearch, searchUids } from './requests.js';

const HIGHEST_UID = 2 ** 32 - 1;

/**
 * Reads the mail in Sent that has the given Message-ID, or all mail sent since the given time. The oldest mail comes
 * first.
 */
export async function readSent(
  client: Connection,
  wanted: { id: string } | { since: Instant },
): Promise<Mail[]> {
  const folders = (await listFolders(client)).filter(({ specialUse }) => specialUse === '\\Sent');
  if (folders.length === 0)
    throw new Problem(
      'folder',
      'the mailbox has no Sent folder',
      'Name the sender yourself: watchers add mail_search from:ADDRESS',
    );
  const query =
    'id' in wanted ? messageIdSearch(wanted.id, 'message-id') : { since: dayBefore(wanted.since) };
  const mails: Mail[] = [];
  for (const { path } of folders) {
    const { exists, uidNext } = await client.openReadOnly(path);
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

/**
 * Tells whether every word occurs in the subject or the recipients, ignoring accents. A number must match whole, so 17
 * does not match 170.
 */
export function hasWords({ subject, addressedTo }: Mail, words: string): boolean {
  const text = withoutAccents(`${subject} ${addressedTo}`);
  return (withoutAccents(words).match(/\S+/g) ?? []).every((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return new RegExp(
      `${/^\d/.test(word) ? '(?<!\\d)' : ''}${literal}${/\d$/.test(word) ? '(?!\\d)' : ''}`,
    ).test(text);
  });
}

/**
 * Keeps the last mail of each thread, given mails that are sorted oldest first. A forward to other people counts as a
 * separate thread.
 */
export function lastOfEachThread(mails: readonly Mail[]): Mail[] {
  const idsOf = (mail: Mail) => [bareId(mail.messageId) ?? mail.identity, ...mail.repliesTo];
  const continues = (later: Mail, mail: Mail) =>
    later.addressees.some((address) => mail.addressees.includes(address)) &&
    idsOf(later).some((id) => idsOf(mail).includes(id));
  return mails.filter((mail, index) => !mails.slice(index + 1).some((later) => continues(later, mail)));
}
