import { expect, test } from 'vitest';
import { HOUR, MINUTE, TestHome } from '../support/home.js';
import { closedPort, webServer } from '../support/servers.js';

const redirectsTo =
  (place) =>
  ({ url }) =>
    url === place ? { body: 'Hello' } : { status: 302, headers: { location: place } };
const challenge = (status, name) => () => ({
  status,
  headers: { [name]: 'challenge' },
  body: 'Just a moment',
});

test.each([
  ['a redirect to a login', redirectsTo('/login'), {}, 'could_not_check', 'leads to a login'],
  ['a redirect to a login', redirectsTo('/login'), { down: true }, 'not_yet', 'answered 200'],
  ['a redirect to the front page', redirectsTo('/'), {}, 'maybe', 'leads to the front page'],
  ['a redirect to another page', redirectsTo('/2027/results'), {}, 'yes', 'answered 200'],
  ['410', () => ({ status: 410 }), {}, 'not_yet', 'gone for good'],
  ['410', () => ({ status: 410 }), { down: true }, 'yes', 'gone for good'],
  ['410', () => ({ status: 410 }), { text: 'a' }, 'could_not_check', 'gone for good'],
  ['a challenge', challenge(403, 'cf-mitigated'), { changed: true }, 'could_not_check', 'keeps programs out'],
  [
    'a challenge as 503',
    challenge(503, 'cf-mitigated'),
    { down: true },
    'could_not_check',
    'keeps programs out',
  ],
  [
    'a challenge as 202',
    challenge(202, 'x-amzn-waf-action'),
    { text: 'Sold out', absent: true },
    'could_not_check',
    'keeps programs out',
  ],
])('%s, for case %# @long', async (_name, reply, config, answer, words) => {
  const site = await webServer(reply);
  const t = new TestHome();
  t.registry = [t.handWritten('w-1', 'http', { url: `${site.url}/results`, ...config })];
  expect(await t.json('check', 'w-1')).toMatchObject({ answer, seen: expect.stringContaining(words) });
});

test('the Retry-After of a 503 is obeyed, but not by a watcher for an outage', async () => {
  const site = await webServer(() => ({ status: 503, headers: { 'retry-after': '3600' } }));
  const t = new TestHome();
  t.registry = [
    t.handWritten('up', 'http', { url: `${site.url}/up` }),
    t.handWritten('text', 'http', { url: `${site.url}/text`, text: 'a' }),
    t.handWritten('feed', 'feed', { url: `${site.url}/feed` }),
    t.handWritten('down', 'http', { url: `${site.url}/down`, down: true }, { holds_for: '9h' }),
  ];
  const askedAfter = async (time) => {
    t.travel(time);
    await t.run('sweep');
    return site.requests
      .splice(0)
      .map(({ url }) => url)
      .toSorted()
      .join(' ');
  };
  const all = '/down /feed /text /up';
  expect([await askedAfter(0), await askedAfter(20 * MINUTE), await askedAfter(HOUR)]).toEqual([
    all,
    '/down',
    all,
  ]);
});

test.each([
  [{}, 'could_not_check'],
  [{ via: '1.1 squid', 'x-squid-error': 'ERR_DNS_FAIL 0' }, 'could_not_check'],
  [{ via: '1.1 squid' }, 'yes'],
])('a 503 through a proxy, with %j, is %s for an outage', async (headers, answer) => {
  const proxy = await webServer(() => ({ status: 503, headers }));
  const t = new TestHome();
  t.env.http_proxy = proxy.url;
  t.registry = [t.handWritten('w-1', 'http', { url: `http://127.0.0.1:${await closedPort()}/`, down: true })];
  expect(await t.answer('w-1')).toBe(answer);
});
