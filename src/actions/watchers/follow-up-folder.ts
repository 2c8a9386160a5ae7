// A thread in the follow-up folder becomes a watcher once, by its last mail there. The journal remembers each such mail, even after `prune`.

import { formatDuration, MINUTE } from '../../core/duration.js';
import { DamagedState, Problem, UserError } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { MAX_FOLLOW_UPS } from '../../core/limits.js';
import type { NewWatcher } from '../../core/requests.js';
import { maskedText } from '../../core/secrets/inline.js';
import { cut, oneLine, quoted } from '../../core/text.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { canonicalJson, preferring } from '../../core/values.js';
import type { StoredEntry } from '../../core/watcher.js';
import { safeLine } from '../../engine/checking/presentable.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import { State } from '../../engine/registry/state.js';
import type { Transaction } from '../../engine/registry/transaction.js';
import type { MailAccount } from '../../home/config.js';
import { DEFAULT_LIFE } from '../../kinds/defaults.js';
import { replyWatcher } from '../../kinds/mail/reply-to.js';
import { conversationsIn, isSuperseded } from '../../services/mail/conversations.js';
import type { FollowUpFolder } from '../../services/mail/follow-up-folders.js';
import { bareId, type Mail } from '../../services/mail/mail.js';
import type { News } from '../../services/mail/mailbox.js';
import type { Cursor } from '../../services/mail/read-folder.js';
import { FOLLOW_UP_KEY, reportOnce, type RecordBody } from '../../store/journal-records.js';
import { defineAction } from '../action.js';
import { TypedInput } from '../typed-input.js';
import { entryFor } from './add.js';
import { newDraft, revisedDraft, store, type Draft } from './drafts.js';
import { reminderRequest } from './remind.js';

/**
 * How far an account's folders have been read. The cursors are valid only for the addresses in `own`, since a
 * new alias makes more mail count.
 */
export interface FolderProgress {
  own: string[];
  cursors: Record<string, Cursor>;
}

export interface FolderNews {
  name: string;
  account: MailAccount;
  before: FolderProgress;
  folders: FollowUpFolder[];
  news: News<undefined>;
  problem?: Problem;
}

/** What one sweep is about to store. */
interface Batch {
  drafts: Draft[];
  records: RecordBody[];
  /** The marks of all the mails and reports in the batch. */
  marks: Set<string>;
  room: number;
  /** The watchers that were active before the reading, by key. */
  active: Map<unknown, StoredEntry>;
  /** The watchers of threads that now have a later mail. */
  replaced: string[];
  moved: Map<string, FollowUpFolder>;
}

const markOfId = (id: string) => FOLLOW_UP_KEY + digest(id);
const isMine = (mail: Mail, { own }: FolderProgress) => mail.isOwn || own.includes(mail.sender);

/** A mail's mark, which is the same for each copy of the mail in any folder or account. */
function markOf({ messageId, sender, subject, addressees, sentAt }: Mail): string {
  return markOfId(bareId(messageId) ?? canonicalJson([sender, subject, addressees, sentAt]));
}

const refusalMark = (mail: Mail) => `${markOf(mail)} refused`;
const watchersOfThread = (mail: Mail, { active }: Batch) =>
  mail.repliesTo.flatMap((id) => active.get(markOfId(id)) ?? []);

function reportFirstTime({ home, journal }: State, batch: Batch, mark: string, detail: string, fix: string) {
  if (journal.summary.followed.has(mark) || batch.marks.has(mark)) return;
  batch.marks.add(mark);
  batch.room--;
  batch.records.push(
    reportOnce({
      key: mark,
      category: 'follow_up',
      detail: safeLine(detail, home),
      fix: safeLine(fix, home),
    }),
  );
}

/** Mail that the user sent to others awaits a reply. Any other mail is there to be dealt with, and becomes a reminder. */
function requestFor(mail: Mail, { name, account, before }: FolderNews, at: Instant): NewWatcher {
  const isNote = [...mail.addressees, ...mail.blindCopies].every(
    (address) => address === mail.sender || before.own.includes(address),
  );
  if (isMine(mail, before) && !isNote) return { ...replyWatcher(mail, name, account), by: stamp(at) };
  const subject = cut(oneLine(maskedText(mail.subject)), 100) || 'A mail with no subject';
  return reminderRequest(
    isMine(mail, before) ? subject : `Follow up: ${subject}, from ${mail.sender || 'an unclear sender'}`,
    at,
  );
}

/** A mail that was taken before has its time moved if it is now in another folder. */
function noteMove({ latest }: State, batch: Batch, place: FollowUpFolder, key: string): void {
  const slot = latest.slots.find(({ entry }) => entry.key === key);
  if (!slot || batch.marks.has(key)) return;
  batch.marks.add(key);
  const { follow_up_folder: folder, late_at: lateAt, created_at: createdAt, kind, status } = slot.entry;
  const wasGiven = (timeIfValid(lateAt) ?? 0) - (timeIfValid(createdAt) ?? 0);
  const isElsewhere =
    folder === undefined ? Math.abs(wasGiven - place.after) > MINUTE : folder !== place.folder.path;
  if (isElsewhere && (status === 'active' || (status === 'triggered' && kind === 'date_reached')))
    batch.moved.set(slot.id, place);
}

function movedDraft({ home, latest }: State, id: string, { after, folder }: FollowUpFolder): Promise<Draft> {
  const input = new TypedInput(home, undefined);
  return revisedDraft(latest.find(id)?.entry ?? {}, input, (entry) => {
    const at = input.now + after;
    entry.follow_up_folder = folder.path;
    entry.expires_at = input.defaultExpiry(DEFAULT_LIFE, at);
    if (entry.kind === 'date_reached') {
      entry.config.date = stamp(at);
      return { type: 'renewed', term: after, anew: true };
    }
    entry.late_at = stamp(at);
    return { type: 'edited', at: input.now, setsDeadline: true };
  });
}

async function take(state: State, batch: Batch, found: FolderNews, place: FollowUpFolder, mail: Mail) {
  const { name } = found;
  const key = markOf(mail);
  if (state.journal.summary.followed.has(key)) return noteMove(state, batch, place, key);
  if (batch.marks.has(key) || mail.hasWatchersId) return;
  const refuse = (why: string, fix: string) => {
    const what = `The mail ${quoted(mail.subject)} from ${mail.sender || 'an unclear sender'} in ${mail.folder}`;
    reportFirstTime(state, batch, refusalMark(mail), `${what} is not watched: ${why}`, fix);
  };
  if (mail.isDraft) return refuse('it is a draft', 'Send it, and put the sent mail there.');
  try {
    const input = new TypedInput(state.home, undefined);
    const entry = await entryFor(
      { ...requestFor(mail, found, input.now + place.after), key },
      state.latest,
      input,
    );
    const marks = {
      follow_up_folder: place.folder.path,
      ...(entry.kind === 'date_reached' && { from_phone: key }),
    };
    batch.drafts.push(newDraft({ ...entry, ...marks }, input));
    // A forward to other people does not end the wait for the first people's reply.
    const takesOver = ({ kind, config }: StoredEntry) =>
      kind === 'date_reached' ||
      mail.addressees.some((address) => String(config.query).includes(`from:${address}`));
    batch.replaced.push(
      ...watchersOfThread(mail, batch)
        .filter(takesOver)
        .map(({ id }) => id),
    );
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof DamagedState) throw error;
    return refuse(error.message, 'Take it out of that folder.');
  }
  batch.marks.add(key);
  batch.room--;
  if (!place.isMisnamed) return;
  reportFirstTime(
    state,
    batch,
    `${FOLLOW_UP_KEY}${digest(`${name}\n${mail.folder}`)} misnamed`,
    `${quoted(mail.folder)} is not named for a time within a year, so its mail is due after ${formatDuration(place.after)}`,
    'For another time, name the folder like 1w or 10d.',
  );
}

/** Marks the mails that only came along with their thread, as when Gmail labels a whole conversation. */
function passOverHistory(state: State, batch: Batch, { news, before }: FolderNews): void {
  const mine = (mail: Mail) => isMine(mail, before);
  const mails = [...news.folders.values()].flatMap((folder) => [...folder.mails.values()]);
  for (const conversation of conversationsIn(
    mails.filter(({ isDraft, hasWatchersId }) => !isDraft && !hasWatchersId),
  )) {
    // An away message or a help desk's acknowledgement does not move a thread on.
    const written = preferring(
      conversation,
      (mail) => mine(mail) || !(mail.isAwayMessage || mail.isAcknowledgement),
    );
    const last = written.at(-1) as Mail;
    for (const mail of conversation) {
      const isAwaited =
        !mine(mail) && watchersOfThread(mail, batch).some(({ kind }) => kind === 'mail_search');
      const stillAwaitsReply = mine(mail) && mine(last) && !isSuperseded(mail, conversation, mine);
      const counts = (mail.identity === last.identity && !isAwaited) || stillAwaitsReply;
      if (!counts && !state.journal.summary.followed.has(markOf(mail))) batch.marks.add(markOf(mail));
    }
  }
}

async function takeFrom(state: State, batch: Batch, found: FolderNews): Promise<FolderProgress> {
  passOverHistory(state, batch, found);
  const cursors = { ...found.before.cursors };
  for (const place of found.folders) {
    const { cursor, mails } = found.news.folders.get(place.folder.path) ?? {};
    if (!cursor || !mails) continue;
    let { next } = cursor;
    for (const mail of [...mails.values()].sort((a, b) => a.uid - b.uid)) {
      if (batch.room > 0) await take(state, batch, found, place, mail);
      else next = Math.min(next, mail.uid);
    }
    cursors[place.folder.path] = { ...cursor, next };
  }
  return { own: found.before.own, cursors };
}

/**
 * Stores a batch. The registry is saved before the journal, so after a crash between the two, an entry's key
 * shows that its mail was taken.
 */
function storeBatch({ registry, summary }: Transaction, { drafts, records, marks, replaced }: Batch): void {
  const keys = new Set(registry.slots.map(({ entry }) => entry.key));
  const awaited = new Set(
    registry.slots.flatMap(({ watcher }) => (watcher?.lateAt && watcher.entry.config.in_reply_to) || []),
  );
  const isWanted = ({ before, watcher: { entry } }: Draft) =>
    before ?? !(keys.has(entry.key) || awaited.has(entry.config.in_reply_to ?? ''));
  store(registry, drafts.filter(isWanted));
  for (const slot of registry.slots.filter(({ id }) => replaced.includes(id))) cancelWatcher(registry, slot);
  const unmarked = [...keys].filter(
    (key): key is string =>
      typeof key === 'string' && key.startsWith(FOLLOW_UP_KEY) && !summary.followed.has(key),
  );
  const mails = [...new Set([...marks, ...unmarked])];
  registry.journal(...(mails.length > 0 ? [{ type: 'followed', mails } as const] : []), ...records);
}

/**
 * Makes watchers of the new mail in follow-up folders, and gives how far each account's mail has been taken. `active`
 * has the watchers that were active before the folders were read, by key.
 */
export const takeFollowUps = defineAction<
  { accounts: FolderNews[]; active: Batch['active'] },
  Record<string, FolderProgress>
>({
  async prepare(state, { accounts, active }) {
    state.read();
    const batch: Batch = {
      drafts: [],
      records: [],
      marks: new Set(),
      room: MAX_FOLLOW_UPS,
      active,
      replaced: [],
      moved: new Map(),
    };
    const reached: Record<string, FolderProgress> = {};
    for (const found of accounts) reached[found.name] = await takeFrom(state, batch, found);
    if (batch.marks.size + batch.records.length === 0) return reached;
    for (const [id, place] of batch.moved) batch.drafts.push(await movedDraft(state, id, place));
    return (transaction) => {
      storeBatch(transaction, batch);
      return reached;
    };
  },
  words: () => 'Took mail from a follow-up folder',
});
