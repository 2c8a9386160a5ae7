// RFC 9224 specifies the list of RDAP servers.
import { DAY } from '../core/duration.js';
import { Problem } from '../core/errors.js';
import { MAX_RESPONSE_BYTES } from '../core/limits.js';
import { isObject } from '../core/values.js';
import { readCacheValue } from '../system/cache-file.js';
import type { Home } from '../home/home.js';
import { makePrivateDirectory } from '../system/disk.js';
import { parseWebUrl } from '../system/http.js';
import { getObject, notRdap } from './rdap.js';

const IANA = 'https://data.iana.org/rdap/dns.json';
const KEPT_FOR = 7 * DAY;

/** The address of the RDAP server for each domain suffix. */
type Servers = Map<string, string>;

function serversIn(services: unknown[]): Servers {
  const texts = (list: unknown) => [list].flat().filter((each) => typeof each === 'string');
  return new Map(
    services.filter(Array.isArray).flatMap(([endings, addresses]) => {
      const usable = texts(addresses).filter(parseWebUrl);
      const server = usable.find((each) => each.startsWith('https:')) ?? usable[0];
      return server ? texts(endings).map((ending) => [ending.toLowerCase(), server] as const) : [];
    }),
  );
}

function keptList({ files, world }: Home, url: string) {
  const kept = readCacheValue(files.rdapServers, MAX_RESPONSE_BYTES);
  if (!isObject(kept) || kept.url !== url || !Array.isArray(kept.services)) return undefined;
  const isFresh = Math.abs(world.now() - Number(kept.fetchedAt)) < KEPT_FOR;
  return { servers: serversIn(kept.services), isFresh };
}

function keepList({ files, world }: Home, url: string, services: unknown[]): void {
  try {
    makePrivateDirectory(files.state);
    world.disk.replaceUnflushed(files.rdapServers, JSON.stringify({ url, fetchedAt: world.now(), services }));
  } catch {
    // Without the copy, the next check only has to fetch the list again.
  }
}

export async function rdapServers(home: Home, signal: AbortSignal): Promise<Servers> {
  const { rdap } = home.settings;
  if (!rdap) throw new Problem('config', '[rdap] has a fault in config.toml', 'Run: watchers doctor');
  const url = rdap.bootstrap_url ?? IANA;
  const kept = keptList(home, url);
  if (kept?.isFresh) return kept.servers;
  try {
    const { services } = await getObject(home, url, signal);
    if (!Array.isArray(services)) throw notRdap(url);
    keepList(home, url, services);
    return serversIn(services);
  } catch (error) {
    // Registries rarely move, so an old list is better than no check.
    if (kept) return kept.servers;
    throw error;
  }
}

/** Finds the RDAP server for a domain by its longest listed suffix. */
export function serverFor(name: string, servers: Servers): string | undefined {
  return name
    .split('.')
    .map((_label, index, labels) => servers.get(labels.slice(index).join('.')))
    .find(Boolean);
}
