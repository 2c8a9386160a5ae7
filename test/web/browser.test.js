import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DAY, has, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { CHROMIUM, launch } from './browser.js';
import { serve } from './serving.js';

const product = (price) => ({
  headers: { 'content-type': 'text/html' },
  body: `<script type="application/ld+json">{"@type":"Product","name":"Kettle","offers":{"@type":"Offer","price":"${price}","priceCurrency":"EUR"}}</script><p>Kettle</p>`,
});

async function expectSound(page, shown) {
  expect(await page.locator('main').innerText()).toMatch(shown);
  expect(await page.evaluate('document.documentElement.scrollWidth'), String(shown)).toBe(360);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect
    .soft(
      violations.map((each) => `${each.id}: ${each.nodes[0].html}`),
      String(shown),
    )
    .toEqual([]);
}

describe.skipIf(!has(CHROMIUM))('the page, in Chromium', () => {
  let browser;
  beforeAll(async () => void (browser = await launch()));
  afterAll(() => browser.close());

  async function open(t, options) {
    const [{ url }, context] = await Promise.all([serve(t), browser.newContext(options)]);
    onTestFinished(() => context.close());
    context.setDefaultTimeout(10_000);
    const page = await context.newPage();
    return {
      page,
      go: (address) => page.goto(new URL(address, url).href),
      fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
      /** By keyboard. */
      async press(name) {
        await Promise.all([
          page.waitForEvent('load'),
          page.getByRole('button', { name }).first().press('Enter'),
        ]);
        return page.locator('main').innerText();
      },
    };
  }

  test('a watcher is added from a URL, checked, edited, renewed and cancelled, with no JavaScript', async () => {
    const t = new TestHome();
    const site = await webServer(() => product(80));
    const { page, go, fill, press } = await open(t, { javaScriptEnabled: false });
    await go('./');
    await fill('Paste a URL', site.url);
    await press('Look');
    expect(await press(/Choose.*less than/)).toMatch(/Not yet[^]*80/);
    await fill('What to do then', 'Order it.');
    await fill('Expected by', 'whenever');
    await press('Add watcher');
    expect(await page.locator('.field:has([aria-invalid]) .error').innerText()).toMatch(/^“Expected by”/);
    expect(await page.locator('[aria-invalid]').inputValue()).toBe('whenever');
    await fill('Expected by', '');
    expect(await press('Preview')).toContain(': Order it.');
    expect(await t.json('list')).toEqual([]);
    await press('Add watcher');
    await page.reload();
    const [{ id }, ...others] = await t.json('list');
    expect([t.entry(id).kind, others]).toEqual(['price', []]);

    const [tab] = await Promise.all([page.context().waitForEvent('page'), page.locator('.outside').click()]);
    await tab.waitForLoadState();
    expect(site.requests.filter(({ headers }) => headers.referer || headers.cookie)).toEqual([]);
    await tab.close();

    site.reply = () => product(77);
    expect(await press('Check now')).toContain('77');
    await go(`edit?id=${id}`);
    await t.ok('edit', id, '--title', 'Theirs', '--every', '2h');
    await fill('Title', 'Mine');
    expect(await press('Save')).toContain('changed to "Theirs" meanwhile');
    expect(t.entry(id).title).toBe('Theirs');
    await press('Save');
    await fill('Expires', '200d');
    await press('Renew');
    await page.getByText('Stop watching').press('Enter');
    await press('Cancel this watcher');
    const entry = await t.json('show', id);
    expect(entry).toMatchObject({ title: 'Mine', cadence_minutes: 120, status: 'cancelled' });
    expect(Date.parse(entry.expires_at)).toBeGreaterThan(t.now + 199 * DAY);
  });

  test('events are dealt with, watchers are found, and loops are kept', async () => {
    const t = new TestHome();
    t.registry = ['a', 'b', 'c'].map((id) =>
      t.handWritten(id, 'file_exists', { path: '/' }, { project: id }),
    );
    await t.sweep();
    const { page, go, fill, press } = await open(t, { javaScriptEnabled: false });
    await go('./');
    for (const name of ['Done: Title of a', 'Snooze: Title of b', 'Keep watching: Title of c'])
      await press(name);
    const { needs_you: needs, upcoming } = await t.json('today');
    expect([needs, upcoming.map(({ type, watcher }) => [type, watcher])]).toEqual([[], [['snoozed', 'b']]]);
    for (const [query, id] of [
      ['', 'c'],
      ['state=triggered&project=a', 'a'],
      ['state=all&q=b', 'b'],
    ]) {
      await go(`watchers?${query}`);
      expect(await page.locator('.title').allInnerTexts()).toEqual([`Title of ${id}`]);
    }
    await go('ledger');
    for (const [label, text] of [
      ['Title', 'Rent'],
      ['Due', '2040-01-31'],
      ['Repeat', 'monthly'],
    ])
      await fill(label, text);
    await press('Add loop');
    await fill('Note', 'Paid by card.');
    await press('Add note');
    await press('Complete');
    const loop = await t.json('ledger', 'show', 'Rent');
    expect([loop.occurrence, loop.notes[0].text]).toEqual(['2040-02-29', 'Paid by card.']);
  });

  test('each page shows its part, fits a phone, and passes axe', async () => {
    const t = new TestHome();
    const site = await webServer(() => product(80));
    const loop = await t.json('ledger', 'add', 'Kettle', '--due', '2020-01-01');
    const id = await t.add(
      'price',
      site.url,
      '--below',
      '60',
      '--loop',
      loop.id,
      '--max-events',
      '2',
      '--expires',
      '9d',
    );
    const job = await t.add('run', '--', 'echo', 'built');
    site.reply = () => product(55);
    await t.sweep();
    const { page, go } = await open(t, { viewport: { width: 360, height: 700 } });
    const pages = {
      './': 'Overdue',
      watchers: '55 EUR',
      [`watcher?id=${id}`]: /lowest 55 EUR[^]*The last change[^]*History/,
      [`watcher?id=${job}`]: /Output[^]*built/,
      [`edit?id=${id}`]: 'Save',
      add: 'Paste a URL',
      'add?kind=http': 'Pick',
      ledger: 'Kettle',
      [`loop?id=${loop.id}`]: 'Its watchers',
    };
    for (const [index, [address, shown]] of Object.entries(pages).entries()) {
      await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
      await go(address);
      await expectSound(page, shown);
    }
  });

  test('so do an empty home, suggestions, a preview, errors and notices', async () => {
    const t = new TestHome();
    const site = await webServer(() => product(80));
    const { page, go, fill, press } = await open(t, { viewport: { width: 360, height: 700 } });
    const steps = [
      [() => go('watchers'), 'no watchers yet'],
      [() => go('ledger'), 'No loop is open'],
      [() => go('./'), 'Nothing is being watched yet'],
      [() => fill('Paste a URL', site.url).then(() => press('Look')), 'What can be watched there'],
      [() => press(/Choose.*less than/), 'The message'],
      [() => fill('Expected by', 'someday').then(() => press('Add watcher')), '“Expected by”'],
      [
        async () => {
          site.reply = () => ({ status: 500 });
          await fill('Expected by', '');
          await fill('What to do then', 'Order it.');
          await press('Add watcher');
        },
        /Added[^]*Could not check/,
      ],
      [() => go('watcher?id=none'), 'There is no watcher'],
      [() => go('nowhere'), 'There is no such page'],
      [() => (t.config('timezone = '), go('add')), 'config.toml is corrected'],
    ];
    for (const [index, [step, shown]] of steps.entries()) {
      await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
      await step();
      await expectSound(page, shown);
    }
  });
});
