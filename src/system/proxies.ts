// This file chooses the proxy for a request. The environment variables mean what they mean to curl.
import { BlockList, isIP } from 'node:net';
import type { Environment } from './environment.js';

const variable = (env: Environment, name: string) => env[name] || env[name.toUpperCase()] || undefined;

function isInRange(address: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  const version = isIP(address);
  const prefix = Number(bits ?? (version === 4 ? 32 : 128));
  if (
    isIP(network) !== version ||
    !Number.isInteger(prefix) ||
    prefix < 0 ||
    prefix > (version === 4 ? 32 : 128)
  )
    return false;
  const list = new BlockList();
  const family = version === 4 ? 'ipv4' : 'ipv6';
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

/**
 * Whether an item of `no_proxy` covers a URL. An item is "*", a domain with its subdomains, an address or a
 * range, and may end in a port.
 */
function exempts(item: string, url: URL): boolean {
  const [, name = item, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(item) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const [host = '', pattern = ''] = [url.hostname, name].map((each) =>
    each.replace(/^\[|\]$|^\*?\.|\.$/g, ''),
  );
  if (pattern === '*') return true;
  return isIP(host) ? isInRange(host, pattern) : host === pattern || host.endsWith(`.${pattern}`);
}

/** The proxy's address, or undefined for a direct connection. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const proxy = variable(env, url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exempt =
    variable(env, 'no_proxy')
      ?.toLowerCase()
      .split(/[\s,]+/) ?? [];
  if (!proxy || exempt.some((item) => item !== '' && exempts(item, url))) return undefined;
  return /^\w+:\/\//.test(proxy) ? proxy : `http://${proxy}`;
}
