import https from 'node:https';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withAuthority } from '../support/authority.js';
import { DAY, has, HOUR, TestHome } from '../support/home.js';
import { listen, webServer } from '../support/servers.js';

const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
const GOOD = json({ db: 'ok' });
const seenIn = async (t) => (await t.sweep()).map(({ type, watchers }) => `${type}: ${watchers[0].seen}`);

test('a 200 with a bad body, or a slow one, is down each time, and says which part failed @long', async () => {
  const site = await webServer(() => GOOD);
  const t = new TestHome();
  await t.add(
    'http',
    site.url,
    '--down',
    '--jq',
    '.db == "ok"',
    '--within',
    '1.5s',
    '--ongoing',
    '--recovered',
  );
  const faults = [
    [() => json({ db: 'lost' }), /^triggered: It answered 200, but .*false/],
    [() => setTimeout(1700, GOOD), /^triggered: .* but took [\d.]+s, not at most 1.5s/],
    [() => ({ body: '<h1>Oops</h1>' }), /^triggered: It answered 200, but jq failed/],
  ];
  for (const [reply, words] of faults) {
    site.reply = reply;
    expect(await seenIn(t)).toEqual([expect.stringMatching(words)]);
    site.reply = () => GOOD;
    expect(await seenIn(t)).toEqual([expect.stringMatching(/^recovered/)]);
  }
});

test('what is down, and what is a problem', async () => {
  const site = await webServer(({ url }) =>
    url === '/loop' ? { status: 302, headers: { location: '/loop' } } : { status: Number(url.slice(1)) },
  );
  const t = new TestHome();
  const cases = { 200: 0, 204: 0, 400: 1, 408: 1, 503: 1, loop: 1, 401: 2, 403: 2, 429: 2 };
  t.registry = Object.keys(cases).map((path) =>
    t.handWritten(`w-${path}`, 'http', { url: `${site.url}/${path}`, down: true }),
  );
  await t.sweep();
  const found = t.registry.map(({ id, status, last_error }) => [
    id.slice(2),
    last_error ? 2 : Number(status === 'triggered'),
  ]);
  expect(Object.fromEntries(found)).toEqual(cases);
});

test.runIf(has('openssl'))(
  'an expired certificate is down, and one for another name is a problem @long',
  async () => {
    const { t, issue } = withAuthority();
    t.env.NODE_EXTRA_CA_CERTS = t.path('root.pem');
    const cases = [
      [issue('expired', 'root', 0), 'yes', /expired/i],
      [issue('other', 'root', 60, 'subjectAltName=DNS:other.example'), 'could_not_check', /ALTNAME/],
      [issue('good', 'root', 60), 'not_yet', /answered 200/],
    ];
    // TLS goes by the real clock, in whole seconds.
    await setTimeout(1100);
    for (const [certificate, answer, seen] of cases) {
      const port = await listen(https.createServer(certificate, (_request, response) => response.end()));
      t.registry = [t.handWritten('w-site', 'http', { url: `https://127.0.0.1:${port}/`, down: true })];
      expect(await t.json('check', 'w-site')).toMatchObject({ answer, seen: expect.stringMatching(seen) });
    }
  },
);

test('a POST needs the leave of the config, carries its token, and follows no redirect', async () => {
  const [site, other] = [await webServer(() => GOOD), await webServer()];
  const t = new TestHome();
  const flags = ['http', site.url, '--down', '--method', 'POST', '--body', '{"q":1}', '--ongoing'];
  await t.refuses(['add', ...flags], `methods = ["POST"] under [http."${site.url}"]`);
  expect(site.requests).toEqual([]);
  t.config(`[http."${site.url}"]\nmethods = ["POST"]\nheaders = { Authorization = "Bearer s3cr3t-t0ken" }\n`);
  await t.add(...flags);
  expect(site.requests).toMatchObject([
    {
      method: 'POST',
      body: '{"q":1}',
      headers: { authorization: 'Bearer s3cr3t-t0ken', 'content-type': 'application/json' },
    },
  ]);
  for (const status of [307, 302]) {
    site.reply = () => ({ status, headers: { location: other.url } });
    expect(await seenIn(t)).toEqual([expect.stringContaining(`answered ${status}`)]);
    site.reply = () => GOOD;
    expect(await seenIn(t)).toEqual([]);
  }
  expect([other.requests, t.stateText().includes('s3cr3t')]).toEqual([[], false]);
});

test('a service is listed by its state, with its outages and its share, in a record of fixed size @long', async () => {
  const site = await webServer();
  const t = new TestHome();
  const id = await t.add('http', `${site.url}/health`, '--down', '--ongoing');
  const listed = async () => /\/health(.*?) {2}/.exec((await t.ok('list')).stdout)[1];
  expect(await listed()).toBe(', up');
  for (const status of [200, 500, 200, 500]) {
    site.reply = () => ({ status });
    t.travel(HOUR);
    await t.sweep();
  }
  expect(await listed()).toBe(', down');
  expect((await t.ok('show', id)).stdout).toMatch(
    /50% of 4 answers in 30 days\n +outage .* for 1h.*\n +outage .* and still/,
  );
  expect((await t.json('show', id)).service.last_day.filter((share) => share !== null)).toEqual([1, 0, 1, 0]);
  t.travel(31 * DAY);
  await t.sweep();
  expect((await t.json('show', id)).service).toMatchObject({ answers: 1, outages: [{ to: null }] });
  expect(t.entry(id)._state.uptime.days).not.toContain(' ');
});
