/* oxlint-disable no-control-regex -- control characters tell a binary file from text */
import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';

/** Bytes as they were served. */
export interface Body {
  bytes: Uint8Array;
  contentType: string;
}

export type Format = 'html' | 'xhtml' | 'xml' | 'text' | 'pdf' | 'binary';

export interface Decoded {
  source: string;
  format: Format;
  /** Whether decoding may have replaced bytes that are invalid in the encoding. */
  isLossy: boolean;
}

const BINARY_TYPE =
  /^\s*(image\/(?!svg)|audio\/(?!.*mpegurl)|video\/|font\/|application\/(zip|gzip|msword|vnd\.openxml))/i;
const BINARY_START = /[\u0000-\u0006\u000e-\u001a\u001c-\u001f][^]*[\u0000-\u0006\u000e-\u001a\u001c-\u001f]/;
/**
 * How far to look for a charset declaration. Browsers obey one anywhere in a page's head, which scripts and
 * styles can make long.
 */
const LONGEST_HEAD = 64 * 1024;

function formatOf(contentType: string, start: string): Format {
  const type = contentType.replace(/;.*/, '');
  const isMarkup = /^\s*</.test(start);
  if (/^\s*%PDF-/.test(start) || (/pdf/i.test(type) && !isMarkup)) return 'pdf';
  if (BINARY_TYPE.test(type) || (!isMarkup && BINARY_START.test(start))) return 'binary';
  if (/xhtml/i.test(type)) return 'xhtml';
  if (/^\s*<(\?xml|rss|feed)\b/.test(start) && !/<(!doctype )?html/i.test(start)) return 'xml';
  if (/html/i.test(type) || (/^$|pdf/i.test(type) && isMarkup)) return 'html';
  return /xml/i.test(type) ? 'xml' : 'text';
}

/** Decodes a body and detects its format. `charset` is the encoding to use if the body declares none. */
export function decode({ bytes, contentType }: Body, charset = 'utf-8'): Decoded {
  const sniffer = new Sniffer({
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w:-]+)/i.exec(contentType)?.[1],
    defaultEncoding: charset,
    // A charset in markup inside a JSON string is no declaration, so in JSON only a byte order mark counts.
    maxBytes: /json/i.test(contentType) ? 4 : LONGEST_HEAD,
  });
  // The sniffer would read on after it has found a declaration.
  for (let at = 0; at < LONGEST_HEAD && (at === 0 || sniffer.resultType > ResultType.META_TAG); at += 1024)
    sniffer.write(bytes.subarray(at, at + 1024));
  const { encoding } = sniffer;
  const source = legacyHookDecode(bytes, encoding.toLowerCase());
  return {
    source,
    format: encoding === 'replacement' ? 'binary' : formatOf(contentType, source.slice(0, 1024)),
    isLossy: encoding !== 'UTF-8' || !isUtf8(bytes),
  };
}
