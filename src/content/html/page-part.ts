import { selectAll } from 'css-select';
import { DomUtils } from 'htmlparser2';
import { cut, folded, plain } from '../../core/text.js';
import { linesOf } from '../changes/lines.js';
import type { Format } from '../decode.js';
import { tidyLines, writerFor, type Extras, type TextWriter } from './page-text.js';
import { lineageOf, treeOf, type Element, type Node } from './tree.js';
import { isHidden, isVisible } from './visibility.js';

const TEXT_NODE = 3;

export interface Part {
  text: string;
  /** Why there is no text. */
  lack?: 'no_element' | 'no_attribute' | 'empty' | 'hidden' | 'other_label';
  /** With `other_label`: the words that stand before the element now. */
  error?: string;
  /** A selector of `without` that picks nothing. */
  unused?: string;
}

/** Which part of a page is wanted. With no selector, all of the page is. */
export interface Choice {
  selector?: string;
  attribute?: string;
  without?: string[];
  label?: string;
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

export function textOf(elements: Element[], format: Format = 'html', extras?: Extras): Part {
  const picked = new Set(elements);
  const writer = writerFor(format, extras);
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

function textOfNodes(nodes: Node[], format: Format = 'html', extras?: Extras): string {
  const writer = writerFor(format, extras);
  write(nodes, writer);
  return writer.finish();
}

const LONGEST_LABEL = 60;
/** A price or a count beside the element may change, so a label needs a real word. */
const HAS_WORD = /\p{Ll}{2}|\p{Lo}|\p{Lu}{4}/u;

/** Finds the nearest words before an element, such as the name at the start of its row. */
function wordsBefore(element: Element): string | undefined {
  for (const each of lineageOf(element))
    for (let { prev } = each; prev; { prev } = prev) {
      const line = linesOf(plain(textOfNodes([prev]))).findLast((one) => HAS_WORD.test(one));
      if (line) return cut(line, LONGEST_LABEL);
    }
  return undefined;
}

/** Gives the text of the elements that a selector picks, or the values of one of their attributes. */
export function partOf(markup: string, format: Format, choice: Choice, extras?: Extras): Part {
  const { selector, attribute, without = [], label } = choice;
  const tree = treeOf(markup, format);
  const picked = selector === undefined ? [] : selectAll<Node, Element>(selector, tree);
  const groups = without.map((each) => selectAll<Node, Element>(each, tree));
  const [leftOut, unused] = [
    new Set(groups.flat()),
    without.find((_each, index) => groups[index]?.length === 0),
  ];
  const elements = picked.filter((element) => !lineageOf(element).some((each) => leftOut.has(each)));
  const before = label !== undefined && elements[0] ? (wordsBefore(elements[0]) ?? '') : label;
  if (folded(before ?? '') !== folded(label ?? '')) return { text: '', lack: 'other_label', error: before };
  for (const element of leftOut) Object.assign(element, { children: [], attribs: {} });
  if (selector === undefined) return { text: textOfNodes(tree, format, extras), unused };
  if (picked.length === 0) return { text: '', lack: 'no_element' };
  if (attribute === undefined) return { ...textOf(elements, format, extras), unused };
  const name = attribute.toLowerCase();
  // An attribute with no value, such as `disabled`, reads as its name.
  const values = elements.flatMap(({ attribs }) =>
    Object.hasOwn(attribs, name) ? [attribs[name]?.trim() || name] : [],
  );
  return values.length > 0 ? { text: tidyLines(values.join('\n')) } : { text: '', lack: 'no_attribute' };
}
