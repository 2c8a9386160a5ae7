// RFC 9224 specifies the list of RDAP servers, and RFC 9083 specifies their responses.
import { Problem } from '../core/errors.js';
import type { Instant } from '../core/time.js';
import { isObject, type JsonObject } from '../core/values.js';
import { shownUrl } from '../secrets/addresses.js';
import type { Home } from '../store/home.js';
import { isSuccess, parseWebUrl } from '../system/http.js';
import { fetchPage } from './web/fetch.js';
import { refusal } from './web/refusal.js';

const IANA = 'https://data.iana.org/rdap/dns.json';

/** The address of the RDAP server for each domain suffix. */
type Servers = Map<string, string>;

const notRdap = (url: string) =>
  new Problem(
    'wrong_page',
    `${shownUrl(new URL(url))} gave an answer that is not RDAP`,
    'Check the network, and [rdap] bootstrap_url.',
  );

async function getObject(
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

export async function rdapServers(home: Home, signal: AbortSignal): Promise<Servers> {
  const { rdap } = home.settings;
  if (!rdap) throw new Problem('config', '[rdap] has a fault in config.toml', 'Run: watchers doctor');
  const url = rdap.bootstrap_url ?? IANA;
  const { services } = await getObject(home, url, signal);
  if (!Array.isArray(services)) throw notRdap(url);
  const texts = (list: unknown) => [list].flat().filter((each) => typeof each === 'string');
  return new Map(
    services.filter(Array.isArray).flatMap(([endings, addresses]) => {
      const usable = texts(addresses).filter(parseWebUrl);
      const server = usable.find((each) => each.startsWith('https:')) ?? usable[0];
      return server ? texts(endings).map((ending) => [ending.toLowerCase(), server] as const) : [];
    }),
  );
}

/** Finds the RDAP server for a domain by its longest listed suffix. */
export function serverFor(name: string, servers: Servers): string | undefined {
  return name
    .split('.')
    .map((_label, index, labels) => servers.get(labels.slice(index).join('.')))
    .find(Boolean);
}

interface Registration {
  /** When the registration ends, or undefined if the registry gives no date. */
  end?: Instant;
  /** The status of a domain that is being deleted, whatever its date says. */
  lapse?: string;
}

/**
 * Looks up a domain's registration. A registry may extend a lapsed domain by itself, so the earlier of the
 * registry's and the registrar's dates counts.
 */
export async function registrationOf(
  name: string,
  server: string,
  home: Home,
  signal: AbortSignal,
): Promise<Registration> {
  const url = `${server.replace(/\/?$/, '/')}domain/${name}`;
  const unknown = new Problem(
    'not_registered',
    `its registry does not know ${name}`,
    'Check the spelling. If that is right, the domain may have lapsed.',
  );
  const { objectClassName, ldhName, events, status } = await getObject(home, url, signal, unknown);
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
    lapse: [status]
      .flat()
      .map(String)
      .find((each) => /^(redemption period|pending delete)$/i.test(each)),
  };
}
