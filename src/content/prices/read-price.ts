import { plain } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { decode, type Body } from '../decode.js';
import { partOf, type Part } from '../html/page-part.js';
import { visibleText } from '../html/page-text.js';
import { offerIn } from './offers.js';
import { pageData } from './page-data.js';
import { normalisePriceMarkup } from './price-markup.js';
import { writtenPrice, type Price } from './written-price.js';

export interface PriceRequest {
  body: Body;
  url: string;
  now: Instant;
  selector?: string;
  label?: string;
  /** The text is wanted, without the prices that are struck out. */
  wantsText?: boolean;
  /** The price when the watcher was armed or last fired. */
  before?: Partial<Price>;
}

function pickedPrice(markup: string, selector: string, label: string | undefined) {
  const part: Part = partOf(normalisePriceMarkup(markup), 'html', { selector, label });
  // A text of this length must hold more than one price.
  return { ...part, price: part.text.length > 2000 ? ('several' as const) : writtenPrice(part.text) };
}

/** Reads a page's product data, the price that `selector` picks, and the feeds that the page announces. */
export function readPrice({ body, url, now, selector, label, before, wantsText }: PriceRequest) {
  const { source } = decode(body);
  const data = pageData(source);
  return {
    offer: offerIn(data, new URL(url), now, before),
    picked: selector === undefined ? undefined : pickedPrice(source, selector, label),
    buttonSaysSoldOut: data.buttonSaysSoldOut,
    text: wantsText ? plain(visibleText(normalisePriceMarkup(source))) : '',
    feeds: data.feeds,
    heading: data.headings.find((each) => each.trim())?.trim(),
  };
}
