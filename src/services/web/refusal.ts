import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import type { Instant } from '../../core/time.js';
import { retryAfter, type HttpResponse } from '../../system/http.js';

type Head = Pick<HttpResponse, 'status' | 'header'>;

export const GONE = 'the page is gone for good';

/** The headers by which Cloudflare, AWS, Vercel and DataDome mark the test that they put in a page's place. */
export function isBotChallenge(response: Head): boolean {
  const says = (name: string) => /challenge|captcha/i.test(response.header(name) ?? '');
  const isBlocked = response.status === 403 && response.header('x-datadome') !== undefined;
  return isBlocked || ['cf-mitigated', 'x-amzn-waf-action', 'x-vercel-mitigated'].some(says);
}

/** The time before which the server has asked not to be called again, a day from now at most. */
export function pauseAskedFor(response: Head, now: Instant): Instant | undefined {
  const asked = response.status === 429 || response.status === 503 ? retryAfter(response, now) : undefined;
  return asked && Math.min(asked, now + DAY);
}

function problemOf(response: Head, url: URL): Problem {
  const { status } = response;
  const detail = `${shownUrl(url)} answered ${status}`;
  if (isBotChallenge(response))
    return new Problem(
      'bot_challenge',
      `${detail} with a test that keeps programs out`,
      'Check it less often, or watch a feed or an API of that site. If the site is yours, let this machine through.',
    );
  if (status === 401 || status === 403)
    return new Problem(
      'forbidden',
      detail,
      `If it needs a login, give its header under [http."${url.origin}"] in config.toml.`,
    );
  if (status === 410)
    return new Problem('gone', `${detail}: ${GONE}`, 'Find its new address, or cancel the watcher.');
  if (status === 429)
    return new Problem('throttled', detail, 'Check it less often, with: watchers edit ID --every 1h');
  return new Problem(
    'http_status',
    detail,
    'Check the address. If the fault is theirs, the next sweep tries again.',
  );
}

/** The problem of an answer that brings no page. */
export function refusal(response: Head, url: URL, now: Instant): Problem {
  return Object.assign(problemOf(response, url), { retryAt: pauseAskedFor(response, now) });
}
