import { DAY } from '../../core/duration.js';
import type { Instant } from '../../core/time.js';
import { isParty } from '../../services/mail/addresses.js';
import { withConnection } from '../../services/mail/connect.js';
import { bareId } from '../../services/mail/mail.js';
import { readSent } from '../../services/mail/sent.js';
import { isSameSubject } from '../../services/mail/subjects.js';
import type { Context } from '../kind.js';
import { accountOf, type Config } from './account.js';
import type { Memory } from './memory.js';

/**
 * When the user last wrote again in the awaited thread, to somebody whose answer is awaited, since the watcher was
 * late. Sent mail that cannot be read only leaves the watcher late.
 */
export async function lastChaser(
  config: Config,
  from: readonly string[],
  context: Context<Config, Memory>,
): Promise<Instant | undefined> {
  const { home, lateSince, now } = context;
  const id = bareId(config.in_reply_to);
  if (lateSince === undefined || !id) return undefined;
  const { name, account } = accountOf(config, home.settings);
  // Watchers that became late on the same day share one reading.
  const since = lateSince - (lateSince % DAY);
  const sent = await context.shared(`sent:${name} ${since}`, () =>
    withConnection(home, name, account, context.timeout / 3, (client) => readSent(client, { since })).catch(
      () => [],
    ),
  );
  const chaser = sent.findLast(
    ({ sentAt, repliesTo, addressees, subject }) =>
      sentAt > lateSince &&
      (repliesTo.includes(id) ||
        (config.same_subject !== undefined && isSameSubject(subject, config.same_subject))) &&
      addressees.some((address) => from.some((party) => isParty(address, party))),
  );
  return chaser && Math.min(now, chaser.sentAt);
}
