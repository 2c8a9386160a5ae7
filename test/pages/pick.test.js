import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { html, productPage } from '../support/pages.js';
import { webServer } from '../support/servers.js';
import { seenLines, watched } from './site.js';

test('a restock is picked by its words, though the class changes with the state @long', async () => {
  const shop = (state, words, viewers) =>
    `<h1>Kettle</h1><p>${viewers} are looking</p><p class="stock ${state}">${words}</p>`;
  const { t, id, site, after } = await watched(shop('sold-out', 'Sold out', 3), '--pick', 'Sold out');
  expect(t.entry(id).config).toEqual({ url: site.url, pick: 'Sold out', changed: true });
  expect(await after(shop('sold-out', 'Sold out', 4))).toEqual([]);
  expect(seenLines(await after(shop('in-stock', 'In stock', 4)))).toEqual(['- Sold out', '+ In stock']);
  await t.refuses(['add', site.url, '--pick', 'Sold out', '--then', 'x'], 'does not show "Sold out"');
});

test('several places each get a ready line, whose row is followed through a new one @long', async () => {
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
  expect([code, config.near, config.changed, escalate]).toEqual([0, 'Blue', true, 'Buy it.']);
  site.reply = () => table(['Red', 'Sold out'], ['Green', 'In stock'], ['Blue', 'Sold out']);
  expect(await t.told()).toEqual([]);
  site.reply = () => table(['Blue', 'In stock'], ['Red', 'Sold out']);
  expect(await t.told()).toEqual([`triggered ${id}`]);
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
    config: { pick: '79.00' },
    why: expect.stringMatching(/guess.*79/),
  });
});

test('only the picked line is watched, also between line breaks and after an edit of its limit', async () => {
  const page = (price, viewers) => `<p>Item 4471<br>Price: €${price}<br>${viewers} people are looking</p>`;
  const site = await webServer(() => html(page(90, 10)));
  const t = new TestHome();
  const id = await t.add('price', site.url, '--pick', '90', '--below', '50');
  site.reply = () => html(page(85, 4));
  await t.ok('edit', id, '--below', '80');
  expect(await t.told()).toEqual([]);
  site.reply = () => html(page(79, 4));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test("a line of a command's output can be picked", async () => {
  const t = new TestHome();
  const probe = t.allowedScript(
    'probe',
    `date +%N; cat ${t.write('status', 'Backup\nState: running\nEnd\n')}`,
  );
  const id = await t.add('shell', probe, '--pick', 'running');
  expect(await t.told()).toEqual([]);
  t.write('status', 'Backup\nState: done\nEnd\n');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('an ongoing watcher tells each fall from the last price, but for small ones, and whether it is the lowest', async () => {
  const site = await webServer(() => html(productPage({ price: 100 })));
  const t = new TestHome();
  await t.add('price', site.url, '--drops', '--ongoing', '--at-least', '10%');
  const told = [];
  for (const price of [80, 120, 115, 100]) {
    site.reply = () => html(productPage({ price }));
    told.push(...(await t.sweep()).map(({ watchers }) => watchers[0].seen.replace(/.*?: /, '')));
  }
  expect(told).toEqual([
    'now 80.00 EUR, was 100.00 EUR, the lowest so far',
    'now 100.00 EUR, was 120.00 EUR, the lowest so far was 80.00 EUR',
  ]);
});

test('an added link carries its address, and ignore takes only the lines with its words @long', async () => {
  const page = (views, link = '') => `<h1>Jobs</h1><p>${views} views</p><p>Open posts</p>${link}<p>End</p>`;
  const { t, id, site, after } = await watched(page(1), '--changed', '--ongoing');
  const nurse = '<p><a href="/jobs/7">Nurse</a></p>';
  expect(seenLines(await after(page(2, nurse)))).toContain(`+ Nurse ${site.url}/jobs/7`);
  expect((await t.json('ignore', id, 'views')).learnt).toEqual(['# views']);
  expect([
    (await t.json('inbox')).length,
    await after(page(3, nurse)),
    (await after(page(3))).length,
  ]).toEqual([1, [], 1]);
});
