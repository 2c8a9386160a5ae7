import { DomUtils } from 'htmlparser2';
import { visibleText } from '../html/page-text.js';
import { lineageOf, type Element, type Node } from '../html/tree.js';
import { isHidden } from '../html/visibility.js';
import { SOLD_OUT } from './written-price.js';

const BUYS =
  /\b(add to (cart|bag|basket|trolley)|buy( it)? now|in den (warenkorb|einkaufswagen)|ajouter au panier|añadir a|aggiungi al|in winkelwagen)/i;
/** The button of one size may say "M - sold out", and is not the product's own. */
const ONLY_SOLD_OUT = new RegExp(`^(currently |temporarily )?(${SOLD_OUT.source})\\W*$`, 'i');

const isShown = (element: Element) =>
  !lineageOf(element).some(({ name, attribs }) => isHidden(name, attribs));

function labelOf(element: Element): string | undefined {
  const { name, attribs } = element;
  if (name === 'input') return /^(submit|button)$/i.test(attribs.type ?? '') ? attribs.value : undefined;
  return name === 'button' ? visibleText(DomUtils.getInnerHTML(element)) : undefined;
}

/** The product's own button is the first one after the page's heading that buys, or says that it cannot. */
export function buttonSaysSoldOut(nodes: Node[]): boolean {
  const elements = DomUtils.findAll(({ name }) => /^(h1|button|input)$/.test(name), nodes);
  for (const element of elements.slice(elements.findIndex(({ name }) => name === 'h1') + 1)) {
    const label = labelOf(element)?.trim() ?? '';
    if ((BUYS.test(label) || ONLY_SOLD_OUT.test(label)) && isShown(element)) return !BUYS.test(label);
  }
  return false;
}
