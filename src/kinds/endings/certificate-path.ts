import { X509Certificate } from 'node:crypto';
import type { Trust } from '../../system/authorities.js';

export const endOf = ({ validTo }: X509Certificate) => Date.parse(validTo);

const parsedAuthorities = new WeakMap<Trust, X509Certificate[]>();

function authoritiesOf(trust: Trust): X509Certificate[] {
  const parsed =
    parsedAuthorities.get(trust) ??
    trust.authorities.flatMap((pem) => {
      try {
        return new X509Certificate(pem);
      } catch {
        // The handshake ignores a damaged certificate in a store too.
        return [];
      }
    });
  parsedAuthorities.set(trust, parsed);
  return parsed;
}

function longestLivedIssuer(certificate: X509Certificate, candidates: readonly X509Certificate[]) {
  return candidates
    .filter((each) => certificate.checkIssued(each) && certificate.verify(each.publicKey))
    .sort((a, b) => endOf(b) - endOf(a))[0];
}

/**
 * Builds the path from a server's certificate to a trusted authority, as clients do. They stop at the first authority
 * that they trust, so anything else that the server sent, such as a cross-signed copy of the root, does not matter.
 */
export function pathToAuthority(
  leaf: X509Certificate,
  sent: X509Certificate[],
  trust: Trust,
): X509Certificate[] {
  const authority = longestLivedIssuer(leaf, authoritiesOf(trust));
  if (authority) return [leaf, authority];
  const others = sent.filter((each) => each !== leaf);
  const issuer = longestLivedIssuer(leaf, others);
  return [leaf, ...(issuer ? pathToAuthority(issuer, others, trust) : [])];
}
