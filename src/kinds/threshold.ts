import { preview } from '../content/changes/baseline.js';
import { distinctValues, isAmbiguousNumeral, numeralsIn, type Notation } from '../content/numbers.js';
import {
  isSoldOutNumber,
  sortOfNumber,
  standsInForPrice,
  withCoinsAsDecimals,
} from '../content/prices/written-price.js';
import { Problem } from '../core/errors.js';
import { Secrets } from '../secrets/secrets.js';
import { boundsText, type Bounds } from './bounds.js';
import type { Answer } from './kind.js';

interface Measured {
  text: string;
  notation: Notation;
  /** What messages call the text. */
  what: string;
  /** Identifies where the number comes from. The number's history marks a change of source. */
  source: string;
  /** What the number stood for at the last check. */
  formerSort?: string;
  /** Advice for the user when the text does not hold exactly one number. */
  fix: string;
}

const LONGEST_TEXT = 100_000;

/** Whether the one number in a text is past a bound. */
export function answerToBounds(
  bounds: Bounds,
  measured: Measured,
  secrets: Secrets,
): Answer<never> & { sort?: string } {
  const { text, notation, what, source, fix } = measured;
  const refuse = (fault: string) =>
    new Problem('no_number', `${what} ${fault}; it reads: ${preview(text, secrets)}`, fix);
  if (text.length > LONGEST_TEXT)
    throw refuse('is longer than the 100,000 characters in which a number is looked for');
  const numerals = numeralsIn(notation === 'any' ? withCoinsAsDecimals(text) : text, notation);
  if (notation === 'any' && numerals.some(isAmbiguousNumeral))
    throw refuse('has a number that can be read in two ways');
  const [value, ...others] = distinctValues(numerals);
  if (others.length > 0) throw refuse('has several numbers');
  if (Number.isNaN(value) && notation === 'point') throw refuse('has no number with a decimal point');
  if (value === undefined || Number.isNaN(value)) throw refuse('has no number');
  if (notation === 'any' && numerals.every((each) => isSoldOutNumber(each, text)))
    throw refuse('says that it is not to be had');
  const [first] = numerals;
  const sort = first && notation === 'any' ? sortOfNumber(first) : undefined;
  if (first && sort && standsInForPrice(first, text))
    throw refuse('gives a delivery time or an instalment, not a price');
  const { formerSort = sort } = measured;
  // A shop may drop or add the sign of its currency, and the number is still the price.
  if (sort !== formerSort && [sort, formerSort].some((each) => each === 'a rate' || each === 'a time'))
    throw refuse(`now gives ${sort}, where it gave ${formerSort}`);
  const yes = value < (bounds.below ?? -Infinity) || value > (bounds.above ?? Infinity);
  const isSecret =
    secrets.redact(text) !== text &&
    !numeralsIn(secrets.redact(text), notation).some((each) => each.value === value);
  const verdict = `${yes ? '' : 'not '}${boundsText(bounds)}`;
  if (isSecret) return { yes, sort, seen: `${what} is ${verdict}` };
  return {
    yes,
    sort,
    seen: `${what} is now ${value}, which is ${verdict}`,
    data: { number: value },
    number: { value, source },
  };
}
