import { preferring } from '../../core/values.js';
import { linesOf } from '../changes/lines.js';
import { decode, type Body } from '../decode.js';
import { findWords } from '../matching/words.js';
import { numeralsIn } from '../numbers.js';
import { normalisePriceMarkup } from '../prices/price-markup.js';
import { writtenPrice, type Price } from '../prices/written-price.js';
import { textOf, wordsBefore } from './page-part.js';
import { addressOf, type Address } from './selectors.js';
import { lineageOf, treeOf, type Element, type Node } from './tree.js';
import { isUndrawn } from './visibility.js';

// This file finds where a page shows some words or a price, for somebody who knows no CSS.

export interface PlacesRequest {
  body: Body;
  charset?: string;
  words: string;
  /** The place must read as a price. */
  isPrice: boolean;
  /** The words are a whole line of the page, after this many lines that are the same. Only its place is wanted. */
  repeat?: number;
}

export interface Place extends Address {
  text: string;
  /** The words before the place, by which a person can tell it from the others. */
  after?: string;
}

const MOST_PLACES = 10;

const elementsIn = (nodes: Node[]) => nodes.filter((node): node is Element => 'attribs' in node);

/** Finds the smallest visible elements whose text passes the test, in the page's order. */
export function* smallestWith(nodes: Node[], passes: (text: string) => boolean): Generator<Element> {
  for (const element of elementsIn(nodes)) {
    if (isUndrawn(element.name) || element.name === 'template' || !passes(textOf([element]).text)) continue;
    let hasSmaller = false;
    for (const smaller of smallestWith(element.children, passes)) {
      hasSmaller = true;
      yield smaller;
    }
    if (!hasSmaller) yield element;
  }
}

/** An element and those around it that have no other text, from the inside out. */
function withWrappers(element: Element): [Element, ...Element[]] {
  const { text } = textOf([element]);
  const wrappers = lineageOf(element).slice(1);
  const end = wrappers.findIndex((each) => textOf([each]).text !== text);
  return [element, ...(end === -1 ? wrappers : wrappers.slice(0, end))];
}

/** Widens a price to its currency, which often stands in an element of its own. */
function withCurrency(element: Element): Element {
  const { text } = textOf([element]);
  const isWhole = (each: Element) => {
    const wider = textOf([each]).text;
    const price = wider.length <= text.length + 5 ? writtenPrice(wider) : 'none';
    return typeof price === 'object' && price.currency !== undefined;
  };
  return lineageOf(element).slice(0, 3).find(isWhole) ?? element;
}

export function placeAt(found: Element, tree: Node[], words: string, isPrice: boolean): Place {
  const element = isPrice ? withCurrency(found) : found;
  // Words such as "Sold out" often leave with their element, whereas a price stays and gains neighbours.
  const candidates = withWrappers(element);
  if (!isPrice) candidates.reverse();
  return { ...addressOf(candidates, tree, words), text: textOf([element]).text, after: wordsBefore(element) };
}

const linesIn = (elements: Element[]) => linesOf(textOf(elements).text);

/** A line of a page's visible text. `repeat` counts the lines above it that are the same. */
export interface PageLine {
  text: string;
  repeat: number;
  isPrice: boolean;
}

/** Lists a web page's visible lines, for somebody to choose from. Any other body has no parts to choose. */
export function linesToPick(body: Body): PageLine[] {
  const { source, format } = decode(body);
  if (format === 'pdf' || format === 'binary' || !source.includes('<')) return [];
  const seen = new Map<string, number>();
  return linesIn(elementsIn(treeOf(normalisePriceMarkup(source)))).map((text) => {
    const repeat = seen.get(text) ?? 0;
    seen.set(text, repeat + 1);
    const price = text.length < 200 ? writtenPrice(text) : 'none';
    return { text, repeat, isPrice: typeof price === 'object' && price.currency !== undefined };
  });
}

/** Lists the first places that show the words. A number is also found where the page writes it in another way. */
export function placesOf({ body, charset, words, isPrice, repeat }: PlacesRequest): Place[] | 'not_html' {
  const { source, format } = decode(body, charset);
  if (format === 'pdf' || format === 'binary' || !source.includes('<')) return 'not_html';
  const tree = treeOf(isPrice ? normalisePriceMarkup(source) : source);
  const typed = isPrice || !/\p{L}/u.test(words) ? writtenPrice(words) : 'none';
  const amount = typeof typed === 'object' ? typed.amount : undefined;
  const isAmount = (text: string) => {
    const price = text.length < 200 ? writtenPrice(text) : 'none';
    return typeof price === 'object' && price.amount === amount;
  };
  const hasAmount = (text: string) =>
    isAmount(text) ||
    linesOf(text).some(
      (line) => isAmount(line) || numeralsIn(line, 'any').some(({ value }) => value === amount),
    );
  const shows = amount === undefined ? (text: string) => findWords({ text }, words).found : hasAmount;
  const places: Place[] = [];
  const lines = repeat === undefined ? [] : linesIn(elementsIn(tree));
  const chosen = lines.flatMap((line, index) => (line === words ? index : []))[repeat ?? 0];
  // The places that show the words come in the page's order, so those above the chosen line can be counted off.
  let above = lines.slice(0, chosen ?? 0).filter(shows).length;
  for (const element of smallestWith(tree, shows)) {
    above -= chosen === undefined ? 0 : Math.max(1, linesIn([element]).filter(shows).length);
    if (chosen !== undefined && above >= 0) continue;
    if (isPrice && amount !== undefined && !isAmount(textOf([element]).text)) continue;
    if (chosen !== undefined) return [placeAt(element, tree, words, isPrice)];
    if (places.push(placeAt(element, tree, words, isPrice)) >= 3 * MOST_PLACES) break;
  }
  const asMoney = ({ text }: Place) => !isPrice || (writtenPrice(text) as Price).currency !== undefined;
  return preferring(places, asMoney).slice(0, MOST_PLACES);
}
