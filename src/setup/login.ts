import { SECOND } from '../core/duration.js';
import { messageOf, Problem, UserError } from '../core/errors.js';
import { suggest } from '../core/nearest.js';
import { quoted } from '../core/text.js';
import { withConnection } from '../services/mail/connect.js';
import { signIn } from '../services/oauth/sign-in.js';
import { saveTokens, withTokensLocked, type Login } from '../services/oauth/tokens.js';
import { requireValidConfig, type Home } from '../home/home.js';
import type { Tokens } from '../home/tokens.js';

function loginNamed({ settings }: Home, name: string): Login {
  const tables = [
    ...Array.from(settings.mail, ([each, config]) => ({ name: each, table: `mail.${each}`, config })),
    ...Array.from(settings.channels, ([each, config]) => ({ name: each, table: `channels.${each}`, config })),
  ].filter(({ config }) => config?.oauth);
  const found = tables.find((each) => each.name === name || each.table === name);
  if (found) return { table: found.table, ...(found.config as Omit<Login, 'table'>) };
  const hint =
    tables.length > 0
      ? suggest(
          name,
          tables.map((each) => each.name),
        )
      : 'Give one oauth = { provider = "microsoft", client_id = "…" }, or run: watchers setup';
  throw new UserError(`No mail account or email channel ${quoted(name)} has oauth. ${hint}`);
}

/** Tries new tokens on a mail account, since somebody who is signed in to two accounts easily picks the wrong one. */
async function requireAccepted(home: Home, { table }: Login, { access_token: token }: Tokens): Promise<void> {
  const name = table.replace(/^mail\./, '');
  const account = table.startsWith('mail.') && home.settings.mail.get(name);
  if (!account) return;
  home.secrets.forget();
  await withConnection(
    home,
    name,
    { ...account, oauth: undefined, oauth_token: token },
    30 * SECOND,
    (client) => client.openReadOnly('INBOX'),
  ).catch((error: unknown) => {
    // A server that cannot be reached says nothing about the tokens.
    if (error instanceof Problem && !['login', 'mailbox'].includes(error.category)) return;
    throw new UserError(
      `${home.secrets.redact(messageOf(error))}. Sign in as ${account.user}, and check that IMAP is turned on for that account. Nothing was changed.`,
    );
  });
}

/** Signs in by OAuth. The old tokens stay until the new ones have worked. */
export async function login(
  home: Home,
  name: string,
  say: (line: string) => void,
  options?: { device?: boolean },
): Promise<{ account: string; user: string }> {
  requireValidConfig(home);
  const named = loginNamed(home, name);
  const tokens = await signIn(home, named, say, options);
  await requireAccepted(home, named, tokens);
  await withTokensLocked(home, named, () => saveTokens(home, named, tokens));
  return { account: named.table, user: named.user };
}
