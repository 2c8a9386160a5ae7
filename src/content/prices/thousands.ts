import type { Numeral } from '../numbers.js';
import { currencyBeside } from './currency.js';

/** The currencies whose users mostly write a point between thousands. */
const WITH_POINTS = /^(EUR|DKK|NOK|SEK|ISK|BRL|ARS|TRY|RON|RSD|HUF|kr)$/;

/**
 * Corrects a price such as "1.299" that a shop copied into its data with a thousands separator. The amount is
 * read as 1,299 if the page shows 1,299 as money or the earlier price was that large, provided that the page
 * does not show the small amount as money.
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
