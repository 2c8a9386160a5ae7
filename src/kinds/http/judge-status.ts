import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { cut } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { GONE, isBotChallenge, pauseAskedFor, refusal } from '../../services/web/refusal.js';
import { isSuccess, type HttpResponse } from '../../system/http.js';
import type { Answer } from '../kind.js';
import type { Config } from './fields.js';
import { leadsAway } from './lost-page.js';

/** The answer of a watcher that asks only for a status. `reached` is where the redirects ended. */
export function judgeStatus(
  { url: asked, status: awaited = 200 }: Config,
  response: HttpResponse,
  reached: URL,
  now: Instant,
): Answer<never> {
  const url = new URL(asked);
  const { status } = response;
  const facts = { seen: `${shownUrl(url)} answered ${status}`, data: { status, url: shownUrl(url) } };
  if (isBotChallenge(response)) throw refusal(response, url, now);
  // A site that sends its visitors to a login is up, but that says nothing about a page that is awaited.
  const place = status === awaited && isSuccess(status) ? leadsAway(url, reached) : undefined;
  const seen = `${shownUrl(url)} leads to ${place}, ${cut(shownUrl(reached), 300)}`;
  if (place === 'a login')
    throw new Problem(
      'wrong_page',
      seen,
      `Give a header that logs in under [http."${url.origin}"] in config.toml. If the login is what you wait for, watch that address.`,
    );
  if (place)
    return {
      yes: false,
      seen,
      maybes: [{ key: 'front page', seen, why: 'sites do that for a page that they do not have' }],
    };
  if (status === awaited) return { yes: true, ...facts };
  if (status === 404 || status === 410 || status >= 500)
    return {
      yes: false,
      ...facts,
      notBefore: pauseAskedFor(response, now),
      ...(status === 410 && { seen: `${facts.seen}: ${GONE}` }),
    };
  if (status >= 400) throw refusal(response, url, now);
  return { yes: false, ...facts };
}
