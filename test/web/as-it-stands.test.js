import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { DAY, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { expectSound, html, PHONE, product, test, useBrowser } from './browsing.js';

const open = useBrowser();

test('a second click that lands on the next page is told what the first did, and skips no year @long', async () => {
  const t = new TestHome();
  const { id } = await t.json('ledger', 'add', 'Insurance', '--due', '2031-01-31', '--repeat', 'yearly');
  const { page, go, text } = await open(t);
  await go(`loop?id=${id}`);
  await sleep(1100);
  for (const name of ['Complete 31 Jan 2031', 'Complete 31 Jan 2032'])
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name }).press('Enter')]);
  expect(await text()).toMatch(
    /^Completed “Insurance”. It is next due on Sat 31 Jan 2032.\s+Did you mean[^]*Complete 31 Jan 2032/,
  );
  expect((await t.json('ledger', 'show', id)).occurrence).toBe('2032-01-31');
});

test("a completed loop keeps its row and its user's note, and a stale edit stops @long", async () => {
  const t = new TestHome();
  const { id } = await t.json('ledger', 'add', 'Rent', '--due', '2031-01-31', '--repeat', 'monthly');
  await t.ok('ledger', 'add', 'Tax', '--due', '2031-02-05');
  await t.ok('ledger', 'update', id, '--note', 'Account 4471');
  const { page, go, press, fill, errors } = await open(t);
  await go('ledger');
  expect(await press('Complete 31 Jan')).toMatch(/Completed “Rent”[^]*Undo[^]*Tax/);
  expect(await page.locator('.rows > li').count()).toBe(2);
  expect(await go('ledger')).toContain('Account 4471');
  await go(`loop?id=${id}`);
  await t.ok('ledger', 'update', id, '--due', '2031-06-01');
  await fill({ Due: '2031-07-01' });
  await press('Save');
  expect((await errors()).due).toContain('was changed to "2031-06-01" meanwhile');
});

test('a reminder gets a choice of hours, is said back if it repeats, and is added once @long', async () => {
  const t = new TestHome();
  const { go, press, fill } = await open(t);
  const remind = async (When) => {
    await go('add?job=reminder');
    await fill({ 'Remind me to': 'Bins', When });
    return press('Add reminder');
  };
  await remind('next Tuesday at 9');
  expect(await press('next Tuesday at 9pm')).toContain('at 21:00');
  expect([await remind('next Tuesday at 9pm'), t.registry.length]).toEqual([
    expect.stringContaining('already'),
    1,
  ]);
  expect(await remind('every monday')).toMatch(/It will repeat every Monday at 09:00[^]*(Mon \d[^]*){3}/);
  expect(await t.json('ledger', 'list')).toEqual([]);
  await press('Add reminder');
  expect(await t.json('ledger', 'list')).toMatchObject([{ title: 'Bins' }]);
});

test('a maybe leads with That was it and has its doubt, in the late row too @long', async () => {
  const site = await webServer(() => html('<p>Sold out</p>'));
  const t = new TestHome();
  await t.add('http', site.url, '--text', 'in stock', '--by', 'by tomorrow');
  site.reply = () => html('<p>Not in stock</p>');
  await t.sweep();
  const { page, go } = await open(t);
  for (const time of [0, 3 * DAY]) {
    t.travel(time);
    await t.sweep();
    const later = time ? await open(t) : { page, go };
    expect(await later.go('./')).toMatch(/In doubt because[^]*That was it[^]*Not it/);
    expect(await later.page.locator('.need .lead').allInnerTexts()).toEqual(['That was it']);
  }
});

test("a failed job's page opens at its error, and shows its command @long", async () => {
  const t = new TestHome();
  await t.run(
    'add',
    'run',
    '--title',
    'Build',
    '--key',
    'b',
    '--wait',
    '--',
    'sh',
    '-c',
    'seq 12000; echo Boom; exit 1',
  );
  const { page, go } = await open(t, PHONE);
  expect(await go(`watcher?id=${t.registry[0].id}`)).toMatch(/seq 12000; echo Boom[^]*Earlier/);
  const end = await page.locator('pre.seen').evaluate((pre) => pre.getBoundingClientRect().bottom);
  expect(end).toBeLessThan(1000);
  await expectSound(page, /Boom/);
});

test('a check clears a failure, an edit shows it, and a new expiry renews @long', async () => {
  const site = await webServer(() => html('<p>a</p>'));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--text', 'b');
  site.reply = () => ({ status: 403 });
  await t.sweep();
  const { go, press, fill } = await open(t);
  expect(await go(`edit?id=${id}`)).toContain('answered 403');
  site.reply = () => html('<p>a</p>');
  expect(await go(`watcher?id=${id}`)).toMatch(/Failing[^]*Could not check\s+forbidden; told to/);
  expect(await press('Check now')).not.toContain('Failing');
  t.editByHand(id, { expires_at: '2020-01-01T00:00:00Z' });
  await t.sweep();
  await go(`edit?id=${id}`);
  await fill({ Expires: '2w' });
  expect([await press('Save'), t.entry(id).status]).toEqual([
    expect.stringContaining('watched again'),
    'active',
  ]);
});

test('a change is marked lines, and an ignore has its own word in the history @long', async () => {
  const site = await webServer(() => html('<h1>Hall</h1><p>Seats: 1</p><p>Open</p>'));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--changed');
  site.reply = () => html('<h1>Hall</h1><p>Seats: 2</p><p>Open</p>');
  await t.sweep();
  const { page, go } = await open(t);
  await go(`watcher?id=${id}`);
  expect(
    await page.locator('section', { hasText: 'What it last read' }).locator('ins').allInnerTexts(),
  ).toEqual(['2']);
  await t.ok('ignore', id);
  await go(`watcher?id=${id}`);
  expect(await page.locator('.history strong').allInnerTexts()).toEqual([
    'Ignored',
    'Sent',
    'Fired',
    'Added',
  ]);
});

test('a limit is blamed at its field, a price has two decimals and is found, and a command is named @long', async () => {
  const site = await webServer(() => product(54.5));
  const t = new TestHome();
  await t.add('price', site.url, '--below', '49.99');
  const { go, press, errors } = await open(t);
  expect(await go('watchers?q=49,99')).toContain('54.50 EUR');
  await go(`add?job=price&config.url=${site.url}&config.below=60`);
  await press('Add watcher');
  expect(Object.keys(await errors())).toEqual(['config.below']);
  await go('add?job=shell&config.command=dig shop.example&escalate=x');
  expect(await press('Add watcher')).toContain("watchers allow 'dig shop.example'");
});

test('an undated loop, news, a service and its mute are shown, and big text fits @long', async () => {
  const site = await webServer();
  const t = new TestHome();
  await t.ok('ledger', 'add', 'Refund');
  const { page, go, press, follow, fill } = await open(t, PHONE);
  expect(await go('./')).toMatch(/no date:\s+Refund/);
  await page.evaluate("document.documentElement.style.fontSize = '200%'");
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  const id = await t.add('http', site.url, '--down', '--ongoing');
  await t.ok('add', 'ping', 'import', '--ongoing');
  await t.ok('ping', 'import');
  await t.sweep();
  await go('./');
  await expectSound(page, /Nothing needs you[^]*News[^]*import has reported/);
  expect(await follow('Until…')).toContain('Snooze until');
  await go('watchers');
  await expectSound(page, /, up/);
  await go(`watcher?id=${id}`);
  await fill({ 'Mute until': '2h' });
  await press(/^Mute$/);
  await expectSound(page, /Muted until[^]*100% of 1 answer/);
  expect(await press('End the mute')).toContain('no longer muted');
});

test('a line with a price and words offers both, and one that has changed gives the list again @long', async () => {
  const shop = (state) => () => html(`<h1>Mug</h1><p>Blue<br>€12.00 – ${state}<br>Free returns</p>`);
  const site = await webServer(shop('Sold out'));
  const t = new TestHome();
  const { go, fill, press } = await open(t);
  await go('add?job=page');
  await fill({ 'Paste a URL': site.url });
  expect(await press('Look')).toMatch(/Sold out\s+price[^]*Sold out\s+its words/);
  site.reply = shop('Gone for now');
  expect(await press(/its words/)).toMatch(/Or pick a part[^]*Gone for now/);
  await press(/its words/);
  await press('Add watcher');
  site.reply = shop('In stock');
  expect(await t.told()).toEqual([`triggered ${t.registry[0].id}`]);
});
