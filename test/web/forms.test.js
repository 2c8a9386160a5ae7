import { expect } from 'vitest';
import { DAY, TestHome } from '../support/home.js';
import { ME, setUp } from '../support/imap.js';
import { webServer } from '../support/servers.js';
import { html, PHONE, product, test, useBrowser } from './browsing.js';

const open = useBrowser();

test('a watcher is added from a URL, checked, edited and renewed, and Back keeps the work @long', async () => {
  const t = new TestHome();
  const site = await webServer(() => product(80));
  const { page, go, fill, press, text } = await open(t);
  await go('./');
  await fill({ 'Paste a URL': site.url });
  await press('Look');
  expect(await press(/Choose.*less than/)).toMatch(/Not yet[^]*80[^]*: Order it\./);
  await page.goBack();
  expect(await text()).toContain('What can be watched there');
  await page.goForward();
  expect(await page.getByLabel('What to do then').inputValue()).toBe('Order it.');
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
  await fill({ Title: 'Mine' });
  expect(await press('Save')).toContain('changed to "Theirs" meanwhile');
  expect(t.entry(id).title).toBe('Theirs');
  await press('Save');
  await fill({ Expires: '200d' });
  await press('Renew');
  expect(t.entry(id)).toMatchObject({ title: 'Mine', cadence_minutes: 120 });
  expect(Date.parse(t.entry(id).expires_at)).toBeGreaterThan(t.now + 199 * DAY);

  await go('add?job=down');
  await fill({ URL: site.url });
  expect(await press('Preview')).toMatch(/The message when it happens[^]*When it is over/);
  await page.goBack();
  expect(await page.getByLabel('URL', { exact: true }).inputValue()).toBe(site.url);
  await press('Add watcher');
  expect(t.registry[1]).toMatchObject({
    config: { down: true },
    ongoing: true,
    tell_recovery: true,
    holds_for: '10m',
  });
});

test('a line or a price is picked from the text of a page, also where others read the same @long', async () => {
  const t = new TestHome();
  const item = (name, price, stock) =>
    `<div><h2>${name}</h2><b><s>99,00 €</s> ${price} €</b><p>${stock}</p></div>`;
  const shop =
    (...items) =>
    () =>
      html(
        `<title>Shop</title><script>alert(1)</script><img src="/pixel"><p>Nothing is Sold out for long</p>${items.join('')}`,
      );
  const site = await webServer(shop(item('Blue', '40,00', 'Sold out'), item('Red', '40,00', 'Sold out')));
  const { page, go, fill, press } = await open(t);
  const ids = [];
  for (const [words, line] of [
    ['sold', /^Sold out$|€\s*Sold out/],
    ['40', /40,00/],
  ]) {
    await go('add?job=page');
    await fill({ 'Paste a URL': site.url });
    await press('Look');
    await fill({ 'Find words or a price': words });
    await press('Find');
    await Promise.all([
      page.waitForEvent('load'),
      page.locator('.parts').getByRole('button', { name: line }).nth(1).click(),
    ]);
    await press('Add watcher');
    ids.push(t.registry.at(-1).id);
  }
  expect(site.requests.map(({ url }) => url)).not.toContain('/pixel');
  site.reply = shop(item('Blue', '30,00', 'In stock'), item('Red', '40,00', 'Sold out'));
  expect(await t.told()).toEqual([]);
  site.reply = shop(item('Blue', '30,00', 'In stock'), item('Red', '35,00', 'In stock'));
  expect((await t.told()).toSorted()).toEqual(ids.map((id) => `triggered ${id}`).toSorted());
});

test('a selector that fits nothing, and a date in the past, are saved only by a second press @long', async () => {
  const t = new TestHome();
  const site = await webServer(() => html('<p class="stock">Sold out</p>'));
  const { go, fill, press, errors } = await open(t);
  await go(`add?job=http&config.url=${site.url}&config.changed=on&config.selector=stock`);
  await press('Add watcher');
  expect(await errors()).toEqual({
    'config.selector': expect.stringMatching(/^“CSS selector”.*fits the selector.*write \.stock/),
  });
  await go('add?job=date_reached');
  await fill({ Date: '2020-03-01', 'What to do then': 'Act.' });
  await press('Add watcher');
  expect(await errors()).toEqual({ 'config.date': expect.stringContaining('in the past') });
  expect(await t.json('list')).toEqual([]);
  await press('Add it anyway');
  expect(await t.json('list')).toMatchObject([{ kind: 'date_reached' }]);
});

const URL = 'config.url=http://127.0.0.1:1/';

test('every error stands at its field and names it, all at once and in view @long', async () => {
  const t = new TestHome();
  const script = t.allowedScript('tool', 'exit 1');
  const { page, go, press, errors } = await open(t, PHONE);
  for (const [query, expected] of [
    [
      `job=http&${URL}&config.jq=.a&config.match=(&config.selector=a[&by=whenever&max_events=x`,
      {
        'config.match': /^“Pattern”: /,
        'config.selector': /not a CSS selector/,
        by: /^“Expected by”/,
        escalate: /is empty/,
        max_events: /whole number/,
      },
    ],
    [
      `job=http&${URL}&config.below=9&config.above=1&escalate=x`,
      { 'config.below': /every number is below 9 or above 1.*make “Below” the smaller/ },
    ],
    [
      `job=http&${URL}&config.absent=on&escalate=x`,
      { 'config.absent': /^“Absent” needs “When it says” or “Pattern”/ },
    ],
    [
      'job=price&config.url=kettle&config.below=5&by=2020-01-01',
      { 'config.url': /not a web address/, by: /in the past/ },
    ],
    [
      'job=date_reached&config.date=2099-01-01&escalate=x',
      { 'config.date': /too far away.*no such cap: the ledger$/ },
    ],
    [`job=shell&config.command=${script}&config.cwd=/none&escalate=x`, { 'config.cwd': /does not exist/ }],
    ['job=file_exists&config.path=/none/x&escalate=x', { 'config.path': /\/none/ }],
  ]) {
    await go('add?'.concat(query));
    await press('Add watcher');
    const patterns = Object.entries(expected).map(([name, pattern]) => [
      name,
      expect.stringMatching(pattern),
    ]);
    expect.soft(await errors(), query).toEqual(Object.fromEntries(patterns));
    await page.locator('[aria-invalid]:focus').waitFor();
    const { y, height } = await page.locator('.error').first().boundingBox();
    expect([y > 0, y + Math.min(height, 40) < 700], query).toEqual([true, true]);
  }
  expect(await t.json('list')).toEqual([]);
});

test('"no reply by Friday" has both boxes and both messages, and its thread can be clicked @long', async () => {
  const { t, box } = await setUp();
  const sent = (subject, id) => ({
    folder: 'Sent',
    from: ME,
    to: 'bob@shop.example',
    subject,
    headers: [`Message-ID: <${id}@example.com>`],
  });
  await box.receive(sent('invoice for lead_days', 'one'), sent('invoice 18', 'two'));
  const { go, fill, press, follow } = await open(t);
  await go('add');
  await follow(/^A reply/);
  await fill({
    'The mail that you sent': 'invoice',
    'Expected by': '3d',
    'What to do if it is late': 'Ring them.',
    'What to do then': 'Book it.',
  });
  await press('Add watcher');
  expect(await press(/invoice for lead_days/)).toMatch(
    /about invoice for lead_days: Book it\.[^]*If it is late[^]*: Ring them\./,
  );
  await press('Add watcher');
  expect(t.registry).toMatchObject([
    { on_late: 'Ring them.', escalate: 'Book it.', config: { same_subject: 'invoice for lead_days' } },
  ]);
});

test('an entry with a mistyped key or kind is mended, and a date is renewed in its own zone', async () => {
  const t = new TestHome();
  t.registry = [
    t.handWritten('key', 'file_exists', { pth: '/none' }),
    t.handWritten('kind', 'file_exist', { path: '/none' }),
    t.handWritten('date', 'date_reached', { date: '2020-01-01T09:00', timezone: 'Asia/Tokyo' }),
  ];
  await t.sweep();
  const { page, go, fill, press } = await open(t);
  await go('edit?id=key');
  await fill({ pth: '', Path: '/none' });
  await press('Save');
  await go('edit?id=kind');
  await page.getByLabel('Kind').selectOption('file_exists');
  await press('Save');
  await go('watcher?id=date');
  const day = new Date(t.now + 9 * DAY).toISOString().slice(0, 10);
  await fill({ 'New date': `${day} 09:00` });
  await press('Renew');
  expect((await t.json('list')).map(({ kind, config }) => [kind, config])).toEqual([
    ['file_exists', { path: '/none' }],
    ['file_exists', { path: '/none' }],
    ['date_reached', { date: `${day}T00:00:00Z`, timezone: 'Asia/Tokyo' }],
  ]);
});
