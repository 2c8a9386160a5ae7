import { SECOND } from '../core/duration.js';
import type { OpenProblem } from '../core/message.js';
import { takesReplies } from '../engine/outbox/routes.js';
import type { MailAccount } from '../home/config.js';
import type { Home } from '../home/home.js';
import { heldByLive } from '../store/live-note.js';
import { settledWithin, steadyNow } from '../system/timers.js';

/**
 * A sweep's collection of taps, replies and follow-up folders. The collection runs beside the checks, so that a
 * source which hangs delays no message.
 */
export interface Replies {
  /** Whether any source of replies is configured. */
  areTaken: boolean;
  /** Waits until the replies have been acted on, or until `time` milliseconds after the collection began. */
  upTo(time: number): Promise<unknown>;
  /** The problems that kept replies from being read. */
  problems: Promise<OpenProblem[]>;
}

export const NEWS_WAITS = SECOND;
/** Reminders wait longer for replies than news does, since a tap on Done should still stop a reminder. */
export const REMINDERS_WAIT = 4 * SECOND;

/** With `only`, nothing but those channels is read. A sweep from cron leaves to `live` the channels that it holds. */
export function startCollecting(
  home: Home,
  { only, isLive }: { only?: readonly string[]; isLive: boolean },
): Replies {
  const all = only ?? [...home.settings.channels.keys()].filter((name) => takesReplies(name, home.settings));
  const held = isLive || all.length === 0 ? [] : heldByLive(home);
  const names = all.filter((name) => !held.includes(name));
  const accounts = [...(only ? [] : home.settings.mail)].filter((each): each is [string, MailAccount] =>
    Boolean(each[1]?.follow_up),
  );
  const readsPings = !only && home.settings.pings;
  if (names.length + accounts.length === 0 && !readsPings)
    return { areTaken: false, upTo: async () => {}, problems: Promise.resolve([]) };
  const startedAt = steadyNow();
  const replies =
    names.length === 0
      ? Promise.resolve([])
      : import('./collect-replies.js').then(({ collectReplies }) => collectReplies(home, names));
  const followUps =
    accounts.length === 0
      ? []
      : import('./follow-up-folders.js').then(({ readFollowUpFolders }) =>
          readFollowUpFolders(home, accounts),
        );
  // Each sweep reads the pings, since the server forgets them whether or not a watcher is due. Their watchers report a failure.
  const pings = readsPings
    ? import('../channels/ntfy/pings.js')
        .then(({ collectPings }) => collectPings(home))
        .then(
          () => [],
          () => [],
        )
    : [];
  const problems = Promise.all([replies, followUps, pings]).then((lists) => lists.flat());
  // A failure is thrown where `problems` is awaited later, and must not count as unhandled before then.
  problems.catch(() => {});
  return {
    areTaken: true,
    problems,
    upTo: (time) => settledWithin(replies, startedAt + time - steadyNow()),
  };
}
