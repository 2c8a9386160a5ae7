import { parseDocument } from 'htmlparser2';
import type { Format } from '../decode.js';
import { parserOptions } from './page-text.js';
import { soundMarkup } from './repair.js';

export type Node = ReturnType<typeof parseDocument>['children'][number];
export type Element = Extract<Node, { attribs: unknown }>;

/** The top nodes of a page. */
export function treeOf(markup: string, format: Format = 'html'): Node[] {
  return parseDocument(format === 'html' ? soundMarkup(markup) : markup, parserOptions(format)).children;
}

/** The element and the elements around it, from the inside out. */
export function lineageOf(element: Element): Element[] {
  const lineage = [element];
  for (let { parent } = element; parent && 'attribs' in parent; { parent } = parent) lineage.push(parent);
  return lineage;
}
