import { expect } from 'vitest';
import { DAY, HOUR, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { expectSound, html, PHONE, product, test, useBrowser } from './browsing.js';

const open = useBrowser();

test('the timeline has every date of 30 days, all within reach', async () => {
  const t = new TestHome();
  t.travelTo('2027-03-01T08:00:00Z');
  t.registry = Array.from({ length: 11 }, (_, n) =>
    t.handWritten(`w${n}`, 'date_reached', { date: '2027-03-05T09:00Z' }),
  );
  await t.ok('ledger', 'add', 'Bins', '--due', '2027-03-03', '--repeat', 'weekly');
  const { page, go, unfold, text } = await open(t);
  expect((await go('./')).match(/Bins/g)).toHaveLength(5);
  await unfold('and 3 more');
  expect((await text()).match(/Title of w/g)).toHaveLength(11);
  expect(await page.locator('.agenda dt').last().innerText()).toBe('Wed 31 Mar');
});

test('a price says when it was last read and when it is sold out, and a mend keeps its history @long', async () => {
  const t = new TestHome();
  const shop = (name, price) => () => html(`<h1>Kettle</h1><b class="${name}">${price} EUR</b>`);
  const [site, other] = await Promise.all([webServer(shop('old', 50)), webServer(() => product(39))]);
  const id = await t.add('price', site.url, '--selector', '.old', '--below', '9');
  const guarded = await t.add('http', site.url, '--text', 'Sale', '--require-text', 'Toaster');
  const soldOut = await t.add('price', other.url, '--below', '9');
  site.reply = shop('new', 45);
  other.reply = () => product(39, 'OutOfStock');
  for (const days of [1, 18]) {
    t.travel(days * DAY);
    await t.sweep();
  }
  const { page, go, fill, press } = await open(t);
  expect(await go(`watcher?id=${soldOut}`)).toContain('sold out, at 39.00 EUR');
  expect(await go(`watcher?id=${id}`)).toMatch(/What it last read 19d ago[^]*last read 19d ago[^]*not read/);
  await go(`edit?id=${id}`);
  await fill({ 'CSS selector': '.new' });
  expect(await press('Save')).toMatch(
    /Watching[^]*lowest 45.00 EUR\s+highest 50.00 EUR[^]*not read[^]*marks where/,
  );
  expect(await page.locator('.chart .line').getAttribute('d')).toMatch(/^M[^M]+M[^M]+$/);
  expect((await t.json('show', id)).readings.map(({ value }) => value)).toEqual([50, 45]);
  await go(`edit?id=${guarded}`);
  await fill({ 'Proof of the right page': 'Kettle' });
  expect(await press('Save')).not.toContain('Failing');
  expect(t.entry(guarded).last_error).toBeUndefined();
});

test('each change has its screen, with minor ones folded, and one can be ignored @long', async () => {
  const t = new TestHome();
  const council = (day, visitors, hours) => () =>
    html(`<p>Bins go on ${day} this week</p><p>Visitors: ${visitors}</p><p>Updated ${hours} hours ago</p>`);
  const site = await webServer(council('Monday', 1, 2));
  const id = await t.add('http', site.url, '--changed', '--ongoing');
  for (const version of [
    ['Friday', 1, 3],
    ['Friday', 1, 4],
    ['Friday', 2, 4],
  ]) {
    site.reply = council(...version);
    t.travel(HOUR);
    await t.sweep();
  }
  const { page, go, press, follow } = await open(t);
  const marked = () => page.locator('del:visible, ins:visible').allInnerTexts();
  expect(await go(`watcher?id=${id}`)).toContain('1 minor change');
  await go('./');
  await follow('See the change');
  expect(await marked()).toEqual(['1', '2']);
  expect(await follow('Earlier')).toContain('1 minor line');
  expect(await marked()).toEqual(['Monday', 'Friday']);
  await follow('Later');
  expect(await press('Ignore this')).toContain(
    'Ignored from now on: “Visitors: (any number)”. It is still watched.',
  );
  site.reply = council('Friday', 3, 4);
  expect(await t.told()).toEqual([]);
  await press('Undo');
  site.reply = council('Friday', 4, 4);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a failed job says so and shows all its output once, and a search says where a watcher is @long', async () => {
  const t = new TestHome();
  const job = await t.add('run', '--title', 'Build', '--', 'sh', '-c', 'seq 1001 1400; exit 3');
  await t.run('wait', job);
  await t.ok('cancel', await t.add('file_exists', 'x', '--title', 'Offer of Müller', '--project', 'roof'));
  const { page, go } = await open(t);
  const shown = await go(`watcher?id=${job}`);
  expect(await page.locator('.badge').first().innerText()).toBe('Failed');
  expect(shown.match(/^1[0-4]\d\d$|\b1399\b/gm)).toHaveLength(400);
  for (const words of ['muller', 'roof'])
    expect(await go(`watchers?q=${words}&state=active`)).toMatch(/Offer of Müller[^]*Cancelled/);
  expect(await go('watchers?q=zebra')).toContain('No watcher fits');
});

test('each screen shows its part, fits a phone, and passes axe @long', async () => {
  const t = new TestHome();
  const site = await webServer(() => product(80));
  const news = await webServer(() => html('<p>Closed</p>'));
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
  const changing = await t.add('http', news.url, '--changed');
  const job = await t.add('run', '--', 'echo', 'built');
  site.reply = () => product(55);
  news.reply = () => html('<p>Open</p>');
  const [{ id: event }] = await t.sweep();
  const { page, go, press } = await open(t, PHONE);
  const pages = {
    watchers: /55.00 EUR\s+tells up to 2 times, watched until/,
    [`watcher?id=${id}`]: /lowest 55.00 EUR[^]*History/,
    [`watcher?id=${job}`]: /Output[^]*built/,
    [`change?id=${changing}`]: 'Ignore this',
    [`edit?id=${id}`]: 'Save',
    [`snooze?id=${event}`]: 'Snooze until',
    add: 'A site that is down',
    'add?job=http': 'required',
    ledger: 'Kettle',
    [`loop?id=${loop.id}`]: 'Its watchers',
    './': 'Overdue',
  };
  for (const [index, [address, shown]] of Object.entries(pages).entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
    await go(address);
    await expectSound(page, shown);
  }
  await press('Done');
  await expectSound(page, 'Undo');
});

test('so do an empty home with its true next step, a look, a preview, errors and notices @long', async () => {
  const t = new TestHome();
  await t.ok('init');
  await t.sweep();
  const site = await webServer(() => product(80));
  const { page, go, fill, press } = await open(t, PHONE);
  const steps = [
    [() => go('./'), /Say where messages go\s+watchers setup\s+Let .*\s+watchers cron install/],
    [() => fill({ 'Paste a URL': site.url }).then(() => press('Look')), 'Or pick a part'],
    [() => press(/Choose.*less than/), 'The message'],
    [() => ((site.reply = () => ({ status: 500 })), press('Add watcher')), 'It cannot be checked'],
    [() => press('Add it anyway'), /Added[^]*Could not check/],
    [() => go('watcher?id=none'), /There is no watcher.*See: the list of watchers/],
    [() => (t.config('timezone = '), go('ledger')), /config.toml is corrected[^]*No loop is open/],
  ];
  for (const [index, [step, shown]] of steps.entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
    await step();
    await expectSound(page, shown);
  }
});
