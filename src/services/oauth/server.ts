// This file describes an OAuth server and our app there, in the terms of oauth4webapi.
import * as oauth from 'oauth4webapi';
import { SECOND } from '../../core/duration.js';
import { messageOf, Problem } from '../../core/errors.js';
import { cut, oneLine } from '../../core/text.js';
import { parsed } from '../../core/values.js';
import { textOr } from '../../core/watcher.js';
import type { OAuthClient } from '../../home/config-fields.js';
import type { Home } from '../../home/home.js';
import { retryAfter } from '../../system/http.js';

const TIMEOUT = 20 * SECOND;
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])$/;

const PROVIDERS = {
  microsoft(tenant = 'common') {
    const base = `https://login.microsoftonline.com/${tenant}`;
    return {
      server: {
        issuer: `${base}/v2.0`,
        authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
        token_endpoint: `${base}/oauth2/v2.0/token`,
        device_authorization_endpoint: `${base}/oauth2/v2.0/devicecode`,
      },
      scope:
        'https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access',
    };
  },
  google: () => ({
    server: {
      issuer: 'https://accounts.google.com',
      authorization_endpoint: 'https://accounts.google.com/o/oauth2/v2/auth',
      token_endpoint: 'https://oauth2.googleapis.com/token',
    },
    scope: 'https://mail.google.com/',
  }),
};

/** Makes requests through our own client, so that they follow the same proxies and authorities as all others. */
function optionsFor({ world, secrets }: Home, isLoopback: boolean) {
  return {
    [oauth.allowInsecureRequests]: isLoopback,
    async [oauth.customFetch](
      url: string,
      { method, headers, body }: { method: string; headers: Record<string, string>; body?: URLSearchParams },
    ) {
      const request = {
        url: new URL(url),
        method: method as 'GET' | 'POST',
        headers,
        body: body?.toString(),
        signal: AbortSignal.timeout(TIMEOUT),
      };
      const response = await world.request(request);
      const text = String(await response.bytes());
      // An ID token says who signed in, which mail does not need, and the library would refuse one on a slow clock.
      const { id_token: _unused, ...answer } = parsed(text);
      // A busy server's answer says nothing about the sign-in, whatever its code. Only a device's polling goes on.
      if ((response.status === 429 || response.status >= 500) && answer.error !== 'slow_down') {
        const words = cut(oneLine(secrets.redact(textOr(answer.error_description, text))), 300);
        const detail = `${request.url.host} answered ${response.status}${words && `: ${words}`}`;
        throw Object.assign(new Problem('throttled', detail, 'A later sweep tries again.'), {
          retryAt: retryAfter(response, world.now()),
        });
      }
      return Response.json(answer, { status: response.status });
    },
  };
}

export async function appOf(home: Home, settings: OAuthClient, table: string) {
  const { provider, issuer = '', client_id: id, client_secret: secret, tenant } = settings;
  const options = optionsFor(home, !provider && LOOPBACK.test(new URL(issuer).hostname));
  async function discovered() {
    const url = new URL(issuer);
    const ask = async (algorithm: 'oidc' | 'oauth2') =>
      oauth.processDiscoveryResponse(url, await oauth.discoveryRequest(url, { ...options, algorithm }));
    const server = await ask('oidc').catch(() => ask('oauth2'));
    return {
      server,
      scope: server.scopes_supported?.includes('openid') ? 'openid email offline_access' : 'offline_access',
    };
  }
  const { server, scope } = provider ? PROVIDERS[provider](tenant) : await discovered();
  const proof = secret
    ? oauth.ClientSecretPost(await home.secrets.reveal(secret, `${table}.oauth.client_secret`))
    : oauth.None();
  return {
    server: server as oauth.AuthorizationServer,
    client: { client_id: id },
    proof,
    options,
    scope: settings.scope ?? scope,
  };
}

export type App = Awaited<ReturnType<typeof appOf>>;

/** Says why the server refused, in its own words. */
export function refusalOfServer(error: unknown): { code?: string; text: string } {
  if (!(error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError))
    return { text: messageOf(error) };
  return {
    code: error.error,
    text: cut(oneLine([error.error, error.error_description].filter(Boolean).join(': ')), 300),
  };
}
