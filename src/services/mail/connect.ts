import type { ImapFlowError } from 'imapflow';
import { commandText } from '../../core/command-line.js';
import { codeOf, messageOf, Problem } from '../../core/errors.js';
import { MAX_RESPONSE_BYTES } from '../../core/limits.js';
import type { MailAccount } from '../../home/config.js';
import type { Home } from '../../home/home.js';
import { Connection } from './connection.js';
import { credentialsOf, transportOf } from './login.js';
import { NetworkFailure, networkFailure } from '../../system/network-failure.js';
import { withDeadline } from '../../system/timers.js';

// Servers report a connection limit or a throttle as a failed login, and often only the wording distinguishes either
// from a wrong password.
const TOO_MANY_CONNECTIONS =
  /(too many|maximum( number of)?)( \w+){0,2} (connections|sessions)|connection limit/i;
const THROTTLED =
  /throttl|rate.?limit|too many (\w+ )?(requests|commands|logins|attempts)|bandwidth|try again later|temporar|unavailable/i;
const BUSY_CODES = ['LIMIT', 'UNAVAILABLE', 'THROTTLED', 'INUSE', 'OVERQUOTA'];
// imapflow calls every NO or BAD during a login a failed authentication, so the server's code or words must agree.
const WRONG_LOGIN = /fail|invalid|incorrect|wrong|denied|expired|password|credential/i;

export function imapProblem(error: unknown, name: string, account: MailAccount): Problem {
  if (error instanceof Problem) return error;
  const {
    authenticationFailed,
    serverResponseCode = '',
    responseText,
    tlsFailed,
    reason,
    throttleReset,
  } = error as ImapFlowError;
  const serverText = responseText ?? reason ?? messageOf(error);
  if (TOO_MANY_CONNECTIONS.test(serverText)) {
    return new Problem(
      'throttled',
      `${account.host} has too many connections for ${account.user}: ${serverText}`,
      'The next sweep tries again. If it lasts, close other mail programs.',
    );
  }
  if (
    BUSY_CODES.includes(serverResponseCode) ||
    codeOf(error) === 'ETHROTTLE' ||
    THROTTLED.test(responseText ?? reason ?? '')
  ) {
    const problem = new Problem(
      'throttled',
      `${account.host} is busy or throttling: ${serverText}`,
      'A later sweep tries again. If it lasts, check less often.',
    );
    if (throttleReset) problem.retryAt = Date.now() + throttleReset;
    return problem;
  }
  if (authenticationFailed && WRONG_LOGIN.test(`${serverResponseCode} ${serverText}`)) {
    const setting = account.oauth_token ? 'oauth_token' : 'password';
    return new Problem(
      'login',
      `${account.host} refused the login of ${account.user}: ${serverText}`,
      account.oauth
        ? `Run: ${commandText(['watchers', 'login', name])}`
        : `Correct mail.${name}.${setting} in config.toml; many providers need an app password.`,
    );
  }
  if (tlsFailed && !codeOf(error))
    return new Problem(
      'tls',
      `${account.host}: ${serverText}`,
      `Check security and port of mail.${name}. The password was not sent.`,
    );
  if (codeOf(error) && !responseText) {
    const failure = networkFailure(error, account.host);
    if (failure.reason !== 'tls') return failure;
    // The general advice names network.authorities, which has no effect on an account that has a ca_file.
    return new Problem(
      'tls',
      failure.message,
      `Check the server's certificate and the host name. If its authority is private, or it does not send its intermediate certificate, put that certificate in the PEM file that mail.${name}.ca_file names.`,
    );
  }
  return new Problem(
    'mailbox',
    `${account.host} refused a request: ${serverText}`,
    `The next sweep tries again. If it lasts, check that IMAP is enabled for the account, and the login of mail.${name}.`,
  );
}

/** Connects and logs in. The connection is closed when `signal` aborts. */
export async function connect(
  home: Home,
  name: string,
  account: MailAccount,
  signal: AbortSignal,
): Promise<Connection> {
  const { security, port, tls } = transportOf(home, account, { tls: 993, starttls: 143, none: 143 });
  const credentials = await credentialsOf(home, account, `mail.${name}`);
  signal.throwIfAborted();
  const client = new Connection({
    host: account.host,
    port,
    secure: security === 'tls',
    // If this option were unset, imapflow would send the password unencrypted to a server that does not offer STARTTLS.
    doSTARTTLS: security === 'tls' ? undefined : security === 'starttls',
    tls,
    auth: { user: account.user, ...credentials },
    disableAutoIdle: true,
    disableCompression: true,
    disableAutoEnable: true,
    maxLiteralSize: 2 * MAX_RESPONSE_BYTES,
  });
  signal.addEventListener('abort', () => client.close());
  await client.connect().finally(() => client.throwIfThrottled());
  return client;
}

/** Runs `work` on a new connection, within `timeoutMs`. Every failure is thrown as a `Problem`. */
export async function withConnection<T>(
  home: Home,
  name: string,
  account: MailAccount,
  timeoutMs: number,
  work: (client: Connection, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const finished = new AbortController();
  const silent = () => new NetworkFailure('silent', account.host);
  const connected = async (deadline: AbortSignal) => {
    const signal = AbortSignal.any([deadline, finished.signal]);
    try {
      return await work(await connect(home, name, account, signal), signal);
    } catch (error) {
      throw deadline.aborted ? silent() : imapProblem(error, name, account);
    } finally {
      finished.abort();
    }
  };
  return withDeadline(timeoutMs, connected, () => {
    throw silent();
  });
}
