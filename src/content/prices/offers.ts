import { DAY } from '../../core/duration.js';
import { folded } from '../../core/text.js';
import type { Instant } from '../../core/time.js';
import { isObject, preferring, type JsonObject } from '../../core/values.js';
import { visibleText } from '../html/page-text.js';
import { distinctValues, numeralsIn } from '../numbers.js';
import { currencyNamed } from './currency.js';
import type { PageData } from './page-data.js';
import { amountAsShown } from './thousands.js';
import { writtenPrice, type Price } from './written-price.js';

export interface Offer extends Partial<Price> {
  inStock?: boolean;
  url?: string;
  sku?: string;
  isUsed?: boolean;
  /** The offer is over, has not begun, or is for more than one piece. */
  isSpecial?: boolean;
}

interface Product {
  name: string;
  urls: string[];
  offers: Offer[];
}

const IN_STOCK = /^(instock|instoreonly|limitedavailability|onlineonly|presale|availablefororder)$/;
const NOT_IN_STOCK =
  /^(outofstock|oos|soldout|discontinued|preorder|backorder|madetoorder|reserved|pending)$/;
/**
 * The JSON-LD keys that can lead to the page's own product. Other keys lead to related products, accessories
 * or list items.
 */
const MAIN_PRODUCT_KEYS = ['@graph', 'mainEntity', 'object'];

/** These currencies have large amounts and no cents, so "12.990" is never 12.99. */
const WITHOUT_CENTS = /^(CLP|COP|IDR|PYG|VND)$/;

const listOf = (value: unknown): unknown[] => [value ?? []].flat(2);

function textOf(value: unknown): string | undefined {
  const [first] = listOf(value);
  const inner = isObject(first) ? (first['@shown'] ?? first['@value'] ?? first['@id']) : first;
  return typeof inner === 'string' || typeof inner === 'number' ? String(inner).trim() : undefined;
}

/**
 * Reads a price from product data, which has a decimal point unless it is displayed text. A price of 0 counts
 * as no price.
 */
function priceOf(value: unknown, currency = ''): Price | undefined {
  const text = textOf(value) ?? '';
  const isShown = listOf(value).some((each) => isObject(each) && '@shown' in each);
  const isGrouped = WITHOUT_CENTS.test(currency) && /^\d{1,3}\.\d{3}$/.test(text);
  const price =
    !isShown && !isGrouped && /^\d+(\.\d+)?$/.test(text)
      ? { amount: Number(text) }
      : writtenPrice(visibleText(text));
  if (price !== 'several') return typeof price === 'object' && price.amount > 0 ? price : undefined;
  // Some shops write the sale price and then the old price into their data.
  const [first = 0, second = 0, ...others] = distinctValues(numeralsIn(visibleText(text), 'any'));
  return others.length === 0 && first > 0 && first < second ? { amount: first } : undefined;
}

function stockOf(value: unknown): boolean | undefined {
  const word = (textOf(value) ?? '').toLowerCase().replace(/^.*[/:]|[^a-z]/g, '');
  if (IN_STOCK.test(word)) return true;
  return NOT_IN_STOCK.test(word) ? false : undefined;
}

function offerOf(amount: unknown, currency: unknown, availability: unknown): Offer {
  const named = currencyNamed(textOf(currency)?.toUpperCase());
  const price = priceOf(amount, named);
  return {
    amount: price?.amount,
    currency: named ?? price?.currency,
    inStock: stockOf(availability),
  };
}

const isA = (type: string, node: JsonObject) => (textOf(node['@type']) ?? '').endsWith(type);
const hasPriceOrStock = ({ amount, inStock }: Offer) => (amount ?? inStock) !== undefined;

/** Shops often leave an old date on their only offer, so a special offer is passed over only beside an ordinary one. */
function isSpecial(node: JsonObject, now: Instant): boolean {
  const timeOf = (key: string) => Date.parse(textOf(node[key]) ?? '');
  const isOver = (key: string) => timeOf(key) + (/T\d/.test(textOf(node[key]) ?? '') ? 0 : DAY) < now;
  const [quantity] = listOf(node.eligibleQuantity);
  const fewest = Number(textOf(isObject(quantity) ? (quantity.minValue ?? quantity.value) : quantity));
  return (
    isOver('validThrough') || isOver('priceValidUntil') || timeOf('validFrom') > now + DAY / 2 || fewest > 1
  );
}

/**
 * Picks the price specification that anybody pays for one piece, as opposed to postage, an instalment or a
 * price per kilo.
 */
function payablePrice(specifications: JsonObject[], now: Instant): JsonObject | undefined {
  const prices = specifications.filter(
    (each) =>
      !each.validForMemberTier &&
      !isA('ChargeSpecification', each) &&
      !/list|strike|srp/i.test(textOf(each.priceType) ?? '') &&
      !/installment|downpayment|fee/i.test(textOf(each.priceComponentType) ?? ''),
  );
  const whole = preferring(prices, (each) => !(each.referenceQuantity ?? each.billingDuration));
  return preferring(whole, (each) => !isSpecial(each, now))[0];
}

function productsIn(roots: unknown[], now: Instant): Product[] {
  const within = (value: unknown): JsonObject[] =>
    listOf(value)
      .filter(isObject)
      .flatMap((node) => [node, ...MAIN_PRODUCT_KEYS.flatMap((key) => within(node[key]))]);
  const nodes = within(roots);
  const byId = new Map(nodes.map((node) => [node['@id'], node]));
  const linked = (value: unknown) =>
    listOf(value)
      .filter(isObject)
      .map((node) => ({ ...(node['@id'] === undefined ? {} : byId.get(node['@id'])), ...node }));
  const offersOf = (node: JsonObject, depth = 0): Offer[] => {
    const parts = depth < 3 ? linked([node.offers, node.hasVariant]) : [];
    const inner = parts.flatMap((each) => offersOf(each, depth + 1));
    const detail = payablePrice(linked(node.priceSpecification), now);
    const own = offerOf(
      node.price ?? node.lowPrice ?? detail?.price,
      node.priceCurrency ?? detail?.priceCurrency,
      node.availability,
    );
    return (inner.length > 0 ? inner : [own])
      .map((offer) => ({
        amount: offer.amount ?? own.amount,
        currency: offer.currency ?? own.currency,
        inStock: offer.inStock ?? own.inStock,
        url: offer.url ?? textOf(node.url),
        sku: offer.sku ?? textOf(node.sku),
        isSpecial:
          offer.isSpecial === true ||
          isSpecial(node, now) ||
          (node.price === undefined && isSpecial(detail ?? {}, now)),
        isUsed: offer.isUsed === true || /used|refurbished|damaged/i.test(textOf(node.itemCondition) ?? ''),
      }))
      .filter(hasPriceOrStock);
  };
  const isOffer = (node: JsonObject) => isA('Offer', node);
  const sold = nodes.filter(
    (node) => !isOffer(node) && (node.offers ?? node.hasVariant ?? node.price ?? isA('Product', node)),
  );
  return (sold.some((node) => offersOf(node).length > 0) ? sold : nodes.filter(isOffer)).map((node) => {
    const offers = offersOf(node);
    const urls = [node.url, node['@id'], node.mainEntityOfPage, ...offers.map(({ url }) => url)];
    const name = folded(visibleText(textOf(node.name) ?? '')).trim();
    return { name, urls: urls.flatMap((url) => textOf(url) ?? []), offers };
  });
}

/**
 * Picks the products that the page itself is about. Such a product may have no offer, and must not then take
 * a neighbour's price.
 */
function ownProducts(products: Product[], { headings, canonical }: PageData, page: URL): Product[] {
  const pathOf = (url: string) =>
    URL.canParse(url, page.href) ? new URL(url, page).pathname.replace(/\/$/, '') : url;
  const here = [page.href, canonical ?? page.href].map(pathOf);
  const titles = headings.map((heading) => folded(heading).trim());
  const signs: ((product: Product) => boolean)[] = [
    ({ urls }) => urls.some((url) => here.includes(pathOf(url))),
    ({ name }) => name !== '' && titles.includes(name),
    ({ name }) => name !== '' && titles.some((title) => title.includes(name)),
  ];
  // A page with no data for its own product may still have data for a product that it recommends.
  const isAnother = ({ name, urls }: Product) =>
    urls.length > 0 &&
    name !== '' &&
    titles[0] !== '' &&
    !urls.some((url) => here.includes(pathOf(url)) || pathOf(url) === '') &&
    !name.split(/[^\p{L}\d]+/u).some((word) => word && titles.some((title) => title.includes(word)));
  return signs.reduce(
    preferring,
    products.filter((each) => !isAnother(each)),
  );
}

/**
 * Keeps the offers of the variant that the URL names, or all offers if it names none. A variant that is gone
 * gives no offers.
 */
function ofVariant(offers: Offer[], page: URL): Offer[] {
  const valueIn = ({ url }: Offer, name: string) =>
    url && URL.canParse(url, page.href)
      ? new URL(url, page).searchParams.get(name)?.toLowerCase()
      : undefined;
  return [...page.searchParams].reduce((left, [name, typed]) => {
    const wanted = typed.toLowerCase();
    const values = new Set(offers.flatMap((offer) => valueIn(offer, name) ?? []));
    const isNamed = (offer: Offer) => (valueIn(offer, name) ?? offer.sku?.toLowerCase()) === wanted;
    const namesVariant = values.size > (/^(variant|sku)/i.test(name) ? 0 : 1);
    return namesVariant ? left.filter(isNamed) : preferring(left, isNamed);
  }, offers);
}

/** Picks the cheapest offer, preferring the given currency, then new items, then ordinary offers, then items in stock. */
function bestOffer(offers: Offer[], currency: string | undefined): Offer | undefined {
  const wanted = offers.some((offer) => currency && offer.currency === currency)
    ? currency
    : offers[0]?.currency;
  const signs: ((offer: Offer) => boolean)[] = [
    (offer) => offer.currency === wanted,
    ({ isUsed }) => !isUsed,
    (offer) => !offer.isSpecial,
    ({ inStock }) => inStock === true,
  ];
  return signs
    .reduce(preferring, offers)
    .toSorted((a, b) => (a.amount ?? Number.MAX_VALUE) - (b.amount ?? Number.MAX_VALUE))[0];
}

/**
 * Reads the offer for a page's own product from its data. Among several currencies, the watcher's earlier
 * currency is preferred.
 */
export function offerIn(
  data: PageData,
  page: URL,
  now: Instant,
  { currency, amount: before }: Partial<Price> = {},
): Offer & { isAmbiguous?: boolean; lacksVariant?: boolean } {
  const meta = (name: string) => data.meta.get(`product:${name}`) ?? data.meta.get(`og:${name}`);
  let isAmbiguous = false;
  const sources = [data.jsonLd, data.microdata].map((roots) =>
    ownProducts(productsIn(roots, now), data, page),
  );
  const all = sources.flat().flatMap((each) => each.offers);
  const ofMeta = offerOf(
    meta('sale_price:amount') ?? meta('price:amount'),
    meta('price:currency'),
    meta('availability'),
  );
  for (const offer of [...all, ofMeta]) offer.amount &&= amountAsShown(offer.amount, data.numerals, before);
  const named = new Set(ofVariant(all, page));
  if (all.length > 0 && named.size === 0) return { lacksVariant: true };
  const offers = sources.flatMap((products) => {
    const best = products.flatMap(
      (each) =>
        bestOffer(
          each.offers.filter((offer) => named.has(offer)),
          currency,
        ) ?? [],
    );
    if (new Set(best.map(({ amount }) => amount)).size > 1) {
      isAmbiguous = true;
      return [];
    }
    // Products of one name and price are variants, and one in stock is enough. Of other products, only the price is sure.
    const areVariants = new Set(products.map(({ name }) => name)).size === 1;
    if (areVariants || new Set(best.map(({ inStock }) => inStock)).size <= 1)
      return preferring(best, ({ inStock }) => inStock === true);
    return best.map((offer) => ({ ...offer, inStock: undefined }));
  });
  offers.push(ofMeta);
  const amounts = offers.filter(({ amount }) => amount !== undefined);
  // Where the sources disagree, one is often without tax, and the page shows the price that is paid.
  const isShown = ({ amount }: Offer) => data.numerals().some(({ value }) => value === amount);
  const [priced] =
    new Set(amounts.map(({ amount }) => amount)).size > 1 ? preferring(amounts, isShown) : amounts;
  const inStock = offers.find((offer) => offer.inStock !== undefined)?.inStock;
  return { amount: priced?.amount, currency: priced?.currency, inStock, isAmbiguous };
}
