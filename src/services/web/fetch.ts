import type { CookieJar } from 'tough-cookie';
import { DAY, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { isSecretHeader } from '../../core/secrets/recognise.js';
import type { Instant } from '../../core/time.js';
import type { Home } from '../../home/home.js';
import { redirectOf, type HttpResponse } from '../../system/http.js';

/** Identifies a version of a page, by the server's validators or else by a hash of the body. */
export interface Version {
  /** A digest of the address that served the page after any redirects, and of the headers sent there. */
  source: string;
  /** The SHA-256 of the body and its type. */
  hash?: string;
  etag?: string;
  modified?: string;
  /**
   * Until when `modified` is trusted without an ETag. Some servers send their template's date, whatever the
   * content is.
   */
  trustedUntil?: Instant;
}

export interface PageRequest {
  url: string;
  follows: boolean;
  method?: string;
  body?: string;
  /** The version whose body is not needed again. */
  known?: Version;
  accept?: string;
}

export interface Page {
  /** The HTTP response. For an unchanged page, its status is 200 instead of 304. */
  response: HttpResponse;
  /** Where the redirects ended. */
  url: URL;
  isUnchanged: boolean;
  version: Version;
}

const MOST_REDIRECTS = 20;
const LONGEST_VALIDATOR = 256;

export async function headersFor(
  { settings, secrets }: Home,
  { origin }: URL,
): Promise<Record<string, string>> {
  const table = settings.http.get(origin);
  if (table === null)
    throw new Problem('config', `http."${origin}" has a fault in config.toml`, 'Run: watchers doctor');
  const headers: Record<string, string> = {};
  for (const [name, secret] of Object.entries(table?.headers ?? {})) {
    headers[name.toLowerCase()] =
      typeof secret === 'string' && !isSecretHeader(name, secret)
        ? secret
        : await secrets.reveal(secret, `http."${origin}".headers.${name}`);
  }
  return headers;
}

function versionOf(response: HttpResponse, source: string, { secrets, world }: Home): Version {
  if (response.status !== 200 || /no-store/i.test(response.header('cache-control') ?? '')) return { source };
  const [etag, date] = ['etag', 'last-modified'].map((name) => {
    const value = response.header(name);
    return value && value.length <= LONGEST_VALIDATOR && secrets.redact(value) === value ? value : undefined;
  });
  // A page that was written in the second of its serving could be written again under the same date.
  const isSettled = Date.parse(response.header('date') ?? '') - Date.parse(date ?? '') >= SECOND;
  const modified = isSettled ? date : undefined;
  if (etag) return { source, etag, ...(modified && { modified }) };
  return modified ? { source, modified, trustedUntil: world.now() + DAY } : { source };
}

const typeOf = (body: string) =>
  /^\s*[{[]/.test(body) ? 'application/json' : 'application/x-www-form-urlencoded';

function conditionOf({ etag, modified }: Version): Record<string, string> {
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

/**
 * Adds a response's cookies to the jar. Cookies last for one chain of redirects, because a site's consent or
 * session step expects them back.
 */
async function withCookies(
  jar: CookieJar | undefined,
  response: HttpResponse,
  url: URL,
): Promise<CookieJar | undefined> {
  const cookies = response.headerLines('set-cookie');
  if (cookies.length === 0) return jar;
  const filled = jar ?? new (await import('tough-cookie')).CookieJar(undefined, { looseMode: true });
  for (const cookie of cookies) filled.setCookieSync(cookie, url.href, { ignoreError: true });
  return filled;
}

/** Requests a page, following redirects with cookies as a browser would. The body is left unread. */
export async function fetchPage(home: Home, request: PageRequest, signal: AbortSignal): Promise<Page> {
  const first = new URL(request.url);
  let url = first;
  let headers = await headersFor(home, first);
  let jar: CookieJar | undefined;
  const isTrusted = home.world.now() < (request.known?.trustedUntil ?? Infinity);
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const source = digest(JSON.stringify([url.origin, url.pathname, url.search, headers]));
    const known = isTrusted && request.known?.source === source ? request.known : undefined;
    const cookie = [headers.cookie, jar?.getCookieStringSync(url.href)].filter(Boolean).join('; ');
    const response = await home.world.request({
      url,
      method: request.method,
      body: request.body,
      headers: {
        accept: request.accept ?? '*/*',
        ...(request.body !== undefined && { 'content-type': typeOf(request.body) }),
        ...headers,
        ...(cookie && { cookie }),
        ...(known && conditionOf(known)),
      },
      signal,
    });
    if ((known?.etag ?? known?.modified) && known && response.status === 304)
      return { response: { ...response, status: 200 }, url, isUnchanged: true, version: known };
    const next = request.follows ? redirectOf(response, url) : undefined;
    if (!next) return { response, url, isUnchanged: false, version: versionOf(response, source, home) };
    response.discard();
    jar = await withCookies(jar, response, url);
    // Once a redirect has left the origin, the headers are dropped for good: on a redirect back, another site
    // would choose the path.
    if (next.origin !== url.origin) headers = {};
    else if (!next.username && !next.password)
      Object.assign(next, { username: url.username, password: url.password });
    url = next;
  }
  throw new Problem(
    'redirects',
    `${first.host} redirected more than ${MOST_REDIRECTS} times`,
    'Open it in a browser and use the address that it ends at. It may want a login.',
  );
}
