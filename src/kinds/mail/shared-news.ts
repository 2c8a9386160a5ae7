import { SECOND } from '../../core/duration.js';
import { connect } from '../../services/mail/connect.js';
import { type News, type Reader, readNews } from '../../services/mail/mailbox.js';
import { type MailAccount, wantsExcerpts } from '../../home/config.js';
import { settledWithin } from '../../system/timers.js';
import type { Context } from '../kind.js';
import { accountName, type Config } from './account.js';
import { type Findings, findingsIn, Matcher } from './match.js';
import type { Memory } from './memory.js';
import { searchedFolders } from './searched-folders.js';

export interface SharedNews {
  news: News<Findings>;
  /** This error ended the fetch early. */
  error?: unknown;
}

function start(name: string, account: MailAccount, context: Context<Config, Memory>, signal: AbortSignal) {
  const { home, arming } = context;
  const wantsExcerpt = wantsExcerpts(home.settings);
  const words = new Set<string>();
  const peers = context.peers().filter(({ config }) => accountName(config, home.settings) === name);
  const subjects = peers.flatMap(({ config }) => config.same_subject ?? []);
  const readers = peers.map((peer): Reader => {
    const matcher = new Matcher(peer, account, home.settings, arming);
    for (const word of matcher.query.words) words.add(word);
    return {
      cursors: peer.memory?.cursors ?? {},
      stalled: peer.memory?.stalled ?? [],
      pending: peer.memory?.pending,
      since: matcher.since,
      repliesTo: matcher.looksBackFor,
      pick: (listing) => searchedFolders(listing, peer.config.folders).folders,
      needs: (mail) => matcher.needs(mail, wantsExcerpt),
    };
  });
  const fetched: SharedNews = { news: { folders: new Map() } };
  const read = async () => {
    const excerpts = wantsExcerpt ? await import('../../services/mail/new-text.js') : undefined;
    await readNews(() => connect(home, name, account, signal), readers, fetched.news, {
      summarize: (mail, body) => ({
        ...findingsIn(mail, body, [...words], subjects),
        excerpt: excerpts?.newText(body),
      }),
      signal,
    });
  };
  const ended = read().catch((error: unknown) => void (fetched.error = error));
  return { fetched, ended };
}

/**
 * Reads the account once for all of its watchers that are being checked together. Each check stops waiting shortly
 * before its deadline, so that the check can keep the mail that has been read by then.
 */
export async function sharedNews(
  name: string,
  account: MailAccount,
  context: Context<Config, Memory>,
): Promise<SharedNews> {
  const { fetched, ended } = context.shared(`mail:${name}`, (signal) =>
    start(name, account, context, signal),
  );
  const waitMs = context.timeout - Math.min(3 * SECOND, context.timeout / 5);
  await settledWithin(ended, waitMs);
  return fetched;
}
