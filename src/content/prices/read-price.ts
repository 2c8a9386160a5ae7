import { type Body, decode } from '../decode.js';
import { type Part, partOf } from '../html/page-part.js';
import { asMeant } from './as-meant.js';
import { offerIn } from './offers.js';
import { pageData } from './page-data.js';
import { type Price, writtenPrice } from './written-price.js';

export interface PriceRequest {
  body: Body;
  url: string;
  selector?: string;
  /** What it cost when the watcher was armed or last fired. */
  before?: Partial<Price>;
}

function pickedPrice(markup: string, selector: string) {
  const part: Part = partOf(asMeant(markup), 'html', selector);
  // A price is short. Whatever is longer has more in it than one.
  return { ...part, price: part.text.length > 2000 ? ('several' as const) : writtenPrice(part.text) };
}

/** What a page's data says, what its selector picks, and the feeds that it announces. */
export function readPrice({ body, url, selector, before }: PriceRequest) {
  const { source } = decode(body);
  const data = pageData(source);
  return {
    offer: offerIn(data, new URL(url), before),
    picked: selector === undefined ? undefined : pickedPrice(source, selector),
    feeds: data.feeds,
    heading: data.headings.find((each) => each.trim())?.trim(),
  };
}
