import { DomUtils } from 'htmlparser2';
import { plain } from '../../core/text.js';
import { preferring } from '../../core/values.js';
import { linesOf } from '../changes/lines.js';
import { decode, type Body } from '../decode.js';
import { choiceFor, type PickWords } from '../follow/choose.js';
import { LineIndex } from '../follow/place.js';
import { isFrame } from '../html/frame.js';
import { textOf } from '../html/page-part.js';
import { lineageOf, treeOf, type Element, type Node } from '../html/tree.js';
import { isUndrawn } from '../html/visibility.js';
import { normalisePriceMarkup } from './price-markup.js';
import { writtenPrice, type Price } from './written-price.js';

// This file guesses which price is the product's own, on a page that has no product data.

const NAMED_PRICE = /price|preis|prix|precio|prezzo|prijs|cena/i;
const OWN = /product|pdp|detail|main|buy|final|current|our|actual/i;
const FORMER =
  /(^|[^a-z])(old|was|list|regular|retail|rrp|msrp|uvp|strike\w*|crossed|compare|original|sav(e|ings?)|unit)([^a-z]|$)/i;
const ELSEWHERE =
  /related|recommend|similar|upsell|cross-?sell|carousel|slider|recent|mini-?cart|basket|shipping|delivery|accessor|bundle|sponsor|coupon|voucher/i;
const LONGEST_PRICE = 40;

function priceIn(text: string): Price | undefined {
  const price = text.length <= LONGEST_PRICE ? writtenPrice(text) : 'none';
  return typeof price === 'object' && price.currency && price.amount > 0 && !price.isRate ? price : undefined;
}

const namesOf = (elements: Element[]) =>
  elements
    .map(({ attribs }) => `${attribs.id ?? ''} ${attribs.class ?? ''}`.replace(/([a-z])([A-Z])/g, '$1-$2'))
    .join(' ');

/** Marks the guessed element in the page's text. No text uses this noncharacter. */
const HERE = '\ufdd3';

/** Finds the smallest visible elements whose text passes the test, in the page's order. */
function* smallestWith(nodes: Node[], passes: (text: string) => boolean): Generator<Element> {
  for (const element of nodes.filter((node) => 'attribs' in node)) {
    if (isUndrawn(element.name) || element.name === 'template' || !passes(textOf([element]).text)) continue;
    const smaller = [...smallestWith(element.children, passes)];
    yield* smaller.length > 0 ? smaller : [element];
  }
}

/** The product's own price is named as one, and is the first after the page's heading. */
export function guessPrice(body: Body): (PickWords & Price) | undefined {
  const tree = treeOf(normalisePriceMarkup(decode(body).source));
  const order = new Map(DomUtils.findAll(() => true, tree).map((element, index) => [element, index]));
  const heading = DomUtils.findAll(({ name }) => name === 'h1', tree).findLast(
    (each) => textOf([each]).text !== '',
  );
  const start = (heading && order.get(heading)) ?? 0;
  const found = [
    ...smallestWith(tree, (text) =>
      text.length > LONGEST_PRICE ? /\d/.test(text) : priceIn(text) !== undefined,
    ),
  ];
  const fitting = found.filter((element) => {
    const lineage = lineageOf(element).filter(({ name }) => name !== 'body' && name !== 'html');
    const near = namesOf(lineage.slice(0, 3));
    return (
      priceIn(textOf([element]).text) &&
      NAMED_PRICE.test(near) &&
      !FORMER.test(namesOf(lineage.slice(0, 2))) &&
      !ELSEWHERE.test(namesOf(lineage.slice(0, 8))) &&
      !lineage.some(
        ({ name, attribs }) =>
          isFrame(name, attribs, true) || (name === 'a' && /^[^#j]/.test(attribs.href ?? '')),
      )
    );
  });
  const afterHeading = preferring(fitting, (element) => (order.get(element) ?? 0) > start).slice(0, 3);
  const [element] = preferring(afterHeading, (each) => OWN.test(namesOf(lineageOf(each).slice(0, 4))));
  const price = element && priceIn(textOf([element]).text);
  if (!price) return undefined;
  const marked = DomUtils.filter((node) => 'data' in node && /\d/.test(node.data), element)[0];
  if (marked && 'data' in marked) marked.data = marked.data.replace(/\d/, `${HERE}$&`);
  const lines = linesOf(plain(textOf(tree.filter((node) => 'attribs' in node)).text));
  const page = new LineIndex(lines.map((line) => line.replace(HERE, '')));
  const choice = choiceFor(
    page,
    lines.findIndex((line) => line.includes(HERE)),
    price.amount.toFixed(2),
    true,
  );
  return choice && { ...choice, ...price };
}
