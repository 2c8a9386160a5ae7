import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { quoted } from '../../core/text.js';
import { normalAddress } from '../../services/mail/addresses.js';
import type { Body } from '../../services/mail/body.js';
import { connect, imapProblem } from '../../services/mail/connect.js';
import { type Folder, receivingFolders } from '../../services/mail/folders.js';
import type { Mail } from '../../services/mail/mail.js';
import { type News, pendingFolders, type Reader, readNews } from '../../services/mail/mailbox.js';
import { newText } from '../../services/mail/new-text.js';
import { type Cursor, NEED } from '../../services/mail/read-folder.js';
import type { MailAccount } from '../../home/config.js';
import { settledWithin } from '../../system/timers.js';
import type { Collected, Collecting, Reply } from '../channel.js';
import { parseCommand, REPLY_CODE } from '../reply-words.js';
import { bareAddress, type Config } from './fields.js';

/** The first reading of a folder goes back this far. */
const LOOK_BACK = 7 * DAY;

interface Progress {
  account: string;
  folders: Record<string, Cursor>;
  /** The last reading did not finish these folders. */
  stalled: string[];
  /** The last reading ended before it reached these folders, so the next reading starts with them. */
  pending?: string[];
}

/** Sent is read too, because a reply to the user's own address may be stored only there. */
function foldersOfReplies(listing: readonly Folder[]): Folder[] {
  return [...receivingFolders(listing), ...listing.filter(({ specialUse }) => specialUse === '\\Sent')];
}

/**
 * Returns a test for mail that one of the channel's recipients wrote to us. The addressee matters, because a message
 * that is forwarded to a colleague also carries the reply code.
 */
function replyFilter({ from, to }: Config, { user, aliases = [] }: MailAccount): (mail: Mail) => boolean {
  const recipients = [to].flat().map(bareAddress).map(normalAddress);
  // A provider may put the account's own address in place of `from`.
  const ours = [bareAddress(from), user, ...aliases].map(normalAddress);
  return (mail) =>
    recipients.includes(mail.sender) &&
    mail.recipients.some((address) => address === mail.sender || ours.includes(address)) &&
    !(mail.isDraft || mail.isAutomatic || mail.isAwayMessage || mail.bounceSign === 'certain') &&
    // Our own messages are also recognised by their Message-ID, because a relay may drop the Auto-Submitted header.
    !mail.hasWatchersId;
}

function replyIn(mail: Mail, body: Body, config: Config, collecting: Collecting): Reply | undefined {
  // The code of the message that was replied to takes precedence over the codes of older messages in the thread.
  const [answered = '', ...thread] = mail.repliesTo;
  const places = [answered, mail.subject, ...thread.toReversed(), body.text].join(' ');
  const code = places.match(REPLY_CODE)?.find((each) => collecting.isOurs(each));
  const from = [config.to]
    .flat()
    .map(bareAddress)
    .find((address) => normalAddress(address) === mail.sender);
  return code === undefined
    ? undefined
    : { id: `${mail.messageId} ${mail.sentAt}`, code, from, ...parseCommand(newText(body)) };
}

/** Collects the replies, and moves each folder's cursor up to the first mail whose text has not been read. */
function collectReplies(
  news: News<Reply | undefined>,
  before: Progress,
): { replies: Reply[]; progress: Progress } {
  const progress: Progress = {
    account: before.account,
    folders: {},
    stalled: [],
    pending: pendingFolders(news),
  };
  const found: [arrivedAt: number, reply: Reply][] = [];
  for (const [path, { cursor, mails, bodies, state }] of news.folders) {
    let next = cursor?.next ?? 0;
    for (const { uid, arrivedAt } of mails.values()) {
      const reply = bodies.get(uid);
      if (reply) found.push([arrivedAt, reply]);
      if (!bodies.has(uid)) next = Math.min(next, uid);
    }
    const reached = cursor ? { validity: cursor.validity, next } : before.folders[path];
    if (reached) progress.folders[path] = reached;
    if (state !== 'read' || next !== cursor?.next) progress.stalled.push(path);
  }
  return { replies: found.sort(([a], [b]) => a - b).map(([, reply]) => reply), progress };
}

export async function collectMail(config: Config, collecting: Collecting): Promise<Collected> {
  const { home, table, signal, timeout } = collecting;
  const name = config.replies ?? '';
  const account = home.settings.mail.get(name);
  if (!account)
    throw new Problem(
      'config',
      `${table}.replies names no usable mail account`,
      'Name a [mail.NAME] table, then run: watchers doctor',
    );
  const identity = `${account.user} ${account.host}`;
  const kept = collecting.cursor as Progress | undefined;
  const before = kept?.account === identity ? kept : { account: identity, folders: {}, stalled: [] };
  const isCandidate = replyFilter(config, account);
  const reader: Reader = {
    cursors: before.folders,
    stalled: before.stalled,
    pending: before.pending,
    since: home.world.now() - LOOK_BACK,
    pick: foldersOfReplies,
    needs: (mail) => (isCandidate(mail) ? NEED.text : NEED.nothing),
  };
  const news: News<Reply | undefined> = { folders: new Map() };
  let error: unknown;
  const reading = readNews(() => connect(home, name, account, signal), [reader], news, {
    summarize: (mail, body) => replyIn(mail, body, config, collecting),
    signal,
  }).catch((thrown: unknown) => void (error = thrown));
  // The wait ends before the deadline, so that the replies read so far can still be returned.
  await settledWithin(reading, timeout * 0.8);

  const { replies, progress } = collectReplies(news, before);
  const [stalled] = progress.stalled;
  if (news.folders.size > 0 && stalled === undefined) return { replies, cursor: progress };
  error ??= [...news.folders.values()].find((read) => read.error)?.error;
  const problem = error
    ? imapProblem(error, name, account)
    : new Problem(
        'timeout',
        stalled === undefined ? 'no answer in time' : `${quoted(stalled)} was not read to its end`,
        `The next sweep goes on from there. If it lasts, raise ${table}.timeout.`,
      );
  if (news.folders.size === 0) throw problem;
  return { replies, cursor: progress, problem };
}
