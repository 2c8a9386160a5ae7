import { Problem } from '../../core/errors.js';
import type { Values } from '../../core/fields.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import { certificatesIn, trustOnly, usualTrust } from '../../system/authorities.js';
import { readText } from '../../system/read-text.js';
import type { Home } from '../../home/home.js';
import type { serverFields } from '../../home/config-fields.js';

type Server = Values<typeof serverFields>;
type Security = NonNullable<Server['security']>;

function trustOf(home: Home, { ca_file: file }: Server) {
  if (!file) return usualTrust(home.env);
  const authorities = certificatesIn(readText(home.resolve(file), MAX_SETTINGS_BYTES) ?? '');
  if (authorities.length > 0) return trustOnly(authorities);
  throw new Problem(
    'tls',
    `ca_file ${file} is missing or empty`,
    'Give a file in PEM format, in config.toml.',
  );
}

/**
 * Works out how to reach an IMAP or SMTP server. The port and `security` each default from the other, but `security`
 * never defaults to "none".
 */
export function transportOf(home: Home, server: Server, usualPorts: Record<Security, number>) {
  const security =
    server.security ?? ((server.port ?? usualPorts.tls) === usualPorts.tls ? 'tls' : 'starttls');
  const secureContext = security === 'none' ? undefined : trustOf(home, server).secureContext;
  return {
    security,
    port: server.port ?? usualPorts[security],
    tls: { secureContext, rejectUnauthorized: true },
  };
}

export async function credentialsOf(
  home: Home,
  server: Server & { user?: string },
  table: string,
): Promise<{ pass?: string; accessToken?: string }> {
  const { secrets } = home;
  const { oauth, user = '' } = server;
  if (oauth)
    return {
      accessToken: await (await import('../oauth/tokens.js')).accessTokenOf(home, { table, user, oauth }),
    };
  if (server.oauth_token)
    return { accessToken: await secrets.reveal(server.oauth_token, `${table}.oauth_token`) };
  return server.password ? { pass: await secrets.reveal(server.password, `${table}.password`) } : {};
}
