import { expect, test } from 'vitest';
import { readFeed } from '../../src/content/feeds/read-feed.js';
import { DAY, MINUTE, summary, TestHome } from '../support/home.js';
import { html, rss } from '../support/pages.js';
import { webServer } from '../support/servers.js';

const read = (text, known) =>
  readFeed({ body: { bytes: Buffer.from(text), contentType: '' }, url: 'https://blog.example/feed', known });
const withItem = (item) => rss().replace('</channel>', `<item>${item}</item></channel>`);

test.each([
  ['RSS', withItem('<title>Tea &amp; cake</title><link>/a/1</link>')],
  [
    'Atom',
    '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/a/"><entry><id>1</id><title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title><link rel="edit" href="e"/><link href="1"/></entry></feed>',
  ],
  [
    'RDF',
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"><channel><title>B</title></channel><item><title>Tea &amp; cake</title><link>/a/1</link></item></rdf:RDF>',
  ],
  [
    'JSON',
    '{"version": "https://jsonfeed.org/version/1.1", "title": "B", "items": [{"id": 1, "title": "Tea & cake", "url": "/a/1"}]}',
  ],
])('%s gives a title and a whole link', (_format, text) => {
  expect(read(text, '').fresh).toEqual([{ title: 'Tea & cake', link: 'https://blog.example/a/1' }]);
});

test.each([
  ['B', 1, 0],
  ['A', 2, 0],
  ['B', 2, 1],
])(
  'with no id, an item under the same link, titled %s and of day %i, counts as %i new',
  (title, day, fresh) => {
    const of = (name, date) =>
      withItem(`<title>${name}</title><link>/status</link><pubDate>2020-01-0${date}</pubDate>`);
    expect(read(of(title, day), read(of('A', 1)).keys.join(' ')).fresh).toHaveLength(fresh);
  },
);

test('only an item that it never had is news; a login page and a cut feed are problems @long', async () => {
  const site = await webServer(() => ({ body: rss('b', 'a') }));
  const t = new TestHome('[sweep]\nerrors_after = 9\n');
  expect((await t.ok('add', 'feed', site.url, '--max-events', '9', '--then', 'x')).stderr).toContain(
    'the newest is: b',
  );
  const [{ id }] = t.registry;
  const picky = await t.add('feed', site.url, '--match', '^release');
  const after = (reply) => {
    site.reply = () => reply;
    return t.sweep();
  };
  for (const reply of [
    html('<html><p>Log in</p></html>'),
    { body: rss('b').replace('</channel></rss>', '') },
    { status: 500 },
  ]) {
    expect(await after(reply)).toEqual([]);
    expect(t.entry(id).last_error).toBeDefined();
  }
  for (const body of [rss(), rss('a', 'b')]) expect(await after({ body })).toEqual([]);
  const messages = await after({ body: rss('c', 'a'), headers: { etag: '"1"' } });
  expect(summary(messages)).toEqual([`triggered ${id}`]);
  expect(messages[0].watchers[0]).toMatchObject({
    url: `${site.url}/posts/c`,
    data: { items: [{ title: 'c' }] },
  });
  expect(await after({ status: 304 })).toEqual([]);
  expect(t.entry(picky)).not.toHaveProperty('last_error');
  expect(t.entry(picky).last_near_miss).toBe('1 new item did not match');
  expect(summary(await after({ body: rss('release') })).toSorted()).toEqual(
    [`triggered ${id}`, `triggered ${picky}`].toSorted(),
  );
});

test('what came while the first look failed is not lost', async () => {
  const site = await webServer(() => ({ status: 503 }));
  const t = new TestHome();
  const id = await t.add('feed', site.url);
  site.reply = () => ({
    body: withItem(`<title>a</title><pubDate>${new Date(t.now + MINUTE).toUTCString()}</pubDate>`),
  });
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

const DATE = '<pubDate>2020-01-01</pubDate>';
const OTHER = '</item><item><title>Z</title><link>/z</link>';
test.each([
  ['<guid>http://b.example/1</guid>', '<guid>https://b.example/1</guid>', 0],
  ['<title>A</title><link>/a?utm_campaign=1</link>', '<title>A</title><link>/a?utm_campaign=2</link>', 0],
  ['<title>A</title><link>/a?p=1</link>', '<title>A</title><link>/a?p=2</link>', 1],
  [
    `<title>A</title><link>/a</link>${DATE}<guid>1</guid>`,
    `<title>A</title><link>/a</link>${DATE}<guid>2</guid>`,
    0,
  ],
  ['<title>A</title><link>/a</link><guid>1</guid>', '<title>A</title><link>/a</link><guid>2</guid>', 1],
  ['<title>v1</title><link>/get</link>', '<title>v2</title><link>/get</link>', 1],
  [`<title>Teh</title><link>/a</link>${OTHER}`, `<title>The</title><link>/a</link>${OTHER}`, 0],
])('after %s, %s has %i new', (before, after, fresh) => {
  expect(read(withItem(after), read(withItem(before)).keys.join(' ')).fresh).toHaveLength(fresh);
});

const feedOf = (...items) =>
  rss().replace('</channel>', `${items.map((item) => `<item>${item}</item>`).join('')}</channel>`);
const titles = ({ fresh }) => fresh.map(({ title }) => title);

test.each([
  [
    'a tag left open before the items',
    feedOf('<title>A</title>', '<title>B</title>').replace('<item>', '<itunes:category text="Tech"><item>'),
  ],
  [
    'a tag left open in an item',
    feedOf('<title>A</title><description>a<br>b</description><itunes:image href="x">', '<title>B</title>'),
  ],
  [
    'items after the channel',
    rss().replace('</rss>', '<item><title>A</title></item><item><title>B</title></item></rss>'),
  ],
  [
    'a link left open in Atom',
    '<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"><entry><title>A</title></entry><entry><title>B</title></entry></feed>',
  ],
])('%s loses no item', (_name, text) => {
  expect(titles(read(text, ''))).toEqual(['A', 'B']);
});

const post = (title, more) => `<title>${title}</title>${more}`;
const [GUID, NEIGHBOUR] = ['<guid>1</guid>', post('Other', '<link>/other</link>')];

test.each([
  ["a second item takes the first one's id", [post('A', GUID)], [post('B', GUID), post('A', GUID)], ['B']],
  ['it does so at the end', [post('A', GUID)], [post('A', GUID), post('B', GUID)], ['B']],
  ['it does so, and the first is edited', [post('A', GUID)], [post('B', GUID), post('A2', GUID)], ['B']],
  ['one of two with an id leaves', [post('B', GUID), post('A', GUID)], [post('B', GUID)], []],
  [
    'with no id, the title and date under a link are edited',
    [post('A', '<link>/a</link><pubDate>2027-01-01</pubDate>'), NEIGHBOUR],
    [post('A, updated', '<link>/a</link><pubDate>2027-01-02</pubDate>'), NEIGHBOUR],
    [],
  ],
  [
    'a second item takes the link and date of the first',
    [post('A', '<link>/a</link><pubDate>2027-01-01</pubDate>'), NEIGHBOUR],
    [
      post('B', '<link>/a</link><pubDate>2027-01-01</pubDate>'),
      post('A', '<link>/a</link><pubDate>2027-01-01</pubDate>'),
      NEIGHBOUR,
    ],
    ['B'],
  ],
])('when %s, only what is new is news', (_name, before, after, news) => {
  expect(titles(read(feedOf(...after), read(feedOf(...before)).keys.join(' ')))).toEqual(news);
});

test('an old post that slides into the feed is not new, but one with the date of its draft is @long', async () => {
  const t = new TestHome();
  const aged = (days) =>
    post(
      `${days} days old`,
      `<guid>${days}</guid><pubDate>${new Date(t.now - days * DAY).toUTCString()}</pubDate>`,
    );
  const site = await webServer(() => ({ body: feedOf(aged(1), aged(90)) }));
  const id = await t.add('feed', site.url);
  site.reply = () => ({ body: feedOf(aged(90), aged(700)) });
  expect([await t.told(), t.entry(id).last_near_miss]).toEqual([[], expect.stringContaining('long before')]);
  site.reply = () => ({ body: feedOf(aged(10), aged(90)) });
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a feed with no title and no items is empty, and its first item is news though it has no date', async () => {
  const feed = (items) => () => ({ body: `<rss><channel>${items}</channel></rss>` });
  const site = await webServer(feed(''));
  const t = new TestHome();
  const id = await t.add('feed', site.url);
  expect(await t.told()).toEqual([]);
  site.reply = feed('<item><title>First</title></item>');
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a feed in which no known item is left says that others may have been missed', async () => {
  const site = await webServer(() => ({ body: rss(...'edcba'.split('')) }));
  const t = new TestHome();
  await t.add('feed', site.url, '--ongoing');
  const lastLines = async (titles) => {
    site.reply = () => ({ body: rss(...titles.split('')) });
    return (await t.sweep()).map(({ watchers }) => watchers[0].seen.split('\n').at(-1));
  };
  expect(await lastLines('ihgfe')).toEqual([expect.stringMatching(/^f\b/)]);
  expect(await lastLines('zyxwv')).toEqual([expect.stringContaining('may have come and gone')]);
});
