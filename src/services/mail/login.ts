import { Problem } from '../../core/errors.js';
import type { Values } from '../../core/fields.js';
import { MAX_SETTINGS_BYTES } from '../../core/limits.js';
import { readText } from '../../system/read-text.js';
import type { Home } from '../../store/home.js';
import type { serverFields } from '../../store/config-fields.js';

type Server = Values<typeof serverFields>;
type Security = NonNullable<Server['security']>;

/**
 * Works out how to reach an IMAP or SMTP server. The port and `security` each default from the other, but `security`
 * never defaults to "none".
 */
export function transportOf(home: Home, server: Server, usualPorts: Record<Security, number>) {
  const security =
    server.security ?? ((server.port ?? usualPorts.tls) === usualPorts.tls ? 'tls' : 'starttls');
  const ca = server.ca_file && readText(home.resolve(server.ca_file), MAX_SETTINGS_BYTES);
  if (server.ca_file && !ca)
    throw new Problem('tls', `ca_file ${server.ca_file} is missing or empty`, 'Correct it in config.toml.');
  return { security, port: server.port ?? usualPorts[security], tls: { ca, rejectUnauthorized: true } };
}

export async function credentialsOf(
  { secrets }: Home,
  server: Server,
  table: string,
): Promise<{ pass?: string; accessToken?: string }> {
  if (server.oauth_token)
    return { accessToken: await secrets.reveal(server.oauth_token, `${table}.oauth_token`) };
  return server.password ? { pass: await secrets.reveal(server.password, `${table}.password`) } : {};
}
