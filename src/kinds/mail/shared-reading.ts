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

export interface SharedReading {
  news: News<Findings>;
  /** This error ended the reading early. */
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
  const reading: SharedReading = { news: { folders: new Map() } };
  const read = async () => {
    const excerpts = wantsExcerpt ? await import('../../services/mail/new-text.js') : undefined;
    await readNews(() => connect(home, name, account, signal), readers, reading.news, {
      summarize: (mail, body) => ({
        ...findingsIn(mail, body, [...words], subjects),
        excerpt: excerpts?.newText(body),
      }),
      signal,
    });
  };
  const ended = read().catch((error: unknown) => void (reading.error = error));
  return { reading, ended };
}

/**
 * Reads the account once for all of its watchers that are being checked together. Each check stops waiting shortly
 * before its deadline, so that the check can keep the mail that has been read by then.
 */
export async function sharedReading(
  name: string,
  account: MailAccount,
  context: Context<Config, Memory>,
): Promise<SharedReading> {
  const { reading, ended } = context.shared(`mail:${name}`, (signal) =>
    start(name, account, context, signal),
  );
  const waitMs = context.timeout - Math.min(3 * SECOND, context.timeout / 5);
  await settledWithin(ended, waitMs);
  return reading;
}
