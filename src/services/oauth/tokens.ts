// This file keeps a login's access token fresh.
import path from 'node:path';
import * as oauth from 'oauth4webapi';
import { commandText } from '../../core/command-line.js';
import { DAY, MINUTE, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import type { OAuthClient } from '../../home/config-fields.js';
import { saving, type Home } from '../../home/home.js';
import { waitForLock } from '../../store/lock.js';
import { readTokens, type Tokens } from '../../home/tokens.js';
import { makePrivateDirectory } from '../../system/disk.js';
import { appOf, refusalOfServer } from './server.js';

/** A token is refreshed this long before it expires, so that it lasts through a check. */
const MARGIN = MINUTE;
const TIME_TO_LOCK = MINUTE;
/** Only these errors of OAuth and OpenID Connect say that the grant or the app is no longer good. */
const NEEDS_NEW_SIGN_IN = /^(invalid_(grant|client|scope)|unauthorized_client|access_denied|\w+_required)$/;

/** A mail account or an email channel that signs in by OAuth. `table` is its name in the config. */
export interface Login {
  table: string;
  user: string;
  oauth: OAuthClient;
}

const loginCommand = (table: string) => commandText(['watchers', 'login', table.replace(/^\w+\./, '')]);

/** An account and a channel with the same app and user share one login. */
function fileOf({ files }: Home, { user, oauth: { provider, issuer, client_id: id } }: Login): string {
  return path.join(
    files.secrets,
    `oauth-${digest(JSON.stringify([provider, issuer, id, user.toLowerCase()]))}.json`,
  );
}

/** Runs `work` while no other process changes the tokens. A refresh token may work only once. */
export async function withTokensLocked<T>(home: Home, login: Login, work: () => Promise<T> | T): Promise<T> {
  saving(home.files.secrets, () => makePrivateDirectory(home.files.secrets));
  const release = await waitForLock(home, `${fileOf(home, login)}.lock`, TIME_TO_LOCK);
  if (!release)
    throw new Problem(
      'login',
      `another process is still refreshing the token of ${login.table}`,
      'The next sweep tries again.',
    );
  try {
    return await work();
  } finally {
    release();
  }
}

export function tokensIn(
  answer: oauth.TokenEndpointResponse,
  { secrets, world }: Home,
  before?: Tokens,
): Tokens {
  const {
    access_token: access,
    refresh_token: refresh = before?.refresh_token,
    expires_in: seconds = 3600,
  } = answer;
  for (const token of [access, refresh ?? access]) secrets.hide(token);
  return { access_token: access, refresh_token: refresh, expires_at: world.now() + seconds * SECOND };
}

export function saveTokens(home: Home, login: Login, tokens: Tokens): void {
  const file = fileOf(home, login);
  saving(file, () => home.world.disk.replace(file, JSON.stringify(tokens)));
}

async function refreshed(home: Home, login: Login, before: Tokens | undefined): Promise<Tokens> {
  const fix = `Run: ${loginCommand(login.table)}`;
  if (!before?.refresh_token) throw new Problem('login', `${login.table} is not signed in`, fix);
  try {
    const { server, client, proof, options } = await appOf(home, login.oauth, login.table);
    const response = await oauth.refreshTokenGrantRequest(
      server,
      client,
      proof,
      before.refresh_token,
      options,
    );
    return tokensIn(await oauth.processRefreshTokenResponse(server, client, response), home, before);
  } catch (error) {
    if (error instanceof Problem) throw error;
    const { code, text } = refusalOfServer(error);
    if (NEEDS_NEW_SIGN_IN.test(code ?? ''))
      throw new Problem('login', `the sign-in of ${login.table} has ended (${text})`, fix);
    throw new Problem(
      'oauth',
      `the token of ${login.table} could not be refreshed: ${text}`,
      `The next sweep tries again. If it lasts, run: ${loginCommand(login.table)}`,
    );
  }
}

/** Gives an access token that is still good. A new refresh token is saved before the access token is used. */
export async function accessTokenOf(home: Home, login: Login): Promise<string> {
  const saved = () => {
    const tokens = readTokens(fileOf(home, login));
    for (const token of [tokens?.access_token, tokens?.refresh_token]) if (token) home.secrets.hide(token);
    return tokens;
  };
  const isGood = (tokens: Tokens | undefined) => {
    const left = (tokens?.expires_at ?? 0) - home.world.now();
    // No token lasts for days, so such a time means that the clock went back.
    return left > MARGIN && left < 2 * DAY;
  };
  const first = saved();
  if (first && isGood(first)) return first.access_token;
  return withTokensLocked(home, login, async () => {
    const current = saved();
    if (current && isGood(current)) return current.access_token;
    const next = await refreshed(home, login, current);
    saveTokens(home, login, next);
    return next.access_token;
  });
}
