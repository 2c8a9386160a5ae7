import type { Body } from '../../content/decode.js';
import type { Place } from '../../content/html/places.js';
import { offload } from '../../content/threads/offload.js';
import { SECOND } from '../../core/duration.js';
import { Ambiguity, explain, Problem, UserError } from '../../core/errors.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { quoted } from '../../core/text.js';
import type { JsonObject } from '../../core/values.js';
import { fetchOnce } from '../../services/web/fetch-once.js';
import type { Home } from '../../home/home.js';
import { NetworkFailure } from '../../system/network-failure.js';
import { withDeadline } from '../../system/timers.js';

// This file turns `pick`, the words that a page shows now, into a selector.

const TIMEOUT = 30 * SECOND;

interface Picking {
  url: string;
  render?: boolean;
  charset?: string;
  pick?: string;
  selector?: string;
  label?: string;
}

async function bodyOf({ url, render }: Picking, home: Home, signal: AbortSignal): Promise<Body> {
  if (!render) return (await fetchOnce(home, new URL(url), signal)).body;
  const { Renderer } = await import('../../services/browser/render.js');
  const over = new AbortController();
  try {
    return (await new Renderer(home, over.signal).render(url, {}, { signal, timeout: TIMEOUT })).body;
  } finally {
    over.abort();
  }
}

/** Finds the one place that shows the words, and stores it in the config with the `implied` condition. */
export async function replacePick(
  config: Picking,
  words: string,
  home: Home,
  { isPrice, implied, repeat }: { isPrice: boolean; implied: JsonObject; repeat?: number },
): Promise<void> {
  const url = new URL(config.url);
  const where = shownUrl(url);
  const { redact } = home.secrets;
  home.secrets.hideThoseIn(url.href);
  const places = await withDeadline(
    TIMEOUT,
    async (signal) => {
      const body = await bodyOf(config, home, signal);
      return offload(
        'places',
        { body, charset: config.charset, words, isPrice, repeat },
        signal,
        body.bytes.length,
      );
    },
    () => {
      throw new NetworkFailure('silent', url.host);
    },
  ).catch((error: unknown) => {
    throw error instanceof Problem ? new UserError(redact(explain(error))) : error;
  });
  if (places === 'not_html')
    throw new UserError(
      (name) =>
        `${where} is not a web page, so it has no part to pick. Use ${name('config.line')} or ${name('config.jq')}.`,
    );
  const keysOf = ({ selector, label }: Place) => ({
    selector,
    ...(label && label === redact(label) && { label }),
  });
  const [only, ...others] = places;
  if (!only)
    throw new UserError(
      (name) =>
        `${where} does not show ${quoted(words)}${isPrice ? ' as a price' : ''}. Give ${name('config.pick')} what it shows now. If a script writes that, add ${name('config.render')}.`,
    );
  if (others.length > 0)
    throw new Ambiguity(
      'config.pick',
      `${where} shows ${quoted(words)} in several places. Choose one:`,
      places.map((place) => ({
        about: `${quoted(redact(place.text))}${place.after ? `, after ${quoted(redact(place.after))}` : ''}`,
        config: { ...keysOf(place), ...implied },
      })),
    );
  delete config.pick;
  Object.assign(config, keysOf(only), implied);
}
