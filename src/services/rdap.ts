// RFC 9083 specifies the responses of RDAP servers.

import { Problem } from '../core/errors.js';
import { shownUrl } from '../core/secrets/addresses.js';
import type { Instant } from '../core/time.js';
import { isObject, type JsonObject } from '../core/values.js';
import type { Home } from '../home/home.js';
import { isSuccess, parseWebUrl } from '../system/http.js';
import { fetchPage } from './web/fetch.js';
import { refusal } from './web/refusal.js';

export const notRdap = (url: string) =>
  new Problem(
    'wrong_page',
    `${shownUrl(new URL(url))} gave an answer that is not RDAP`,
    'Check the network, and [rdap] bootstrap_url.',
  );

export async function getObject(
  home: Home,
  url: string,
  signal: AbortSignal,
  missing?: Problem,
): Promise<JsonObject> {
  const { response } = await fetchPage(
    home,
    { url, follows: true, accept: 'application/rdap+json, application/json' },
    signal,
  );
  if (!isSuccess(response.status)) {
    response.discard();
    throw (response.status === 404 && missing) || refusal(response, new URL(url), home.world.now());
  }
  const text = new TextDecoder().decode(await response.bytes());
  try {
    return { ...(JSON.parse(text) as JsonObject) };
  } catch {
    throw notRdap(url);
  }
}

export interface Registration {
  /** When the registration ends, or undefined if the record gives no date. */
  end?: Instant;
  /** The statuses are in lower case, with spaces between their words. */
  statuses: string[];
  /** A registry's record may link to the registrar's own record of the domain. */
  registrarUrl?: string;
}

function registrarUrlIn(links: unknown, from: string): string | undefined {
  return [links]
    .flat()
    .filter(isObject)
    .filter(({ rel }) => rel === 'related')
    .flatMap(({ href }) => parseWebUrl(String(href)) ?? [])
    .filter(({ protocol }) => protocol === 'https:' || from.startsWith(protocol))
    .find(({ href, pathname }) => href !== from && /\/domain\/[^/]+\/?$/i.test(pathname))?.href;
}

/** Reads a registry's or a registrar's record of a domain. `missing` is thrown if the server has no such record. */
export async function registrationAt(
  url: string,
  home: Home,
  signal: AbortSignal,
  missing?: Problem,
): Promise<Registration> {
  const {
    objectClassName,
    ldhName,
    events,
    status = [],
    links,
  } = await getObject(home, url, signal, missing);
  if (objectClassName !== 'domain' && !ldhName && !Array.isArray(events)) throw notRdap(url);
  const ends = [events]
    .flat()
    .filter(isObject)
    .filter(({ eventAction }) => /^(registrar )?expiration$/i.test(String(eventAction)))
    .map(({ eventDate }) => Date.parse(String(eventDate)));
  if (ends.some(Number.isNaN)) throw notRdap(url);
  // Some servers write the year 1 or 1970 when they have no date.
  const real = ends.filter((end) => end > 0);
  return {
    end: real.length > 0 ? Math.min(...real) : undefined,
    // Some servers give a status by its EPP name, such as "clientHold".
    statuses: [status].flat().map((each) =>
      String(each)
        .replace(/(?<=[a-z])[A-Z]/g, ' $&')
        .toLowerCase(),
    ),
    registrarUrl: registrarUrlIn(links, url),
  };
}

/** Reads the registry's record of a domain. */
export function registrationOf(
  name: string,
  server: string,
  home: Home,
  signal: AbortSignal,
): Promise<Registration> {
  const unknown = new Problem(
    'not_registered',
    `its registry does not know ${name}`,
    'Check the spelling. If that is right, the domain may have lapsed.',
  );
  return registrationAt(`${server.replace(/\/?$/, '/')}domain/${name}`, home, signal, unknown);
}
