// The token is the first part of every path, and never a cookie: a browser sends a cookie to every port of 127.0.0.1.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';

/**
 * The accepted Host headers. Any port is allowed, since a tunnel may have its own. Another name is refused,
 * since a site could have pointed that name at 127.0.0.1.
 */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  // With no-referrer, a browser would give our own forms the origin "null".
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
  'X-Content-Type-Options': 'nosniff',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
};

export const hashOf = (text: string) => createHash('sha256').update(text).digest();

function whyRefused({ req }: Context, token: string): string | undefined {
  const host = req.header('host') ?? '';
  if (!OWN_HOST.test(host)) return 'This page answers only as 127.0.0.1 or localhost.';
  if (!timingSafeEqual(hashOf(req.path.split('/')[1] ?? ''), hashOf(token)))
    return 'Open the whole address that `watchers serve` printed. It is another at each start.';
  if (req.method === 'GET' || req.method === 'HEAD') return undefined;
  const own = `http://${host}`;
  const isOwn =
    (req.header('origin') ?? own) === own &&
    (req.header('sec-fetch-site') ?? 'same-origin') === 'same-origin';
  return isOwn ? undefined : 'This form came from another site, so nothing was done.';
}

export function guard(token: string): MiddlewareHandler {
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const refusal = whyRefused(context, token);
    return refusal === undefined ? next() : context.text(`${refusal}\n`, 403);
  };
}
