import { Parser } from 'htmlparser2';

const LONGEST_WAIT_SECONDS = 10;

/**
 * Finds the address to which a `meta` refresh soon sends a browser. A refresh inside `noscript` is ignored,
 * as a browser would ignore it.
 */
export function forwardingOf(markup: string): string | undefined {
  if (!/http-equiv\s*=\s*["']?refresh/i.test(markup)) return undefined;
  let target: string | undefined;
  let noscripts = 0;
  new Parser({
    onopentag(name, { 'http-equiv': header, content = '' }) {
      if (name === 'noscript') noscripts++;
      if (name !== 'meta' || noscripts > 0 || header?.toLowerCase() !== 'refresh') return;
      const [, wait, address] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?["']?([^"']*)/i.exec(content) ?? [];
      if (address && Number(wait) <= LONGEST_WAIT_SECONDS) target ??= address;
    },
    onclosetag(name) {
      if (name === 'noscript') noscripts--;
    },
  }).end(markup);
  return target;
}
