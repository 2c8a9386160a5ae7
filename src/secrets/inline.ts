// A watcher's own address or command may hold a secret that the config does not declare.

import { unescape } from 'node:querystring';
import { commandText } from '../core/command-line.js';
import type { JsonObject } from '../core/values.js';
import { mapAddressSecrets, type Replacer } from './addresses.js';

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

/** Replaces the secrets in an address or a command line. */
function mapSecrets(text: string, replace: Replacer): string {
  // A variable such as "$TOKEN" only names a secret.
  const once = (secret: string) => (secret === HIDDEN || /^\$[\w{(]/.test(secret) ? secret : replace(secret));
  return text
    .replace(ADDRESS, (address) => mapAddressSecrets(address, once))
    .replace(QUOTED_ASSIGNMENT, (_whole, name: string, value: string) => name + once(value))
    .replace(CREDENTIAL, (...match: unknown[]) => {
      const { start = '', quote = '', quoted, bare = '' } = match.at(-1) as Partial<Record<string, string>>;
      return start + quote + once(quoted ?? bare) + quote;
    });
}

/** An address or a command line with its secrets hidden. */
export const masked = (text: string) => mapSecrets(text, () => HIDDEN);

/** Lists the secrets of an address or a command line, as typed and as a server or a program may repeat them. */
export function secretsIn(text: string): string[] {
  const found: string[] = [];
  mapSecrets(text, (secret) => {
    found.push(secret, unescape(secret));
    return HIDDEN;
  });
  return found;
}

/** A config's value with its secrets hidden. A command that holds a secret becomes one line. */
export function maskedValue(key: string, value: unknown): unknown {
  if (key !== 'url' && key !== 'command') return value;
  const text = Array.isArray(value) ? commandText(value.map(String)) : value;
  return typeof text === 'string' && masked(text) !== text ? masked(text) : value;
}

export function maskedConfig(config: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [key, maskedValue(key, value)]));
}
