// This file recognises the secrets that nobody has declared: in an address, a command line or watched text.

import { unescape } from 'node:querystring';
import { mapAddressSecrets, mapNamedSecrets, type Replacer } from './addresses.js';
import { looksLikeToken } from './recognise.js';

export const HIDDEN = '[secret]';
/** Shorter values are not redacted, because they would match inside ordinary words. */
export const SHORTEST_HIDDEN = 4;

const NAME = String.raw`(?<![\w-])(?!-*no-)[\w.-]{0,60}?(?:pass(?:word|wd|phrase)?|_pwd|token|secret|(?:api|access|secret|private)[-_]?key)`;
const VALUE = String.raw`(?<quote>["'])(?<quoted>(?:(?!\k<quote>).)+)\k<quote>|(?<bare>[^\s"'&;-][^\s"'&;]*)`;
/** Each of these patterns matches the text that comes before a secret in a command line. */
const INTRODUCTIONS = [
  String.raw`${NAME}=`,
  String.raw`(?=--?\w)${NAME} +`,
  String.raw`(?<![\w-])(?:authorization: *(?:\w+ +)?|cookie: *|x-[\w-]*(?:key|token): *|private-token: *)`,
  String.raw`(?<=\s)(?:-u|--user)[ =]*["']?[^\s:"']+:`,
  String.raw`(?<=\s)(?:-U|--user)[ =]*["']?[^\s%"']+%`,
  String.raw`\b(?:ldap\w+\b[^;|&]{0,300}? -w *|curl\b[^;|&]{0,300}? (?:-b|--cookie) +["']?[\w.-]+=)`,
  String.raw`\b(?:mysql|mariadb)[\w-]*\b[^;|&]{0,300}? -p`,
  String.raw`\b(?:sshpass +-p *|redis-cli\b[^;|&]{0,300}? -a +)`,
];
const CREDENTIAL = new RegExp(`(?<start>${INTRODUCTIONS.join('|')})(?:${VALUE})`, 'gi');
/** Quoting a word such as `--password=two words` puts the quote before the name. */
const QUOTED_ASSIGNMENT = new RegExp(`(?<=\\s')(-+${NAME}=)([^']+)(?=')`, 'gi');
const ADDRESS = /\b[a-z][\w+.-]{0,30}:\/\/[^\s"']+/gi;

/** Each of these patterns matches the text that comes before a secret in a log, in JSON or in YAML. */
const LABELS = [
  String.raw`pass(?:word|wd|phrase)(?:\\?["'])?[ \t]*(?::|=>?)[ \t]*`,
  String.raw`(?:token|secret|(?:api|access|secret|private)[-_]?key)(?:\\?["'])?[ \t]*(?::|=>?)[ \t]*(?!["']?[a-z]{1,15}\b(?![-+/]))`,
  String.raw`\bbearer +(?![a-z]{1,15}\b(?![-+/]))`,
  String.raw`;pwd=`,
];
const LABELLED = new RegExp(`(?<start>${LABELS.join('|')})(?:${VALUE})`, 'gi');
/** Many services start their tokens with a mark of their own. */
const MARKED_TOKEN =
  /\b(?:gh[opsru]_|github_pat_|glpat-|xox[abpr]-|[rs]k_live_|sk-|tk_|AKIA|eyJ)[\w.-]{16,}/g;
/** In watched text, a count or a switch may have a name like a secret's, as in "pass=12" or "bypass=true". */
const NO_SECRET = /^(?:\d{1,3}|true|false|null|none|undefined)[,.)}]?$/i;

const replacingValue =
  (replace: Replacer) =>
  (...match: unknown[]) => {
    const { start = '', quote = '', quoted, bare = '' } = match.at(-1) as Partial<Record<string, string>>;
    return start + quote + replace(quoted ?? bare) + quote;
  };

/** Replaces the secrets in an address or a command line. */
function mapSecrets(text: string, replace: Replacer, mapAddress = mapAddressSecrets): string {
  // A variable such as "$TOKEN" only names a secret.
  const once = (secret: string) =>
    secret.startsWith(HIDDEN) || /^\$(?:[A-Za-z_]+$|[A-Z_{(])/.test(secret) ? secret : replace(secret);
  return text
    .replace(ADDRESS, (address) => mapAddress(address, once))
    .replace(QUOTED_ASSIGNMENT, (_whole, name: string, value: string) => name + once(value))
    .replace(CREDENTIAL, replacingValue(once));
}

/** An address or a command line with its secrets hidden. */
export const masked = (text: string) => mapSecrets(text, () => HIDDEN);

/**
 * Watched text with its secrets hidden. With `keepsLinks`, a part of an address is not hidden for its look alone,
 * since the link to a commit or an order looks as random as a token does.
 */
export function maskedText(text: string, { keepsLinks = false } = {}): string {
  const hide = (value: string) => (NO_SECRET.test(value) || value.startsWith(HIDDEN) ? value : HIDDEN);
  return mapSecrets(text, hide, keepsLinks ? mapNamedSecrets : mapAddressSecrets)
    .replace(LABELLED, replacingValue(hide))
    .replace(MARKED_TOKEN, (token) => (looksLikeToken(token, 0) ? HIDDEN : token));
}

/** Lists the secrets of an address or a command line, as typed and as a server or a program may repeat them. */
export function secretsIn(text: string): string[] {
  const found: string[] = [];
  mapSecrets(text, (secret) => {
    found.push(secret, unescape(secret));
    return HIDDEN;
  });
  return found;
}
