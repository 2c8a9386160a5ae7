import { expect, test } from 'vitest';
import { readPrice } from '../../src/content/prices/read-price.js';
import { summary, TestHome } from '../support/home.js';
import { html, jsonLd, productPage, rss } from '../support/pages.js';
import { closedPort, webServer } from '../support/servers.js';

const read = (markup, selector, before) =>
  readPrice({
    body: { bytes: Buffer.from(markup), contentType: 'text/html' },
    url: 'https://shop.example/kettle?v=2',
    selector,
    before,
  });

test.each([
  ['1.299,00 €', 1299, 'EUR'],
  ['Only US$1,299', 1299, 'USD'],
  ['Rs.450', 450, 'Rs'],
  ['$.75', 0.75, '$'],
  ['49,- Kč', 49, 'CZK'],
  ['35€ 99', 35.99, 'EUR'],
  ['$19<sup>99</sup>', 19.99, '$'],
  ['$1,219<sup>99</sup>', 1219.99, '$'],
  ['<del>£50</del> £40 (-20%)', 40, 'GBP'],
  ['Was $50, now $40', 40, '$'],
  ['£12 inc VAT £10 ex VAT', 12, 'GBP'],
  ['€7 – €9', 7, 'EUR'],
  ['Pack of 6: 9,50 zł', 9.5, 'PLN'],
  ['$19 99', 19.99, '$'],
  ['Was $50, now $0.00', 'several'],
  ['$50 $40', 'several'],
  ['Sold out', 'none'],
  ['Sold out $0.00', 'none'],
  ['Only 2 left', 'none'],
  ['30% off', 'none'],
  ['Save $30', 'none'],
  ['Sold out. Free shipping over $35', 'none'],
  ['4 payments of $12.50', 'none'],
  ['Sale price $50.00 Regular price $80.00', 50, '$'],
  ['50,00 € (5,00 € / 100 g)', 50, 'EUR'],
  ['$599 or $25/mo', 599, '$'],
  ['1,79<sup>9</sup> €', 1.799, 'EUR'],
  ['$39<small>99</small>', 39.99, '$'],
  ['$39<sup>1</sup>', 39, '$'],
  ['R$ 499 ou 12x R$ 41,58', 499, 'BRL'],
  ['85p', 0.85, 'GBP'],
  ['<b>39</b><b>99</b> €', 39.99, 'EUR'],
  ['Back in 3 business days', 'none'],
  ['<b style="text-decoration: line-through">$80</b> $50', 50, '$'],
  ['$<b>49</b><b class="price-cents">99</b>', 49.99, '$'],
  ['99¢', 0.99, '$'],
])('the price in %j is %j', (text, amount, currency) => {
  expect(read(`<p>${text}</p>`, 'p').picked.price).toEqual(currency ? { amount, currency } : amount);
});

test.each([
  ['2,50 € / kg', 2.5, 'EUR'],
  ['From $25/mo', 25, '$'],
  ['3 x 166,33 €', 166.33, 'EUR'],
  ['ab 20 € mtl.', 20, 'EUR'],
  ['$41.58 a month', 41.58, '$'],
  ['20 €/mois', 20, 'EUR'],
  ['£20 p/m', 20, 'GBP'],
])('the price in %j is a rate', (text, amount, currency) => {
  expect(read(`<p>${text}</p>`, 'p').picked.price).toEqual({ amount, currency, isRate: true });
});

test.each([
  ['1.299', '1.299 €', 1299],
  ['1.299', 'kr. 1.299,00', 1299],
  [1.2, '1.200,- €', 1200],
  ['1.049', '1&nbsp;049 €', 1049],
  ['1.049', '1.049<sup>00</sup> €', 1049],
  ['1.799', '1,799 €', 1.799],
  ['1.299', 'See the basket', 1.299],
  ['1.299', 'See the basket', 1299, 999],
  ['1.799', '1,799 €/l', 1.799],
  ['1.799', '€1.799 per litre', 1.799],
  ['1.299', '$1.299', 1.299],
  ['12.500', '12,50 €, or 12.500 € for a thousand', 12.5],
])('%j in the data of a page that shows %j is %j', (price, shown, amount, before = 0) => {
  expect(read(`<p>${shown}</p>${productPage({ price })}`, undefined, { amount: before }).offer.amount).toBe(
    amount,
  );
});

test('an instalment in the place of the price is a problem, unless it was one from the start @long', async () => {
  const site = await webServer(({ url }) => html(`<p>${url === '/plan' ? '$450/mo' : '$599'}`));
  const t = new TestHome();
  const add = (path) => t.add('price', site.url + path, '--selector', 'p', '--below', '400');
  const [phone, plan] = [await add('/phone'), await add('/plan')];
  site.reply = () => html('<p>From $25/mo');
  expect(await t.told()).toEqual([`triggered ${plan}`, `could_not_check ${phone}`]);
});

test("the front page's price is not the product's, even under the same heading", async () => {
  const site = await webServer(() => html('<h1>Shop</h1><p>$50'));
  const t = new TestHome();
  const id = await t.add('price', `${site.url}/kettle`, '--selector', 'p', '--below', '40');
  site.reply = ({ url }) =>
    url === '/' ? html('<h1>Shop</h1><p>$5') : { status: 302, headers: { location: '/' } };
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
});

const product = (name, offers, more) => ({ '@type': 'Product', name, offers, ...more });
test.each([
  [
    'a graph with references',
    jsonLd({
      '@graph': [product('Kettle', { '@id': '#o' }), { '@type': 'Offer', '@id': '#o', price: '12.500' }],
    }),
    12.5,
  ],
  [
    'sloppy JSON',
    '<script type="application/ld+json">{"@type":"Product","name":"a\nb", /* x */ "offers":{"price":"1.299,00",},};</script>',
    1299,
  ],
  [
    'the cheapest in stock',
    jsonLd(
      product('K', [
        { price: 5, availability: 'https://schema.org/OutOfStock' },
        { price: 9, availability: 'PreSale' },
        { price: 7, availability: 'http://schema.org/InStock' },
      ]),
    ),
    7,
  ],
  [
    'the variant in the address',
    jsonLd(
      product('K', [
        { price: 5, url: '?v=1' },
        { price: 9, url: '?v=2' },
      ]),
    ),
    9,
  ],
  ['a range', jsonLd(product('K', { '@type': 'AggregateOffer', lowPrice: 4, highPrice: 8 })), 4],
  [
    'a list price',
    jsonLd(product('K', { priceSpecification: [{ price: 9, priceType: 'ListPrice' }, { price: 6 }] })),
    6,
  ],
  [
    'a related product',
    jsonLd(product('K', { price: 30 }, { isRelatedTo: product('Mug', { price: 3 }) })),
    30,
  ],
  [
    'a neighbour',
    `<h1>Tea &amp; Co</h1>${jsonLd([product('Mug', { price: 3 }), product('Tea &amp; Co', { price: 30 })])}`,
    30,
  ],
  [
    'a neighbour of one with no offer',
    `<h1>Kettle</h1>${jsonLd([product('Mug', { price: 3 }), product('Kettle')])}`,
    undefined,
  ],
  [
    'products of which none is its own',
    jsonLd([product('Mug', { price: 3 }), product('Cup', { price: 4 })]),
    undefined,
  ],
  ...[
    { '@type': 'DeliveryChargeSpecification' },
    { priceComponentType: 'https://schema.org/Installment' },
    { referenceQuantity: { value: 100, unitCode: 'GRM' } },
  ].map((other) => [
    JSON.stringify(other),
    jsonLd(product('K', { priceSpecification: [{ price: 5, ...other }, { price: 50 }] })),
    50,
  ]),
  ['a used one', jsonLd(product('K', [{ price: 20, itemCondition: 'UsedCondition' }, { price: 50 }])), 50],
  [
    'a variant by its SKU',
    jsonLd(
      product('K', [
        { price: 5, sku: '1' },
        { price: 9, sku: '2' },
      ]),
    ),
    9,
  ],
  [
    'a variant with more in its address',
    jsonLd(
      product('K', [
        { price: 5, url: '?v=1&c=x' },
        { price: 9, url: '?v=2&c=x' },
      ]),
    ),
    9,
  ],
  [
    'only other variants',
    `<meta property="og:price:amount" content="5">${jsonLd(
      product('K', [
        { price: 5, url: '?v=1' },
        { price: 9, url: '?v=3' },
      ]),
    )}`,
    undefined,
  ],
  [
    'only a recommended product',
    `<h1>Kettle</h1>${jsonLd(product('Mug', { price: 3 }, { url: '/mug' }))}`,
    undefined,
  ],
  [
    'its own under another address',
    `<h1>Kettle</h1>${jsonLd(product('Red kettle', { price: 3 }, { url: '/p/1' }))}`,
    3,
  ],
  ['pesos', jsonLd(product('K', { price: '12.990', priceCurrency: 'CLP' })), 12990],
  [
    'struck and raised microdata',
    '<p itemscope itemtype="https://schema.org/Offer"><del itemprop="price">$80</del><b itemprop="price">$49<sup>99</sup></b></p>',
    49.99,
  ],
  ['a price of 0', productPage({ price: '0.00' }), undefined],
  [
    'microdata',
    '<div itemscope itemtype="https://schema.org/Product"><div itemprop="isRelatedTo" itemscope><b itemprop="price">3</b></div><p itemprop="offers" itemscope><b itemprop="price">1.299&nbsp;&euro;</b></p></div>',
    1299,
  ],
  ['OpenGraph', '<meta property="product:price:amount" content="19.90">', 19.9],
])('product data with %s', (_name, markup, amount) => {
  expect(read(markup).offer.amount).toBe(amount);
});

test('no price, and another currency, are problems; a drop counts from the price last told @long', async () => {
  const site = await webServer(() => html(productPage({ price: 1299, availability: 'InStock' })));
  const t = new TestHome('[sweep]\nerrors_after = 9\n');
  expect((await t.ok('add', site.url, '--drops', '--max-events', '5', '--then', 'x')).stderr).toContain(
    'now 1,299.00 EUR',
  );
  const [{ id: drops }] = t.registry;
  const low = await t.add('price', site.url, '--below', '1000', '--in-stock');
  const after = (offer) => {
    site.reply = () => html(offer ? productPage(offer) : '<p>Log in</p>');
    return t.sweep();
  };
  for (const offer of [undefined, { price: 9, priceCurrency: 'USD', availability: 'InStock' }]) {
    expect(await after(offer)).toEqual([]);
    expect(t.registry.filter((entry) => entry.last_error)).toHaveLength(2);
  }
  expect(await after({ price: 0, availability: 'SoldOut' })).toEqual([]);
  expect(t.registry.map((entry) => Boolean(entry.last_error))).toEqual([true, false]);
  expect(await after({ price: 1400, availability: 'InStock' })).toEqual([]);
  expect(summary(await after({ price: 1300, availability: 'InStock' }))).toEqual([`triggered ${drops}`]);
  const messages = await after({ price: 999, availability: 'OutOfStock' });
  expect(summary(messages)).toEqual([`triggered ${drops}`]);
  expect(messages[0].watchers[0]).toMatchObject({
    url: `${site.url}/`,
    seen: expect.stringContaining('was 1,300.00 EUR'),
  });
  expect(summary(await after({ price: 998, availability: 'InStock' })).toSorted()).toEqual(
    [`triggered ${drops}`, `triggered ${low}`].toSorted(),
  );
  expect(await after({ price: 998, availability: 'InStock' })).toEqual([]);
  await t.refuses(['add', 'price', site.url, '--then', 'x'], 'needs below, drops or in_stock');
  await t.refuses(['add', 'price', site.url, '--drops', '--for', '1h', '--then', 'x'], 'needs a state');
});

test('an address alone stores nothing, and gives commands that work @long', async () => {
  const pages = {
    '/kettle': `<link rel="alternate" type="application/rss+xml" href="/feed">${productPage({ price: 50, availability: 'OutOfStock' })}`,
    '/feed': rss('Hello'),
    '/app': '<div id="root"></div><script src="/app.js"></script>',
  };
  const site = await webServer(({ url }) => html(pages[url.split('?')[0]]));
  const t = new TestHome();
  const found = async (url) =>
    (await t.json('add', url)).map(({ kind, config }) => [kind, ...Object.keys(config).slice(1)].join(' '));
  expect(await found(`${site.url}/kettle`)).toEqual([
    'price in_stock',
    'price drops',
    'price below',
    'feed',
    'http changed',
  ]);
  expect(site.requests).toHaveLength(1);
  expect(await found(`${site.url}/feed`)).toEqual(['feed']);
  expect(await found(`${site.url}/app`)).toEqual(['http changed render']);
  expect(await found(`http://127.0.0.1:${await closedPort()}`)).toEqual(['http']);
  expect((await t.ok('add', `${site.url}/kettle?token=hunter2secret`)).stdout).not.toContain('hunter2');
  const { stdout } = await t.ok('add', `${site.url}/kettle`, '--then', 'Buy');
  expect(t.exists(t.registryFile)).toBe(false);
  for (const line of stdout.match(/(?<=^ {2}watchers ).*/gm))
    await t.ok(...line.replaceAll("'", '').split(' '));
  expect(t.registry.map((entry) => entry.last_error ?? entry.escalate)).toEqual(Array(5).fill('Buy'));
});

test('neither another product behind the address nor a price that turned to 0 is a drop @long', async () => {
  const site = await webServer(() => html('<h1>Kettle</h1><p>$50</p>'));
  const t = new TestHome('[sweep]\nerrors_after = 9\n');
  const id = await t.add('price', `${site.url}/kettle`, '--selector', 'p', '--drops');
  const after = (page) => {
    site.reply = ({ url }) =>
      url === '/kettle' ? { status: 302, headers: { location: '/new' } } : html(page);
    return t.told();
  };
  expect(await after('<h1>Mug</h1><p>$9</p>')).toEqual([]);
  expect(t.entry(id).last_error).toContain('now leads to another page');
  expect(await after('<h1>Kettle</h1><p>$0.00</p>')).toEqual([]);
  expect(t.entry(id).last_error).toContain('has no price');
  expect(await after('<h1>Kettle</h1><p>$45</p>')).toEqual([`triggered ${id}`]);
});
