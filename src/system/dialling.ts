import dns from 'node:dns';
import type { LookupFunction } from 'node:net';

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/**
 * Resolves "localhost" to both loopback addresses. A server may listen on only one, while the hosts file
 * names only the other.
 */
const lookup: LookupFunction = (host, options, done) => {
  if (host.toLowerCase() === 'localhost') process.nextTick(done, null, LOOPBACK);
  else dns.lookup(host, options, done);
};

/**
 * Options for a socket that tries each of a host's addresses. Node's default of 250 ms for each is too short
 * for a distant server.
 */
export const DIALLING = { lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2000 };
