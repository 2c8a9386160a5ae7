import { Parser, type ParserOptions } from 'htmlparser2';
import { oneLine } from '../../core/text.js';
import { FRAME, linesOf, withoutFrameMarks } from '../changes/lines.js';
import type { Format } from '../decode.js';
import { hasOwnFooter, isContent, isFrame } from './frame.js';
import { readHtml } from './repair.js';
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
  onclosetag(name: string, isImplied?: boolean): void;
  ontext(piece: string): void;
  finish(): string;
}

/**
 * Builds the text that a reader would see, one block to a line, from the parser's events. An HTML-to-text
 * library adds markers and link targets, and took most of the time of a sweep over many pages.
 */
class HtmlWriter implements TextWriter {
  protected readonly pieces: string[] = [];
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
    if (isBlock) this.pieces.push('\n');
    if (name === 'pre') this.#preDepth++;
    if (name === 'input' && BUTTON.test(attributes.type ?? '') && this.#isVisible)
      this.pieces.push(`\n${attributes.value ?? ''}\n`);
  }

  onclosetag(name: string): void {
    if (this.#hiddenDepth > 0) {
      this.#hiddenDepth--;
      return;
    }
    if (this.#open.pop()?.isBlock) this.pieces.push('\n');
    if (name === 'pre') this.#preDepth--;
  }

  ontext(piece: string): void {
    if (this.#hiddenDepth === 0 && this.#isVisible)
      this.pieces.push(this.#preDepth > 0 ? piece : piece.replaceAll('\n', ' '));
  }

  finish(): string {
    return tidyLines(this.pieces.join(''));
  }
}

/** Each of these adds to the one before it: a table's rows as lines, the paths of documents, and marks on the frame. */
export type Extras = 'rows' | 'links' | 'links and frame';

const DOCUMENT = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub|ics|zip)$/i;

const SAYS_DOCUMENT = /\b(pdf|docx?|xlsx?)\b/i;
/** A longer row belongs to a table that lays out the page. */
const LONGEST_ROW = 400;
/** Starts a line that belongs to the line before it. No text uses this noncharacter. */
const JOINS = '\ufdd1';

/** Gives the path of a link to a document. A script such as "download.php" has its file's number in the query. */
function documentOf({ href = '', download }: Attributes, words: string): string | undefined {
  if (/^(#|javascript:|$)/.test(href) || !URL.canParse(href, 'http://page/')) return undefined;
  const { pathname, searchParams } = new URL(href, 'http://page/');
  if (DOCUMENT.test(pathname)) return pathname;
  if (download === undefined && !SAYS_DOCUMENT.test(words) && !/\bdownloads?\b/i.test(pathname))
    return undefined;
  const names = [...searchParams].filter(
    ([name, value]) => DOCUMENT.test(value) || /^(file|doc\w*|media)?_?id$/i.test(name),
  );
  return pathname + names.map(([name, value], index) => `${index > 0 ? '&' : '?'}${name}=${value}`).join('');
}

/** Builds the text for a watcher that goes by lines, to which a table's row is one line, as it is to a reader. */
class ComparedWriter extends HtmlWriter {
  readonly #open: { attributes: Attributes; start: number; isFrame: boolean; isInSection: boolean }[] = [];

  constructor(private readonly extras: Extras) {
    super();
  }

  override onopentag(name: string, attributes: Attributes): void {
    const isInSection = this.#open.at(-1)?.isInSection ?? false;
    const start = this.pieces.length;
    super.onopentag(name, attributes);
    if (isContent(name, attributes)) for (const outer of this.#open) outer.isFrame = false;
    this.#open.push({
      attributes,
      start,
      isFrame: this.extras === 'links and frame' && isFrame(name, attributes, isInSection),
      isInSection: isInSection || hasOwnFooter(name, attributes),
    });
  }

  override onclosetag(name: string, isImplied = false): void {
    const { attributes = {}, start = 0, isFrame: wasFrame } = this.#open.pop() ?? {};
    const inside = () => tidyLines(this.pieces.slice(start).join(''));
    const replace = (text: string) => text !== '' && this.pieces.splice(start, Infinity, `\n${text}\n`);
    const document = name === 'a' && this.extras !== 'rows' ? documentOf(attributes, inside()) : undefined;
    if (document) this.ontext(` [${document}]`);
    super.onclosetag(name);
    // An element that the page never closes may have swallowed the content after it.
    if (wasFrame && !isImplied) replace(withoutFrameMarks(inside()).replace(/^(?=.)/gm, FRAME));
    else if (name === 'tr' || name === 'dd') {
      const row = inside();
      if (row !== '' && row.length <= LONGEST_ROW && !row.includes(FRAME) && !row.includes(' | '))
        replace((name === 'dd' ? JOINS : '') + row.replaceAll('\n', ' | '));
    }
  }

  override finish(): string {
    const text = super
      .finish()
      .replace(new RegExp(`\n${FRAME}?${JOINS}`, 'g'), ' | ')
      .replaceAll(JOINS, '');
    // A page that is nothing but a frame has its content there.
    return linesOf(text).every((line) => line.startsWith(FRAME)) ? withoutFrameMarks(text) : text;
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

export function writerFor(format: Format, extras?: Extras): TextWriter {
  if (format === 'xml') return new XmlWriter();
  return extras ? new ComparedWriter(extras) : new HtmlWriter();
}

export function visibleText(markup: string, format: Format = 'html', extras?: Extras): string {
  if (format === 'html') return readHtml(markup, () => writerFor(format, extras)).finish();
  const writer = writerFor(format, extras);
  new Parser(writer, parserOptions(format)).end(markup);
  return writer.finish();
}

/** The title of a page or a feed, or "" if it has none. */
export const titleIn = (source: string) =>
  oneLine(visibleText(/<title\b[^<>]*>(?:\s*<!\[CDATA\[)?([^<]*?)(?:\]\]>|<|$)/i.exec(source)?.[1] ?? ''));
