import { expect, test } from 'vitest';
import { compare } from '../../src/content/changes/compare.js';
import { describeDifference } from '../../src/content/changes/describe.js';
import { piecesOf } from '../../src/content/changes/words.js';
import { visibleText } from '../../src/content/html/page-text.js';
import { guessPrice } from '../../src/content/prices/guess.js';

const counts = async (before, after, rules = {}) =>
  (await compare({ before, after, rules })).lines.some(({ minor }) => !minor);

test.each([
  ['Posted 2 hours ago', 'Posted 3 hours ago', {}, false],
  ['Posted just now', 'Posted about an hour ago', {}, false],
  ['vor 2 Stunden', 'vor einem Tag', {}, false],
  ['Posted 2 hours ago', 'Posted 3 hours ago', { whole_page: true }, true],
  ['2 left, 2 hours ago', '1 left, 3 hours ago', {}, true],
  ['Ann\n9h', 'Ann\n1d', {}, false],
  ['Ann · 9h · News', 'Ann · 1d · News', {}, false],
  ['Posted 23 hours ago', 'Posted yesterday', {}, false],
  ['Updated yesterday', 'Updated 2 days ago', {}, false],
  ['Delivery\n2d', 'Delivery\n5d', {}, true],
  ['Ad\n4.99 EUR\nKettle\n59.99 EUR', 'Ad\n4.99 EUR\nKettle\n29.99 EUR', { noise: ['# EUR'] }, true],
  ['Ships in 2 days', 'Ships in 3 days', {}, true],
  ['a\nYou are visitor 1,204', 'a\nYou are visitor 1,377', { ignore: ['VISITOR #'] }, false],
  ['a', `a\n${'12,'.repeat(40)}no`, { ignore: [`${'#,'.repeat(14)}ok`] }, true],
  ['a', `a\n${'12,'.repeat(40)}ok`, { ignore: [`${'#,'.repeat(14)}ok`] }, false],
  ['a', 'a\nAt 10:30, seat #', { ignore: ['#:30, seat #'] }, false],
  ['a', 'a\n3 leftovers', { ignore: ['# left'] }, true],
  ['a\nRoad open', 'a\nRoad closed', { ignore: ['ad'] }, true],
  ['a\nRoom 4: 10 free', 'a\nRoom 4: 9 free', { noise: ['Room 4: # free'] }, false],
  ['a\nRoom 5: 10 free', 'a\nRoom 5: 9 free', { noise: ['Room 4: # free'] }, true],
  ['a\nVisitors: 1', 'a\nVisitors: 2, closed', { noise: ['Visitors: #'] }, true],
  ['Hits\n1\nFee\n5', 'Hits\n2\nFee\n5', { noise: ['Hits ⏎ #'] }, false],
  ['Hits\n1\nFee\n5', 'Hits\n2\nFee\n6', { noise: ['Hits ⏎ #'] }, true],
  ['a\nb', 'b\na', {}, true],
  ['a\nb', 'b\na', { any_order: true }, false],
  ['a\nb', 'b\na\na', { any_order: true }, true],
  ['a\nb', 'a', { only_new: true }, false],
  ['a', 'a\nb', { only_new: true }, true],
  ['Nurse\na', 'a\nNurse\nCook', { match: 'Nurse' }, false],
  ['a', 'a\nNurse', { match: 'Nurse' }, true],
])('%j to %j under %j counts: %s', async (before, after, rules, expected) => {
  expect(await counts(before, after, rules)).toBe(expected);
});

test.each([
  ['<nav>X</nav>', false],
  ['<div role="dialog">X</div>', false],
  ['<div class="site-footer"><p>X</p></div>', false],
  ['<footer>X</footer>', false],
  ['<article><footer>X</footer></article>', true],
  ['<div class="menu">X</div>', true],
  ['<header>X</header>', true],
  ['<nav><main>X</main></nav>', true],
  ['<nav><a>Home</a><p>X', true],
  ['<a href="/files/X.pdf">Timetable</a>', true],
  ['<a href="/t.pdf?v=X">Timetable</a>', false],
  ['<a href="/get.aspx?id=X">Timetable (PDF)</a>', true],
  ['<a href="/get.aspx?id=1&sid=X">Timetable (PDF)</a>', false],
  ['<a href="/X.html">Timetable</a>', false],
])('a change of X in %s counts: %s', async (markup, expected) => {
  const [before, after] = ['old', 'new'].map((word) =>
    visibleText(`<p>Text</p>${markup.replace('X', word)}`, 'html', 'links and frame'),
  );
  expect(await counts(before, after)).toBe(expected);
});

test('changed words are whole, and a message shows each of them in a long line', async () => {
  expect(piecesOf({ before: 'Цена 1,299 сегодня', after: 'Цена 1,199 сегодня' })).toEqual([
    { text: 'Цена ' },
    { text: '1,299', mark: 'removed' },
    { text: '1,199', mark: 'added' },
    { text: ' сегодня' },
  ]);
  const line = (fee, day) =>
    `${'Lorem ipsum. '.repeat(40)}The fee is ${fee}. ${'Dolor sit. '.repeat(40)}Pay by ${day}.`;
  const text = describeDifference(
    (await compare({ before: line(5, 'May'), after: line(9, 'June'), rules: {} })).lines,
  );
  expect(text).toMatch(/^as follows:\n- ….*fee is 5\..*….*by May\.\n\+ ….*fee is 9\..*….*by June\.$/);
});

const bodyOf = (markup) => ({ bytes: Buffer.from(markup), contentType: 'text/html' });

test("the guessed price is the product's own, and a page with no such price gets no guess", () => {
  const others = '<p class="cart-price">$0.00</p><h1>Kettle</h1><p class="old-price">$59.00</p>';
  const related = '<div class="related"><p class="price">$9.00</p></div>';
  expect(guessPrice(bodyOf(`${others}<p class="price-now">$49.00</p>${related}`))).toMatchObject({
    amount: 49,
    pick: '49.00',
  });
  expect(guessPrice(bodyOf(others + related))).toBeUndefined();
});
