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

/** Lists the first places that show the words. A number is also found where the page writes it in another way. */
export function placesOf({ body, charset, words, isPrice }: PlacesRequest): Place[] | 'not_html' {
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
  for (const element of smallestWith(tree, shows)) {
    if (isPrice && amount !== undefined && !isAmount(textOf([element]).text)) continue;
    if (places.push(placeAt(element, tree, words, isPrice)) >= 3 * MOST_PLACES) break;
  }
  const asMoney = ({ text }: Place) => !isPrice || (writtenPrice(text) as Price).currency !== undefined;
  return preferring(places, asMoney).slice(0, MOST_PLACES);
}
