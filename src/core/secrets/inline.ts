// This file recognises the secrets that nobody has declared: in an address, a command line or watched text.

import { unescape } from 'node:querystring';
import { mapAddressSecrets, mapLoggedSecrets, mapNamedSecrets, type Replacer } from './addresses.js';
import { looksLikeToken } from './recognise.js';

export const HIDDEN = '[secret]';
/** Shorter values are not redacted, because they would match inside ordinary words. */
export const SHORTEST_HIDDEN = 4;

const NAME = String.raw`(?<![\w.-])(?!-*no-)[\w.-]*?(?:pass(?:word|wd|phrase)?|_pwd?|token|secret|(?:api|access|secret|private)[-_]?key)`;
/** A quote may be escaped for JSON, for HTML or for an address. */
const QUOTE = String.raw`(?:\\{0,7}["']|&quot;|&#(?:34|39|x27);|%2[27])`;
const QUOTED = String.raw`(?!\k<quote>).+?(?=(?<!\\)\k<quote>)`;
const BARE = String.raw`(?!b?${QUOTE}|</)[^\s&;-][^\s&;]*?(?=\\{0,7}["']|</|[\s&;]|$)`;
const VALUE = String.raw`(?:b?(?<quote>${QUOTE}))?(?<value>${QUOTED}|${BARE})`;
const valueAfter = (starts: string[], flags: string) => new RegExp(`(?:${starts.join('|')})${VALUE}`, flags);

/** The words of a command stand apart by spaces, or as the strings of a list. */
const NEXT_WORD = String.raw`(?: +|${QUOTE}, *)`;
/** Each of these patterns matches the text that comes before a secret in a command line. */
const CREDENTIAL = valueAfter(
  [
    String.raw`${NAME}=`,
    String.raw`(?=--?\w)${NAME}${NEXT_WORD}`,
    String.raw`(?<![\w-])(?:authorization: *(?:\w+ +)?|cookie: *|x-[\w-]{0,60}(?:key|token): *|private-token: *)`,
    String.raw`(?<=[\s"'])(?:-u|--user)(?:${NEXT_WORD}|=)?["']?(?:[^\s:"']+:|[^\s%"']+%)`,
  ],
  'gi',
);
/** These programs take a secret after a short option. The case counts, since `mysql -P` gives a port. */
const OPTION = valueAfter(
  [
    ['(?:mysql|mariadb)', String.raw`-p(?!${QUOTE}[,\]])`],
    [String.raw`(?:sshpass|(?:docker|podman)${NEXT_WORD}${QUOTE}?login)\b`, `-p${NEXT_WORD}?`],
    ['redis-cli', `-a${NEXT_WORD}`],
    ['ldap[a-z]', `-w${NEXT_WORD}?`],
    [String.raw`curl\b`, String.raw`(?:-b|--cookie)${NEXT_WORD}["']?[\w.-]+=`],
  ].map(([program = '', option = '']) => String.raw`\b${program}[^;|&\n]{0,300}?[ "']${option}`),
  'g',
);
/** Quoting a word such as `--password=two words` puts the quote before the name. */
const QUOTED_ASSIGNMENT = new RegExp(`(?<=\\s')(-+${NAME}=)([^']+)(?=')`, 'gi');
const ADDRESS = /\b[a-z][\w+.-]{0,30}:\/\/[^\s"']+/gi;

const PASSWORD = String.raw`(?:pass(?:word|wd|phrase)|_pass|_pwd?|(?:\bpass|authorization|cookie)(?=${QUOTE}?[:= ]{1,4}b?${QUOTE}))`;
const TOKEN = '(?:token|secret|(?:api|access|secret|private)[-_]?key)';
const NO_WORD = String.raw`(?!${QUOTE}?[a-z]{1,15}\b(?![-+/]))`;
/** Each of these patterns matches a way to get from a name to its value. */
const LINK = [
  String.raw`${QUOTE}?\]?[ \t]*(?::|=>?|%3[AD])[ \t]*`,
  String.raw`(?<=<[\w:.-]{1,60})>`,
  // A comma or a bar also parts the items of any list, so these links ask for a further sign of a pair.
  String.raw`(?<=\(${QUOTE}[\w.-]{1,60})${QUOTE}, *(?=${QUOTE})`,
  String.raw`${QUOTE}, *${QUOTE}value${QUOTE}: *`,
  String.raw`(?:(?<=_[a-z]{2,10}) \| | \| ${NO_WORD})`,
  // A page that is not compared has each cell on a line of its own.
  String.raw`(?<=_[a-z]{2,10})\n(?=\S{0,60}\d)(?=\S{1,200}(?:\n|$))`,
].join('|');
/** After a path or a verb, a colon starts an explanation, as in "/etc/passwd: Permission denied". */
const NO_SENTENCE = String.raw`(?!(?<=(?:/|\b(?:reset|change|update|read|check) )[a-z]{6,10}): [a-z]+ \w)`;
/** Each of these patterns matches the text that comes before a secret in a program's output or on a page. */
const LABELLED = valueAfter(
  [
    `${PASSWORD}${NO_SENTENCE}(?:${LINK})`,
    `${TOKEN}(?:${LINK})${NO_WORD}`,
    String.raw`(?:password|identified (?:with \w+ )?by) +(?=${QUOTE})`,
    String.raw`\bbearer +${NO_WORD}`,
    ';pwd=',
  ],
  'gi',
);
/** Go's database drivers write a login with no scheme before it. */
const BARE_LOGIN = /(?<![^\s"'])[^\s"':]*:(?<value>[^\s"']+)(?=@(?:tcp|unix)\()/g;
const PRIVATE_KEY =
  /BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-{4,5}\s?(?!-)(?=.{0,150}?[\w+/]{20})(?<value>.+?)(?=\s?-{4,5} ?END |$)/gs;
/** Many services start their tokens with a mark of their own. */
const MARKED_TOKEN =
  /\b(?:gh[opsru]_|github_pat_|glpat-|xox[abpr]-|[rs]k_live_|sk-|tk_|AKIA|eyJ)(?=[\w.-]{16})[\w.-]+/g;
/** In watched text, a count or a switch may have a name like a secret's, as in "pass=12" or "bypass=true". */
const NO_SECRET = /^(?:\d{1,3}|[^\w\u0080-\uffff]{1,2}|yes|no|true|false|null|none|undefined)[,.)}]?$/i;

const replacingValue =
  (replace: Replacer) =>
  (whole: string, ...match: unknown[]) => {
    const { value } = match.at(-1) as { value: string };
    return whole.slice(0, -value.length) + replace(value);
  };

/** Replaces the secrets in an address or a command line. */
function mapSecrets(text: string, replace: Replacer, mapAddress = mapAddressSecrets): string {
  // A variable such as "$TOKEN" only names a secret.
  const once = (secret: string) =>
    secret.startsWith(HIDDEN) || /^\$(?:[A-Za-z_]+$|[A-Z_{(])/.test(secret) ? secret : replace(secret);
  return text
    .replace(ADDRESS, (address) => mapAddress(address, once))
    .replace(QUOTED_ASSIGNMENT, (_whole, name: string, value: string) => name + once(value))
    .replace(CREDENTIAL, replacingValue(once))
    .replace(OPTION, replacingValue(once));
}

/** An address or a command line with its secrets hidden. */
export const masked = (text: string) => mapSecrets(text, () => HIDDEN);

/**
 * Watched text with its secrets hidden. With `keepsLinks`, a part of an address is not hidden for its look alone,
 * since the link to a commit or an order looks as random as a token does.
 */
export function maskedText(text: string, { keepsLinks = false } = {}): string {
  const hide = (value: string) => (NO_SECRET.test(value) || value.startsWith(HIDDEN) ? value : HIDDEN);
  return mapSecrets(
    text.replace(PRIVATE_KEY, replacingValue(hide)),
    hide,
    keepsLinks ? mapNamedSecrets : mapLoggedSecrets,
  )
    .replace(BARE_LOGIN, replacingValue(hide))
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
