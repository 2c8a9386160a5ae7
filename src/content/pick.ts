import { plain } from '../core/text.js';
import { type Body, decode, type Decoded, type Format } from './decode.js';
import { forwardingOf } from './html/forwarding.js';
import type { Part } from './html/page-part.js';
import { visibleText } from './html/page-text.js';
import { withoutEscapes } from './json/escapes.js';
import { holds } from './matching/words.js';
import { withCentsMarked } from './prices/as-meant.js';

/** Which part of a body is wanted. With none of these, it is all the text. */
export interface Picking {
  charset?: string;
  selector?: string;
  attribute?: string;
  jq?: string;
  /** Words that the whole must have, or it is the wrong page. */
  proof?: string;
  /** A number is wanted of it. */
  isNumber?: boolean;
}

export interface Picked {
  text: string;
  /** The same as a reader has it, where `text` is JSON or XML with escapes. */
  spelledOut?: string;
  lack?: Part['lack'] | 'no_body' | 'no_text' | 'no_proof' | 'binary' | 'null' | 'jq_failed' | 'jq_missing';
  /** What jq said if it failed, or the value that it missed. */
  error?: string;
  /** jq gave no value but null and false. */
  isFalse?: boolean;
  /** The path that a false filter starts from, if that has no value. */
  missing?: string;
  /** It is from a page, and not from JSON. */
  isMarkup?: boolean;
  /** It has bytes that did not decode. */
  isGarbled?: boolean;
  /** Where a page with next to no text sends a browser. */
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

/** Decodes a body and picks its text. It may take long: `read` knows where to run it. */
export async function pick(body: Body, picking: Picking): Promise<Picked> {
  const decoded = decode(body, picking.charset);
  const picked = await pickFrom(decoded, picking);
  const isMarkup = picking.jq === undefined && !/json/i.test(body.contentType);
  return { ...picked, isMarkup, isGarbled: decoded.isLossy && picked.text.includes('\ufffd') };
}
