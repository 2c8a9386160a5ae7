import { type Handler, Parser, type ParserOptions, type QuoteType } from 'htmlparser2';
import { READ_ATTRIBUTES } from './visibility.js';

const anyOf = (names: readonly string[]) => new RegExp(names.join('|'), 'iy');
const FOR_TEXT = anyOf(READ_ATTRIBUTES);
const FOR_PLAIN_SELECTOR = anyOf([...READ_ATTRIBUTES, 'class', 'id']);

/** The names of the attributes that are needed. Undefined stands for all. */
function neededBy(selector: string | undefined): RegExp | undefined {
  if (selector === undefined) return FOR_TEXT;
  return selector.includes('[') ? undefined : FOR_PLAIN_SELECTOR;
}

/** Passes over the attributes that are not needed. Collecting them is a quarter of the parser's work. */
class TextParser extends Parser {
  #isRead = false;

  constructor(
    private readonly markup: string,
    private readonly needed: RegExp | undefined,
    handler: Partial<Handler>,
    options: ParserOptions,
  ) {
    super(handler, options);
  }

  override onattribname(start: number, end: number): void {
    const { needed } = this;
    if (needed) needed.lastIndex = start;
    this.#isRead = !needed || (needed.test(this.markup) && needed.lastIndex === end);
    if (this.#isRead) super.onattribname(start, end);
  }

  override onattribdata(start: number, end: number): void {
    if (this.#isRead) super.onattribdata(start, end);
  }

  override onattribentity(codePoint: number): void {
    if (this.#isRead) super.onattribentity(codePoint);
  }

  override onattribend(quote: QuoteType, end: number): void {
    if (this.#isRead) super.onattribend(quote, end);
  }
}

/** `selector` has no pseudo-class. */
export function parseForText(
  markup: string,
  handler: Partial<Handler>,
  options: ParserOptions,
  selector?: string,
): void {
  new TextParser(markup, neededBy(selector), handler, options).end(markup);
}
