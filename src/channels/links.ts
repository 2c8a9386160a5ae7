import { parseWebUrl } from '../system/http.js';

const LINK = /(https?:\/\/[^\s<>"`\\«»“”]+)/i;

/** The URL standard allows marks in a host or a login that no service takes for part of a link. */
function startsPlainly(link: string): boolean {
  return /^https?:\/\/(?:[\w.:%-]+@)?(?:[\p{L}\d]|\[[\da-f:]+\])/iu.test(link);
}

/** Rewrites a text for a service, but for its links: any mark that is added to one would break it. */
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
