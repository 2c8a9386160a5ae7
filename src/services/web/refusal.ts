import { DAY } from '../../core/duration.js';
import { Problem } from '../../core/errors.js';
import { shownUrl } from '../../secrets/addresses.js';
import { retryAfter, type HttpResponse } from '../../system/http.js';

/** Makes the `Problem` for an HTTP status that brings no page. */
export function refusal(response: Pick<HttpResponse, 'status' | 'header'>, url: URL, now: number): Problem {
  const { status } = response;
  const detail = `${shownUrl(url)} answered ${status}`;
  if (status === 401 || status === 403)
    return new Problem(
      'forbidden',
      detail,
      `If it needs a login, give its header under [http."${url.origin}"] in config.toml.`,
    );
  if (status !== 429)
    return new Problem(
      'http_status',
      detail,
      'Check the address. If the fault is theirs, the next sweep tries again.',
    );
  const asked = retryAfter(response, now);
  return Object.assign(
    new Problem('throttled', detail, 'Check it less often, with: watchers edit ID --every 1h'),
    { retryAt: asked && Math.min(asked, now + DAY) },
  );
}
