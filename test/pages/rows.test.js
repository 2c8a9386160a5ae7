import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { html } from '../support/pages.js';
import { webServer } from '../support/servers.js';
import { watched } from './site.js';

const cards = (...rows) =>
  `<h1>Boards</h1>${rows.map((row) => `<div><p>${row.replaceAll('/', '</p><p>')}</p></div>`).join('')}`;
const [FOUR, FIVE] = ['Pi 4/£40/Sold out', 'Pi 5/£60/Sold out'];

test('rows whose names differ only in a number are named by those, and are not taken for each other', async () => {
  const site = await webServer(() => html(cards(FOUR, FIVE)));
  await new TestHome().refuses(['add', site.url, '--pick', 'Sold out'], 'after "Pi 4"', 'after "Pi 5"');
  const { typesAfter } = await watched(cards(FOUR, FIVE), '--pick', 'Sold out', '--near', 'Boards');
  expect(await typesAfter(cards(FIVE, 'Pi 4/£40/In stock'))).toEqual([
    expect.stringMatching(/triggered|maybe/),
  ]);
});

test.each([
  [
    ['--pick', '60', '--near', 'Pi 5', '--below', '50'],
    cards(FOUR, FIVE),
    cards(FOUR, 'Pi 5 case/£9/Sold out'),
    'maybe',
  ],
  [['--pick', 'Sold out', '--text', 'In stock'], cards(FOUR), cards('Pi 4/£40/Only 2 left'), 'maybe'],
  [
    ['--pick', 'Sold out', '--text', 'In stock'],
    cards(FOUR),
    cards('Pi 4/£40/Expected in stock on 3 March'),
    'maybe',
  ],
  [['--text', 'Available'], cards(FOUR), cards('Pi 4/£40/Available from 3 March'), 'maybe'],
  [['--pick', '87,11', '--below', '80'], cards('Pi/87,11 €/Buy'), cards('Pi/69,- €/Buy'), 'triggered'],
])('with %j, from %s to %s is %s, once', async (flags, before, after, type) => {
  const { typesAfter } = await watched(before, ...flags);
  expect([await typesAfter(after), await typesAfter(after)]).toEqual([[type], []]);
});
