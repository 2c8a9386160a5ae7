import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from '../../src/content/changes/compare.js';
import { wordsOfRule } from '../../src/content/changes/noise.js';
import { followPick } from '../../src/kinds/picking.js';

const context = { home: { secrets: { redact: (text) => text } } };

/** What a pick makes of each later version: its text, or "maybe". Lines are written with " / " between them. */
function followed(config, first, ...later) {
  const isNumber = /^[\d.]+$/.test(config.pick);
  let memory;
  const readings = [first, ...later].map((text) => {
    const found = followPick({
      config,
      text: text.replaceAll(' / ', '\n'),
      where: 'page',
      isNumber,
      memory,
      context,
    });
    memory = { lasting: found.lasting };
    return found.maybe ? 'maybe' : (found.price?.amount ?? found.text);
  });
  return readings.slice(1);
}

const SOLD_OUT = { pick: 'Sold out', changed: true };
const KETTLE = 'Kettle / 3 are looking / Sold out / Details';
const ROWS = 'Sizes / Red / Sold out / Blue / Sold out / Green / In stock / End';
const BLUE = { ...SOLD_OUT, near: 'Blue' };
const PRICED = 'Kettle / €59.99 incl. 19% VAT / Details';

test.each([
  ['a counter above it changes', SOLD_OUT, KETTLE, 'Kettle / 4 are looking / Sold out / Details', 'Sold out'],
  [
    'a price is put in above it',
    SOLD_OUT,
    KETTLE,
    'Kettle / 3 are looking / €10.00 / Sold out / Details',
    'Sold out',
  ],
  [
    'it gives way to a button',
    SOLD_OUT,
    KETTLE,
    'Kettle / 4 are looking / Add to cart / Details',
    'Add to cart',
  ],
  ['it goes', SOLD_OUT, KETTLE, 'Kettle / 4 are looking / Details', ''],
  [
    "it goes, and another product's stands elsewhere",
    SOLD_OUT,
    KETTLE,
    'Kettle / 4 are looking / Details / Mug / Sold out',
    'maybe',
  ],
  [
    'its new words put it off',
    SOLD_OUT,
    KETTLE,
    'Kettle / 3 are looking / Back in stock soon / Details',
    'maybe',
  ],
  [
    'two lines come beside it',
    SOLD_OUT,
    KETTLE,
    'Kettle / 3 are looking / Mug / Nice / Sold out / Details',
    'maybe',
  ],
  ['another page answers', SOLD_OUT, KETTLE, 'Maintenance', 'maybe'],
  ['its neighbours change sides', SOLD_OUT, KETTLE, 'Details / Sold out / Kettle / 3 are looking', 'maybe'],
  [
    'a newer version comes above it',
    { pick: 'Version 3.2.7' },
    'Releases / Version 3.2.7 / Version 3.2.6 / End',
    'Releases / Version 3.3.0 / Version 3.2.7 / Version 3.2.6 / End',
    'maybe',
  ],
  [
    'the rows are reordered',
    BLUE,
    ROWS,
    'Sizes / Green / In stock / Blue / Sold out / Red / In stock / End',
    'Sold out',
  ],
  ['its row is restocked', BLUE, ROWS, 'Sizes / Blue / In stock / Red / Sold out / End', 'In stock'],
  ['its row goes', BLUE, ROWS, 'Sizes / Red / Sold out / Green / In stock / End', 'maybe'],
  ['its price moves', { pick: '59.99' }, PRICED, 'Kettle / €1,049.00 incl. 19% VAT / Details', 1049],
  [
    "its price's line has another shape",
    { pick: '59.99' },
    PRICED,
    'Kettle / From €5.00 a month / Details',
    'maybe',
  ],
  [
    'another amount comes beside its price',
    { pick: '59.99' },
    PRICED,
    'Kettle / Now €9.99 / €59.99 incl. 19% VAT / Details',
    'maybe',
  ],
])('a picked line, when %s', (_name, config, before, after, expected) =>
  expect(followed(config, before, after)).toEqual([expected]),
);

test('words that only put it off are followed on, so the restock after them is told', () =>
  expect(
    followed(
      SOLD_OUT,
      KETTLE,
      ...['Back soon', 'Back soon', 'In stock'].map((words) => KETTLE.replace('Sold out', words)),
    ),
  ).toEqual(['maybe', 'Back soon', 'In stock']));

const NAMES = ['Red', 'Blue', 'Green', 'Black', 'White', 'Grey', 'Pink'];
const someRows = fc
  .shuffledSubarray(NAMES.slice(1))
  .chain((others) => fc.shuffledSubarray(['Red', ...others], { minLength: others.length + 1 }));

test('however rows are reordered, inserted and removed, a restock of the picked row is a trigger or a maybe', () =>
  fc.assert(
    fc.property(
      someRows,
      someRows,
      fc.subarray(NAMES.slice(1)),
      fc.subarray(NAMES.slice(1)),
      fc.boolean(),
      (before, after, soldBefore, soldAfter, isNamed) => {
        const page = (rows, sold) =>
          [
            'Colours',
            ...rows.flatMap((name) => [name, sold.includes(name) ? 'Sold out' : 'In stock']),
            'End',
          ].join(' / ');
        const config = { ...SOLD_OUT, ...(isNamed && { near: 'Red' }) };
        const [reading] = followed(
          config,
          page(before, ['Red', ...(isNamed ? soldBefore : [])]),
          page(after, soldAfter),
        );
        expect(reading).not.toBe('Sold out');
      },
    ),
    { seed: 1, numRuns: 3000 },
  ));

const lines = (text) => text.replaceAll(' / ', '\n');
const learn = async (before, after) =>
  (await compare({ before: lines(before), after: lines(after), rules: {} })).lessons.flat();
const counts = async (before, after, noise) =>
  (await compare({ before: lines(before), after: lines(after), rules: { noise } })).lines.some(
    ({ minor }) => !minor,
  );

test.each([
  [
    'Generated 2027-01-04 09:15:01',
    'Generated 2027-01-04 09:30:02',
    'Generated {date}',
    'Generated 2027-02-05 23:00:00',
    'Generated never',
  ],
  [
    'Stand: Monday, 04 January 2027 09:20',
    'Stand: Monday, 04 January 2027 09:35',
    'Stand: {date}',
    'Stand: Tuesday, 2 February 2027 10:00',
    'Stand: closed',
  ],
  [
    'Stand: Mo., 4. März 2027, 09:20 Uhr',
    'Stand: Mo., 4. März 2027, 09:35 Uhr',
    'Stand: {date}',
    'Stand: Freitag, 1. Oktober 2027 um 8:00 Uhr',
    'Stand: 5',
  ],
  [
    'Tip of the day: Walk more',
    'Tip of the day: Eat a pear',
    'Tip of the day: {text}',
    'Tip of the day: Sleep 8 hours',
    'Closed today',
  ],
  [
    'Request ID: 8f3a2c9d',
    'Request ID: 77b0e1aa',
    'Request ID: {id}',
    'Request ID: 12345678',
    'Request ID: none at all',
  ],
  [
    'Kettle | 120 views | 59.99 EUR',
    'Kettle | 131 views | 59.99 EUR',
    'Kettle | # views | 59.99 EUR',
    'Kettle | 1,204 views | 59.99 EUR',
    'Kettle | 140 views | 29.99 EUR',
  ],
  ['4.99 EUR', '3.99 EUR', '# EUR', '12.50 EUR', 'Free'],
])('from %j and %j, ignore learns %j', async (first, second, pattern, noisy, real) => {
  const page = (line, price = '59.99') => `Offers / ${line} / The product / ${price} EUR`;
  const noise = await learn(page(first), page(second));
  expect(noise.map(wordsOfRule)).toEqual([pattern]);
  const told = [page(noisy), page(real), page(noisy, '29.99')].map((next) =>
    counts(page(second), next, noise),
  );
  expect(await Promise.all(told)).toEqual([false, true, true]);
});

test('nothing is learnt among rows that differ only in numbers', async () =>
  expect(
    await learn(
      'Rooms / Room 4: 10 free / Room 5: 3 free / End',
      'Rooms / Room 4: 9 free / Room 5: 3 free / End',
    ),
  ).toEqual([]));

test("no learnt rule silences a change of another row's line", () =>
  fc.assert(
    fc.asyncProperty(someRows, someRows, fc.nat(), async (learntOn, rows, which) => {
      const page = (names, prices) =>
        ['Prices', ...names.flatMap((name) => [name, `${prices[name] ?? 10} EUR`]), 'End'].join(' / ');
      const noise = await learn(page(learntOn, {}), page(learntOn, { Red: 11 }));
      const name = rows[which % rows.length];
      fc.pre(name !== 'Red');
      expect(await counts(page(rows, {}), page(rows, { Red: 12, [name]: 5 }), noise)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  ));
