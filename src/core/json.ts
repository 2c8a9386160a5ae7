import type * as JsoncParser from 'jsonc-parser';
import { UserError } from './errors.js';
import { MAX_NESTING } from './limits.js';
import { onFirstUse } from './on-first-use.js';
import { placeOf } from './text.js';

/**
 * A number that a double would round is parsed as a string with this prefix, and is written back unchanged. The
 * prefix differs in each process, so that no user's text can pass for such a number.
 */
const EXACT = `\u0000${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const EXACT_IN_JSON = new RegExp(`"\\\\u0000${EXACT.slice(1)}(-?\\d[\\d.eE+-]*)"`, 'g');
const NUMBER = /-?\d[\d.eE+-]*/y;
/**
 * Matches what the scan can skip: punctuation, strings without escapes, and short numbers. The count bounds the
 * matcher's stack.
 */
const HARMLESS = /(?:[^"[\]{}\d-]+|"[^"\\]*"|\d{1,4}(?![\d.eE])){0,100}/y;
const [QUOTE, BACKSLASH, MINUS, ZERO, NINE] = [34, 92, 45, 48, 57];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

function wouldChange(token: string): boolean {
  if (token.length < 5 || !/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(token)) return false;
  return /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : Math.abs(Number(token)) === Infinity;
}

/** Scans JSON before parsing, to refuse deep nesting before it costs memory, and to protect very large numbers. */
function guard(text: string, name: string): string {
  let guarded = '';
  let copied = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    HARMLESS.lastIndex = at;
    HARMLESS.test(text);
    at = HARMLESS.lastIndex;
    const unit = text.charCodeAt(at);
    if (unit === QUOTE) at = endOfString(text, at);
    else if (unit === CLOSE_LIST || unit === CLOSE_OBJECT) depth--;
    else if (unit === OPEN_LIST || unit === OPEN_OBJECT) {
      if (++depth > MAX_NESTING)
        throw new UserError(
          `${name} is nested deeper than the limit of ${MAX_NESTING} at ${placeOf(text, at)}.`,
        );
    } else if (unit === MINUS || (unit >= ZERO && unit <= NINE)) {
      NUMBER.lastIndex = at;
      const token = NUMBER.exec(text)?.[0] ?? '-';
      if (wouldChange(token)) {
        guarded += text.slice(copied, at) + JSON.stringify(EXACT + token);
        copied = at + token.length;
      }
      at += token.length - 1;
    }
  }
  return copied === 0 ? text : guarded + text.slice(copied);
}

const jsoncParser = onFirstUse<typeof JsoncParser>('jsonc-parser');

/**
 * Locates a syntax error with another parser, since V8 often gives no position, and quotes the text around the
 * error.
 */
function syntaxError(text: string, name: string): UserError {
  if (text.trim() === '') return new UserError(`${name} is empty.`);
  const { printParseErrorCode, visit } = jsoncParser();
  const onError = (code: number, offset: number) => {
    const cause = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UserError(`${name} is not valid JSON at ${placeOf(text, offset)}: ${cause}.`);
  };
  visit(text, { onError }, { disallowComments: true });
  return new UserError(`${name} is not valid JSON.`);
}

export function parseJson(text: string, name: string): unknown {
  const guarded = guard(text, name);
  try {
    return JSON.parse(guarded);
  } catch {
    throw syntaxError(text, name);
  }
}

export function formatJson(value: unknown, indent = 2): string {
  const text = JSON.stringify(value, null, indent);
  return text.includes(EXACT.slice(1)) ? text.replace(EXACT_IN_JSON, '$1') : text;
}
