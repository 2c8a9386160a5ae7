import { hopeless, Problem } from '../../core/errors.js';
import type { Maybe } from '../../core/phase.js';
import { cut, oneLine, quoted } from '../../core/text.js';
import { stamp, wholeSeconds } from '../../core/time.js';
import { isMailerDaemon } from '../../services/mail/classify.js';
import { imapProblem } from '../../services/mail/connect.js';
import type { Mail } from '../../services/mail/mail.js';
import { pendingFolders } from '../../services/mail/mailbox.js';
import { type FolderNews, firstUnreadUid } from '../../services/mail/read-folder.js';
import type { Home } from '../../home/home.js';
import { NetworkFailure } from '../../system/network-failure.js';
import type { Answer, Context } from '../kind.js';
import { accountOf, type Config } from './account.js';
import { type Bounce, judgeBounces } from './bounces.js';
import { type Findings, Matcher } from './match.js';
import type { Memory } from './memory.js';
import { describeMisses, noteMiss } from './near-misses.js';
import { searchedFolders } from './searched-folders.js';
import { sharedNews } from './shared-news.js';

const MAX_KNOWN_MAILS = 5000;

interface Match {
  mail: Mail;
  isNew: boolean;
  excerpt?: string;
  /** When this reason is set, the mail is only a possible match (a "maybe") and does not fire the watcher. */
  doubt?: string;
}

/** A tally collects the results of one check, folder by folder. */
interface Tally {
  home: Home;
  memory: Memory;
  /** Matches and bounces are keyed by the mail's identity, so that copies of a mail count once. */
  matches: Map<string, Match>;
  bounces: Map<string, Bounce>;
  reportOnce: NonNullable<Answer['reportOnce']>;
}

function describe(mail: Mail) {
  const subject = cut(oneLine(mail.subject), 300);
  return {
    from: mail.sender,
    subject,
    received_at: stamp(mail.arrivedAt),
    folder: mail.folder,
    message_id: mail.messageId ?? null,
  };
}

function lineAbout(mail: Mail): string {
  const { from, subject, folder } = describe(mail);
  return `mail from ${from || 'an unclear sender'}: ${subject || '(no subject)'}${folder === 'INBOX' ? '' : ` (in ${folder})`}`;
}

function dataOf(found: readonly Mail[]) {
  const mails = found.map(describe);
  return { ...mails[0], mails };
}

function maybeOf({ mail, excerpt, doubt }: Match): Maybe | [] {
  if (doubt === undefined) return [];
  return { key: `mail:${mail.identity}`, seen: lineAbout(mail), why: doubt, data: dataOf([mail]), excerpt };
}

function unreadReport(mail: Mail, why: string | undefined) {
  const { from, subject, folder } = describe(mail);
  return {
    category: 'mail_unread',
    detail: `the mail ${quoted(subject)} from ${from} in ${folder} was not searched whole: ${why}`,
    fix: 'Read that mail yourself. Other mail is still checked.',
  };
}

/**
 * Judges a folder's mails, and moves the folder's cursor up to the first undecided mail. Returns true if the whole
 * folder was read and decided.
 */
function tallyFolder(
  tally: Tally,
  path: string,
  read: FolderNews<Findings>,
  matcher: Matcher,
  isNew: (mail: Mail) => boolean,
): boolean {
  const { home, memory, matches, reportOnce } = tally;
  const from = firstUnreadUid(memory.cursors, path, read.cursor?.validity) ?? 0;
  let firstUndecided = Infinity;
  for (const mail of read.mails.values()) {
    if (mail.uid < from) continue;
    const body = read.bodies.get(mail.uid);
    const verdict = matcher.judge(mail, body);
    if (verdict === 'undecided') firstUndecided = Math.min(firstUndecided, mail.uid);
    else if (verdict === 'returned') {
      if (body?.report)
        tally.bounces.set(mail.identity, {
          mail,
          report: body.report,
          isOfChaser: !matcher.isOfOwnMail(body.report),
        });
    } else if (verdict === 'match') {
      if (!matches.has(mail.identity))
        matches.set(mail.identity, {
          mail,
          isNew: isNew(mail),
          excerpt: body?.excerpt || undefined,
          doubt: matcher.doubtAbout(mail),
        });
    } else if (
      verdict !== 'other' &&
      isNew(mail) &&
      noteMiss(memory, verdict, mail, home) &&
      verdict === 'unread'
    )
      reportOnce.push(unreadReport(mail, body?.unread));
  }
  if (read.cursor) {
    const next = Math.max(from, Math.min(read.cursor.next, firstUndecided));
    memory.cursors[path] = { validity: read.cursor.validity, next };
  }
  return read.state === 'read' && firstUndecided === Infinity;
}

function unreadFolderProblem(
  path: string,
  read: FolderNews<Findings> | undefined,
  error: unknown,
  explain: (error: unknown) => Problem,
): Problem {
  const cause =
    read?.error ?? (read?.state === 'read' ? new Error('it did not give the text of a mail') : error);
  if (cause === undefined)
    return new Problem(
      'timeout',
      `time ran out before ${quoted(path)} was read to its end`,
      'The next sweep goes on from there. If it lasts, raise check_timeout.',
    );
  const problem = explain(cause);
  if (problem.category !== 'mailbox') return problem;
  return new Problem(
    'mailbox',
    `${quoted(path)} could not be read: ${problem.message}`,
    'The next sweep tries again. If it lasts, set folders to those that matter.',
  );
}

function refuseMailerDaemons(senders: string[]): void {
  if (!senders.every(isMailerDaemon)) return;
  throw hopeless(
    'config',
    `all mail from ${senders.join(' or ')} is a bounce, and bounces never match`,
    'Name the sender whose answer you await.',
  );
}

export async function checkMail(
  config: Config,
  before: Memory | undefined,
  context: Context<Config, Memory>,
): Promise<Answer<Memory>> {
  const { home, arming, armedAt } = context;
  const { name, account } = accountOf(config, home.settings);
  const explain = (error: unknown) => imapProblem(error, name, account);
  const matcher = new Matcher({ config, memory: before, armedAt }, account, home.settings, arming);
  refuseMailerDaemons(matcher.query.from);
  const { news, error } = await sharedNews(name, account, context);
  if (!news.listing) throw error ? explain(error) : new NetworkFailure('silent', account.host);

  const isNew = (mail: Mail) => {
    if (config.since || matcher.looksBackFor) return true;
    if (arming) return mail.arrivedAt > armedAt;
    return (
      Boolean(before?.complete || before?.cursors[mail.folder]) || mail.arrivedAt >= wholeSeconds(armedAt)
    );
  };
  const { stalled: _stalled, pending: _pending, ...kept } = before ?? { known: [] };
  const memory: Memory = { ...kept, cursors: {} };
  const tally: Tally = { home, memory, matches: new Map(), bounces: new Map(), reportOnce: [] };
  const choice = searchedFolders(news.listing, config.folders);
  let { problem } = choice;
  for (const { path } of choice.folders) {
    const read = news.folders.get(path);
    if (before?.cursors[path]) memory.cursors[path] = before.cursors[path];
    if (read && tallyFolder(tally, path, read, matcher, isNew)) continue;
    problem ??= unreadFolderProblem(path, read, error, explain);
    if (read?.state === 'reading') (memory.stalled ??= []).push(path);
  }
  const pending = pendingFolders(news);
  if (problem && pending.length > 0) memory.pending = pending;
  memory.known = [...memory.known, ...tally.matches.keys(), ...tally.bounces.keys()].slice(-MAX_KNOWN_MAILS);
  if (arming) memory.baselined = true;
  if (matcher.looksBackFor) memory.looksBack = true;
  if (!problem) memory.complete = true;

  const { reportOnce } = tally;
  const fresh = [...tally.matches.values()]
    .filter((match) => match.isNew)
    .sort((a, b) => a.mail.arrivedAt - b.mail.arrivedAt);
  const maybes = fresh.flatMap(maybeOf);
  const certain = fresh.filter(({ doubt }) => doubt === undefined);
  const { end, reports } = judgeBounces([...tally.bounces.values()], matcher.query.from, memory);
  if (end && certain.length === 0) return { ...end, memory, maybes, reportOnce };
  reportOnce.push(...reports);
  if (problem && fresh.length === 0) {
    // Watchers of one account share the same error object, so each watcher throws a copy that carries its own memory. A
    // problem has no field for one-time reports, so their text joins the message.
    const details = [problem.message, ...reportOnce.map(({ detail }) => detail)].join('; ');
    const { retryAt, isHopeless } = problem;
    const category = reportOnce[0]?.category ?? problem.category;
    throw Object.assign(new Problem(category, details, problem.fix), { retryAt, isHopeless, memory });
  }
  const common = {
    memory,
    maybes,
    nearMiss: describeMisses(memory, home.settings.timezone),
    warning: choice.warning,
    reportOnce,
  };
  if (certain.length === 0)
    return {
      yes: false,
      seen: `${config.same_subject ? 'no reply' : 'no new mail'} from ${matcher.query.from.join(' or ')}`,
      // A thrown problem would lose the possible matches. They are returned now, and `more` asks for another check at
      // once, which reports the unread folder.
      more: problem !== undefined,
      chasedAt:
        context.lateSince &&
        (await (await import('./chaser.js')).lastChaser(config, matcher.query.from, context)),
      ...common,
    };
  const mails = certain.map(({ mail }) => mail);
  return {
    yes: true,
    fresh: true,
    // A mail that was moved here keeps its old date, but cannot have been here at the last check.
    arrivedAt: Math.max(mails.at(-1)?.arrivedAt ?? 0, context.lastCheckedAt ?? 0),
    // A message shows the excerpt under its last line, so the excerpt comes from the last mail.
    excerpt: certain.at(-1)?.excerpt,
    seen: mails.map(lineAbout).join('\n'),
    data: dataOf(mails),
    ...common,
  };
}
