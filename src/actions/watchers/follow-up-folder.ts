// A thread in the follow-up folder becomes a watcher once, by its last mail there. The journal remembers each such mail, even after `prune`.

import { formatDuration, MINUTE, SECOND } from '../../core/duration.js';
import { DamagedState, Problem, UserError } from '../../core/errors.js';
import { digest, unusedId } from '../../core/ids.js';
import { MAX_FOLLOW_UPS } from '../../core/limits.js';
import type { OpenProblem } from '../../core/message.js';
import type { Stored } from '../../core/reports.js';
import type { NewWatcher } from '../../core/requests.js';
import { maskedText } from '../../core/secrets/inline.js';
import { cut, oneLine, quoted } from '../../core/text.js';
import { stamp, timeIfValid, type Instant } from '../../core/time.js';
import { canonicalJson, preferring } from '../../core/values.js';
import type { StoredEntry } from '../../core/watcher.js';
import { safeLine } from '../../engine/checking/presentable.js';
import { cancelWatcher } from '../../engine/lifecycle/advance.js';
import type { Registry } from '../../engine/registry/registry.js';
import { State } from '../../engine/registry/state.js';
import { DEFAULT_LIFE } from '../../kinds/defaults.js';
import { ownAddresses } from '../../kinds/mail/account.js';
import { replyWatcher } from '../../kinds/mail/reply-to.js';
import { imapProblem, withConnection } from '../../services/mail/connect.js';
import { conversationsIn, isSuperseded } from '../../services/mail/conversations.js';
import { followUpFolders, type FollowUpFolder } from '../../services/mail/follow-up-folders.js';
import { bareId, type Mail } from '../../services/mail/mail.js';
import { readNews, type News } from '../../services/mail/mailbox.js';
import { NEED, type Cursor } from '../../services/mail/read-folder.js';
import type { MailAccount } from '../../home/config.js';
import { readCursor, saveCursor } from '../../store/cursors.js';
import type { Home } from '../../home/home.js';
import { FOLLOW_UP_KEY, reportOnce, type RecordBody } from '../../store/journal-records.js';
import { TypedInput } from '../typed-input.js';
import { entryFor } from './add.js';
import { reminderRequest } from './remind.js';
import { revise } from './revise.js';

const TIME_TO_READ = 30 * SECOND;

/**
 * How far an account's folders have been read. The cursors are valid only for the addresses in `own`, since a
 * new alias makes more mail count.
 */
interface Progress {
  own: string[];
  cursors: Record<string, Cursor>;
}

interface Reading {
  name: string;
  account: MailAccount;
  before: Progress;
  folders: FollowUpFolder[];
  news: News<undefined>;
  problem?: Problem;
}

/** What one sweep is about to store. */
interface Batch {
  entries: StoredEntry[];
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

const progressName = (name: string) => `(follow_up) ${name}`;

const markOfId = (id: string) => FOLLOW_UP_KEY + digest(id);
const isMine = (mail: Mail, { own }: Progress) => mail.isOwn || own.includes(mail.sender);

/** A mail's mark, which is the same for each copy of the mail in any folder or account. */
function markOf({ messageId, sender, subject, addressees, sentAt }: Mail): string {
  return markOfId(bareId(messageId) ?? canonicalJson([sender, subject, addressees, sentAt]));
}

const refusalMark = (mail: Mail) => `${markOf(mail)} refused`;
const watchersOfThread = (mail: Mail, { active }: Batch) =>
  mail.repliesTo.flatMap((id) => active.get(markOfId(id)) ?? []);

async function read(state: State, name: string, account: MailAccount): Promise<Reading> {
  const own = ownAddresses(account);
  const saved = readCursor(state.home, progressName(name)).cursor as Progress | undefined;
  const before = saved && canonicalJson(saved.own) === canonicalJson(own) ? saved : { own, cursors: {} };
  const reading: Reading = { name, account, before, folders: [], news: { folders: new Map() } };
  try {
    await withConnection(state.home, name, account, TIME_TO_READ, async (client, signal) => {
      const reader = {
        cursors: before.cursors,
        stalled: [],
        since: 0,
        needs: () => NEED.headers,
        pick: (listing: Parameters<typeof followUpFolders>[0]) =>
          (reading.folders = followUpFolders(listing, name, account)).map(({ folder }) => folder),
      };
      await readNews(async () => client, [reader], reading.news, { summarize: () => undefined, signal });
      for (const { error } of reading.news.folders.values()) if (error) throw error;
    });
  } catch (error) {
    reading.problem = imapProblem(error, name, account);
  }
  return reading;
}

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
function requestFor(mail: Mail, { name, account, before }: Reading, at: Instant): NewWatcher {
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

function moveTime(home: Home, id: string, { after, folder }: FollowUpFolder): Promise<Stored> {
  return revise(home, id, undefined, {
    type: 'edited',
    check: false,
    change(entry, _registry, input) {
      const at = input.now + after;
      entry.follow_up_folder = folder.path;
      entry.expires_at = input.defaultExpiry(DEFAULT_LIFE, at);
      if (entry.kind === 'date_reached') entry.config.date = stamp(at);
      else entry.late_at = stamp(at);
      return Promise.resolve(
        entry.kind === 'date_reached'
          ? { type: 'renewed', term: after, anew: true }
          : { type: 'edited', at: input.now, setsDeadline: true },
      );
    },
  });
}

async function take(state: State, batch: Batch, reading: Reading, place: FollowUpFolder, mail: Mail) {
  const { name } = reading;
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
      { ...requestFor(mail, reading, input.now + place.after), key },
      state.latest,
      input,
    );
    const isReminder = entry.kind === 'date_reached';
    batch.entries.push({
      ...entry,
      follow_up_folder: place.folder.path,
      ...(isReminder && { from_phone: key }),
    });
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
function passOverHistory(state: State, batch: Batch, { news, before }: Reading): void {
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

async function takeFrom(state: State, batch: Batch, reading: Reading): Promise<Progress> {
  passOverHistory(state, batch, reading);
  const cursors = { ...reading.before.cursors };
  for (const place of reading.folders) {
    const { cursor, mails } = reading.news.folders.get(place.folder.path) ?? {};
    if (!cursor || !mails) continue;
    let { next } = cursor;
    for (const mail of [...mails.values()].sort((a, b) => a.uid - b.uid)) {
      if (batch.room > 0) await take(state, batch, reading, place, mail);
      else next = Math.min(next, mail.uid);
    }
    cursors[place.folder.path] = { ...cursor, next };
  }
  return { own: reading.before.own, cursors };
}

/**
 * Stores a batch. The registry is saved before the journal, so after a crash between the two, an entry's key
 * shows that its mail was taken.
 */
function store(registry: Registry, state: State, { entries, records, marks, replaced }: Batch): void {
  const keys = new Set(registry.slots.map(({ entry }) => entry.key));
  const awaited = new Set(
    registry.slots.flatMap(({ watcher }) => (watcher?.lateAt && watcher.entry.config.in_reply_to) || []),
  );
  for (const entry of entries) {
    if (keys.has(entry.key) || awaited.has(entry.config.in_reply_to ?? '')) continue;
    entry.id = unusedId('w', (id) => registry.find(id) !== undefined);
    registry.add(entry);
  }
  for (const slot of registry.slots.filter(({ id }) => replaced.includes(id))) cancelWatcher(registry, slot);
  const unmarked = [...keys].filter(
    (key): key is string =>
      typeof key === 'string' && key.startsWith(FOLLOW_UP_KEY) && !state.journal.summary.followed.has(key),
  );
  const mails = [...new Set([...marks, ...unmarked])];
  registry.journal(...(mails.length > 0 ? [{ type: 'followed', mails } as const] : []), ...records);
}

function activeIn(state: State): Batch['active'] {
  try {
    return new Map(
      state
        .read()
        .slots.flatMap(({ watcher }) => (watcher ? [[watcher.entry.key, watcher.entry] as const] : [])),
    );
  } catch (error) {
    if (!(error instanceof DamagedState)) throw error;
    return new Map();
  }
}

/**
 * Makes watchers of the new mail in these accounts' follow-up folders. Returns the problems that kept folders
 * from being read.
 */
export async function takeFollowUps(home: Home, accounts: [string, MailAccount][]): Promise<OpenProblem[]> {
  const state = new State(home);
  const active = activeIn(state);
  const readings = await Promise.all(accounts.map(([name, account]) => read(state, name, account)));
  const batch: Batch = {
    entries: [],
    records: [],
    marks: new Set(),
    room: MAX_FOLLOW_UPS,
    active,
    replaced: [],
    moved: new Map(),
  };
  try {
    const reached = new Map<string, Progress>();
    for (const reading of readings) reached.set(reading.name, await takeFrom(state, batch, reading));
    if (batch.marks.size + batch.records.length > 0)
      await state.change((registry) => store(registry, state, batch));
    for (const [id, place] of batch.moved) await moveTime(home, id, place);
    // The cursors are saved last, so that a crash cannot leave a cursor past a mail that has no mark.
    for (const [name, cursor] of reached) saveCursor(home, progressName(name), { cursor });
  } catch (error) {
    // The sweep reports a damaged registry, and the mail waits in its folder.
    if (!(error instanceof DamagedState)) throw error;
  }
  return readings.flatMap(({ name, problem }) =>
    problem
      ? {
          key: `follow_up:${name}`,
          category: 'follow_up',
          detail: safeLine(`The follow-up folder of mail.${name} cannot be read: ${problem.message}`, home),
          fix: safeLine(problem.fix, home),
        }
      : [],
  );
}
