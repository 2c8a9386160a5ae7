import { plain } from '../core/text.js';
import { linesOf, withoutFrameMarks } from './changes/lines.js';
import { isAnotherPage, shapeOf, type Shape } from './changes/shape.js';
import { decode, type Body, type Decoded, type Format } from './decode.js';
import { forwardingOf } from './html/forwarding.js';
import type { Choice, Part } from './html/page-part.js';
import { titleIn, visibleText, type Extras } from './html/page-text.js';
import { withoutEscapes } from './json/escapes.js';
import { findWords, holds } from './matching/words.js';
import { withCentsMarked } from './prices/price-markup.js';

/** Which part of a body is wanted. With no selector or jq filter, all the text is wanted. */
export interface Picking extends Choice {
  charset?: string;
  jq?: string;
  /** Only the lines that hold these words are wanted. */
  line?: string;
  /** Words that the whole page must contain. A page without them is the wrong page. */
  proof?: string;
  /** The picked text will be read as a number. */
  isNumber?: boolean;
  /** The picked text will be compared with an earlier one. */
  isCompared?: boolean;
  /** If this is set, the page's shape is wanted, and is compared with the former shape if there is one. */
  former?: { shape: Shape | undefined };
}

export interface Picked {
  text: string;
  /** The text with its escapes decoded, if `text` is JSON or XML. */
  spelledOut?: string;
  lack?:
    | Part['lack']
    | 'no_body'
    | 'no_text'
    | 'no_proof'
    | 'binary'
    | 'null'
    | 'jq_failed'
    | 'jq_missing'
    | 'no_line'
    | 'all_left_out'
    | 'bad_pdf';
  /** jq's error message, the path that had no value, or what is wrong with a PDF. */
  error?: string;
  /** jq gave no value but null and false. */
  isFalse?: boolean;
  /** The path that a false filter starts from, if the path has no value. */
  missing?: string;
  /** The text comes from a page, not from JSON. */
  isMarkup?: boolean;
  /** The text has bytes that did not decode. */
  isGarbled?: boolean;
  /** The address to which a nearly empty page forwards a browser. */
  forwardsTo?: string;
  isPdf?: boolean;
  /** A PDF's text in the order of the file, by which a baseline of that sort is recognised. */
  inFileOrder?: string;
  /** The page's title. */
  name?: string;
  unused?: Part['unused'];
  /** The text to compare, if that has more than `text`: the paths of documents, and marks on the page's frame. */
  compared?: string;
  page?: { title: string; shape: Shape; isAnother: boolean };
}

const LONGEST_FORWARDING_NOTE = 500;

function wholeOf(source: string, format: Format, extras?: Extras): Picked {
  if (format === 'html' || format === 'xhtml') {
    const text = plain(visibleText(source, format, extras));
    return { text, forwardsTo: text.length <= LONGEST_FORWARDING_NOTE ? forwardingOf(source) : undefined };
  }
  const text = plain(source).trim();
  return { text, spelledOut: format === 'xml' ? plain(visibleText(source, format)) : withoutEscapes(text) };
}

async function pickFromPdf({ bytes }: Body, { selector, jq, proof }: Picking): Promise<Picked> {
  if ((selector ?? jq) !== undefined)
    return { text: '', lack: 'bad_pdf', error: 'has no parts for selector or jq to pick' };
  const pdf = await (await import('./pdf.js')).readPdf(bytes);
  if ('fault' in pdf) return { text: '', lack: 'bad_pdf', error: pdf.fault };
  if (pdf.text === '') return { text: '', lack: 'binary' };
  return { ...pdf, isPdf: true, ...(proof !== undefined && !holds(pdf, proof) && { lack: 'no_proof' }) };
}

async function pickFrom({ source, format }: Decoded, picking: Picking, extras?: Extras): Promise<Picked> {
  const { selector, without, jq, proof, isNumber } = picking;
  if (!/\S/.test(source)) return { text: '', lack: 'no_body' };
  if (format === 'binary') return { text: '', lack: 'binary' };
  const hasParts = selector !== undefined || Boolean(without?.length);
  if (proof !== undefined || (jq === undefined && !hasParts)) {
    const isMislabelled = hasParts && format === 'text';
    const whole = wholeOf(
      source,
      jq !== undefined && !hasParts ? 'text' : isMislabelled ? 'html' : format,
      extras,
    );
    if (whole.text === '') return { text: '', lack: 'no_text' };
    if (proof !== undefined && !holds(whole, proof)) return { text: whole.text, lack: 'no_proof' };
    if (jq === undefined && !hasParts) return whole;
  }
  let picked: Picked = { text: source };
  if (hasParts) {
    const markup = isNumber && jq === undefined ? withCentsMarked(source) : source;
    const { partOf } = await import('./html/page-part.js');
    picked = partOf(markup, format, picking, extras);
    if (picked.text === '' && without?.length)
      return partOf(markup, format, { ...picking, without: [] }).text === ''
        ? { lack: 'no_text', ...picked }
        : { text: '', lack: 'all_left_out' };
  }
  if (jq !== undefined && !picked.lack) {
    const { runJq, missingSubjectOf } = await import('./json/jq.js');
    const { text, truthy, error } = await runJq(picked.text, jq);
    const missing = text === 'true' || text === 'false' ? await missingSubjectOf(picked.text, jq) : undefined;
    if (missing && truthy) return { text: '', lack: 'jq_missing', error: missing };
    if (error !== undefined) return { text: '', lack: 'jq_failed', error };
    picked = text === undefined ? { text: '', lack: 'null' } : { text, isFalse: !truthy, missing };
  }
  const text = plain(picked.text);
  return { ...picked, text, spelledOut: withoutEscapes(text) };
}

function withLines(picked: Picked, words: string | undefined): Picked {
  if (words === undefined || picked.lack) return picked;
  const fitting = (text: string) =>
    linesOf(withoutFrameMarks(text))
      .filter((line) => findWords({ text: line }, words).found)
      .join('\n');
  const text = fitting(picked.text);
  return {
    ...picked,
    text,
    spelledOut: picked.spelledOut && fitting(picked.spelledOut),
    inFileOrder: picked.inFileOrder && fitting(picked.inFileOrder),
    ...(text === '' && { lack: 'no_line' }),
  };
}

function pageOf({ source, format }: Decoded, picked: Picked, picking: Picking): Picked['page'] {
  const { selector, without, jq, line, former: { shape: former } = {} } = picking;
  if (picked.isPdf) return { title: '', shape: shapeOf('PDF', picked.text), isAnother: false };
  // A notice in a page's place may come as plain text.
  if (!/html/.test(format) && !(former && format === 'text')) return undefined;
  const title = titleIn(source);
  const isWhole = (selector ?? without ?? jq ?? line) === undefined;
  const text = format === 'text' ? source : isWhole ? picked.text : visibleText(source, format);
  return {
    title,
    shape: shapeOf(title, text),
    isAnother: former !== undefined && isAnotherPage(former, title, text),
  };
}

/**
 * Decodes a body and picks its text. This can be slow, so checks call `read`, which uses a worker thread when
 * needed.
 */
export async function pick(body: Body, picking: Picking): Promise<Picked> {
  const { selector, jq, line, isCompared, former } = picking;
  const decoded = decode(body, picking.charset);
  const rows = line === undefined ? undefined : 'rows';
  const whole =
    decoded.format === 'pdf' ? await pickFromPdf(body, picking) : await pickFrom(decoded, picking, rows);
  const picked = withLines(whole, line);
  const hasExtras = isCompared && jq === undefined && !picked.lack && /html/.test(decoded.format);
  const extras = selector === undefined ? 'links and frame' : 'links';
  return {
    ...picked,
    compared: hasExtras
      ? withLines(await pickFrom(decoded, { ...picking, proof: undefined }, extras), line).text
      : undefined,
    page: former && pageOf(decoded, whole, picking),
    name: /html/.test(decoded.format) ? titleIn(decoded.source) : undefined,
    isMarkup: jq === undefined && !/json/i.test(body.contentType),
    isGarbled: !picked.isPdf && decoded.isLossy && picked.text.includes('\ufffd'),
  };
}
