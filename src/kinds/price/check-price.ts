import { preview } from '../../content/changes/baseline.js';
import type { Body } from '../../content/decode.js';
import { formatPrice, mayBeSameCurrency } from '../../content/prices/currency.js';
import type { Offer } from '../../content/prices/offers.js';
import type { readPrice } from '../../content/prices/read-price.js';
import { writtenPrice, type Price } from '../../content/prices/written-price.js';
import { problemWith } from '../../content/read.js';
import { offload } from '../../content/threads/offload.js';
import { blamingKey, Problem } from '../../core/errors.js';
import { digest } from '../../core/ids.js';
import { shownUrl } from '../../core/secrets/addresses.js';
import { placeOf } from '../http/address.js';
import { renderedPage, withPage } from '../http/get-page.js';
import { leadsAway } from '../http/lost-page.js';
import type { Answer, Context } from '../kind.js';
import type { PickMemory } from '../pick-fields.js';
import { followPick } from '../picking.js';
import { leastFallFrom, type Config } from './fields.js';

export interface Memory extends PickMemory {
  currency?: string;
  /** The price from which a fall counts: that at arming, or for a watcher that repeats, the highest since it last fired. */
  base?: number;
  lowest?: number;
  /** `base` was read by the selector, and not from the page's data. */
  isBySelector?: boolean;
  /** The selector has given a full price, not a price per month or per kilo. */
  isWhole?: boolean;
  /** Digests of the path to which the URL last led, and of that page's heading. */
  page?: { path: string; heading: string };
  /** No page version is kept, because a price is always read afresh. */
  version?: undefined;
}

type PriceContext = Context<Config, Memory>;
type PriceFindings = ReturnType<typeof readPrice>;

const HAS_PRODUCT_DATA = String.raw`"(lowP|p)rice"\s*:|itemprop="(price|availability)"|:price:amount|"availability"\s*:`;

function whyNoPrice(
  { offer, picked }: PriceFindings,
  { selector, label }: Config,
  where: string,
  { home }: PriceContext,
): Problem {
  if (picked) {
    const fault = picked.price === 'several' ? 'has several prices' : 'has no price';
    return (
      problemWith(picked, { selector, label }, where, home.secrets.redact) ??
      blamingKey(
        'selector',
        new Problem(
          'no_price',
          `${selector ?? 'the picked line'} at ${where} ${fault}; it reads: ${preview(picked.text, home.secrets)}`,
          'Give a selector that picks the current price alone. If it is sold out, the price may come back.',
        ),
      )
    );
  }
  if (offer.lacksVariant)
    return new Problem(
      'no_price',
      `${where} has no offer for the variant that its address names`,
      'It may come back. If the shop has renamed it, or its data leaves it out, give the new address or a selector.',
    );
  if (offer.inStock === false)
    return new Problem(
      'no_price',
      `${where} is out of stock, and gives no price`,
      'To wait until it is back, add in_stock.',
    );
  return new Problem(
    'no_price',
    offer.isAmbiguous
      ? `${where} has several products, and none is clearly its own`
      : `${where} has no price in its product data`,
    'Open it in a browser: it may be a login or captcha. If the price is there, give its selector, and render if a script writes it.',
  );
}

function judge(
  offer: Offer,
  config: Config,
  memory: Memory | undefined,
  where: string,
  repeats: boolean,
): Answer<Memory> {
  const { amount, inStock } = offer;
  const currency = amount === undefined ? undefined : offer.currency;
  if (amount !== undefined && !mayBeSameCurrency(currency, memory?.currency))
    throw new Problem(
      'currency',
      `${where} now gives ${formatPrice(amount, currency)}, but its price was in ${memory?.currency}`,
      'Use an address that fixes the currency. To go on in the new one, cancel the watcher and add it again.',
    );
  const base = memory?.base ?? amount;
  const hasDropped =
    amount !== undefined &&
    base !== undefined &&
    amount < base &&
    base - amount >= leastFallFrom(base, config) - 1e-9;
  const lowest = Math.min(memory?.lowest ?? base ?? Infinity, amount ?? Infinity);
  const yes =
    (!config.in_stock || inStock === true) &&
    (!(config.drops ?? (config.below === undefined && !config.in_stock)) || hasDropped) &&
    (config.below === undefined || (amount !== undefined && amount < config.below));
  const facts = [
    amount !== undefined && `now ${formatPrice(amount, currency)}`,
    config.drops && base !== undefined && base !== amount && `was ${formatPrice(base, currency)}`,
    yes &&
      config.drops &&
      repeats &&
      (amount === lowest && lowest < (memory?.lowest ?? Infinity)
        ? 'the lowest so far'
        : `the lowest so far was ${formatPrice(lowest, currency)}`),
    inStock !== undefined && (inStock ? 'in stock' : 'out of stock'),
  ];
  const unit = memory?.currency ?? currency;
  return {
    yes,
    fresh: yes && config.drops,
    seen: `${where}: ${facts.filter(Boolean).join(', ')}`,
    data: { url: where, price: amount ?? null, currency: currency ?? null, in_stock: inStock ?? null },
    memory: {
      currency: unit,
      base: yes ? amount : repeats && amount ? Math.max(amount, base ?? 0) : base,
      lowest: lowest < Infinity ? lowest : undefined,
    },
    number: { value: amount, unit, isSoldOut: inStock === false, source: `${config.url} ${config.selector}` },
  };
}

async function judgePage(
  body: Body,
  url: URL,
  config: Config,
  memory: Memory | undefined,
  context: PriceContext,
) {
  const { selector } = config;
  const where = shownUrl(new URL(config.url));
  const request = {
    body,
    url: url.href,
    now: context.now,
    selector,
    label: config.label,
    wantsText: config.pick !== undefined,
    before: { currency: memory?.currency, amount: memory?.base },
  };
  const findings = await offload('price', request, context.signal, body.bytes.length);
  const page = { path: digest(url.pathname), heading: digest(findings.heading ?? '') };
  // Shops redirect a removed product to another product. If only the path or only the heading changed, the
  // product is the same.
  const isOther = memory?.page?.heading !== page.heading || leadsAway(new URL(config.url), url);
  if (memory?.page && memory.page.path !== page.path && isOther)
    throw new Problem(
      'wrong_page',
      `${where} now leads to another page, ${shownUrl(url)}`,
      'The product may be gone. To watch the new page, cancel the watcher and add it again.',
    );
  const followed =
    config.pick === undefined
      ? undefined
      : followPick({
          config: { ...config, pick: config.pick },
          text: findings.text,
          where,
          isNumber: true,
          memory,
          context,
        });
  const lasting = followed?.lasting;
  // A product that is sold out often shows no price, and then a watcher for its restock only waits.
  if (followed?.maybe && !(config.in_stock && findings.offer.inStock === false))
    return {
      yes: false,
      seen: followed.maybe.seen,
      maybes: [followed.maybe],
      memory: { ...memory, lasting },
    };
  if (followed) {
    const { text = '', price = writtenPrice(text) } = followed;
    findings.picked = {
      text,
      price: typeof price === 'object' && Number.isNaN(price.amount) ? 'none' : price,
    };
  }
  const written = typeof findings.picked?.price === 'object' ? findings.picked.price : undefined;
  const { offer: data } = findings;
  const offer: typeof data & Pick<Price, 'isRate'> = findings.picked
    ? { ...data, amount: undefined, ...written, currency: written?.currency ?? data.currency }
    : { ...data };
  // Shops show 0 in the place of a price that they no longer have.
  if (offer.amount === 0 && !(offer.inStock ?? !memory?.base)) offer.amount = undefined;
  if (offer.isRate && memory?.isWhole)
    throw new Problem(
      'no_price',
      `${selector ?? 'the picked line'} at ${where} now gives an instalment or a unit price; it reads: ${preview(findings.picked?.text ?? '', context.home.secrets)}`,
      'The whole price may come back. To watch this one, cancel the watcher and add it again.',
    );
  if (config.in_stock && offer.lacksVariant)
    throw whyNoPrice({ ...findings, picked: undefined }, config, where, context);
  if (config.in_stock && offer.inStock === undefined)
    throw new Problem(
      'no_stock',
      `${where} does not say in its product data whether it is in stock`,
      'Open it in a browser: it may be a login or captcha. If not, watch its words with an http watcher and text.',
    );
  const needsPrice = (config.below !== undefined || config.drops) && !(config.in_stock && !offer.inStock);
  if (needsPrice && offer.amount === undefined) throw whyNoPrice(findings, config, where, context);
  // A base from the page's data cannot be compared with the selector's price, which may be without tax.
  const isOtherSource = written && !memory?.isBySelector && (data.amount ?? -1) >= (memory?.base ?? 0);
  const judged = judge(offer, config, isOtherSource ? undefined : memory, where, context.repeats);
  const answer = {
    ...judged,
    named: { place: placeOf(config.url), name: findings.heading },
    memory: {
      ...judged.memory,
      page,
      lasting,
      isBySelector: memory?.isBySelector ?? (written && true),
      isWhole: memory?.isWhole ?? (written && !written.isRate),
    },
  };
  if (answer.yes && config.in_stock && findings.buttonSaysSoldOut) {
    const maybe = {
      key: 'sold out button',
      seen: answer.seen,
      why: "the page's data says that it is in stock, but its button says that it is sold out",
      data: answer.data,
      fix: 'Open it in a browser. If its data is always wrong, watch the words of the button with an http watcher.',
    };
    return {
      ...answer,
      yes: false,
      maybes: [maybe],
      memory: { ...answer.memory, base: memory?.base ?? offer.amount },
    };
  }
  return answer;
}

export async function checkPrice(
  config: Config,
  memory: Memory | undefined,
  context: PriceContext,
): Promise<Answer<Memory>> {
  if (!config.render)
    return withPage('price', { config, memory }, context, ({ body, url }) =>
      judgePage(body as Body, url, config, memory, context),
    );
  const { body, url } = await renderedPage(
    config.url,
    { selector: config.selector, markup: HAS_PRODUCT_DATA },
    context,
  );
  return judgePage(body, url, config, memory, context);
}
