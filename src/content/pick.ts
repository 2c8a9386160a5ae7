import { plain } from '../core/text.js';
import { type Body, decode, type Decoded, type Format } from './decode.js';
import { forwardingOf } from './html/forwarding.js';
import type { Part } from './html/page-part.js';
import { visibleText } from './html/page-text.js';
import { withoutEscapes } from './json/escapes.js';
import { holds } from './matching/words.js';
import { withCentsMarked } from './prices/price-markup.js';

/** Which part of a body is wanted. With no selector or jq filter, all the text is wanted. */
export interface Picking {
  charset?: string;
  selector?: string;
  attribute?: string;
  jq?: string;
  /** Words that the whole page must contain. A page without them is the wrong page. */
  proof?: string;
  /** The picked text will be read as a number. */
  isNumber?: boolean;
}

export interface Picked {
  text: string;
  /** The text with its escapes decoded, if `text` is JSON or XML. */
  spelledOut?: string;
  lack?: Part['lack'] | 'no_body' | 'no_text' | 'no_proof' | 'binary' | 'null' | 'jq_failed' | 'jq_missing';
  /** jq's error message, or the path that had no value. */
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
}

const LONGEST_FORWARDING_NOTE = 500;

function wholeOf(source: string, format: Format): Picked {
  if (format === 'html' || format === 'xhtml') {
    const text = plain(visibleText(source, format));
    return { text, forwardsTo: text.length <= LONGEST_FORWARDING_NOTE ? forwardingOf(source) : undefined };
  }
  const text = plain(source).trim();
  return { text, spelledOut: format === 'xml' ? plain(visibleText(source, format)) : withoutEscapes(text) };
}

async function pickFrom(
  { source, format }: Decoded,
  { selector, attribute, jq, proof, isNumber }: Picking,
): Promise<Picked> {
  if (!/\S/.test(source)) return { text: '', lack: 'no_body' };
  if (format === 'binary') return { text: '', lack: 'binary' };
  if (proof !== undefined || (jq ?? selector) === undefined) {
    const isMislabelled = selector !== undefined && format === 'text';
    const whole = wholeOf(
      source,
      jq !== undefined && selector === undefined ? 'text' : isMislabelled ? 'html' : format,
    );
    if (whole.text === '') return { text: '', lack: 'no_text' };
    if (proof !== undefined && !holds(whole, proof)) return { text: whole.text, lack: 'no_proof' };
    if ((jq ?? selector) === undefined) return whole;
  }
  let picked: Picked = { text: source };
  if (selector !== undefined)
    picked = (await import('./html/page-part.js')).partOf(
      isNumber && jq === undefined ? withCentsMarked(source) : source,
      format,
      selector,
      attribute,
    );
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

/**
 * Decodes a body and picks its text. This can be slow, so checks call `read`, which uses a worker thread when
 * needed.
 */
export async function pick(body: Body, picking: Picking): Promise<Picked> {
  const decoded = decode(body, picking.charset);
  const picked = await pickFrom(decoded, picking);
  const isMarkup = picking.jq === undefined && !/json/i.test(body.contentType);
  return { ...picked, isMarkup, isGarbled: decoded.isLossy && picked.text.includes('\ufffd') };
}
