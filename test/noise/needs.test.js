import { expect, test } from 'vitest';
import { inWords } from '../../src/kinds/http/in-words.js';
import { whatNeedsYou } from '../../src/views/needs.js';
import { DAY, HOUR, iso, MINUTE } from '../support/home.js';
import { homeWithPhone, labelsOf } from '../support/phone.js';
import { webServer } from '../support/servers.js';

const NOW = Date.parse('2027-03-01T12:00:00Z');
const event = (id, owner, type = 'triggered', more = {}) => ({
  id,
  type,
  at: iso(NOW),
  watchers: [{ id: owner }],
  ...more,
});
const state = (id, type) => ({ id, type, detail: 'why' });

test.each([
  ['events of one watcher are one row', [event('e1', 'a'), event('e2', 'a')], [], ['event a e2 2']],
  [
    'a state that still holds joins its event',
    [event('e1', 'a')],
    [state('a', 'still_true')],
    ['event a e1 1'],
  ],
  ['and stands alone once that is acknowledged', [], [state('a', 'still_true')], ['still_true a']],
  ['a late notice is shown as the state', [event('e1', 'a', 'late')], [state('a', 'late')], ['late a e1 1']],
  ['and not at all once it is late no more', [event('e1', 'a', 'late')], [], []],
  [
    'a coming expiry hides no trigger',
    [event('e1', 'a'), event('e2', 'a', 'expiring')],
    [],
    ['event a e1 2'],
  ],
  ['news is no task', [event('e1', 'a', 'triggered', { isNews: true })], [], ['news event a e1 1']],
  [
    'unless its watcher fails',
    [event('e1', 'a', 'triggered', { isNews: true })],
    [state('a', 'failing')],
    ['event a e1 1'],
  ],
  [
    'a snooze hides the state too',
    [event('e1', 'a', 'triggered', { until: NOW + HOUR })],
    [state('a', 'still_true')],
    ['upcoming snoozed a e1 1'],
  ],
  [
    'but never a failure',
    [event('e1', 'a', 'triggered', { until: NOW + HOUR })],
    [state('a', 'failing')],
    ['failing a', 'upcoming snoozed a e1 1'],
  ],
])('%s', (_name, events, states, expected) => {
  const itemOf = ({ id, watchers }, type) => ({ type, id: watchers[0].id, event: id });
  const {
    needs_you: needs,
    news,
    upcoming,
  } = whatNeedsYou({ events, states, itemOf, now: NOW, snoozedUntil: ({ until = 0 }) => until });
  const rows = (list, ...label) =>
    list.map((row) => [...label, row.type, row.id, row.event, row.count].filter(Boolean).join(' '));
  expect([...rows(needs), ...rows(news, 'news'), ...rows(upcoming, 'upcoming')]).toEqual(expected);
});

test.each([
  ['.shipments[0].status.statusCode=="delivered"', 'status code is delivered'],
  ['.items | length > 3', 'items count is above 3'],
  ['.released_at != null and .draft == false', 'released at is not empty and draft is false'],
  ['#main .buy-box', 'main buy box'],
])('%s reads as %s', (filter, words) => expect(inWords(filter)).toBe(words));

test('a phone gets the name of the page, and a reminder is only its words @long', async () => {
  const { t, phone } = await homeWithPhone();
  let stock = 'Sold out';
  const shop = await webServer(() => ({
    headers: { 'content-type': 'text/html' },
    body: `<title>Kettle 3000</title><p>${stock}</p>`,
  }));
  await t.add('http', `${shop.url}/a`, '--text', 'In stock');
  const twin = await t.add('http', `${shop.url}/b`, '--text', 'In stock');
  expect(t.entry(twin).title).toBe(`127.0.0.1:${shop.port}/b has In stock`);
  await t.ok('cancel', twin);
  await t.ok('remind', '20m', 'oven');
  stock = 'In stock';
  const [kettle] = await phone.after();
  expect(kettle).toMatchObject({
    title: 'Kettle 3000 has In stock',
    message: expect.stringMatching(/^Do the next thing\.\n.*\nNo longer watched\.$/),
  });
  const [oven] = await phone.after(21 * MINUTE);
  expect([oven.title, oven.message, labelsOf(oven)]).toEqual([
    'oven',
    expect.stringMatching(/^For .*\d\d:\d\d\.$/),
    ['Done', 'Snooze'],
  ]);
  expect(await t.json('today')).toMatchObject({
    needs_you: [{ title: kettle.title }],
    news: [{ title: 'oven' }],
  });
  t.travel(DAY + MINUTE);
  expect((await t.json('inbox')).map(({ watchers }) => watchers[0].title)).toEqual([kettle.title]);
});

test('a confirmation closes the late notice, and a new date closes the notices of the old @long', async () => {
  const { t, phone } = await homeWithPhone();
  const site = await webServer(() => ({ body: 'Closed' }));
  await t.add('http', site.url, '--text', 'tickets', '--by', '1d');
  const loop = (await t.json('ledger', 'add', 'Tax', '--due', '3d', '--lead', '2d')).id;
  site.reply = () => ({ body: 'Konzerttickets' });
  await phone.after();
  await phone.after(2 * DAY);
  const types = async () => (await t.json('inbox')).map(({ type }) => type).toSorted();
  expect(await types()).toEqual(['late', 'ledger', 'maybe']);
  await t.ok('confirm', (await t.json('inbox')).find(({ type }) => type === 'maybe').id);
  await t.ok('ledger', 'update', loop, '--due', '60d');
  expect((await types()).filter((type) => type !== 'triggered')).toEqual([]);
});

test('the digest goes when something is new, and otherwise once a week @long', async () => {
  const { t, phone } = await homeWithPhone('[digest]\nat = "08:00"');
  t.travelTo('2027-03-01T12:00:00Z');
  await phone.after();
  await t.add('file_exists', '/');
  await phone.after();
  const days = [];
  for (let day = 1; day <= 9; day++) if ((await phone.after(DAY)).length > 0) days.push(day);
  expect(days).toEqual([1, 8]);
});

test('a wrong tap is taken back by the command that undo gives', async () => {
  const { t, phone } = await homeWithPhone();
  await t.add('file_exists', t.write('lease.pdf'), '--title', 'The lease');
  const [message] = await phone.after(HOUR);
  t.travel(2 * DAY);
  await phone.after();
  phone.tap(message, 'Done');
  await phone.after(HOUR);
  const [, id] = /watchers undo '(.+)'/.exec((await t.run('undo')).stderr);
  await t.ok('undo', id);
  expect(await t.json('inbox')).toHaveLength(1);
});
