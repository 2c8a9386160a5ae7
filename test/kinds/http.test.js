import net from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { HOUR, MINUTE, summary, TestHome } from '../support/home.js';
import { closedPort, listen, webServer } from '../support/servers.js';

const html = (body, status = 200) => ({ status, headers: { 'content-type': 'text/html' }, body });
const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });

/** One sweep over [config, reply, answer] rows, each with a path of its own. */
async function expectAnswers(rows, options) {
  const site = await webServer((request, response) => {
    const reply = rows[Number(request.url.slice(1))]?.[1] ?? {};
    return typeof reply === 'function' ? reply(response) : reply;
  });
  const t = new TestHome();
  t.registry = rows.map(([config], index) =>
    t.handWritten(`w-${index}`, 'http', { url: `${site.url}/${index}`, ...config }),
  );
  const { triggered, failed, invalid } = JSON.parse((await t.run('sweep', '--json', options ?? {})).stdout);
  const answerOf = (id) =>
    triggered.includes(id) ? 'yes' : failed.some((each) => each.id === id) ? 'error' : 'not yet';
  expect(invalid).toEqual([]);
  expect(rows.map(([config], index) => [index, config, answerOf(`w-${index}`)])).toEqual(
    rows.map(([config, , answer], index) => [index, config, answer]),
  );
}

test('status, and down', async () => {
  const nobody = `http://127.0.0.1:${await closedPort()}/`;
  const moved = { status: 302, headers: { location: '/elsewhere' } };
  await expectAnswers([
    [{}, {}, 'yes'],
    ...[404, 500, 503].flatMap((status) => [
      [{}, { status }, 'not yet'],
      [{ down: true }, { status }, 'yes'],
    ]),
    ...[401, 403, 429].flatMap((status) => [
      [{}, { status }, 'error'],
      [{ down: true }, { status }, 'error'],
    ]),
    [{ down: true }, {}, 'not yet'],
    [{ url: nobody }, {}, 'not yet'],
    [{ url: nobody, down: true }, {}, 'yes'],
    [{ check_timeout: '2s' }, () => undefined, 'not yet'],
    [{ status: 401 }, { status: 401 }, 'yes'],
    [{}, moved, 'yes'],
    [{ status: 302 }, moved, 'yes'],
    [{}, (response) => ({ status: 302, headers: { location: response.req.url } }), 'error'],
  ]);
});

test('text is what a reader would see, and a wrong page is never an absence', async () => {
  const page = html(
    '<title>Shop</title><script>"Sold out"</script><h1>Kettle</h1><p hidden>Sold out</p><p class=stock>In&nbsp;<a href=/x>stock</a>\n now</p><table><td>1<td>2</table>',
  );
  await expectAnswers([
    [{ text: 'in stock now' }, page, 'yes'],
    [{ text: 'Sold out' }, page, 'not yet'],
    [{ text: 'Sold out', absent: true, require_text: 'Kettle' }, page, 'yes'],
    [{ match: '^Kettle$' }, page, 'yes'],
    [{ match: '12' }, page, 'not yet'],
    [{ selector: '.stock', text: 'Kettle' }, page, 'not yet'],
    [{ selector: 'title', text: 'Shop' }, page, 'yes'],
    [{ selector: '.gone', text: 'Sold out', absent: true }, page, 'error'],
    [{ text: 'Sold out', absent: true, require_text: 'Kettle' }, html('Please log in'), 'error'],
    ...[html(''), html('<script>app()</script>'), html('Oops', 500), html('Gone', 404)].map((reply) => [
      { text: 'Sold out', absent: true },
      reply,
      'error',
    ]),
    [{ changed: true }, html(' \n'), 'error'],
    [
      { text: '5 €' },
      {
        headers: { 'content-type': 'text/plain; charset=windows-1252' },
        body: Buffer.from([0x35, 0x20, 0x80]),
      },
      'yes',
    ],
    [{ text: 'größe' }, html(Buffer.from('<meta charset="iso-8859-1">Größe', 'latin1')), 'yes'],
    [{ text: 'zipped' }, { headers: { 'content-encoding': 'gzip' }, body: gzipSync('zipped') }, 'yes'],
  ]);
});

test('jq', async () => {
  const item = json({ price: 0, state: 'done', ok: false, none: null });
  await expectAnswers([
    [{ jq: '.price < 100' }, item, 'yes'],
    [{ jq: '.price' }, item, 'yes'],
    [{ jq: '-.price' }, item, 'yes'],
    [{ jq: '.ok' }, item, 'not yet'],
    [{ jq: '.missing' }, item, 'not yet'],
    [{ jq: 'empty' }, item, 'not yet'],
    [{ jq: '.none', text: 'x', absent: true }, item, 'not yet'],
    [{ jq: '.state', match: '^done$' }, item, 'yes'],
    [{ jq: '.state.x' }, item, 'error'],
    [{ jq: '.ok' }, html('<p>Log in</p>'), 'error'],
  ]);
});

test('an endless body, a bomb and an endless filter each cost their own deadline only', async () => {
  const endless = (response) => void response.writeHead(200).write('more to come');
  await expectAnswers([
    [{}, endless, 'yes'],
    [{ text: 'x', check_timeout: '2s' }, endless, 'error'],
    [
      { text: 'x' },
      { headers: { 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(50_000_000, 'y')) },
      'error',
    ],
    [{ jq: 'until(false; .)', check_timeout: '3s' }, json(1), 'error'],
    [{ jq: '.' }, json(1), 'yes'],
    [{ match: '(a+)+$' }, { body: `${'a'.repeat(1_000_000)}!` }, 'not yet'],
  ]);
});

test('many pages get each their own answer, also around a filter that never ends and one that fails', async () => {
  const pages = (from) =>
    Array.from({ length: 20 }, (_, index) => [
      { text: `Item ${from + index}`, ...(index % 3 === 0 && { selector: 'p' }) },
      html(`<p>Item ${from + index - (index % 2)}`),
      index % 2 ? 'not yet' : 'yes',
    ]);
  await expectAnswers([
    ...pages(100),
    [{ jq: 'until(false; .)', check_timeout: '2s' }, json(1), 'error'],
    ...pages(200),
    [{ jq: '.a.b' }, json([1]), 'error'],
    ...pages(300),
  ]);
});

test('changed: page A, a 429, page A is one error and no trigger; reordered keys are no change; a real change is shown @long', async () => {
  const site = await webServer(() => json({ item: { a: 1, b: 2 } }));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--jq', '.item', '--changed');
  site.reply = () => ({ status: 429, headers: { 'retry-after': '600' } });
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  site.reply = () => json({ item: { b: 2, a: 1 } });
  expect((await t.json('sweep', '--force')).checked).toBe(0);
  t.travel(11 * MINUTE);
  expect(await t.json('sweep', '--force')).toMatchObject({ checked: 1, messages: [] });
  site.reply = () => json({ item: { b: 3, a: 1 } });
  expect((await t.sweep())[0].watchers[0].seen).toMatch(/- {"a":1,"b":2}\n\+ {"a":1,"b":3}$/);
});

test('with no network, twenty watchers over ten sweeps give one notice with one cause, and nothing is down @long', async () => {
  const site = await webServer();
  const t = new TestHome();
  t.env.TEST_OFFLINE = String(site.port);
  t.registry = [
    ...Array.from({ length: 20 }, (_, index) =>
      t.handWritten(`w-${index}`, 'http', { url: `${site.url}/${index}`, text: 'x' }),
    ),
    t.handWritten('down', 'http', { url: site.url, down: true }),
    t.handWritten('port', 'port_open', { address: `127.0.0.1:${site.port}`, down: true }),
  ];
  const messages = [];
  for (let sweeps = 0; sweeps < 10; sweeps++) messages.push(...(await t.sweep()));
  expect(summary(messages)).toEqual([`could_not_check ${t.registry.map(({ id }) => id).join(' ')}`]);
  expect(messages[0].text.match(/no network|Fix:/g)).toEqual(['no network', 'Fix:']);
  expect(new Set(t.registry.map(({ status }) => status))).toEqual(new Set(['active']));
});

test('a proxy that is down does not make the site look down', async () => {
  await expectAnswers([[{ down: true }, {}, 'error']], {
    env: { http_proxy: `http://127.0.0.1:${await closedPort()}` },
  });
});

test("the config's headers go to their own origin only, and secrets in a URL are not shown @long", async () => {
  const stranger = await webServer(() => ({ body: 'hello' }));
  const api = await webServer(({ url }) =>
    url === '/away' ? { status: 302, headers: { location: stranger.url } } : { status: 403 },
  );
  const t = new TestHome(`[http."${api.url}"]\nheaders = { X-Api-Key = { env = "KEY" } }`);
  t.env.KEY = 'header-secret';
  await t.add('http', `${api.url}/away`, '--text', 'hello');
  const { stdout, stderr } = await t.ok(
    'add',
    'http',
    `${api.url.replace('//', '//ada:url-password@')}/x?token=url-token`,
    '--escalate',
    'x',
  );
  const shown =
    stdout +
    stderr +
    JSON.stringify(await t.sweep()) +
    (await t.ok('list')).stdout +
    (await t.ok('show', t.registry[1].id)).stdout;
  expect(shown).not.toMatch(/url-password|url-token|header-secret/);
  expect(api.requests[1].headers).toMatchObject({
    'x-api-key': 'header-secret',
    authorization: `Basic ${btoa('ada:url-password')}`,
  });
  expect(stranger.requests.map(({ headers }) => headers['x-api-key'])).toEqual([undefined, undefined]);
});

test('identical requests are made once, and at most six at a time go to one origin', async () => {
  let [open, most] = [0, 0];
  const site = await webServer(async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 100));
    open--;
    return { body: 'hello' };
  });
  const t = new TestHome();
  t.registry = Array.from({ length: 40 }, (_, index) =>
    t.handWritten(`w-${index}`, 'http', {
      url: `${site.url}/${index % 20}`,
      ...(index >= 20 && { text: 'hello' }),
    }),
  );
  expect((await t.json('sweep')).triggered).toHaveLength(40);
  expect(site.requests).toHaveLength(20);
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(6);
});

test.each([
  [['http', 'example.com/?key=abc'], 'http://'],
  [['http', 'http://127.0.0.1/', '--selector', 'p:nope(', '--changed'], 'CSS selector'],
  [['http', 'http://127.0.0.1/', '--jq', '.a |'], 'not a valid filter'],
  [['http', 'http://127.0.0.1/', '--match', '(?<=a)b'], 'no lookaround'],
  [['http', 'http://127.0.0.1/', '--absent'], 'needs text or match'],
  [['http', 'http://127.0.0.1/', '--down', '--changed'], 'cannot be used together'],
  [['http', 'http://127.0.0.1/', '--status', '404', '--text', 'x'], 'needs a 2xx answer'],
  [['http', 'http://127.0.0.1/', '--within', '2s'], 'says what healthy is'],
  [['port_open', 'localhost'], 'host:port'],
  [['port_open', 'localhost:70000'], 'host:port'],
  [['log_line', 'x', '--match', '('], 'not a regular expression'],
  [['github_pr', 'acme/shop'], 'owner/repo#12'],
  [['github_run', 'acme/shop'], 'run_id is missing'],
])('add %j is refused with the reason', async (args, reason) => {
  await new TestHome().refuses(['add', ...args, '--escalate', 'x', '--no-check'], reason);
});

test.for(['127.0.0.1', '::1'])(
  'localhost is open when only %s listens, and down only when both refuse',
  async (host, { skip }) => {
    const server = net.createServer();
    const port = await listen(server, host).catch(() => skip('this machine has no such loopback address'));
    const t = new TestHome();
    const [open, down] = [
      await t.add(`port-open:localhost:${port}`),
      await t.add('port_open', `localhost:${port}`, '--down'),
    ];
    expect(await t.told()).toEqual([`triggered ${open}`]);
    server.close();
    expect(await t.told()).toEqual([`triggered ${down}`]);
  },
);

test.for(['127.0.0.1', '::1'])('http://localhost is up when only %s listens', async (host, { skip }) => {
  const server = net.createServer((socket) => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n'));
  const port = await listen(server, host).catch(() => skip('this machine has no such loopback address'));
  const t = new TestHome();
  expect(await t.answer(await t.add('http', `http://localhost:${port}/`))).toBe('yes');
});

test('words, hidden elements, encodings and JSON are read as a person would', async () => {
  const latin = (text, type = 'text/html') => ({
    headers: { 'content-type': type },
    body: Buffer.from(text, 'latin1'),
  });
  const stock = { selector: '.s', text: 'In stock' };
  const gone = { text: 'Sold out', absent: true };
  await expectAnswers([
    [{ text: 'Available' }, html('Currently unavailable'), 'not yet'],
    [{ text: '0 left' }, html('10 left'), 'not yet'],
    [
      { text: 'In stock' },
      html('Not in stock. Back in stock soon! Tell me when it is back in stock'),
      'not yet',
    ],
    [{ text: 'In stock' }, html('Blue is not in stock. Red is in stock'), 'yes'],
    [{ text: '2.0' }, html('v2.0.'), 'yes'],
    [{ text: 'größe m' }, html('GRÖSSE M'), 'yes'],
    [{ text: 'biletler satışta' }, html('BİLETLER SATIŞTA'), 'yes'],
    [{ match: '\\bété\\b' }, html('Cet été, ouvert'), 'yes'],
    [{ match: '\\bété\\b' }, html('Les sociétés'), 'not yet'],
    [{ match: '(?i)\\b(épuisée?|à vendre)\\b', absent: true }, html('Article épuisé.'), 'not yet'],
    [{ match: '\\bв\\b наличии\\b|\\bда\\b' }, html('Товар в наличии.'), 'yes'],
    [{ selector: 'p', below: 40 }, html('<p>Out of stock until 5 January'), 'error'],
    [{ match: '\\bterminé 12\\b' }, { body: 'termine\u0301\u00a012 rows' }, 'yes'],
    [{ text: '"state": "ok"' }, json({ state: 'ok' }), 'yes'],
    [{ text: 'In stock' }, html('Shops<div hidden=until-found>In stock</div>'), 'yes'],
    [{ selector: 'p', below: 40 }, html('<p>$39<sup>99</sup>'), 'yes'],
    [{ selector: 'p', below: 40 }, html('<p>Ships in 3 weeks'), 'error'],
    [{ selector: 'p', below: 40 }, html('<p>Sold out. Back in 3 weeks'), 'error'],
    [{ selector: 'p', below: 40 }, html('<p>Sold out $0.00'), 'error'],
    [{ selector: 'p', below: 1 }, html('<p>Sold out: 0 left'), 'yes'],
    [{ text: '在庫' }, html('現在在庫あり'), 'yes'],
    [{ text: "We're out" }, html('We’re out'), 'yes'],
    [{ match: "We're out" }, html('We’re out'), 'yes'],
    [stock, html('<p class=s hidden>In stock<p class=s>Sold out'), 'not yet'],
    [stock, html('<dialog><p class=s>In stock</dialog>'), 'not yet'],
    [stock, html('<div style="visibility:hidden"><p class=s>In stock</div>'), 'not yet'],
    [{ ...gone, selector: 'div' }, html('<div></div>'), 'error'],
    [{ ...stock, attribute: 'content' }, html('<meta class=s content="In stock">'), 'yes'],
    [{ jq: '.price < 40' }, json({}), 'not yet'],
    ...['.state != "open"', '.sold | not', '(.a.b < 4) | not', '.items | length == 0', '.n + 1 < 4'].map(
      (jq) => [{ jq }, json({ error: 'busy' }), 'error'],
    ),
    ...['.gone == null', '.state != "open"', '.sold | not', '.a == 1 or .n == 2', '(.a // 0) < 1'].map(
      (jq) => [{ jq }, json({ state: 'shut', sold: false, n: 2 }), 'yes'],
    ),
    [gone, html('<meta http-equiv=Refresh content="0; URL=/login">One moment'), 'error'],
    [{ text: 'Done' }, html('<meta http-equiv=refresh content="0;url=/new">Moved'), 'error'],
    [{ text: 'Done' }, html('<meta http-equiv=refresh content="3;url=/new">Done'), 'yes'],
    [{ text: 'Done' }, html('<meta http-equiv=refresh content="3;url=?again">Working'), 'not yet'],
    [gone, html('<noscript><meta http-equiv=refresh content="0;url=/plain"></noscript>Kettle'), 'yes'],
    [{ text: 'In stock' }, html('<details><summary>Shops</summary>In stock</details>'), 'yes'],
    [{ jq: '.price >= 40' }, json({ price: '19.99' }), 'error'],
    [{ jq: '.[].name', text: 'import', absent: true }, json([]), 'yes'],
    [{ text: 'été' }, latin('["\\u00e9t\\u00e9"]', 'application/json'), 'yes'],
    [{ text: 'été' }, latin(`<!--${' '.repeat(2000)}--><meta charset=latin1>été`), 'yes'],
    [
      { selector: 'title', text: 'été' },
      latin('<?xml version="1.0" encoding="latin1"?><title><![CDATA[été]]></title>', 'text/xml'),
      'yes',
    ],
    [{ text: 'été', charset: 'latin1' }, latin('été'), 'yes'],
    [{ text: 'été', absent: true }, latin('été'), 'error'],
    [gone, latin('%PDF-1.7 x', 'application/octet-stream'), 'error'],
    [gone, { headers: { 'content-encoding': 'zstd' }, body: 'x' }, 'error'],
  ]);
});

test('a redirect keeps its cookie, its accents and the login, and a search word is no secret', async () => {
  const site = await webServer(({ url, headers }) =>
    url === '/%C3%A9' && headers.cookie === 'a=1' && headers.authorization
      ? html('A kettle')
      : { status: 302, headers: { 'set-cookie': 'a=1', location: `${site.url}/\u00c3\u00a9` } },
  );
  const t = new TestHome();
  await t.add('http', `${site.url.replace('//', '//ada:password@')}/?keyword=kettle`, '--text', 'kettle');
  expect((await t.sweep()).map(({ watchers }) => watchers[0].seen)).toEqual([
    expect.stringContaining('has "kettle"'),
  ]);
});

test('a 304 keeps each answer; then a change far down is shown, and a longer word is one maybe @long', async () => {
  let last = 'Closed';
  const site = await webServer(({ headers }) =>
    headers['if-none-match'] === last
      ? { status: 304 }
      : {
          headers: { etag: last, 'content-type': 'text/html' },
          body: `${'<p>Some words'.repeat(30_000)}<p>${last}`,
        },
  );
  const t = new TestHome();
  const changed = await t.add('http', site.url, '--changed');
  const near = await t.add('http', site.url, '--text', 'tickets');
  const yes = await t.add('http', site.url, '--text', 'Closed');
  expect(await t.told()).toEqual([`triggered ${yes}`]);
  expect(await t.told()).toEqual([]);
  expect(site.requests.at(-1).status).toBe(304);
  last = 'Konzerttickets';
  const messages = await t.sweep();
  expect(summary(messages).toSorted()).toEqual([`maybe ${near}`, `triggered ${changed}`]);
  expect(messages.find(({ type }) => type === 'triggered').watchers[0].seen).toMatch(
    /- Closed\n\+ Konzerttickets$/,
  );
  expect(await t.told()).toEqual([]);
});

test('a page that is unchanged by its date is read again after an edit @long', async () => {
  const modified = 'Mon, 01 Jan 2024 00:00:00 GMT';
  const site = await webServer(({ headers }) =>
    headers['if-modified-since'] === modified
      ? { status: 304 }
      : { headers: { 'last-modified': modified }, body: 'Closed' },
  );
  const t = new TestHome();
  const id = await t.add('http', site.url, '--text', 'Open');
  expect(await t.told()).toEqual([]);
  expect(site.requests.at(-1).status).toBe(304);
  await t.run('edit', id, '--text', 'Closed');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a date that never moves hides a change for a day at most', async () => {
  const modified = 'Mon, 01 Jan 2024 00:00:00 GMT';
  let body = 'Closed';
  const site = await webServer(({ headers }) =>
    headers['if-modified-since'] ? { status: 304 } : { headers: { 'last-modified': modified }, body },
  );
  const t = new TestHome();
  const id = await t.add('http', site.url, '--text', 'Open');
  body = 'Open';
  t.travel(25 * HOUR);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('an address that begins to lead to the front page or a login is a problem; one that moves is followed', async () => {
  let targets = { '/always': '/' };
  const site = await webServer(({ url }) =>
    targets[url]
      ? { status: 302, headers: { location: targets[url] } }
      : html(targets['/gone'] ? 'Welcome' : 'Sold out'),
  );
  const t = new TestHome();
  t.registry = ['always', 'moved', 'coming-soon', 'gone', 'private'].map((id) =>
    t.handWritten(id, 'http', { url: `${site.url}/${id}`, text: 'Sold out', absent: true }),
  );
  expect(await t.told()).toEqual([]);
  expect(t.entry('always').last_near_miss).toContain('leads to the front page');
  targets = {
    ...targets,
    '/moved': '/tv',
    '/coming-soon': '/',
    '/gone': '/en/',
    '/private': '/users/sign_in?next=private',
  };
  expect(await t.told()).toEqual([
    'triggered always',
    'triggered moved',
    'triggered coming-soon',
    'could_not_check gone private',
  ]);
});

test('a value that goes missing is a near miss, and after a day is reported once; words in a script are a near miss @long', async () => {
  let answer = { stock: 0 };
  const site = await webServer(({ url, headers }) => {
    if (url === '/page') return html('<p>Loading<script>show("In stock")</script>');
    const etag = Object.keys(answer)[0];
    return headers['if-none-match'] === etag ? { status: 304 } : { ...json(answer), headers: { etag } };
  });
  const t = new TestHome();
  t.registry = [
    t.handWritten('had', 'http', { url: site.url, jq: '.stock > 0' }),
    t.handWritten('false', 'http', { url: site.url, jq: '.stock == 1' }),
    t.handWritten('never', 'http', { url: site.url, jq: '.result' }),
    t.handWritten('script', 'http', { url: `${site.url}/page`, text: 'In stock' }),
  ];
  await t.sweep();
  answer = { error: 'The key has expired' };
  expect(await t.told()).toEqual([]);
  expect(t.registry.map((entry) => entry.last_near_miss)).toEqual([
    '.stock > 0 had a value before',
    '.stock had a value before',
    undefined,
    expect.stringContaining('it needs render'),
  ]);
  t.travel(25 * HOUR);
  expect(await t.told()).toEqual(['could_not_check had false']);
  t.travel(25 * HOUR);
  expect(await t.told()).toEqual([]);
});
