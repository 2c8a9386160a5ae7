import { oneLine } from '../../core/text.js';
import { own } from '../../core/values.js';

const OPERATORS: Record<string, string | undefined> = {
  '==': 'is',
  '!=': 'is not',
  '<': 'is below',
  '<=': 'is at most',
  '>': 'is above',
  '>=': 'is at least',
  contains: 'has',
  test: 'has',
  null: 'empty',
  length: 'count',
};
const KEPT = /^(and|or|not|true|false|-?\d.*)$/;
const TOKEN = /"((?:[^"\\]|\\.)*)"|((?:[.#][a-z_][\w-]*\??|\[-?\d*\]\??)+)|[=!<>]=?|-?\d[\d.]*|\w+/gi;

/** Says a jq filter or a CSS selector as a title would: `.parcels[0].statusCode == "delivered"` is "status code is delivered". */
export function inWords(filter: string): string {
  const words = Array.from(filter.matchAll(TOKEN), ([token, literal, path]) => {
    if (path === undefined) return literal ?? own(OPERATORS, token) ?? (KEPT.test(token) ? token : '');
    const name = path.match(/[a-z_][\w-]*/gi)?.at(-1) ?? '';
    return name.replace(/(?<=[a-z])(?=[A-Z])|[_-]+/g, ' ').toLowerCase();
  });
  return oneLine(words.join(' '));
}
