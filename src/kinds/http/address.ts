// This file holds the fields and hooks shared by the kinds that watch a URL.

import { keyed, Problem, type Wording } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { masked } from '../../core/secrets/inline.js';
import type { JsonObject } from '../../core/values.js';
import { linkTo } from '../../messages/links.js';
import type { Settings } from '../../home/config.js';
import { MOST_PER_ORIGIN, parseWebUrl } from '../../system/http.js';

export const urlField = required(field.text('An http or https address', { maxLength: 8192 }));
export const labelField = field.text('The words that must stand before what selector picks', {
  maxLength: 1024,
});
export const renderField = field.flag('Read it in a browser');

export const placeOf = (url: string) => shownUrl(new URL(url)).replace(/^https?:\/\//, '');

export function whyUrlInvalid(
  { url, render }: { url: string; render?: boolean },
  settings: Settings,
): Wording | undefined {
  // The error does not quote the URL, because the URL may hold a token.
  if (!parseWebUrl(url))
    return keyed`{url} is not a web address. Start it with http:// or https://, and write a space as %20.`;
  return render && !settings.browser?.program
    ? keyed`{render} needs [browser] program in config.toml. For the line to add, run: watchers doctor`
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

/** The hooks of a kind that has `pick`, `selector` and `label`. */
export const pickHooks = {
  alternatives: [['pick', 'selector']] as [string, string][],
  afterEdit(config: JsonObject, changed: JsonObject) {
    const isAnotherPart = 'pick' in changed || 'selector' in changed || config.selector === undefined;
    if (isAnotherPart && !('label' in changed)) delete config.label;
  },
};

/** `add` and `edit` replace `pick` with a selector, so only an entry that was written by hand can still have it. */
export function refusePick({ pick }: { pick?: string }): void {
  if (pick !== undefined)
    throw new Problem(
      'pick',
      'pick has not been turned into a selector',
      'Run: watchers edit ID --pick WORDS',
    );
}
