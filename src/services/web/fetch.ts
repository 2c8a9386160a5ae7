import type { CookieJar } from 'tough-cookie';
import { DAY, SECOND } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { isSecretHeader, isSecretName } from '../../core/secret-names.js';
import type { Instant } from '../../core/time.js';
import type { Home } from '../../store/home.js';
import { type HttpResponse, redirectOf } from '../../system/http.js';

/** What a server needs to say that a page is still the same. */
export interface Version {
  /** A digest of the address that served it, at the end of any redirects, and of the headers sent there. */
  source: string;
  etag?: string;
  modified?: string;
  /** Until when a date alone is believed. Some servers give that of their template, whatever they fill it with. */
  trustedUntil?: Instant;
}

export interface PageRequest {
  url: string;
  follows: boolean;
  /** The version whose body is not needed again. */
  known?: Version;
  accept?: string;
}

export interface Page {
  /** Of a page that is unchanged, it has the status that the page came with: 200. */
  response: HttpResponse;
  /** Where the redirects ended. */
  url: URL;
  isUnchanged: boolean;
  version: Version | undefined;
}

const MOST_REDIRECTS = 20;
const LONGEST_VALIDATOR = 256;

/** A server may echo what is in the address, so its secrets are hidden like those of the config. */
export function hideSecretsOf(url: URL, { secrets }: Home): void {
  if (url.password) secrets.hide(unescape(url.password));
  for (const [name, value] of url.searchParams) if (isSecretName(name)) secrets.hide(value);
}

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

function versionOf(response: HttpResponse, source: string, { secrets, world }: Home): Version | undefined {
  if (response.status !== 200 || /no-store/i.test(response.header('cache-control') ?? '')) return undefined;
  const [etag, date] = ['etag', 'last-modified'].map((name) => {
    const value = response.header(name);
    return value && value.length <= LONGEST_VALIDATOR && secrets.redact(value) === value ? value : undefined;
  });
  // A page that was written in the second of its serving could be written again under the same date.
  const isSettled = Date.parse(response.header('date') ?? '') - Date.parse(date ?? '') >= SECOND;
  const modified = isSettled ? date : undefined;
  if (etag) return { source, etag, ...(modified && { modified }) };
  return modified ? { source, modified, trustedUntil: world.now() + DAY } : undefined;
}

function conditionOf({ etag, modified }: Version): Record<string, string> {
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

/** Cookies last for one chain of redirects, which is how a site's consent or session step expects them back. */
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

/** Gets a page as a browser would, but for its body. */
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
      headers: {
        accept: request.accept ?? '*/*',
        ...headers,
        ...(cookie && { cookie }),
        ...(known && conditionOf(known)),
      },
      signal,
    });
    if (known && response.status === 304)
      return { response: { ...response, status: 200 }, url, isUnchanged: true, version: known };
    const next = request.follows ? redirectOf(response, url) : undefined;
    if (!next) return { response, url, isUnchanged: false, version: versionOf(response, source, home) };
    response.discard();
    jar = await withCookies(jar, response, url);
    // Once a redirect has left the origin no header follows it, not even back: a stranger would choose the path.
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
