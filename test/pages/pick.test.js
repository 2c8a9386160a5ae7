import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { html, productPage } from '../support/pages.js';
import { webServer } from '../support/servers.js';
import { seenLines, watched } from './site.js';

test('a restock is picked by its words, though the class changes with the state @long', async () => {
  const shop = (state, words, viewers) =>
    `<h1>Kettle</h1><p>${viewers} are looking</p><p class="stock ${state}">${words}</p>`;
  const { t, id, site, after } = await watched(shop('sold-out', 'Sold out', 3), '--pick', 'Sold out');
  expect(t.entry(id).config).toEqual({ url: site.url, selector: '.stock', changed: true });
  expect(await after(shop('sold-out', 'Sold out', 4))).toEqual([]);
  expect(seenLines(await after(shop('in-stock', 'In stock', 4)))).toEqual(['- Sold out', '+ In stock']);
  await t.refuses(['add', site.url, '--pick', 'Sold out', '--then', 'x'], 'does not show "Sold out"');
});

test('several places each get a ready line, and a place by position is guarded by its label @long', async () => {
  const table = (...rows) =>
    html(
      `<table id="t">${rows.map(([name, state]) => `<tr><td>${name}<td>€9<td>${state}`).join('')}</table>`,
    );
  const site = await webServer(() => table(['Red', 'Sold out'], ['Blue', 'Sold out']));
  const t = new TestHome();
  t.installCommand();
  const refusal = await t.refuses(
    ['add', site.url, '--pick', 'Sold out', '--then', 'Buy it.'],
    'after "Red"',
    'after "Blue"',
  );
  const line = refusal.match(/watchers add .*/g).at(-1);
  const { code } = await t.start([], { wrapper: ['/bin/sh', '-c', line] }).done;
  const [{ id, config, escalate }] = t.registry;
  expect([code, config.label, config.changed, escalate]).toEqual([0, 'Blue', true, 'Buy it.']);

  site.reply = () => table(['Red', 'Sold out'], ['Green', 'In stock'], ['Blue', 'Sold out']);
  expect((await t.json('check', id)).seen).toContain('now stands after "Green", and not after "Blue"');
  await t.ok('edit', id, '--pick', 'In stock');
  expect(t.entry(id).config.label).toBe('Green');
});

test("a picked price counts before the page's data, and a page with no data gets a guess @long", async () => {
  const shown = (amount) => `<p class="price"><b>€</b><span>${amount}</span></p>`;
  const site = await webServer(() => html(productPage({ price: 99 }) + shown('87,11')));
  const t = new TestHome();
  const id = await t.add('price', site.url, '--pick', '87.11', '--below', '80');
  site.reply = () => html(productPage({ price: 99 }) + shown('79,00'));
  expect(await t.json('check', id)).toMatchObject({ answer: 'yes', data: { price: 79 } });

  site.reply = () => html(`<h1>Kettle</h1>${shown('79,00')}`);
  const [first] = await t.json('add', site.url);
  expect(first).toMatchObject({
    kind: 'price',
    config: { selector: '.price' },
    why: expect.stringMatching(/guess.*79/),
  });
});

test("a picked part that leaves is told at once, and a related product's part does not stand in", async () => {
  const page = (own, more = '') => `<title>Kettle</title><main><h1>Kettle</h1>${own}${more}</main>`;
  const { after } = await watched(page('<p class="stock">Sold out</p>'), '--pick', 'Sold out');
  expect((await after('<title>Oops</title>Back soon')).map(({ type }) => type)).toEqual(['could_not_check']);
  const card = '<div class="card">Mug <p class="stock">Sold out</p></div>';
  expect((await after(page('<button>Buy</button>', card))).map(({ text }) => text)).toEqual([
    expect.stringContaining('that may be the change that you wait for'),
  ]);
});
