import { expect, test } from 'vitest';
import { DAY, iso, TestHome } from '../support/home.js';
import { rdapDomain, rdapThinDomain } from '../support/pages.js';
import { closedPort, webServer } from '../support/servers.js';

test('a certificate watcher lives a year when it is renewed or comes from JSON, too', async () => {
  const t = new TestHome();
  const address = `127.0.0.1:${await closedPort()}`;
  const typed = await t.add('certificate', address);
  await t.ok('cancel', typed);
  await t.ok('renew', typed);
  const entry = { kind: 'certificate', config: { address }, escalate: 'Renew it.' };
  await t.ok('add', '--from', t.write('entry.json', JSON.stringify(entry)));
  expect(t.registry.map(({ expires_at }) => Math.round((Date.parse(expires_at) - t.now) / DAY))).toEqual([
    365, 365,
  ]);
});

test('a domain is asked for by its registered name, and one with no date is refused with the ledger line @long', async () => {
  const t = new TestHome();
  const end = iso(t.now + 100 * DAY);
  const site = await webServer();
  const answers = {
    '/dns.json': { version: '1.0', services: [[['example', 'uk'], [`${site.url}/rdap/`]]] },
    '/rdap/domain/xn--bcher-kva.co.uk': rdapDomain(end),
    '/rdap/domain/far.example': rdapDomain(iso(t.now + 900 * DAY)),
    '/rdap/domain/zero.example': rdapDomain('0001-01-01T00:00:00Z'),
    '/rdap/domain/lapsed.example': { ...rdapDomain(iso(t.now + 350 * DAY)), status: ['redemption period'] },
    '/rdap/domain/undated.example': rdapDomain(),
  };
  site.reply = ({ url }) => (answers[url] ? { body: JSON.stringify(answers[url]) } : { status: 404 });
  t.config(`[rdap]\nbootstrap_url = "${site.url}/dns.json"\n`);
  const add = (name) => ['add', 'domain', name, '--then', 'x'];
  expect((await t.ok(...add('www.bücher.co.uk'))).stderr).toContain(`ends ${end.slice(0, 10)}`);
  const [{ id }] = t.registry;
  expect((await t.ok(...add('far.example'))).stderr).toMatch(/expires before .* watchers ledger add/);
  await t.refuses(add('undated.example'), 'does not say when it ends', 'watchers ledger add');
  await t.refuses(add('zero.example'), 'does not say when it ends');
  await t.refuses(add('shop.test'), 'has no RDAP server', 'watchers ledger add');
  await t.refuses(add('127.0.0.1'), 'is not a domain');
  t.travel(69 * DAY);
  expect(await t.told()).toEqual([]);
  t.travel(2 * DAY);
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(await t.answer(await t.add('domain', 'lapsed.example'))).toBe('yes');
  const unknown = await t.add('domain', 'unknown.example');
  expect(await t.json('check', unknown)).toMatchObject({
    answer: 'could_not_check',
    cause: 'not_registered',
  });
  site.reply = () => ({ body: '<p>Log in to the Wi-Fi</p>' });
  expect(await t.json('check', unknown)).toMatchObject({ answer: 'could_not_check', cause: 'wrong_page' });
});

/** Serves a registry whose domain ends in 360 days, and a registrar whose date is `days` away, if it has one. */
async function registered(status, days) {
  const [t, site] = [new TestHome(), await webServer()];
  const record = '/registrar/domain/SHOP.EXAMPLE';
  const answers = {
    '/dns.json': { services: [[['example'], [`${site.url}/rdap/`]]] },
    '/rdap/domain/shop.example': rdapThinDomain(iso(t.now + 360 * DAY), site.url + record, [status]),
    [record]: days && {
      events: [{ eventAction: 'registrar expiration', eventDate: iso(t.now + days * DAY) }],
    },
  };
  const asked = [];
  site.reply = ({ url }) => {
    asked.push(url);
    return answers[url] ? { body: JSON.stringify(answers[url]) } : { status: 503 };
  };
  t.config(`[rdap]\nbootstrap_url = "${site.url}/dns.json"\n`);
  return { t, answers, asked, id: await t.add('domain', 'shop.example') };
}

test.each([
  ['active', -5, ['triggered'], 'ended'],
  ['active', 360, [], 'in 359 days'],
  ['active', undefined, [], 'its registrar did not answer'],
  ['auto renew period', -5, ['triggered'], 'ended'],
  ['auto renew period', undefined, ['triggered'], 'auto renew period'],
  ['auto renew period', 360, ['maybe'], 'auto renew period'],
  ['client hold', 360, ['triggered'], 'is suspended'],
  ['serverHold', 360, ['triggered'], 'server hold'],
])(
  'a domain with the status %s, %s days from its end at the registrar, sends %j @long',
  async (status, days, types, seen) => {
    const { t, id } = await registered(status, days);
    expect((await t.json('check', id)).seen).toContain(seen);
    expect(await t.told()).toEqual(types.map((type) => `${type} ${id}`));
  },
);

test('a domain is checked daily, and the list of servers is kept for a week, or longer while it fails @long', async () => {
  const { t, id, answers, asked } = await registered('active', 360);
  const fetches = () => asked.filter((url) => url === '/dns.json').length;
  expect([t.entry(id).cadence_minutes, await t.told(), fetches()]).toEqual([1440, [], 1]);
  delete answers['/dns.json'];
  t.travel(8 * DAY);
  expect([await t.told(), fetches()]).toEqual([[], 2]);
});
