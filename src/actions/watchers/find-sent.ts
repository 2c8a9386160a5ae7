import { DAY, MINUTE } from '../../core/duration.js';
import { Ambiguity, explain, Problem, UserError } from '../../core/errors.js';
import type { NewWatcher } from '../../core/requests.js';
import { cut, oneLine, quoted } from '../../core/text.js';
import { withoutUndefined } from '../../core/values.js';
import { formatLocal } from '../../core/zone.js';
import { accountOf, replyFields } from '../../kinds/mail/account.js';
import { replyWatcher } from '../../kinds/mail/reply-to.js';
import { withConnection } from '../../services/mail/connect.js';
import { bareId, type Mail } from '../../services/mail/mail.js';
import { hasWords, lastOfEachThread, readSent } from '../../services/mail/sent.js';
import { bareSubject } from '../../services/mail/subjects.js';
import type { Home } from '../../home/home.js';

const DAYS_BACK = 30;
const MOST_LISTED = 10;
const FILLERS = /(?<!\S)(from|to|about|the|my)(?!\S)/gi;

function describe({ sentAt, addressees, subject }: Mail, { settings }: Home): string {
  const what = cut(oneLine(`to ${addressees.join(', ')}: ${subject || '(no subject)'}`), 200);
  return `${formatLocal(sentAt, settings.timezone)}  ${what}`;
}

/** Asks which of some sent mails is meant. `advice` is for a front end that cannot offer them as buttons. */
function whichMail(finding: string, advice: string, mails: readonly Mail[], home: Home): Ambiguity {
  const shown = mails.slice(-MOST_LISTED);
  const lines = shown.flatMap((mail) => [
    `\n  ${describe(mail, home)}`,
    mail.messageId ? `\n    ${cut(oneLine(mail.messageId), 300)}` : '',
  ]);
  return new Ambiguity(
    'config.words',
    `${finding} ${advice}${shown.length > 0 ? ', or choose one:' : '.'}`,
    shown.map((mail) => ({
      about: describe(mail, home),
      config: mail.messageId
        ? { in_reply_to: mail.messageId }
        : { words: `${mail.addressees[0]} ${mail.subject}` },
    })),
    (name) =>
      `${finding} ${advice}, or ${name('config.in_reply_to')}${shown.length > 0 ? ':' : '.'}${lines.join('')}`,
  );
}

function findMailByWords(sent: Mail[], words: string, home: Home): Mail {
  const having = (wanted: string) => sent.filter((mail) => hasWords(mail, wanted));
  const asTyped = having(words);
  // People write "Re: Hall booking", and "from Bob about the hall".
  const essence = bareSubject(words).replace(FILLERS, '').trim() || words;
  const threads = lastOfEachThread(asTyped.length > 0 ? asTyped : having(essence));
  const [only] = threads;
  if (only && threads.length === 1) return only;
  if (only)
    throw whichMail(`${quoted(words)} fits ${threads.length} threads.`, 'Give more words', threads, home);
  const near = sent.filter((mail) => words.split(/\s+/).some((word) => hasWords(mail, word)));
  const shown = lastOfEachThread(near.length > 0 ? near : sent.slice(-5 * MOST_LISTED));
  const finding = `No mail that you sent in the last ${DAYS_BACK} days has ${quoted(words)} in its subject or recipients.`;
  throw whichMail(finding, 'Give other words', shown, home);
}

function readConfig(config: NewWatcher['config'] = {}) {
  const given = withoutUndefined(config);
  for (const [key, value] of Object.entries(given)) {
    const field = `config.${key}`;
    if (!Object.hasOwn(replyFields, key))
      throw new UserError(
        (name) => `${name(field)} does not go with reply. Leave it out, or add a mail_search.`,
      );
    if (['words', 'in_reply_to', 'account'].includes(key) && typeof value !== 'string')
      throw new UserError((name) => `${name(field)} must be text.`);
  }
  const { words = '', in_reply_to, ...rest } = given as { words?: string; in_reply_to?: string };
  const id = bareId(in_reply_to);
  if (Boolean(words.trim()) === Boolean(id))
    throw new UserError(
      (name) =>
        `reply needs either words of the subject or recipient of a mail that you sent, or ${name('config.in_reply_to')}. Give one of them.`,
      { field: 'config.words' },
    );
  return { words: words.trim(), id, rest };
}

/** Turns `add reply` into the `mail_search` for the sent mail that it names. */
export async function replyRequest(home: Home, request: NewWatcher): Promise<NewWatcher> {
  const { words, id, rest } = readConfig(request.config);
  try {
    const { name, account } = accountOf(rest, home.settings);
    const sent = await withConnection(home, name, account, MINUTE, (client) =>
      readSent(client, id ? { id } : { since: home.world.now() - DAYS_BACK * DAY }),
    );
    const mail = id ? sent.at(-1) : findMailByWords(sent, words, home);
    if (!mail)
      throw new UserError(
        `No mail in Sent has the Message-ID ${quoted(id)}. Give words of its subject, or add a mail_search.`,
      );
    const { title, config, ...made } = replyWatcher(mail, name, account);
    return { ...request, ...made, title: request.title ?? title, config: { ...config, ...rest } };
  } catch (error) {
    throw error instanceof Problem
      ? new UserError(`Your sent mail cannot be searched: ${explain(error)}`)
      : error;
  }
}
