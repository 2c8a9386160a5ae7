import { DomHandler, parseDocument } from 'htmlparser2';
import type { Format } from '../decode.js';
import { parserOptions } from './page-text.js';
import { readHtml } from './repair.js';

export type Node = ReturnType<typeof parseDocument>['children'][number];
export type Element = Extract<Node, { attribs: unknown }>;

/** The top nodes of a page. */
export function treeOf(markup: string, format: Format = 'html'): Node[] {
  if (format !== 'html') return parseDocument(markup, parserOptions(format)).children;
  return readHtml(markup, () => new DomHandler(), { selectors: true }).root.children;
}

/** The element and the elements around it, from the inside out. */
export function lineageOf(element: Element): Element[] {
  const lineage = [element];
  for (let { parent } = element; parent && 'attribs' in parent; { parent } = parent) lineage.push(parent);
  return lineage;
}
