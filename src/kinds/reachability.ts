import os from 'node:os';
import { NetworkFailure } from '../system/network-failure.js';
import type { Answer } from './kind.js';

const isLoopback = (host: string) => /^(localhost|127\.[\d.]+|\[?::1\]?)$|\.localhost$/i.test(host);

function hasNetwork(): boolean {
  const addresses = Object.values(os.networkInterfaces()).flatMap((each) => each ?? []);
  return addresses.some(({ internal, address }) => !internal && !/^(fe80:|169\.254\.)/i.test(address));
}

/**
 * Takes a failed connection to mean that the service is down. Throws if this machine has no network, since
 * nothing is then known about the service.
 */
export function answerToNetworkFailure(
  error: unknown,
  host: string,
  down: boolean | undefined,
): Answer<never> {
  if (!(error instanceof NetworkFailure) || error.category !== 'network' || error.reason === 'offline')
    throw error;
  if (error.reason !== 'refused' && !isLoopback(host) && !hasNetwork())
    throw new NetworkFailure('offline', host);
  return { yes: Boolean(down), seen: error.message };
}
