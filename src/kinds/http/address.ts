// This file holds the fields and facts shared by the kinds that watch a URL.

import { keyed, type Wording } from '../../core/errors.js';
import { field, required } from '../../core/fields.js';
import type { KindFacts } from '../../core/kind-facts.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { masked } from '../../core/secrets/inline.js';
import type { Settings } from '../../home/config.js';
import { linkTo } from '../../messages/links.js';
import { MOST_PER_ORIGIN, parseWebUrl } from '../../system/http.js';
import { ifValid } from '../kind.js';

export const urlField = required(field.text('An http or https address', { maxLength: 8192 }));
export const labelField = {
  ...field.text('The words that must stand before what selector picks', { maxLength: 1024 }),
  describes: 'selector',
};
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

/** The getters are in a class because an object literal with getters is slow to make, and each sweep makes many. */
class UrlFacts implements KindFacts {
  liveCadence = 5000;

  constructor(
    private readonly url: unknown,
    private readonly whenQuiet: string | undefined,
  ) {}

  get link() {
    return linkTo(this.url, masked);
  }

  get lane() {
    return ifValid(() => ({ name: new URL(this.url as string).origin, width: MOST_PER_ORIGIN }));
  }

  get quietTitle() {
    return this.whenQuiet && ifValid(() => `${placeOf(this.url as string)} ${this.whenQuiet}`);
  }
}

/** Adds the facts of a URL to a kind's own. `whenQuiet` follows the URL in the title for `expect_every`. */
export function urlFacts(url: unknown, own: KindFacts, whenQuiet?: string): KindFacts {
  return Object.assign(new UrlFacts(url, whenQuiet), own);
}
