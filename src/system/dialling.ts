import dns from 'node:dns';
import type { LookupFunction } from 'node:net';

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/** A server on "localhost" may listen on only one of the two addresses, and the hosts file may name only the other. */
const lookup: LookupFunction = (host, options, done) => {
  if (host.toLowerCase() === 'localhost') process.nextTick(done, null, LOOPBACK);
  else dns.lookup(host, options, done);
};

/** Options for a socket that tries each of a host's addresses. Node's own 250 ms for each is less than a far server needs. */
export const DIALLING = { lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2000 };
