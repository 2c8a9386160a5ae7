import http from 'node:http';
import Provider from 'oidc-provider';
import { ME } from './imap.js';
import { listen } from './servers.js';

/** A real OAuth server on loopback, which rotates refresh tokens and revokes a whole grant when an old one is used again. */
export async function oauthServer() {
  const server = http.createServer();
  const issuer = `http://127.0.0.1:${await listen(server)}`;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'app',
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        redirect_uris: ['http://127.0.0.1/'],
        grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
      },
    ],
    claims: { openid: ['sub'], email: ['email'] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, email: sub }) }),
    features: { deviceFlow: { enabled: true }, revocation: { enabled: true } },
    rotateRefreshToken: true,
  });
  const oauth = { issuer, refreshes: 0 };
  provider.on(
    'grant.success',
    ({ oidc }) => (oauth.refreshes += Number(oidc.params.grant_type === 'refresh_token')),
  );
  server.on('request', provider.callback());

  /** Does what a person does in a browser: follows the redirects, and sends each form. */
  oauth.signIn = async (address, { user = ME, code } = {}) => {
    const cookies = new Map();
    for (let next = { url: address }; next;) {
      const response = await fetch(next.url, {
        ...next,
        redirect: 'manual',
        headers: { cookie: [...cookies.values()].join('; ') },
      });
      for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
      const [page, location] = [await response.text(), response.headers.get('location')];
      const action = /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
      const hidden = Array.from(
        page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g),
        ([, name, value]) => [name, value],
      );
      const body = new URLSearchParams({
        login: user,
        password: 'x',
        ...(code && { user_code: code }),
        ...Object.fromEntries(hidden),
      });
      if (location) next = { url: new URL(location, next.url) };
      else next = action && { url: new URL(action, next.url), method: 'POST', body };
    }
  };
  oauth.revoke = (token) =>
    fetch(`${issuer}/token/revocation`, {
      method: 'POST',
      body: new URLSearchParams({ client_id: 'app', token }),
    });
  return oauth;
}
