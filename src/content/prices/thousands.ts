import type { Numeral } from '../numbers.js';
import { currencyBeside } from './currency.js';

/** Most who pay in these write a point between thousands. */
const WITH_POINTS = /^(EUR|DKK|NOK|SEK|ISK|BRL|ARS|TRY|RON|RSD|HUF|kr)$/;

/**
 * Data should have a decimal point, but some shops copy "1.299" into it from the page. It is 1,299 if the page shows
 * that as an amount of money, or the price was of that size before, and the page does not show the small amount.
 */
export function amountAsShown(amount: number, numerals: () => Numeral[], before = 0): number {
  if (amount < 1 || amount >= 1000) return amount;
  const large = Math.round(amount * 1000);
  const shown = numerals();
  const isLarge =
    (large % 10 !== 0 && before > 200 * amount) ||
    shown.some(
      (each) =>
        each.value === large &&
        !/^\d+,\d{3}$/.test(each.written) &&
        WITH_POINTS.test(currencyBeside(each) ?? ''),
    );
  return isLarge && !shown.some((each) => each.value === amount && currencyBeside(each)) ? large : amount;
}
