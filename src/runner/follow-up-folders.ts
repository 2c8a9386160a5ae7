// This file reads the follow-up folders, beside a sweep's checks.

import { perform } from '../actions/perform.js';
import type { FolderNews, FolderProgress } from '../actions/watchers/follow-up-folder.js';
import { SECOND } from '../core/duration.js';
import { DamagedState } from '../core/errors.js';
import type { OpenProblem } from '../core/message.js';
import { canonicalJson } from '../core/values.js';
import { safeLine } from '../engine/checking/presentable.js';
import { State } from '../engine/registry/state.js';
import type { MailAccount } from '../home/config.js';
import type { Home } from '../home/home.js';
import { ownAddresses } from '../kinds/mail/account.js';
import { imapProblem, withConnection } from '../services/mail/connect.js';
import { followUpFolders } from '../services/mail/follow-up-folders.js';
import { readNews } from '../services/mail/mailbox.js';
import { NEED } from '../services/mail/read-folder.js';
import { readCursor, saveCursor } from '../store/cursors.js';

const TIME_TO_READ = 30 * SECOND;

const progressName = (name: string) => `(follow_up) ${name}`;

async function read(home: Home, name: string, account: MailAccount): Promise<FolderNews> {
  const own = ownAddresses(account);
  const saved = readCursor(home, progressName(name)).cursor as FolderProgress | undefined;
  const before = saved && canonicalJson(saved.own) === canonicalJson(own) ? saved : { own, cursors: {} };
  const found: FolderNews = { name, account, before, folders: [], news: { folders: new Map() } };
  try {
    await withConnection(home, name, account, TIME_TO_READ, async (client, signal) => {
      const reader = {
        cursors: before.cursors,
        stalled: [],
        since: 0,
        needs: () => NEED.headers,
        pick: (listing: Parameters<typeof followUpFolders>[0]) =>
          (found.folders = followUpFolders(listing, name, account)).map(({ folder }) => folder),
      };
      await readNews(async () => client, [reader], found.news, { summarize: () => undefined, signal });
      for (const { error } of found.news.folders.values()) if (error) throw error;
    });
  } catch (error) {
    found.problem = imapProblem(error, name, account);
  }
  return found;
}

/** Makes watchers of the new mail in these accounts' follow-up folders. Returns the problems that kept folders from being read. */
export async function readFollowUpFolders(
  home: Home,
  configured: [string, MailAccount][],
): Promise<OpenProblem[]> {
  let accounts: FolderNews[] = [];
  try {
    const { slots } = new State(home).read();
    const active = new Map(
      slots.flatMap(({ watcher }) => (watcher ? [[watcher.entry.key, watcher.entry] as const] : [])),
    );
    accounts = await Promise.all(configured.map(([name, account]) => read(home, name, account)));
    const reached = await perform({ ...home, caller: { source: 'follow-up folder' } }, 'takeFollowUps', {
      accounts,
      active,
    });
    // The cursors are saved last, so that a crash cannot leave a cursor past a mail that has no mark.
    for (const [name, cursor] of Object.entries(reached))
      await saveCursor(home, progressName(name), { cursor });
  } catch (error) {
    // The sweep reports a damaged registry, and the mail waits in its folder.
    if (!(error instanceof DamagedState)) throw error;
  }
  return accounts.flatMap(({ name, problem }) =>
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
