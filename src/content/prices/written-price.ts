import { preferring } from '../../core/values.js';
import { distinctValues, type Numeral, numeralsIn } from '../numbers.js';
import { currencyBeside } from './currency.js';

export interface Price {
  amount: number;
  currency?: string;
  /** The price is a rate, such as a price per month or per kilo. */
  isRate?: true;
}

const labelled = (words: string) =>
  new RegExp(String.raw`\b(?:${words})\b[^\p{L}\d]*\p{L}{0,3}\p{Sc}? ?$`, 'iu');

export const SOLD_OUT =
  /sold out|out of stock|unavailable|not available|ausverkauft|épuisé|agotado|esaurito/i;
const NOT_MONEY = /^ ?(%|(?:items?|pcs|left|in stock|reviews?)\b)/i;
const A_WAIT = /^ ?(?:(?:business|working) )?(?:days?|weeks?|months?|Tagen?|Wochen?|jours?|semaines?)\b/i;
const REVIEWS_OR_MONTH =
  /^(?:st|nd|rd|th)? ?(?:reviews?|ratings?|(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)\b/i;
/** Matches the labels before an old or list price, which is not what the buyer pays. */
const ASIDE_BEFORE = labelled('was|rrp|msrp|uvp|statt');
/** Matches the labels before an amount that is never the price, even when the text has no other amount. */
const NO_PRICE_BEFORE = labelled(
  'save|savings?|sparen|(?:shipping|delivery|orders) (?:over|above|from)|(?:payments|instal+ments) of',
);
const SALE_BEFORE = labelled('sale price|current price(?: is)?');
const PER_UNIT = /^ ?\p{L}{0,3}\p{Sc}? ?(?:\/|per |pro |je ) ?(?:\d+ ?)?(?:k?g|m?l|lb|oz|count)\b/iu;
const PER_MONTH =
  /^ ?\p{L}{0,3}\p{Sc}? ?(?:(?:\/|per |pro |par |al |im |a ) ?(?:mo|mth|month|Monat|mois|m[eê]s|mese|maand)|mtl|monthly|monatlich|p\/m|pcm)(?!\p{L})/iu;
const SO_MANY_TIMES = /(?<![\p{L}\d])(?:[2-9]|\d\d) ?[x×] ?(?:de )?\p{L}{0,3}\p{Sc}? ?$/u;
const ASIDE_AFTER =
  /^[^\p{L}\d]*(\p{L}{3} )?\(?(off|exc?l?\.? ?(vat|tax|gst)|shipping|delivery)\b(?!:| ?\p{Sc})/iu;
const SHIPPING = /\b(ship(s|ped|ping)?|dispatch\w*|deliver\w*|liefer\w*|versand\w*|expédi\w*|livr\w+)\b/i;
const FINANCING =
  /\b(instal+ments?|financ\w+|payments|interest.free|affirm|klarna|afterpay|raten?\w*zahlung|cuotas?|parcelas?)\b/i;
const TO = /^ ?(?:\p{L}{0,3}\p{Sc}?\.? ?)(?:[-–—~]|to|bis|à) ?\p{L}{0,3}\p{Sc}? ?\d/u;

/** Writes "85p" as "£0.85", and "99¢" as "$0.99". */
export function withCoinsAsDecimals(text: string): string {
  return text
    .replace(/(?<![\d.,])(\d\d?) ?¢/g, (_all, cents: string) => `$0.${cents.padStart(2, '0')}`)
    .replace(
      /(?<![\p{L}\p{Sc}\d.,])(\d\d?)p(?![\p{L}\d.])/gu,
      (_all, pence: string) => `£0.${pence.padStart(2, '0')}`,
    );
}

/** Joins cents that a shop has set apart: "35€ 99", "$19 99", "392. 00", "19⁹⁹". */
function withCentsJoined(text: string): string {
  return withCoinsAsDecimals(text)
    .replace(/(?<![\d.,])(\d+(?:[.,]\d{3})*)(?:\s?([.,])\s|\s([.,]))(\d\d)(?![\d%]|[.,]\d)/g, '$1$2$3$4')
    .replace(/^([^\d€]*\d{1,3}(?:[ .]?\d{3})*)\s?€\s?(\d\d)(?=[^\d€%]*$)/, '$1,$2 €')
    .replace(/^(\P{Nd}*\p{Sc}\s?\d+(?:,\d{3})*)\s(\d\d)$/u, '$1.$2')
    .replace(/(?<=\d)[.,]?([⁰¹²³⁴-⁹]{2})/g, (_all, cents: string) => `.${cents.normalize('NFKC')}`);
}

const isRate = ({ before, after }: Numeral) =>
  PER_UNIT.test(after) || PER_MONTH.test(after) || SO_MANY_TIMES.test(before);

/**
 * Whether a number belongs to a sold-out notice, such as "Sold out. Back in 3 weeks" or "Sold out $0.00", and
 * so is not the watched number.
 */
export function isSoldOutNumber(numeral: Numeral, text: string): boolean {
  const isNoPrice = numeral.value === 0 && currencyBeside(numeral) !== undefined;
  const isAside = A_WAIT.test(numeral.after) || REVIEWS_OR_MONTH.test(numeral.after);
  return (isNoPrice || isAside) && (SOLD_OUT.test(text) || /\bback (in|on)\b/i.test(text));
}

/** What a number on a page stands for. A watcher that has read one sort must not take another for it. */
export function sortOfNumber(numeral: Numeral): 'a price' | 'a rate' | 'a time' | 'a number' {
  if (isRate(numeral)) return 'a rate';
  if (A_WAIT.test(numeral.after)) return 'a time';
  return currencyBeside(numeral) ? 'a price' : 'a number';
}

/** Whether a text gives a delivery time or an instalment, which shops put in the place of a price. */
export function standsInForPrice(numeral: Numeral, text: string): boolean {
  if (A_WAIT.test(numeral.after)) return SHIPPING.test(text);
  return currencyBeside(numeral) !== undefined && FINANCING.test(text);
}

/** Reads the price in a text. A range gives its lower end, and different amounts give "several" instead of a guess. */
export function writtenPrice(text: string): Price | 'none' | 'several' {
  const all = numeralsIn(withCentsJoined(text), 'any')
    .filter(({ after }) => !NOT_MONEY.test(after) && !A_WAIT.test(after))
    .map((each) => ({ ...each, currency: currencyBeside(each) }));
  const money = preferring(all, ({ currency }) => currency !== undefined);
  const prices = money.filter(({ before }) => !NO_PRICE_BEFORE.test(before));
  const current = preferring(
    prices,
    (each) => !ASIDE_BEFORE.test(each.before) && !ASIDE_AFTER.test(each.after) && !isRate(each),
  );
  const asked = preferring(current, ({ before }) => SALE_BEFORE.test(before));
  const [first, second] = asked;
  if (!first) return 'none';
  const isRange = asked.length === 2 && TO.test(first.after) && first.value < Math.abs(second?.value ?? 0);
  if (!isRange && distinctValues(asked).length > 1) return 'several';
  if (!(first.value >= 0) || (SOLD_OUT.test(text) && (first.value === 0 || !first.currency))) return 'none';
  if (isRate(first) && FINANCING.test(text)) return 'none';
  // Beside another amount, 0 is a template that was never filled in.
  if (first.value === 0 && distinctValues(money).length > 1) return 'several';
  return {
    amount: first.value,
    currency: first.currency,
    ...(isRate(first) && { isRate: true }),
  };
}
