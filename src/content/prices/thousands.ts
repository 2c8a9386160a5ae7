import { numeralsIn } from '../numbers.js';
import { currencyBeside } from './currency.js';

/** Most who pay in these write a point between thousands. */
const WITH_POINTS = /^(EUR|DKK|NOK|SEK|ISK|BRL|ARS|TRY|RON|RSD|HUF|kr)$/;

/**
 * Data should have a decimal point, but some shops copy "1.299" into it from the page. It is 1,299 if the page shows
 * that as an amount of money, and nowhere shows the small amount.
 */
export function amountAsShown(amount: number, text: () => string): number {
  if (amount < 1 || amount >= 1000) return amount;
  const page = text();
  const written = amount.toFixed(3);
  if (!page.includes(written)) return amount;
  const shown = numeralsIn(page, 'any');
  const large = Math.round(amount * 1000);
  const isLarge = shown.some((each) => each.value === large && WITH_POINTS.test(currencyBeside(each) ?? ''));
  return isLarge && !shown.some((each) => each.value === amount && currencyBeside(each)) ? large : amount;
}
