import { Parser, type ParserOptions } from 'htmlparser2';
import { FRAME, linesOf, withoutFrameMarks } from '../changes/lines.js';
import type { Format } from '../decode.js';
import { hasOwnFooter, isContent, isFrame } from './frame.js';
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

/** What a text that is compared has beside the visible words: the paths of its documents, and marks on its frame. */
export type Extras = 'links' | 'links and frame';

const DOCUMENT = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub|ics|zip)$/i;

function documentOf(href = ''): string | undefined {
  const path = URL.canParse(href, 'http://page/') ? new URL(href, 'http://page/').pathname : '';
  return DOCUMENT.test(path) ? path : undefined;
}

/** Builds the text that a `changed` watcher compares. */
class ComparedWriter extends HtmlWriter {
  readonly #open: { document?: string; frameStart?: number; isInSection: boolean }[] = [];

  constructor(private readonly extras: Extras) {
    super();
  }

  override onopentag(name: string, attributes: Attributes): void {
    const isInSection = this.#open.at(-1)?.isInSection ?? false;
    const startsFrame = this.extras === 'links and frame' && isFrame(name, attributes, isInSection);
    const frameStart = startsFrame ? this.pieces.length : undefined;
    super.onopentag(name, attributes);
    if (isContent(name, attributes)) for (const outer of this.#open) outer.frameStart = undefined;
    const document = name === 'a' ? documentOf(attributes.href) : undefined;
    this.#open.push({ document, frameStart, isInSection: isInSection || hasOwnFooter(name, attributes) });
  }

  override onclosetag(name: string, isImplied = false): void {
    const { document, frameStart } = this.#open.pop() ?? {};
    if (document) this.ontext(` [${document}]`);
    super.onclosetag(name);
    // An element that the page never closes may have swallowed the content after it.
    if (frameStart === undefined || isImplied) return;
    const frame = tidyLines(withoutFrameMarks(this.pieces.splice(frameStart).join('')));
    if (frame !== '') this.pieces.push(`\n${frame.replace(/^/gm, FRAME)}\n`);
  }

  override finish(): string {
    const text = super.finish();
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
  if (format === 'html') {
    const quick = writerFor(format, extras);
    if (parseIfSound(markup, quick)) return quick.finish();
  }
  const writer = writerFor(format, extras);
  new Parser(writer, parserOptions(format)).end(format === 'html' ? repaired(markup) : markup);
  return writer.finish();
}
