// Node trusts only its own list of authorities, whereas curl and browsers also trust those that a company installed.
import fs from 'node:fs';
import path from 'node:path';
import tls from 'node:tls';
import type { Environment } from './environment.js';

/** Debian, Red Hat, SUSE, and macOS or BSD keep the system's store in these files. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export interface Trust {
  /** Each authority's certificate is in PEM format. */
  authorities: string[];
  secureContext: tls.SecureContext;
}

/** A store that is missing or unreadable adds no authority, as in OpenSSL, and the other stores still count. */
function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export const certificatesIn = (text: string): string[] => text.match(PEM) ?? [];

function storedAuthorities(env: Environment): string[] {
  const inDirectories = (env.SSL_CERT_DIR?.split(':') ?? []).flatMap((directory) =>
    orNothing(() => fs.readdirSync(directory).map((name) => path.join(directory, name))),
  );
  const bundle = SYSTEM_BUNDLES.find((file) => fs.existsSync(file));
  const files = [bundle, env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS, ...inDirectories];
  return [...new Set(files)].flatMap((file) =>
    orNothing(() =>
      file && fs.statSync(file).isFile() ? certificatesIn(fs.readFileSync(file, 'latin1')) : [],
    ),
  );
}

/** Only Node 22.15 and later can read the macOS keychain. */
function keychainAuthorities(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  return process.platform === 'darwin' ? orNothing(() => getCACertificates?.('system') ?? []) : [];
}

/** Trusts only the given authorities. An intermediate one is enough without its root, as it is for curl. */
export function trustOnly(given: readonly string[]): Trust {
  // The stores mostly repeat each other, and parsing a certificate is the slow part.
  const authorities = [...new Map(given.map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
  return {
    authorities,
    secureContext: tls.createSecureContext({ ca: authorities, allowPartialTrustChain: true }),
  };
}

let usual: (Trust & { source: string }) | undefined;

/**
 * Trusts Node's authorities and this machine's. The stores are read when TLS is first needed, and again only if `source`,
 * which names them, has changed.
 */
export function usualTrust(env: Environment): Trust & { source: string } {
  const source = [env.SSL_CERT_FILE, env.SSL_CERT_DIR, env.NODE_EXTRA_CA_CERTS].join('\n');
  if (usual?.source !== source)
    usual = {
      source,
      ...trustOnly([...tls.rootCertificates, ...storedAuthorities(env), ...keychainAuthorities()]),
    };
  return usual;
}
