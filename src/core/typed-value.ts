import { UserError } from './errors.js';
import type { Form } from './fields.js';
import { quoted } from './text.js';

function wholeNumber(key: string, text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UserError((name) => `${name(key)} ${quoted(text)} is not a whole number. Give digits only.`);
}

/** Parses a plain decimal number. "1,299" is refused, because countries read the comma differently. */
function decimalNumber(key: string, text: string): number {
  if (/^[-+]?(\d{1,15}(\.\d*)?|\.\d+)$/.test(text)) return Number(text);
  throw new UserError(
    (name) =>
      `${name(key)} ${quoted(text)} is not a plain number. Write it as 1299.50, with no unit or comma.`,
  );
}

/**
 * Converts what was typed for a field to the field's type. A list takes all the values, and any other field
 * takes the last.
 */
export function typedValue(key: string, form: Form, typed: readonly string[]): unknown {
  if (form === 'flag') return true;
  const last = typed.at(-1) as string;
  if (form === 'integer') return wholeNumber(key, last);
  if (form === 'number') return decimalNumber(key, last);
  if (form !== 'names' && form !== 'codes') return last;
  const items = typed
    .join(',')
    .split(',')
    .map((item) => item.trim());
  if (form === 'names') return items;
  return String(items) === 'any' ? 'any' : items.map((code) => wholeNumber(key, code));
}
