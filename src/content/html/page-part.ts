import { compile, selectAll } from 'css-select';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Format } from '../decode.js';
import { parserOptions, type TextWriter, tidyLines, writerFor } from './page-text.js';
import { parseForText } from './text-parser.js';
import { isHidden, isVisible } from './visibility.js';

type Document = ReturnType<typeof parseDocument>;
type Node = Document['children'][number];
type Element = Extract<Node, { attribs: unknown }>;

const TEXT_NODE = 3;

export interface Part {
  text: string;
  /** Why there is no text. */
  lack?: 'no_element' | 'no_attribute' | 'empty' | 'hidden';
}

/** The element and those around it, from the inside out. */
function lineageOf(element: Element): Element[] {
  const lineage = [element];
  for (let { parent } = element; parent && 'attribs' in parent; { parent } = parent) lineage.push(parent);
  return lineage;
}

function write(nodes: Node[], writer: TextWriter): void {
  for (const node of nodes) {
    if (node.nodeType === TEXT_NODE) writer.ontext(node.data);
    else if ('attribs' in node) {
      writer.onopentag(node.name, node.attribs);
      write(node.children, writer);
      writer.onclosetag(node.name);
    } else if ('children' in node) write(node.children, writer);
  }
}

/** Opens a box for the text of a picked element, and gives its name, unless the element is hidden. */
function openBox(lineage: Element[], writer: TextWriter, format: Format): string | undefined {
  // What the user picked is wanted even if it is a title, a script or a template, which a whole page leaves out.
  const hides = ({ name, attribs }: Element, index: number) =>
    isHidden(index === 0 && name === 'template' ? 'div' : name, attribs);
  if (format !== 'xml' && lineage.some(hides)) return undefined;
  const visible = lineage.map(({ attribs }) => isVisible(attribs)).find((each) => each !== undefined);
  const box = lineage.some(({ name }) => name === 'pre') ? 'pre' : 'div';
  writer.onopentag(box, visible === false ? { style: 'visibility:hidden' } : {});
  return box;
}

/** With no pseudo-class and no sibling, whether an element fits is known as soon as it opens. */
function needsNoTree(selector: string): boolean {
  return !/[:+~<\\]|(^|,)\s*>|>\s*(,|$)/.test(selector.replace(/\[[^\]]*\]/g, '[]'));
}

/** `textOf` from the parser's events, which takes far less time and memory than a tree. */
function streamedText(
  markup: string,
  format: Format,
  selector: string,
  fits: (element: Element) => boolean,
): string {
  const writer = writerFor(format);
  let parent: Element | null = null;
  /** How many elements are open, from the picked one inwards. */
  let depth = 0;
  let box: string | undefined;
  // As in a browser, a selector does not look into a template.
  let templates = 0;
  const events = {
    onopentag(name: string, attribs: Record<string, string>) {
      if (depth > 0) {
        depth++;
        if (box) writer.onopentag(name, attribs);
        return;
      }
      const element = { type: 'tag', name, attribs, parent } as Element;
      if (templates === 0 && fits(element)) {
        depth = 1;
        box = openBox(lineageOf(element), writer, format);
        return;
      }
      parent = element;
      if (name === 'template') templates++;
    },
    onclosetag(name: string) {
      if (depth === 0) {
        if (parent?.name === 'template') templates--;
        parent = (parent?.parent ?? null) as Element | null;
        return;
      }
      depth--;
      if (box) writer.onclosetag(depth === 0 ? box : name);
    },
    ontext(piece: string) {
      if (depth > 0 && box) writer.ontext(piece);
    },
  };
  parseForText(markup, events, parserOptions(format), selector);
  return writer.finish();
}

function textOf(elements: Element[], format: Format): Part {
  const picked = new Set(elements);
  const writer = writerFor(format);
  for (const element of elements) {
    const lineage = lineageOf(element);
    if (lineage.some((each) => each !== element && picked.has(each))) continue;
    const box = openBox(lineage, writer, format);
    if (!box) continue;
    write(element.children, writer);
    writer.onclosetag(box);
  }
  const text = writer.finish();
  if (text !== '') return { text };
  return { text, lack: elements.some((each) => DomUtils.innerText(each).trim() !== '') ? 'hidden' : 'empty' };
}

/** The text within a selector, or the values of an attribute of what it picks. */
export function partOf(markup: string, format: Format, selector: string, attribute?: string): Part {
  const query = compile<Node, Element>(selector);
  // Only the tree can say why there is no text.
  const text =
    attribute === undefined && needsNoTree(selector) && streamedText(markup, format, selector, query);
  if (text) return { text };
  const elements = selectAll<Node, Element>(query, parseDocument(markup, parserOptions(format)).children);
  if (elements.length === 0) return { text: '', lack: 'no_element' };
  if (attribute === undefined) return textOf(elements, format);
  const name = attribute.toLowerCase();
  // An attribute with no value, such as `disabled`, reads as its name.
  const values = elements.flatMap(({ attribs }) =>
    Object.hasOwn(attribs, name) ? [attribs[name]?.trim() || name] : [],
  );
  return values.length > 0 ? { text: tidyLines(values.join('\n')) } : { text: '', lack: 'no_attribute' };
}
