// This file finds the line that a user means by some words, and the words by which a line can be meant.

import { folded } from '../../core/text.js';
import { preferring } from '../../core/values.js';
import { findWords } from '../matching/words.js';
import { numeralsIn } from '../numbers.js';
import { currencyBeside } from '../prices/currency.js';
import { writtenPrice, type Price } from '../prices/written-price.js';
import { hasWord, type LineIndex } from './place.js';

export interface PickWords {
  pick: string;
  near?: string;
}

const LONGEST_NEAR = 60;
const FURTHEST_NEAR = 300;

/** The amounts that a line holds, in order. A line that is one price has that price first. */
export function amountsIn(line: string): Price[] {
  const whole = line.length < 200 ? writtenPrice(line) : 'none';
  const each = numeralsIn(line, 'any').map((numeral) => ({
    amount: numeral.value,
    currency: currencyBeside(numeral),
  }));
  return [typeof whole === 'object' ? whole : { amount: NaN }, ...each];
}

/** The amount that some words mean, if they are a price or only a number. */
export function amountMeant(words: string, isNumber: boolean): number | undefined {
  const typed = isNumber || !/\p{L}/u.test(words) ? writtenPrice(words) : 'none';
  return typeof typed === 'object' && (typed.currency || !hasWord(words)) ? typed.amount : undefined;
}

/** The lines that hold some words. A number is also found where the page writes it in another way. */
export function linesWith(lines: readonly string[], words: string, isNumber = false): number[] {
  const amount = amountMeant(words, isNumber);
  const wanted = folded(words).trim();
  const fitting = (line: string) => amountsIn(line).filter((each) => each.amount === amount);
  const holding = lines.flatMap((line, at) => {
    const holds =
      amount === undefined
        ? folded(line).includes(wanted) && findWords({ text: line }, words).found
        : /\d/.test(line) && fitting(line).length > 0;
    return holds ? at : [];
  });
  return amount === undefined || !isNumber
    ? holding
    : preferring(holding, (at) => fitting(lines[at] ?? '').some(({ currency }) => currency));
}

/** The lines that `near` may name. A line that is just those words comes before one that only holds them. */
export function linesNamed(lines: readonly string[], near: string): number[] {
  const wanted = folded(near).trim();
  const holding = lines.flatMap((line, at) =>
    folded(line).includes(wanted) && findWords({ text: line }, near).found ? at : [],
  );
  return preferring(holding, (at) => folded(lines[at] ?? '').trim() === wanted);
}

/** The lines from `near` on that hold the words. The named line itself gives way to a line that is just those words. */
export function holdingAfter(
  lines: readonly string[],
  holding: readonly number[],
  near: number,
  words: string,
): number[] {
  const after = holding.filter((at) => at >= near);
  const isWords = (at = -1) => folded(lines[at] ?? '').trim() === folded(words).trim();
  return after[0] === near && !isWords(near) && isWords(after[1]) ? after.slice(1) : after;
}

/** Such as "Pi 4" or "Route 7". A number anywhere else in a line is more likely a count or a price. */
const MODEL_NAME = /^\p{L}+(?: \p{L}+)? \d{1,3}$/u;

const startOf = (text: string, most: number) =>
  (text.length <= most ? text : text.slice(0, most).replace(/\s+\S*$/, '')).trim();

/** Words for `near` that name a line. A counter would soon be another, so words without a number come first. */
function nameOf(lines: readonly string[], at: number): string | undefined {
  const line = lines[at] ?? '';
  const parts = line
    .split(/\S*\d\S*/)
    .map((part) => part.replace(/^\P{L}+|\P{L}+$/gu, ''))
    .filter(hasWord);
  const names = [
    ...parts.sort((a, b) => b.length - a.length).slice(0, 1),
    ...(/\d/.test(line) ? [] : [line]),
  ].flatMap((each) => [startOf(each, LONGEST_NEAR), startOf(each, 1000)]);
  return names.find((name) => String(linesNamed(lines, name)) === String(at));
}

/** How to pick one line by these words, if it can be picked. */
export function choiceFor(
  page: LineIndex,
  at: number,
  words: string,
  isNumber = false,
): PickWords | undefined {
  const { texts } = page;
  const whole = isNumber ? words : startOf(texts[at] ?? '', 1000);
  for (const pick of new Set([words, whole])) {
    const holding = linesWith(texts, pick, isNumber);
    if (String(holding) === String(at)) return { pick };
    const before = Array.from({ length: Math.min(at, FURTHEST_NEAR) }, (_, index) => at - 1 - index);
    const leading = [...before, at].filter(
      (each) => page.uniqueBy(each) && holdingAfter(texts, holding, each, pick)[0] === at,
    );
    const wholeOf = (each: number) => startOf(texts[each] ?? '', 1000);
    const isRowName = (each: number) =>
      each !== at && page.uniqueBy(each) === 'text' && MODEL_NAME.test(wholeOf(each));
    // A name with a number comes last, unless only that number tells its row from the others.
    for (const name of [
      (each: number) => nameOf(texts, each) ?? (isRowName(each) ? wholeOf(each) : undefined),
      wholeOf,
    ])
      for (const each of leading.slice(0, 8)) {
        const near = name(each);
        if (near && String(linesNamed(texts, near)) === String(each)) return { pick, near };
      }
  }
  return undefined;
}
