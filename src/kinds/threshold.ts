import { glimpse } from '../content/changes.js';
import { distinctValues, hasTwoReadings, type Notation, numeralsIn } from '../content/numbers.js';
import { isStandIn } from '../content/prices/written-price.js';
import { Problem } from '../core/errors.js';
import type { Secrets } from '../store/secrets.js';
import { type Bounds, boundsText } from './bounds.js';
import type { Answer } from './kind.js';

interface Measured {
  text: string;
  notation: Notation;
  /** What to call the text. */
  what: string;
  /** Tells this number's history from another's. */
  source: string;
  /** How to pick less. */
  fix: string;
}

const LONGEST_TEXT = 100_000;

/** Whether the one number in a text is past a bound. */
export function answerToBounds(bounds: Bounds, measured: Measured, secrets: Secrets): Answer<never> {
  const { text, notation, what, source, fix } = measured;
  const refuse = (fault: string) =>
    new Problem('no_number', `${what} ${fault}; it reads: ${glimpse(text, secrets)}`, fix);
  if (text.length > LONGEST_TEXT)
    throw refuse('is longer than the 100,000 characters in which a number is looked for');
  const numerals = numeralsIn(text, notation);
  if (notation === 'any' && numerals.some(hasTwoReadings))
    throw refuse('has a number that can be read in two ways');
  const [value, ...others] = distinctValues(numerals);
  if (others.length > 0) throw refuse('has several numbers');
  if (Number.isNaN(value) && notation === 'point') throw refuse('has no number with a decimal point');
  if (value === undefined || Number.isNaN(value)) throw refuse('has no number');
  if (notation === 'any' && numerals.every((each) => isStandIn(each, text)))
    throw refuse('says that it is not to be had');
  const yes = value < (bounds.below ?? -Infinity) || value > (bounds.above ?? Infinity);
  const isSecret =
    secrets.redact(text) !== text &&
    !numeralsIn(secrets.redact(text), notation).some((each) => each.value === value);
  const verdict = `${yes ? '' : 'not '}${boundsText(bounds)}`;
  if (isSecret) return { yes, seen: `${what} is ${verdict}` };
  return {
    yes,
    seen: `${what} is now ${value}, which is ${verdict}`,
    data: { number: value },
    number: { value, source },
  };
}
