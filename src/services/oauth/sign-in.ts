// This file gets a user's first tokens: by a redirect to this machine, or by a code that is typed on another device.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as oauth from 'oauth4webapi';
import { MINUTE, SECOND } from '../../core/duration.js';
import { UserError } from '../../core/errors.js';
import type { Home } from '../../home/home.js';
import type { Tokens } from '../../home/tokens.js';
import { settledWithin, sleep, steadyNow } from '../../system/timers.js';
import { appOf, refusalOfServer, type App } from './server.js';
import { tokensIn, type Login } from './tokens.js';

const TIME_TO_SIGN_IN = 10 * MINUTE;
const TOO_LATE = 'Nobody signed in in time';

type Say = (line: string) => void;

async function byRedirect({ server, client, proof, options, scope }: App, login: Login, say: Say) {
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const listener = http.createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  // Microsoft's form takes only "localhost" as a redirect without https.
  const host = login.oauth.provider === 'microsoft' ? 'localhost' : '127.0.0.1';
  const redirect = `http://${host}:${(listener.address() as AddressInfo).port}/`;
  const returned = new Promise<URL>((resolve) =>
    listener.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
      const url = URL.canParse(request.url ?? '', redirect)
        ? new URL(request.url ?? '', redirect)
        : undefined;
      // Any page in the browser can send a request here, so one without our `state` is refused, and the wait goes on.
      const isOurs = url?.searchParams.get('state') === state;
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
      response.end(
        isOurs
          ? 'You can close this page, and go back to the terminal.'
          : 'This is not the sign-in that is awaited.',
        () => isOurs && resolve(url),
      );
    }),
  );
  try {
    const url = new URL(server.authorization_endpoint ?? '');
    const asked = {
      client_id: client.client_id,
      redirect_uri: redirect,
      response_type: 'code',
      scope,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      login_hint: login.user,
      // Without these, most servers give no refresh token. At Microsoft, asking for consent again would need an administrator.
      ...(login.oauth.provider !== 'microsoft' && { prompt: 'consent' }),
      ...(login.oauth.provider === 'google' && { access_type: 'offline' }),
    };
    for (const [name, value] of Object.entries(asked)) url.searchParams.set(name, value);
    say(`Open this address in a browser on this machine, and sign in as ${login.user}:\n${url.href}`);
    if (!(await settledWithin(returned, TIME_TO_SIGN_IN))) throw new Error(TOO_LATE);
    const { searchParams } = await returned;
    // Microsoft's common address answers in the name of the user's own tenant.
    if (login.oauth.provider) searchParams.delete('iss');
    const answer = oauth.validateAuthResponse(server, client, searchParams, state);
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      proof,
      answer,
      redirect,
      verifier,
      options,
    );
    return await oauth.processAuthorizationCodeResponse(server, client, response);
  } finally {
    listener.close().closeAllConnections();
  }
}

async function byDevice({ server, client, proof, options, scope }: App, login: Login, say: Say) {
  if (!server.device_authorization_endpoint)
    throw new Error('This provider has no sign-in by device for mail. Leave out --device');
  const asked = await oauth.deviceAuthorizationRequest(server, client, proof, { scope }, options);
  const device = await oauth.processDeviceAuthorizationResponse(server, client, asked);
  say(
    `On any device, open ${device.verification_uri} and enter the code ${device.user_code}. Sign in as ${login.user}.`,
  );
  const end = steadyNow() + device.expires_in * SECOND;
  for (let pause = (device.interval ?? 5) * SECOND; steadyNow() < end;) {
    await sleep(pause);
    try {
      const response = await oauth.deviceCodeGrantRequest(server, client, proof, device.device_code, options);
      return await oauth.processDeviceCodeResponse(server, client, response);
    } catch (error) {
      const { code } = refusalOfServer(error);
      if (code === 'slow_down') pause += 5 * SECOND;
      else if (code !== 'authorization_pending') throw error;
    }
  }
  throw new Error(TOO_LATE);
}

/** Signs in, and gives the tokens without saving them. */
export async function signIn(home: Home, login: Login, say: Say, { device = false } = {}): Promise<Tokens> {
  try {
    const answer = await (device ? byDevice : byRedirect)(
      await appOf(home, login.oauth, login.table),
      login,
      say,
    );
    if (!answer.refresh_token)
      throw new Error(
        'The server gave no refresh token, so the sign-in would not last. Add offline_access to the scope',
      );
    return tokensIn(answer, home);
  } catch (error) {
    throw new UserError(
      `Not signed in: ${home.secrets.redact(refusalOfServer(error).text)}. Nothing was changed.`,
    );
  }
}
