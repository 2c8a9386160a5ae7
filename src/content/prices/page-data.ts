// This file reads a page's machine-readable data: JSON-LD, microdata and OpenGraph.
import { DomUtils, parseDocument } from 'htmlparser2';
import { parse } from 'jsonc-parser';
import type { JsonObject } from '../../core/values.js';
import { visibleText } from '../html/page-text.js';
import { treeOf, type Element, type Node } from '../html/tree.js';
import { numeralsIn, type Numeral } from '../numbers.js';
import { buttonSaysSoldOut } from './buy-button.js';
import { isStruck, normalisePriceMarkup, withCentsMarked } from './price-markup.js';

export interface PageData {
  jsonLd: unknown[];
  /** The page's microdata, converted to the shape of JSON-LD. */
  microdata: JsonObject[];
  /** The content of the first `meta` tag of each name. */
  meta: Map<string, string>;
  /** The page's `h1`, `og:title` and `title`. */
  headings: string[];
  canonical?: string;
  buttonSaysSoldOut: boolean;
  /** The addresses of the feeds that the page announces. */
  feeds: string[];
  /** Gives the numbers in the page's visible text. */
  numerals: () => Numeral[];
}

/** Parses JSON-LD leniently, because shops leave comments, trailing commas and raw line breaks in it. */
function sloppyJson(text: string): unknown {
  return parse(text.replace(/^\s*\/\/.*$|<!\[CDATA\[|\]\]>\s*$|<!--|-->/gm, '').replace(/\s+/g, ' '));
}

function propertyOf(element: Element): unknown {
  const { content, href, value } = element.attribs;
  const given = content ?? href ?? value;
  if (given !== undefined) return given;
  const shown =
    element.attribs.itemprop === 'price'
      ? parseDocument(normalisePriceMarkup(DomUtils.getInnerHTML(element)))
      : element;
  return { '@shown': DomUtils.textContent(shown).replace(/\s+/g, ' ').trim() };
}

function collectItems(nodes: Node[], owner: JsonObject | undefined, items: JsonObject[]): void {
  for (const node of nodes) {
    if (!('attribs' in node) || isStruck(node)) continue;
    const { itemscope, itemtype, itemprop } = node.attribs;
    const item = (itemscope ?? itemtype) === undefined ? undefined : { '@type': itemtype };
    if (owner && itemprop) {
      for (const name of itemprop.match(/\b[a-z]\w*/gi) ?? []) {
        const earlier = owner[name];
        owner[name] = [...(Array.isArray(earlier) ? (earlier as unknown[]) : []), item ?? propertyOf(node)];
      }
    } else if (item) items.push(item);
    collectItems(node.children, item ?? owner, items);
  }
}

export function pageData(markup: string): PageData {
  const children = treeOf(markup);
  const named = (name: string) => DomUtils.findAll((element) => element.name === name, children);
  const meta = new Map(
    named('meta')
      .toReversed()
      .map(({ attribs }) => [(attribs.property ?? attribs.name ?? '').toLowerCase(), attribs.content ?? '']),
  );
  const links = named('link').map(({ attribs }) => attribs);
  const microdata: JsonObject[] = [];
  collectItems(children, undefined, microdata);
  let numerals: Numeral[] | undefined;
  const textOfFirst = (name: string) => DomUtils.textContent(named(name).slice(0, 1));
  return {
    jsonLd: named('script')
      .filter(({ attribs }) => /ld\+json/i.test(attribs.type ?? ''))
      .map((script) => sloppyJson(DomUtils.textContent(script))),
    microdata,
    buttonSaysSoldOut: buttonSaysSoldOut(children),
    meta,
    numerals: () => (numerals ??= numeralsIn(visibleText(withCentsMarked(markup)), 'any')),
    headings: [textOfFirst('h1'), meta.get('og:title') ?? '', textOfFirst('title')],
    canonical: links.find(({ rel }) => rel === 'canonical')?.href,
    feeds: links.flatMap(({ rel = '', type = '', href }) =>
      href && /alternate/i.test(rel) && /(rss|atom)\+xml|feed\+json/i.test(type) ? href : [],
    ),
  };
}
