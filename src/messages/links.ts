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

/** Makes a link safe to show: without a login, and without a query or a path that `redact` would change. */
export function linkTo(text: unknown, redact: (text: string) => string): string | undefined {
  const url = typeof text === 'string' && text.length <= 2000 ? parseWebUrl(text) : undefined;
  if (!url) return undefined;
  const page = url.origin + url.pathname;
  return [page + url.search + url.hash, page].find((link) => redact(link) === link);
}
