import { expect, test } from 'vitest';
import { readPrice } from '../../src/content/prices/read-price.js';
import { typedValue } from '../../src/core/typed-value.js';
import { DAY, TestHome } from '../support/home.js';
import { html } from '../support/pages.js';
import { webServer } from '../support/servers.js';

const data = (...nodes) =>
  `<script type="application/ld+json">${JSON.stringify(nodes)}</script><h1>Kettle</h1>`;
const product = (...offers) => ({
  '@type': 'Product',
  name: 'Kettle',
  offers: offers.map((offer) => ({
    '@type': 'Offer',
    priceCurrency: 'EUR',
    availability: 'InStock',
    ...offer,
  })),
});
const openGraph = '<meta property="product:price:amount" content="60.00">';
const microdata = (price) =>
  `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Kettle</h1><meta itemprop="price" content="${price}"></div>`;

test.each([
  [
    'two variants, one sold out',
    data(product({ price: 49, availability: 'OutOfStock' }), product({ price: 49 })),
    49,
  ],
  ['a sale price and an old one in one field', openGraph + microdata('72,00 € 80,00 €'), 72],
  ['data without tax', `${data(product({ price: 60 }))}${microdata('72')}<p>72,00 €</p>`, 72],
  ['an offer that is over', data(product({ price: 19, priceValidUntil: '2027-01-03' }, { price: 49 })), 49],
  ['an offer that ends today', data(product({ price: 19, validThrough: '2027-01-04' }, { price: 49 })), 19],
  ['an offer that has not begun', data(product({ price: 19, validFrom: '2027-02-01' }, { price: 49 })), 49],
  ['an old date on the only offer', data(product({ price: 49, priceValidUntil: '2020-01-01' })), 49],
  [
    'an offer for 100 pieces',
    data(product({ price: 19, eligibleQuantity: { minValue: 100 } }, { price: 49 })),
    49,
  ],
  [
    'a price specification for 100 pieces',
    data(
      product({ priceSpecification: [{ price: 19, eligibleQuantity: { minValue: '100' } }, { price: 49 }] }),
    ),
    49,
  ],
])('with %s, the ordinary price is read', (_name, markup, amount) => {
  const body = { bytes: Buffer.from(markup), contentType: 'text/html' };
  const { offer } = readPrice({
    body,
    url: 'https://shop.example/kettle',
    now: Date.parse('2027-01-04T12:00Z'),
  });
  expect(offer.amount).toBe(amount);
});

test("data that says in stock against the product's own button is a maybe, and the restock still fires @long", async () => {
  const page = (availability, buttons) => () =>
    html(`${data(product({ price: 49, availability }))}${buttons}`);
  const site = await webServer(page('OutOfStock', ''));
  const t = new TestHome();
  const id = await t.add('price', site.url, '--in-stock');
  site.reply = page('InStock', '<button disabled>Sold out</button><h2>Also</h2><button>Add to cart</button>');
  expect([await t.told(), await t.told()]).toEqual([[`maybe ${id}`], []]);
  t.travel(2 * DAY);
  expect(await t.answer(id)).toBe('could_not_check');
  site.reply = page(
    'InStock',
    '<button>XL - sold out</button><button hidden>Sold out</button><button>Add to cart</button><button disabled>Sold out</button>',
  );
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test.each([
  ['£1.20', '85p', 0.85],
  ['£1.20', 'Ships in 2 days', 'could_not_check'],
  ['Ships in 2 days', 'Ships in 2 days', 'could_not_check'],
  ['£120', '£2/month', 'could_not_check'],
  ['Klarna: from £2', 'Klarna: from £2', 'could_not_check'],
  ['£9/month', '£2/month', 2],
  ['Waiting time: 9 weeks', 'Waiting time: 2 weeks', 2],
  ['£120', '2', 2],
])('a limit on "%s", which becomes "%s", gives %s @long', async (first, then, expected) => {
  const site = await webServer(() => html(`<p>${first}</p>`));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--selector', 'p', '--below', '1');
  site.reply = () => html(`<p>${then}</p>`);
  const report = await t.json('check', id);
  expect(report.data?.number ?? report.answer).toBe(expected);
});

test.each([
  ['39,99', 39.99],
  ['€40', 40],
  ['40 EUR', 40],
  ['1.299,50 €', 1299.5],
  ['$1,299.50', 1299.5],
  ['0.125', 0.125],
  ['1.2990', 1.299],
  ['-5', -5],
])('a limit typed as %s is %d', (typed, value) => {
  expect(typedValue('below', 'number', [typed])).toBe(value);
});

test('a limit with two readings is refused for a page, but not for a program', async () => {
  const site = await webServer(() => ({ body: '2' }));
  const t = new TestHome();
  for (const limit of ['1.299', '1,299'])
    await t.refuses(['add', 'price', site.url, '--below', limit, '--then', 'x'], 'ambiguous', '1299');
  const ids = [
    await t.add('http', site.url, '--jq', '.', '--below', '1.299'),
    await t.add('shell', t.allowedScript('rate', 'echo 2'), '--below', '1.299'),
  ];
  expect(ids.map((id) => t.entry(id).config.below)).toEqual([1.299, 1.299]);
});
