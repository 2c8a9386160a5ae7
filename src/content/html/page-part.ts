import { selectAll } from 'css-select';
import { DomUtils } from 'htmlparser2';
import type { Format } from '../decode.js';
import { tidyLines, writerFor, type TextWriter } from './page-text.js';
import { lineageOf, treeOf, type Element, type Node } from './tree.js';
import { isHidden, isVisible } from './visibility.js';

const TEXT_NODE = 3;

export interface Part {
  text: string;
  /** Why there is no text. */
  lack?: 'no_element' | 'no_attribute' | 'empty' | 'hidden';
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

/**
 * Opens a wrapper tag for a picked element's text, and returns the tag's name. Returns undefined if the
 * element is hidden.
 */
function openBox(lineage: Element[], writer: TextWriter, format: Format): string | undefined {
  // A picked title, script or template is read, although the text of a whole page leaves such elements out.
  const hides = ({ name, attribs }: Element, index: number) =>
    isHidden(index === 0 && name === 'template' ? 'div' : name, attribs);
  if (format !== 'xml' && lineage.some(hides)) return undefined;
  const visible = lineage.map(({ attribs }) => isVisible(attribs)).find((each) => each !== undefined);
  const box = lineage.some(({ name }) => name === 'pre') ? 'pre' : 'div';
  writer.onopentag(box, visible === false ? { style: 'visibility:hidden' } : {});
  return box;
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

/** Gives the text of the elements that a selector picks, or the values of one of their attributes. */
export function partOf(markup: string, format: Format, selector: string, attribute?: string): Part {
  const elements = selectAll<Node, Element>(selector, treeOf(markup, format));
  if (elements.length === 0) return { text: '', lack: 'no_element' };
  if (attribute === undefined) return textOf(elements, format);
  const name = attribute.toLowerCase();
  // An attribute with no value, such as `disabled`, reads as its name.
  const values = elements.flatMap(({ attribs }) =>
    Object.hasOwn(attribs, name) ? [attribs[name]?.trim() || name] : [],
  );
  return values.length > 0 ? { text: tidyLines(values.join('\n')) } : { text: '', lack: 'no_attribute' };
}
