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

const OPTIONAL_END = setOf('p li dd dt option');
const CONTROL = setOf('button select');
const ROWS = setOf('tr');
/** A browser moves anything else out of these elements. */
const TABLE_CHILDREN = new Map([
  ['table', setOf('caption colgroup col thead tbody tfoot tr')],
  ['colgroup', setOf('col')],
  ['thead', ROWS],
  ['tbody', ROWS],
  ['tfoot', ROWS],
  ['tr', setOf('td th')],
]);
const TABLE_PART = setOf('caption colgroup col thead tbody tfoot tr td th');
/** Where a browser ends one of these depends on the tables and forms before it and around it. */
const hasOwnRules = (name: string) => name === 'form' || name === 'table' || TABLE_PART.has(name);

/** Whether a browser may end a hidden element, or move text out of it, before its end tag. */
function mayBreakOut(name: string, content: string, isForeign: boolean): boolean {
  if (isForeign) return BLOCK_TAG.test(content) || /<(span|b|i|em|strong|br|img)\b/i.test(content);
  if (name === 'p') return BLOCK_TAG.test(content);
  if (/^h\d$/.test(name)) return /<\/?h\d/i.test(content);
  if (name === 'head') return true;
  // The quick parser passes over a nested form and a stray end tag without an event.
  if (hasOwnRules(name)) return /<form|<\/t(head|body|foot)/i.test(content);
  return (
    /^(a|li|dd|dt|button|select|option|nobr)$/.test(name) && new RegExp(`<${name}\\b`, 'i').test(content)
  );
}

const hides = (name: string, attributes: Attributes) =>
  isUndrawn(name) || isHidden(name, attributes) || isVisible(attributes) === false;

/** Parses HTML for `events`. Returns false if a browser may end a hidden element at another place than this parser did. */
function parseIfSound(markup: string, events: Events): boolean {
  const open: { name: string; contentAt: number; isHiding: boolean }[] = [];
  const allowedHere = () => TABLE_CHILDREN.get(open.at(-1)?.name ?? '');
  let isSound = true;
  // Some element so far has been misplaced, or has lacked an end tag that it needs.
  let isIrregular = false;
  let foreignDepth = 0;
  const parser: Parser = new Parser({
    onopentag(name, attributes) {
      isIrregular ||= !(allowedHere()?.has(name) ?? !TABLE_PART.has(name));
      isIrregular ||= hasOwnRules(name) && open.some((outer) => CONTROL.has(outer.name));
      open.push({ name, contentAt: parser.endIndex + 1, isHiding: hides(name, attributes) });
      if (FOREIGN.has(name)) foreignDepth++;
      events.onopentag(name, attributes);
    },
    onclosetag(name, isImplied) {
      const { contentAt = Infinity, isHiding } = open.pop() ?? {};
      isIrregular ||= isImplied && contentAt <= parser.startIndex && !OPTIONAL_END.has(name);
      const isForeign = foreignDepth > 0;
      if (FOREIGN.has(name)) foreignDepth--;
      events.onclosetag(name, isImplied);
      const content = isHiding && markup.slice(contentAt, parser.startIndex);
      if (!content) return;
      const hasEarlierEnd = isUndrawn(name) && content.toLowerCase().includes(`</${name}`);
      const isInDoubt = isImplied || hasEarlierEnd || (isIrregular && hasOwnRules(name));
      if (!isInDoubt && !mayBreakOut(name, content, isForeign)) return;
      isSound = false;
      parser.pause();
    },
    ontext(piece) {
      isIrregular ||= allowedHere() !== undefined && /[^ \t-\r]/.test(piece);
      events.ontext(piece);
    },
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
    const isAdded = name === 'tbody' && node.attrs.length === 0 && !node.sourceCodeLocation;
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
