import { keyed, refusalOf, UserError } from '../../core/errors.js';
import { textOr } from '../../core/watcher.js';
import { defineKind, ifValid } from '../kind.js';
import { accountName, accountOf, fields, ownAddresses, REPLY_TITLE } from './account.js';
import type { Memory } from './memory.js';
import { parseParty, parseQuery, topicsOf } from './query.js';

function titleOf(query: string): string {
  const topics = topicsOf(query).join(' ');
  return `Mail from ${parseQuery(query).from.join(' or ')}${topics && ` about ${topics}`}`;
}

export const mailSearch = defineKind<typeof fields, Memory>({
  summary: 'a mail from a certain sender arrived',
  example: '"from:claims@insurer.example subject:claim" --then "Book the repair."',
  fields,
  title: ({ query }) => titleOf(query),
  facts: ({ query, since, in_reply_to }) => ({
    reportsArrivals: true,
    hasDoubts: true,
    readsMail: true,
    looksBack: Boolean(since ?? in_reply_to),
    // All checks of an account share one connection, so their concurrency needs no limit.
    lane: { name: 'mail', width: Infinity },
    liveCadence: 30_000,
    echoedTimes: { since: textOr(since, undefined) },
    lateOpening: { usual: REPLY_TITLE, late: 'No reply from ' },
    get quietTitle() {
      return ifValid(() => `${titleOf(query as string)} has stopped coming`);
    },
  }),
  whyInvalid(config, settings) {
    if (config.bounces && !config.in_reply_to)
      return keyed`{bounces} needs {in_reply_to}, to know which mail is meant. Give it.`;
    const badSender = refusalOf(() => config.maybe_from?.map((sender) => parseParty(sender)));
    if (badSender) return keyed`{maybe_from}: ${badSender}`;
    const problem = refusalOf(() => {
      const account = settings.mail.get(accountName(config, settings) ?? '');
      const own = parseQuery(config.query).from.find(
        (sender) => account && ownAddresses(account).includes(sender),
      );
      if (own)
        throw new UserError(
          `from:${own} is your own address, and your own mail never matches. Name the sender whose answer you await.`,
        );
    });
    return problem && keyed`{query}: ${problem}`;
  },
  admit(config, { home: { settings } }) {
    // The account's name is stored now, so that the watcher keeps working if the user adds a second account.
    if (settings.mail.size > 0) config.account = accountOf(config, settings).name;
  },
  check: async (config, memory, context) =>
    (await import('./check-mail.js')).checkMail(config, memory, context),
});
