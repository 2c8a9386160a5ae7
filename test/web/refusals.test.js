import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { serve } from './serving.js';

const NEW = { kind: 'file_exists', 'config.path': 'awaited', escalate: 'Act.', once: '1' };

test('only the user gets in, and a refused request changes nothing', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'x');
  const { url, output, get, post } = await serve(t);
  const before = t.stateText();
  const answers = await Promise.all([
    get('/'),
    get(`/${'0'.repeat(48)}/`),
    post('/cancel', { id }),
    get('./', { host: `rebound.example:${url.port}` }),
    post('cancel', { id }, { origin: 'http://127.0.0.1:1' }),
    post('cancel', { id }, { origin: 'null' }),
    post('cancel', { id }, { 'sec-fetch-site': 'same-site' }),
    post('cancel', { id }, { origin: 'https://other.example', 'content-type': 'application/json' }),
    post('cancel', { id }, { 'content-type': 'application/json' }),
    get(`cancel?id=${id}`),
    get('config'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([
    403, 403, 403, 403, 403, 403, 403, 403, 415, 405, 404,
  ]);
  expect((await get(`add?${new URLSearchParams(NEW)}`)).status).toBe(200);
  expect(t.stateText()).toBe(before);

  const tunnelled = await get('./', { host: 'localhost:9000' });
  expect(tunnelled.status).toBe(200);
  expect(tunnelled.headers['content-security-policy']).toContain("default-src 'none'");
  expect(tunnelled.headers['set-cookie']).toBeUndefined();
  expect(url.hostname).toBe('127.0.0.1');
  expect(tunnelled.text + output.stderr + before).not.toContain(url.pathname.slice(1, -1));
  await t.refuses(['serve', '--port', url.port], 'is in use', '--port');
  await t.refuses(['serve', '--port', '70000'], 'is not a port');
});

const VIEWS = 'snooze watchers watcher change edit add ledger loop'.split(' ');
const ACTIONS =
  'ack confirm snooze wake keep ignore leave-out mute check renew renew-expiring cancel edit add remind suggest pick ledger loop note complete end reopen undo'.split(
    ' ',
  );

test('every route is guarded, and no form leads off the page', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'x');
  const { get, post } = await serve(t);
  const before = t.stateText();
  for (const route of VIEWS) expect((await get(`/${route}?id=${id}`)).status, route).toBe(403);
  for (const route of ACTIONS) {
    const answers = [
      post(`/${route}`, { id }),
      post(route, { id }, { origin: 'http://127.0.0.1:1' }),
      post(route, { id }, { 'content-type': 'text/plain' }),
    ];
    if (!VIEWS.includes(route)) answers.push(get(`${route}?id=${id}`));
    expect(
      (await Promise.all(answers)).map(({ status }) => status),
      route,
    ).toEqual([403, 403, 415, 405].slice(0, answers.length));
  }
  expect(t.stateText()).toBe(before);
  for (const back of ['//127.0.0.1:1/', 'http://127.0.0.1:1/watchers', '../x'])
    expect((await post('undo', { id: 'none', back })).headers.location).toMatch(/^\.\/\?done=\w+$/);
});

test('a form that comes twice is done once', async () => {
  const t = new TestHome();
  const { post } = await serve(t);
  await Promise.all([post('add', NEW), post('add', NEW)]);
  expect((await post('add', NEW)).status).toBe(303);
  expect(t.registry).toHaveLength(1);
  t.write('awaited');
  const [{ id }] = await t.sweep();
  await Promise.all([post('ack', { id, once: '2' }), post('ack', { id, once: '2' })]);
  await post('ack', { id, once: '3' });
  expect(t.read(t.journalFile).match(/"type":"ack"/g)).toHaveLength(1);
});

test('it runs nothing outside the allowlist, shows no secret, and keeps text as text', async () => {
  const t = new TestHome();
  const site = await webServer(() => ({ body: 'hello' }));
  const id = await t.add(
    'http',
    `${site.url}/?token=hunter2hunter2`,
    '--text',
    'x',
    '--title',
    '<script>x</script>',
  );
  t.registry = [...t.registry, t.handWritten('odd', 'http', { url: 'javascript:alert(1)' })];
  const { get, post, submit } = await serve(t);
  const shell = {
    kind: 'shell',
    'config.command': t.script('tool', `touch ${t.path('ran')}`),
    escalate: 'Act.',
  };
  expect((await submit('add', { ...shell, preview: 'on' })).text).toContain('allow');
  await post('add', { ...shell, press: 'Add it anyway' });
  expect(t.exists('ran')).toBe(false);
  expect((await post('add', { ...shell, kind: 'run' })).status).toBe(400);
  for (const address of ['./', 'watchers', `watcher?id=${id}`, `edit?id=${id}`, 'watcher?id=odd']) {
    const { status, text } = await get(address);
    expect(status, address).toBe(200);
    expect(text, address).not.toMatch(/hunter2|<script|href="javascript/);
  }
});

test('a broken config and a damaged registry are explained', async () => {
  const t = new TestHome();
  await t.add('file_exists', 'x');
  const { get, submit } = await serve(t);
  t.config('timezone = ');
  expect((await get('./')).text).toContain('config.toml is corrected');
  expect((await submit('add', NEW)).status).toBe(422);
  t.config('');
  t.write(t.registryFile, '[{');
  const { status, text } = await get('watchers');
  expect([status, text]).toEqual([500, expect.stringContaining('watchers.json')]);
  expect(t.read(t.registryFile)).toBe('[{');
});

test('a page that is kept to a project can neither add to another, nor move a watcher there', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'x', '--project', 'a');
  await t.add('file_exists', 'y', '--project', 'b', '--key', 'theirs');
  const { submit } = await serve(t, '--project', 'a');
  const before = t.read(t.registryFile);
  for (const [address, form] of [
    ['add', NEW],
    ['add', { ...NEW, once: '2', key: 'theirs' }],
    ['add', { ...NEW, once: '3', preview: 'on' }],
    ['edit', { id, once: '4', 'was.project': 'a' }],
  ]) {
    const { status, text } = await submit(address, { ...form, project: 'b' });
    expect([status, text], JSON.stringify(form)).toEqual([
      422,
      expect.stringContaining('this server has only'),
    ]);
  }
  expect(t.read(t.registryFile)).toBe(before);
});
