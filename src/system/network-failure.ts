import { codeOf, messageOf, Problem } from '../core/errors.js';

const REASONS = {
  refused: ['refused the connection', 'Check the host and port, and that the service is running.'],
  unknown_host: ['is not a known host name', 'Check the spelling of the host, and the network.'],
  unreachable: ['could not be reached', 'Check the host and port, and the network.'],
  silent: ['did not answer in time', 'Check the service and the network, or allow it more time.'],
  dropped: ['closed the connection', 'Check the service; the next sweep tries again.'],
  offline: [
    'cannot be reached: this machine has no network or no resolver',
    "Check this machine's network connection.",
  ],
  tls: [
    'failed the TLS check',
    "Check the server's certificate and the host name. If its authority is private, or it does not send its intermediate certificate, save that certificate as a PEM file, and name the file as authorities under [network] in config.toml.",
  ],
  proxy: [
    'cannot be reached through the proxy',
    'Check [network] in config.toml, or http_proxy, https_proxy and no_proxy.',
  ],
  protocol: ['gave an answer that is not understood', 'Check the address and port.'],
} as const;
export type NetworkReason = keyof typeof REASONS;

const BY_CODE: [RegExp, NetworkReason][] = [
  [/^ECONNREFUSED$/, 'refused'],
  [/^(ENOTFOUND|ENODATA)$/, 'unknown_host'],
  [/^(EHOSTUNREACH|EHOSTDOWN|UND_ERR_CONNECT_TIMEOUT)$/, 'unreachable'],
  [/^(ENETUNREACH|ENETDOWN|EAI_AGAIN|EAI_FAIL|EADDRNOTAVAIL|ESERVFAIL)$/, 'offline'],
  [/CERT|_SSL_|TLS|SIGNATURE|^EPROTO$/, 'tls'],
  [/TIME(D_?)?OUT|^ABORT_ERR$/i, 'silent'],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|NoConnection|ClosedAfterConnect\w*|EConnectionClosed)$/, 'dropped'],
];

/** A connection that gave no usable answer. */
export class NetworkFailure extends Problem {
  constructor(
    readonly reason: NetworkReason,
    host: string,
    code?: string,
  ) {
    const [what, fix] = REASONS[reason];
    // A network outage shows up as different errors over time. They share one category, so that the user gets
    // one notice.
    const category = reason === 'tls' || reason === 'proxy' || reason === 'protocol' ? reason : 'network';
    super(category, `${host} ${what}${code ? ` (${code})` : ''}`, fix);
  }

  /** Whether the failure came before any of the request could have reached the server. */
  get beforeSending(): boolean {
    return !['silent', 'dropped', 'protocol'].includes(this.reason);
  }
}

const reasonFor = (error: unknown) =>
  BY_CODE.find(([codes]) => codes.test(codeOf(error) ?? ''))?.[1] ?? 'protocol';

/**
 * Finds the system error behind a library's error. If several addresses were tried, the most informative
 * error wins.
 */
export function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) {
    const errors = error.errors as unknown[];
    return (
      errors.find((each) => codeOf(each) === 'ECONNREFUSED') ??
      errors.find((each) => codeOf(each) === 'ETIMEDOUT') ??
      // One unreachable address does not mean that the machine is offline: it may only lack IPv6.
      errors.find((each) => reasonFor(each) !== 'offline') ??
      errors[0]
    );
  }
  return error instanceof Error && codeOf(error.cause) ? rootCause(error.cause) : error;
}

export function networkFailure(error: unknown, host: string, signal?: AbortSignal): NetworkFailure {
  if (signal?.aborted) return new NetworkFailure('silent', host);
  const cause = rootCause(error);
  return new NetworkFailure(reasonFor(cause), host, codeOf(cause) ?? messageOf(cause));
}
