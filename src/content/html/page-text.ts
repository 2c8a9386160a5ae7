import { Parser, type ParserOptions } from 'htmlparser2';
import type { Format } from '../decode.js';
import { parseIfSound, repaired } from './repair.js';
import { displayOf, isHidden, isUndrawn, isVisible, setOf, type Attributes } from './visibility.js';

const ON_ITS_OWN_LINE = setOf(
  'address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption figure footer form ' +
    'h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre search section summary table td text textarea th tr ul',
);
const BLOCK = /^(block|flex|grid|list-item|table.*)$/;
const BUTTON = /^(submit|button|reset)$/i;

export function parserOptions(format: Format): ParserOptions {
  if (format === 'xml') return { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true };
  return { recognizeCDATA: format === 'xhtml', recognizeSelfClosing: format === 'xhtml' };
}

/** Collapses runs of spaces, and removes empty lines and zero-width breaks. */
export function tidyLines(text: string): string {
  return text
    .replace(/[\u00ad\u200b]/g, '')
    .replace(/\s{2,}|[^\S \n]/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
}

/** Takes a parser's events, or a walk over a tree, and gives text. */
export interface TextWriter {
  onopentag(name: string, attributes: Attributes): void;
  onclosetag(name: string): void;
  ontext(piece: string): void;
  finish(): string;
}

/**
 * Builds the text that a reader would see, one block to a line, from the parser's events. An HTML-to-text
 * library adds markers and link targets, and took most of the time of a sweep over many pages.
 */
class HtmlWriter implements TextWriter {
  #text = '';
  #hiddenDepth = 0;
  #preDepth = 0;
  readonly #open: { isBlock: boolean; isVisible: boolean }[] = [];

  get #isVisible(): boolean {
    return this.#open.at(-1)?.isVisible ?? true;
  }

  onopentag(name: string, attributes: Attributes): void {
    if (this.#hiddenDepth > 0 || isUndrawn(name) || isHidden(name, attributes)) {
      this.#hiddenDepth++;
      return;
    }
    const isBlock =
      ON_ITS_OWN_LINE.has(name) ||
      (attributes.style !== undefined && BLOCK.test(displayOf(attributes) ?? ''));
    this.#open.push({ isBlock, isVisible: isVisible(attributes) ?? this.#isVisible });
    if (isBlock) this.#text += '\n';
    if (name === 'pre') this.#preDepth++;
    if (name === 'input' && BUTTON.test(attributes.type ?? '') && this.#isVisible)
      this.#text += `\n${attributes.value ?? ''}\n`;
  }

  onclosetag(name: string): void {
    if (this.#hiddenDepth > 0) {
      this.#hiddenDepth--;
      return;
    }
    if (this.#open.pop()?.isBlock) this.#text += '\n';
    if (name === 'pre') this.#preDepth--;
  }

  ontext(piece: string): void {
    if (this.#hiddenDepth === 0 && this.#isVisible)
      this.#text += this.#preDepth > 0 ? piece : piece.replaceAll('\n', ' ');
  }

  finish(): string {
    return tidyLines(this.#text);
  }
}

/**
 * Builds the text of an XML document, in which nothing is hidden. Text that holds HTML, as in feeds, is read
 * as HTML.
 */
class XmlWriter implements TextWriter {
  readonly #lines: string[] = [];
  #run = '';

  onopentag(): void {
    this.onclosetag();
  }

  onclosetag(): void {
    const run = this.#run;
    this.#run = '';
    this.#lines.push(
      /<\/\w+>|<(br|p|img)\b|&#?\w+;/.test(run) ? visibleText(run) : run.replaceAll('\n', ' '),
    );
  }

  ontext(piece: string): void {
    this.#run += piece;
  }

  finish(): string {
    this.onclosetag();
    return tidyLines(this.#lines.join('\n'));
  }
}

export function writerFor(format: Format): TextWriter {
  return format === 'xml' ? new XmlWriter() : new HtmlWriter();
}

export function visibleText(markup: string, format: Format = 'html'): string {
  if (format === 'html') {
    const quick = new HtmlWriter();
    if (parseIfSound(markup, quick)) return quick.finish();
  }
  const writer = writerFor(format);
  new Parser(writer, parserOptions(format)).end(format === 'html' ? repaired(markup) : markup);
  return writer.finish();
}
