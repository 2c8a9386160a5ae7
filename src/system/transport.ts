import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';
import { messageOf } from '../core/errors.js';
import { MAX_HEADER_BYTES } from '../core/limits.js';
import { usualTrust, type Trust } from './authorities.js';
import { DIALLING } from './dialling.js';
import { MOST_PER_ORIGIN, type HttpRequest } from './http.js';
import { NetworkFailure, networkFailure, rootCause } from './network-failure.js';
import { proxyFor } from './proxies.js';

/** Sends one request as it is given. The caller sets all deadlines except the timeout on connecting. */
export type Transport = (request: HttpRequest) => Promise<Dispatcher.ResponseData>;

function openDispatcher(proxy: string | undefined, keepsConnections: boolean, trust?: Trust): Dispatcher {
  const tls = { secureContext: trust?.secureContext };
  const options: Agent.Options = {
    connect: { ...DIALLING, ...tls },
    // Without a cap, a request that directly follows another opens a new connection, because the old one is
    // freed a moment too late.
    connections: MOST_PER_ORIGIN,
    pipelining: keepsConnections ? 1 : 0,
    // As an option of the agent, `maxHeaderSize` would not reach the pool that forwards plain HTTP to a proxy.
    factory: (origin, given) =>
      new Pool(origin, { ...(given as Pool.Options), maxHeaderSize: MAX_HEADER_BYTES }),
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  if (proxy === undefined) return new Agent(options);
  try {
    // Plain HTTP is forwarded, as curl does, because most proxies tunnel only to port 443.
    return new ProxyAgent({ ...options, uri: proxy, proxyTunnel: false, requestTls: tls, proxyTls: tls });
  } catch {
    throw new NetworkFailure('proxy', 'the service', 'the proxy variable is not an http or https URL');
  }
}

/** Whether the error came from the proxy. Such an error says nothing about the service behind the proxy. */
function isProxyProblem(error: unknown, url: URL): boolean {
  const { port, hostname } = rootCause(error) as { port?: number; hostname?: string };
  const ownPort = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return (
    (port !== undefined && port !== ownPort) ||
    (hostname !== undefined && hostname !== url.hostname) ||
    messageOf(error).startsWith('Proxy')
  );
}

/** Whether a proxy that forwards plain HTTP made this answer itself. It marks one that it only passes on with `Via`. */
function isFromProxy({ statusCode, headers }: Dispatcher.ResponseData): boolean {
  const isMarked = headers['x-squid-error'] !== undefined || /error=/.test(String(headers['proxy-status']));
  return (
    statusCode === 407 || isMarked || ([502, 503, 504].includes(statusCode) && headers.via === undefined)
  );
}

export function openTransport(): Transport {
  const dispatchers = new Map<string, Dispatcher>();
  const answeredBy = new Set<string>();
  return async ({ url, method = 'GET', headers, body, signal, env = process.env }) => {
    const proxy = proxyFor(url, env);
    // A POST gets a new connection. If the server had just closed a reused one, we could not tell whether the
    // message arrived.
    const isGet = method === 'GET';
    const usesTls = url.protocol === 'https:' || proxy?.startsWith('https:');
    const trust = usesTls ? usualTrust(env) : undefined;
    const key = `${method} ${proxy} ${url.protocol} ${trust?.source}`;
    const dispatcher = dispatchers.get(key) ?? openDispatcher(proxy, isGet, trust);
    dispatchers.set(key, dispatcher);
    const send = () =>
      dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers,
        body,
        signal,
      });
    const mayBeStale = isGet && answeredBy.has(url.origin);
    try {
      // A GET is retried once if a reused connection was closed, since that says nothing about the page.
      const response = await send().catch((error: unknown) =>
        mayBeStale && networkFailure(error, url.host, signal).reason === 'dropped'
          ? send()
          : Promise.reject(error as Error),
      );
      answeredBy.add(url.origin);
      if (proxy && isGet && url.protocol === 'http:' && isFromProxy(response)) {
        response.body.on('error', () => {}).destroy();
        throw new NetworkFailure('proxy', url.host, `the proxy answered ${response.statusCode}`);
      }
      return response;
    } catch (error) {
      throw proxy && isProxyProblem(error, url) ? new NetworkFailure('proxy', url.host) : error;
    }
  };
}
