import { UserError } from './errors.js';
import type { Form } from './fields.js';
import { quoted } from './text.js';

function wholeNumber(key: string, text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UserError((name) => `${name(key)} ${quoted(text)} is not a whole number. Give digits only.`);
}

const CURRENCY = /^[A-Z]{0,3}\p{Sc} ?| ?(\p{Sc}|[A-Z]{3})$/gu;

/**
 * Parses a limit as people write prices: "39.99", "39,99", "€40" or "1.299,50". Countries read "1.299" and "1,299"
 * differently, so those are refused, except for a limit on a program's output, which has a decimal point.
 */
function decimalNumber(key: string, typed: string, hasDecimalPoint: boolean): number {
  const text = typed.trim().replace(CURRENCY, '');
  const refuse = (why: string) => new UserError((name) => `${name(key)} ${quoted(typed)} ${why}`);
  const [, whole, mark, rest] = /^([-+]?[1-9]\d{0,2})([.,])(\d{3})$/.exec(text) ?? [];
  if (mark && !(mark === '.' && hasDecimalPoint))
    throw refuse(
      `is ambiguous. Write ${whole}${rest} for the large number, or ${whole}.${rest}0 for the small one.`,
    );
  const plain = /^[-+]?\d{1,3}(,\d{3})+\.\d+$/.test(text)
    ? text.replaceAll(',', '')
    : text.replace(/\.(?=\d{3}(\.\d{3})*,)/g, '').replace(',', '.');
  if (/^[-+]?(\d{1,15}(\.\d*)?|\.\d+)$/.test(plain)) return Number(plain);
  throw refuse('is not a plain number. Write it as 1299.50.');
}

/**
 * Converts what was typed for a field to the field's type. A list takes all the values, and any other field
 * takes the last.
 */
export function typedValue(
  key: string,
  form: Form,
  typed: readonly string[],
  hasDecimalPoint = false,
): unknown {
  if (form === 'flag') return true;
  if (form === 'lines') return typed.flatMap((each) => each.trim().split(/\s*\n\s*/));
  const last = typed.at(-1) as string;
  if (form === 'integer') return wholeNumber(key, last);
  if (form === 'number') return decimalNumber(key, last, hasDecimalPoint);
  if (form !== 'names' && form !== 'codes') return last;
  const items = typed
    .join(',')
    .split(',')
    .map((item) => item.trim());
  if (form === 'names') return items;
  return String(items) === 'any' ? 'any' : items.map((code) => wholeNumber(key, code));
}
