import { Problem } from '../../core/errors.js';
import { field, required, type Values } from '../../core/fields.js';
import { suggest } from '../../core/nearest.js';
import { quoted } from '../../core/text.js';
import type { MailAccount, Settings } from '../../home/config.js';
import { normalAddress } from '../../services/mail/addresses.js';

export const fields = {
  query: required(
    field.text('from:SENDER, and any of to:, subject:, has:attachment, "phrases" and words', {
      maxLength: 4096,
    }),
  ),
  account: field.text('The [mail.NAME] table; needed when there are several'),
  folders: field.names('Search these, not every folder but Sent and Drafts', { minItems: 1 }),
  since: field.time('Count mail from this time, not from when the watcher was armed'),
  in_reply_to: field.text('Only replies to this Message-ID'),
  same_subject: field.text('A mail with this subject, behind prefixes and ticket tags, is a reply too'),
  thread: field.names('Replies to these earlier Message-IDs count too', { minItems: 1 }),
  bounces: field.flag('Tell of a bounce of the mail that in_reply_to names'),
  maybe_from: field.names('Mail from these addresses or domains is told as a maybe', { minItems: 1 }),
  auto_replies: field.flag('Count away messages and automated replies too'),
  require_auth: field.flag("Only mail that passed DMARC or aligned DKIM at the account's server"),
};
export type Config = Values<typeof fields>;

/** `watchers add reply` takes these options. */
export const replyFields = {
  words: field.text('Words of the subject or a recipient of a mail that was sent in the last 30 days'),
  in_reply_to: field.text('Or its Message-ID'),
  account: fields.account,
  folders: fields.folders,
  auto_replies: fields.auto_replies,
  require_auth: fields.require_auth,
};
/** `watchers add` lists `reply` beside the real kinds, with this description. */
export const REPLY = {
  summary: 'a mail that you sent is answered',
  fields: replyFields,
  example: 'invoice 17 --by friday --otherwise "Ring them."',
};
export const REPLY_TITLE = 'Reply from ';

export function accountName(config: Partial<Config>, { mail }: Settings): string | undefined {
  return config.account ?? (mail.size === 1 ? [...mail.keys()][0] : undefined);
}

export function accountOf(
  config: Partial<Config>,
  settings: Settings,
): { name: string; account: MailAccount } {
  const names = [...settings.mail.keys()];
  const name = accountName(config, settings);
  const account = settings.mail.get(name ?? '');
  if (names.length === 0)
    throw new Problem('config', 'no mail account is configured', 'Add a [mail.NAME] table to config.toml.');
  if (name === undefined)
    throw new Problem(
      'config',
      'there are several mail accounts',
      `Set account to one of: ${names.join(', ')}.`,
    );
  if (account === undefined)
    throw new Problem('config', `there is no mail account ${quoted(name)}`, suggest(name, names));
  if (account === null)
    throw new Problem('config', `mail.${name} has a fault in config.toml`, 'Run: watchers doctor');
  if (config.require_auth && !account.authserv_id) {
    throw new Problem(
      'config',
      `require_auth needs mail.${name}.authserv_id`,
      'To see what your mail carries, run: watchers doctor',
    );
  }
  return { name, account };
}

export function ownAddresses({ user, aliases = [] }: MailAccount): string[] {
  return [user, ...aliases].map(normalAddress);
}

/** Lists the addresses from which `email` channels send. */
export function channelSenders({ channels }: Settings): string[] {
  return [...channels.values()].flatMap((channel) =>
    channel?.type === 'email' ? normalAddress(String(channel.from).replace(/^.*<|>$/g, '')) : [],
  );
}
