// This file holds the fields and hooks shared by the kinds that watch a URL.
import { field, required } from '../../core/fields.js';
import { linkTo } from '../../messages/links.js';
import { shownUrl } from '../../secrets/addresses.js';
import { masked } from '../../secrets/inline.js';
import type { Settings } from '../../store/config.js';
import { MOST_PER_ORIGIN, parseWebUrl } from '../../system/http.js';

export const urlField = required(field.text('An http or https address', { maxLength: 8192 }));
export const renderField = field.flag('Read it in a browser');

export const placeOf = (url: string) => shownUrl(new URL(url)).replace(/^https?:\/\//, '');

export function whyUrlInvalid(
  { url, render }: { url: string; render?: boolean },
  settings: Settings,
): string | undefined {
  // The error does not quote the URL, because the URL may hold a token.
  if (!parseWebUrl(url))
    return 'url is not a web address. Start it with http:// or https://, and write a space as %20.';
  return render && !settings.browser?.program
    ? 'render needs [browser] program in config.toml. For the line to add, run: watchers doctor'
    : undefined;
}

export const urlHooks = {
  shownConfig(config: { url?: unknown }) {
    const url = parseWebUrl(String(config.url));
    return url ? { ...config, url: shownUrl(url) } : config;
  },
  link: ({ url }: { url?: unknown }) => linkTo(url, masked),
  liveCadence: 5000,
  lane: ({ url }: { url: string }) => ({ name: new URL(url).origin, width: MOST_PER_ORIGIN }),
};
