import { SECOND } from '../../core/duration.js';
import { messageOf, UserError } from '../../core/errors.js';
import type { JsonObject } from '../../core/values.js';
import { login } from '../../setup/login.js';
import { saveProposal, trialHome, unusedName, type Proposal } from '../../setup/proposal.js';
import { withConnection } from '../../services/mail/connect.js';
import { MAIL_PROVIDERS, type Provider } from '../../services/mail/providers.js';
import type { MailAccount } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { packageFile } from '../../system/paths.js';
import { ask, say } from './ask.js';

async function askProvider(): Promise<Provider | undefined> {
  const choices = {
    ...Object.fromEntries(MAIL_PROVIDERS.slice(0, 4).map(({ name }) => [name, name])),
    other: 'Another server',
  };
  const chosen: string = await ask.one('Who keeps that mail?', choices);
  return MAIL_PROVIDERS.find(({ name }) => name === chosen);
}

function askLogin(address: string, provider: Provider | undefined): Promise<string> {
  return provider?.loginLike
    ? ask.text(`Your login name, such as ${provider.loginLike}`)
    : ask.text('Your login name', { fallback: address });
}

async function askServer(address: string): Promise<JsonObject> {
  const whyWrong = (text: string) =>
    /^[\w.-]+(:\d{1,5})?$/.test(text) ? undefined : 'Write it like imap.example.com or imap.example.com:143';
  const [host = '', port] = (
    await ask.text('Its IMAP server', { fallback: `imap.${address.split('@')[1]}`, whyWrong })
  ).split(':');
  if (port === undefined || port === '993') return { host };
  const isLocal = /^(127\.0\.0\.1|localhost)$/.test(host);
  const security = await ask.one<string>('How is that port secured?', {
    starttls: 'STARTTLS',
    tls: 'TLS',
    ...(isLocal && { none: 'Not at all' }),
  });
  return { host, port: Number(port), security };
}

async function signInByOAuth(
  home: Home,
  proposal: Proposal,
  provider: 'microsoft' | 'google',
): Promise<Proposal> {
  say.info(
    `This sign-in needs an app that you register once. The steps are under "Signing in by OAuth" in\n${packageFile('docs/mail.md')}`,
  );
  const id = await ask.text("The app's client id");
  // Google calls this a secret, but says that a desktop app cannot keep one.
  const secret = provider === 'google' ? { client_secret: await ask.secret("The app's client secret") } : {};
  const device = provider === 'microsoft' && !(await ask.yes('Is there a browser on this machine?'));
  const withApp = {
    ...proposal,
    values: { ...proposal.values, oauth: { provider, client_id: id, ...secret } },
  };
  await login(trialHome(home, withApp), proposal.name, say.info, { device });
  return withApp;
}

async function withPassword(proposal: Proposal, provider: Provider | undefined): Promise<Proposal> {
  if (provider?.passwordAt)
    say.info(
      `${provider.name} needs an app password, and not your usual one. Make one at\n${provider.passwordAt}`,
    );
  const typed = await ask.secret(provider?.passwordAt ? 'The app password' : 'The password');
  // Google shows an app password in groups of four, and the spaces are no part of it.
  return {
    ...proposal,
    secrets: { password: provider?.oauth === 'google' ? typed.replace(/\s/g, '') : typed },
  };
}

export async function mailStep(home: Home): Promise<void> {
  const { mail } = home.settings;
  const question =
    mail.size > 0
      ? `Mail is read in ${[...mail.keys()].join(', ')}. Add another account?`
      : 'Add a mail account, to wait for replies? It is only ever read.';
  if (!(await ask.yes(question, mail.size === 0))) return;
  const address = await ask.text('Your mail address', {
    whyWrong: (text) => (/^[^\s@]+@[\w.-]+$/.test(text) ? undefined : 'Write it like ada@example.com'),
  });
  const known = MAIL_PROVIDERS.find(({ domains }) =>
    domains.includes(address.split('@')[1]?.toLowerCase() ?? ''),
  );
  const provider = known ?? (await askProvider());
  const server = provider ? { host: provider.host } : await askServer(address);
  const user = known ? address : await askLogin(address, provider);
  const aliases = user === address ? undefined : [address];
  const base: Proposal = {
    section: 'mail',
    name: unusedName('main', mail),
    values: { ...server, user, aliases, authserv_id: provider?.authservId },
  };
  const ways = { password: 'An app password (simpler)', oauth: 'OAuth, with an app that I register' };
  const usesOAuth =
    provider?.oauth && (!provider.passwordAt || (await ask.one('How will you sign in?', ways)) === 'oauth');
  const proposal =
    provider?.oauth && usesOAuth
      ? await signInByOAuth(home, base, provider.oauth)
      : await withPassword(base, provider);

  const trial = trialHome(home, proposal);
  say.info('Trying the login…');
  await withConnection(
    trial,
    proposal.name,
    trial.settings.mail.get(proposal.name) as MailAccount,
    30 * SECOND,
    (client) => client.openReadOnly('INBOX'),
  ).catch((error: unknown) => {
    throw new UserError(trial.secrets.redact(messageOf(error)));
  });
  await saveProposal(home, proposal);
  say.good(
    `That works. It is saved as the account ${proposal.name}, with its secret in a file that only you can read.`,
  );
}
