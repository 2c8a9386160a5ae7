import { shownUrl } from '../secrets/addresses.js';
import { isSecretName } from '../secrets/names.js';
import { parseWebUrl } from '../system/http.js';

const LINK = /(https?:\/\/[^\s<>"`\\«»“”]+)/i;

/**
 * Whether a link's login and host start with ordinary characters. The URL standard allows punctuation there
 * that no service takes for part of a link.
 */
function startsPlainly(link: string): boolean {
  return /^https?:\/\/(?:[\w.:%-]+@)?(?:[\p{L}\d]|\[[\da-f:]+\])/iu.test(link);
}

/** Rewrites a text for a service, except for its links, which any added character would break. */
export function aroundLinks(
  text: string,
  rewrite: (words: string) => string,
  keep: (link: string, next: string) => string | undefined,
): string {
  const parts = text.split(LINK);
  const piece = (part: string, index: number) =>
    (index % 2 === 1 && startsPlainly(part) && parseWebUrl(part)
      ? keep(part, parts[index + 1]?.[0] ?? '')
      : undefined) ?? rewrite(part);
  return parts.map(piece).join('');
}

/** Makes a URL safe to show, by removing its login and any secret query. Returns undefined if the path is secret. */
export function linkTo(text: unknown, redact = (plain: string) => plain): string | undefined {
  const url = typeof text === 'string' && text.length <= 2000 ? parseWebUrl(text) : undefined;
  if (!url) return undefined;
  const page = url.origin + url.pathname;
  if (shownUrl(new URL(page)) !== page || redact(page) !== page) return undefined;
  const rest = url.search + url.hash;
  const names = [
    ...url.searchParams.keys(),
    ...new URLSearchParams(url.hash.includes('=') ? url.hash.slice(1) : '').keys(),
  ];
  return names.some(isSecretName) || redact(rest) !== rest ? page : page + rest;
}
