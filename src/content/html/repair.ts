// htmlparser2 is quick, but does not recover from bad markup as a browser does. That matters where an element hides text:
// if the element stays open too long, the rest of the page is lost. Such a page is read by parse5, which
// follows the HTML standard and takes three times as long.
import { Parser } from 'htmlparser2';
import { onFirstUse } from '../../core/on-first-use.js';
import { isHidden, isUndrawn, isVisible, setOf, type Attributes } from './visibility.js';
import type * as Parse5 from 'parse5';

const parse5 = onFirstUse<typeof Parse5>('parse5');

type Tree = Parse5.DefaultTreeAdapterTypes.ParentNode;

export interface Events {
  onopentag(name: string, attributes: Attributes): void;
  onclosetag(name: string, isImplied: boolean): void;
  ontext(piece: string): void;
}

const FOREIGN = setOf('svg math');
const BLOCK_TAG = /<(div|p|ul|ol|li|dl|table|form|h\d|hr|pre|section|article|blockquote)\b/i;

/** Whether a browser may end a hidden element, or move text out of it, before its end tag. */
function mayBreakOut(name: string, content: string, isForeign: boolean): boolean {
  if (isForeign) return BLOCK_TAG.test(content) || /<(span|b|i|em|strong|br|img)\b/i.test(content);
  if (name === 'p') return BLOCK_TAG.test(content);
  if (/^h\d$/.test(name)) return /<\/?h\d/i.test(content);
  if (/^(table|thead|tbody|tfoot|tr|td|th|caption|colgroup|head|form)$/.test(name)) return true;
  return (
    /^(a|li|dd|dt|button|select|option|nobr)$/.test(name) && new RegExp(`<${name}\\b`, 'i').test(content)
  );
}

const hides = (name: string, attributes: Attributes) =>
  isUndrawn(name) || isHidden(name, attributes) || isVisible(attributes) === false;

/** Parses HTML for `events`. Returns false if a browser may end a hidden element at another place than this parser did. */
function parseIfSound(markup: string, events: Events): boolean {
  const open: ({ contentAt: number } | undefined)[] = [];
  let isSound = true;
  let foreignDepth = 0;
  const parser: Parser = new Parser({
    onopentag(name, attributes) {
      open.push(hides(name, attributes) ? { contentAt: parser.endIndex + 1 } : undefined);
      if (FOREIGN.has(name)) foreignDepth++;
      events.onopentag(name, attributes);
    },
    onclosetag(name, isImplied) {
      const hidden = open.pop();
      const isForeign = foreignDepth > 0;
      if (FOREIGN.has(name)) foreignDepth--;
      events.onclosetag(name, isImplied);
      const content = hidden && markup.slice(hidden.contentAt, parser.startIndex);
      if (!content) return;
      const hasEarlierEnd = isUndrawn(name) && content.toLowerCase().includes(`</${name}`);
      if (!isImplied && !hasEarlierEnd && !mayBreakOut(name, content, isForeign)) return;
      isSound = false;
      parser.pause();
    },
    ontext: (piece) => events.ontext(piece),
  });
  parser.end(markup);
  return isSound;
}

function walk(tree: Tree, events: Events): void {
  for (const node of tree.childNodes) {
    if ('value' in node) events.ontext(node.value);
    if (!('childNodes' in node)) continue;
    const name = node.nodeName.toLowerCase();
    // A selector must fit the page's source, which lacks the tbody that a browser adds.
    const isAdded = name === 'tbody' && !node.sourceCodeLocation;
    const attributes: Attributes = {};
    for (const { prefix, name: key, value } of node.attrs)
      attributes[(prefix ? `${prefix}:${key}` : key).toLowerCase()] = value;
    if (!isAdded) events.onopentag(name, attributes);
    // With scripts on, a browser takes what is in `noscript` as text, and never shows it.
    if (name !== 'noscript') walk('content' in node ? node.content : node, events);
    if (!isAdded) events.onclosetag(name, false);
  }
}

/** Reads a page for a new reader, with each element closed where a browser closes it. Only a reader of `selectors` cares about a tbody. */
export function readHtml<T extends Events>(
  markup: string,
  newReader: () => T,
  { selectors = false } = {},
): T {
  const quick = newReader();
  if (parseIfSound(markup, quick)) return quick;
  const reader = newReader();
  walk(parse5().parse(markup, { sourceCodeLocationInfo: selectors && /<tbody/i.test(markup) }), reader);
  return reader;
}
