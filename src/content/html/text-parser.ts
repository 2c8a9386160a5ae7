import { type Handler, Parser, type ParserOptions, type QuoteType } from 'htmlparser2';
import { READ_ATTRIBUTES } from './visibility.js';

const READ_NAME = new RegExp(READ_ATTRIBUTES.join('|'), 'iy');

/** Passes over the attributes that do not bear on the text. Collecting them is a quarter of the parser's work. */
class TextParser extends Parser {
  #isRead = false;

  constructor(
    private readonly markup: string,
    handler: Partial<Handler>,
    options: ParserOptions,
  ) {
    super(handler, options);
  }

  override onattribname(start: number, end: number): void {
    READ_NAME.lastIndex = start;
    this.#isRead = READ_NAME.test(this.markup) && READ_NAME.lastIndex === end;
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

export function parseForText(markup: string, handler: Partial<Handler>, options: ParserOptions): void {
  new TextParser(markup, handler, options).end(markup);
}
