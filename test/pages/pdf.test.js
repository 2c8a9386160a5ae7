import { expect, test } from 'vitest';
import { compare } from '../../src/content/changes/compare.js';
import { holds } from '../../src/content/matching/words.js';
import { readPdf } from '../../src/content/pdf.js';
import { pdf } from '../support/pages.js';

const read = (lines, options) => readPdf(Buffer.from(pdf([lines], options).body, 'latin1'));

test('a divided word is found, with or without its hyphen', async () => {
  const text = await read(['The well-', 'known regis-', 'tration is open.', 'Fees']);
  expect([text.text, holds(text, 'registration is open'), holds(text, 'well-known')]).toEqual([
    'The wellknown registration is open.\nFees',
    true,
    true,
  ]);
});

test('a text that is only wrapped anew has not changed', async () => {
  const [before, after] = await Promise.all([
    read(['Doors open at Ten on', 'Monday in the Hall.']),
    read(['Doors open at', 'Ten on Monday in the Hall.']),
  ]);
  const { lines } = await compare({ before: before.text, after: after.text, rules: { isWrapped: true } });
  expect(lines.filter(({ minor }) => !minor)).toEqual([]);
});

test('a table that is drawn by columns is read by rows, and a field beside its label', async () => {
  const cells = [
    [72, 680, 'Route 7'],
    [72, 660, 'Route 8'],
    [300, 680, 'On time'],
    [300, 660, 'Closed'],
  ];
  expect((await read(['Booking', ...cells], { field: 'Open' })).text).toBe(
    'Booking | Open\nRoute 7 | On time\nRoute 8 | Closed',
  );
});

test('two columns of prose are read one after the other', async () => {
  const column = (x, word) =>
    [0, 1, 2].map((row) => [x, 700 - 14 * row, `${word} words of row number ${row}`]);
  expect(
    (await read([...column(72, 'left'), ...column(320, 'right')])).text.replace(/ words of row number/g, ''),
  ).toBe('left 0 left 1 left 2\nright 0 right 1 right 2');
});

test('text in a font whose character map is missing is a problem', async () => {
  const system = '/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>';
  const font = `/Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 ${system} /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >> >>]`;
  expect(await read(['0B0D'], { font })).toEqual({ fault: 'has text in a font that cannot be read' });
});
