import { unescape } from 'node:querystring';
import { isSecretName, looksLikeToken } from './recognise.js';

/** Gives the text to put in a secret's place. */
export type Replacer = (secret: string) => string;

const SHORTEST_PATH_TOKEN = 16;
const SHORTEST_QUERY_TOKEN = 12;
const PARTS = /^([a-z][\w+.-]*:\/\/)(?:([^/?#]*|[^/?#:@[]*:(?!\d+[/?#])[^@]*)@)?([^/?#]*)([^?#]*)(.*)$/is;

/** Replaces the tokens in a path. A file's extension stays, since "….rss" still says what is watched. */
export function mapPathTokens(path: string, replace: Replacer): string {
  return path.replace(/[^/]+/g, (segment) => {
    const [, stem = '', extension = ''] = /^(.*?)(\.[a-z]{2,4})?$/s.exec(segment) ?? [];
    return looksLikeToken(unescape(stem), SHORTEST_PATH_TOKEN) ? replace(stem) + extension : segment;
  });
}

function mapQuery(
  query: string,
  isSecret: (name: string, value: string) => boolean,
  replace: Replacer,
): string {
  return query.replace(
    /(?<=[?#&])(?:([^=&#]*)=)?([^&#]+)/g,
    (whole, name: string | undefined, value: string) =>
      isSecret(name ?? '', unescape(value)) ? whole.slice(0, -value.length) + replace(value) : whole,
  );
}

/** Replaces the password of a login. A login with no password is usually a token. */
function mapLogin(login: string, replace: Replacer): string {
  const [, user = '', password] = /^([^:]*)(?::(.*))?$/s.exec(login) ?? [];
  const shownUser = looksLikeToken(user, SHORTEST_QUERY_TOKEN) ? replace(user) : user;
  return password ? `${shownUser}:${replace(password)}@` : `${shownUser}${password === '' ? ':' : ''}@`;
}

function mapAddress(
  address: string,
  replace: Replacer,
  mapRest: (path: string, query: string) => string,
): string {
  const [, scheme, login, host = '', path = '', query = ''] = PARTS.exec(address) ?? [];
  if (scheme === undefined) return address;
  return scheme + (login === undefined ? '' : mapLogin(login, replace)) + host + mapRest(path, query);
}

/** Replaces the secrets of an address as it was typed: its password, and the tokens in its path and query. */
export function mapAddressSecrets(address: string, replace: Replacer, replaceInPath = replace): string {
  const isSecret = (name: string, value: string) =>
    isSecretName(name) || looksLikeToken(value, SHORTEST_QUERY_TOKEN);
  return mapAddress(
    address,
    replace,
    (path, query) => mapPathTokens(path, replaceInPath) + mapQuery(query, isSecret, replace),
  );
}

const UUID_ALONE = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const HOOK_OR_PING = /hook|\b(?:ping|push|heartbeat|healthcheck)/i;

/** Replaces the secrets of a logged address. A UUID in the path names a record, unless the address is a hook or a ping. */
export function mapLoggedSecrets(address: string, replace: Replacer): string {
  if (HOOK_OR_PING.test(address)) return mapAddressSecrets(address, replace);
  return mapAddressSecrets(address, replace, (token) => (UUID_ALONE.test(token) ? token : replace(token)));
}

/** Replaces an address's password, and the tokens that its query calls by a secret's name. */
export function mapNamedSecrets(address: string, replace: Replacer): string {
  const isSecret = (name: string, value: string) => isSecretName(name) && looksLikeToken(value, 0);
  return mapAddress(address, replace, (path, query) => path + mapQuery(query, isSecret, replace));
}

/** An address without its login, its query, and the parts of its path that look like tokens. */
export function shownUrl(url: URL): string {
  return url.origin + mapPathTokens(url.pathname, () => '…') + (url.search ? '?…' : '');
}
