import { MINUTE, SECOND } from '../core/duration.js';
import { messageOf, Problem } from '../core/errors.js';
import type { Secret } from '../core/fields.js';
import { parsed, type JsonObject } from '../core/values.js';
import type { Home } from '../home/home.js';
import {
  briefBody,
  isSuccess,
  parseWebUrl,
  retryAfter,
  type HttpRequest,
  type HttpResponse,
} from '../system/http.js';
import { NetworkFailure } from '../system/network-failure.js';
import type { Sent } from './channel.js';

export async function secretUrl({ secrets }: Home, secret: Secret, setting: string): Promise<URL> {
  const url = parseWebUrl(await secrets.reveal(secret, setting));
  if (!url)
    throw new Problem(
      'secret',
      `${setting} is not an http or https URL`,
      'Correct it; it is not shown here because it is a secret.',
    );
  // An error page tends to repeat the path, which is the secret part of a hook.
  for (const part of [url.pathname + url.search, url.pathname, url.password, ...url.searchParams.values()]) {
    if (part.length >= 8) secrets.hide(part);
  }
  return url;
}

/**
 * Posts JSON and classifies the response. `secondsToWait` reads the delay from the body of a 429, for
 * services that put it there.
 */
export async function post(
  home: Home,
  request: HttpRequest,
  secondsToWait?: (answer: JsonObject) => unknown,
): Promise<Sent> {
  const { world } = home;
  let response: HttpResponse;
  try {
    response = await world.request({
      ...request,
      method: 'POST',
      headers: { 'content-type': 'application/json', ...request.headers },
    });
  } catch (error) {
    return {
      error: messageOf(error),
      wide: true,
      in_doubt: !(error instanceof NetworkFailure && error.beforeSending),
    };
  }
  const { status } = response;
  if (isSuccess(status)) {
    response.discard();
    return 'taken';
  }
  const body = await briefBody(response);
  const error = `${request.url.host} answered ${status}${body.trim() && `: ${body}`}`;
  const asked = retryAfter(response, world.now());
  if (status >= 500) return { error, in_doubt: true, retry_at: asked };
  if (status === 429) {
    const seconds = secondsToWait?.(parsed(body));
    return {
      error,
      wide: true,
      retry_at:
        typeof seconds === 'number' ? world.now() + seconds * SECOND : (asked ?? world.now() + MINUTE),
    };
  }
  // Following a redirect would turn the POST into a GET, whose 200 proves nothing.
  if (status < 400)
    return {
      error: `${request.url.host} answered ${status}, a redirect: put the new address in the config`,
      wide: true,
    };
  return { error, wide: [401, 403, 404, 405, 407, 410].includes(status), retry_at: asked };
}
