import type { Home } from '../../home/home.js';
import { isSuccess } from '../../system/http.js';
import type { Body } from '../../content/decode.js';
import { fetchPage } from './fetch.js';
import { refusal } from './refusal.js';

/** Downloads a page outside a round of checks. `url` in the result is where the redirects ended. */
export async function fetchOnce(
  home: Home,
  asked: URL,
  signal: AbortSignal,
): Promise<{ body: Body; url: URL }> {
  const { response, url } = await fetchPage(home, { url: asked.href, follows: true }, signal);
  if (!isSuccess(response.status)) {
    response.discard();
    throw refusal(response, asked, home.world.now());
  }
  return { body: { bytes: await response.bytes(), contentType: response.header('content-type') ?? '' }, url };
}
