import { expect, test } from 'vitest';
import { preview } from '../../src/content/changes/baseline.js';
import { decode } from '../../src/content/decode.js';
import { Secrets } from '../../src/secrets/secrets.js';

const META = '<meta charset="windows-1252">';

test.each([
  [0, 'text/html', 'Café'],
  [1010, 'text/html', 'Café'],
  [2040, 'text/html', 'Café'],
  [60_000, 'text/html', 'Café'],
  [70_000, 'text/html', 'Caf\ufffd'],
  [0, 'text/html; charset=koi8-r', 'CafИ'],
  [0, 'application/json', 'Caf\ufffd'],
])('a declaration at byte %i of %s gives %s', (at, contentType, word) => {
  const bytes = Buffer.from(`${' '.repeat(at)}${META}<meta charset="koi8-r">Café`, 'latin1');
  expect(decode({ bytes, contentType }).source.slice(-4)).toBe(word);
});

test.each([
  ['a long page', `password=hunter2 ${'word '.repeat(9000)}`, /^password=\[secret\] word /],
  ['a long gap', `${' '.repeat(15_985)}password=hunter2hunter2 word`, /^password=\[secret\] word$/],
  ['a gap before a known secret', `${' '.repeat(15_995)}open-sesame word`, /^\[secret\] word$/],
])('the preview of %s hides its secret', (_name, text, shown) =>
  expect(preview(text, new Secrets(['open-sesame'], '/', {}))).toMatch(shown),
);
