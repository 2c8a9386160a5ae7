import { expect, test } from 'vitest';
import { DAY, TestHome } from '../support/home.js';
import { serve } from './serving.js';

test('a reload does not repeat an answer that may be out of date', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'awaited');
  const { get, post } = await serve(t);
  const { location } = (await post('check', { id })).headers;
  expect((await get(location)).text).toContain('Not yet');
  t.write('awaited');
  await t.sweep();
  const { text } = await get(location);
  expect(text).toContain('Fired');
  expect(text).not.toContain('Not yet');
});

test('a renewal that would end a watcher sooner, and a second watcher of the same thing, ask first', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'awaited');
  const before = t.registry;
  const { submit } = await serve(t);
  expect((await submit('renew', { id, expires: '2w' })).text).toContain('That would end it sooner');
  const again = { kind: 'file_exists', 'config.path': 'awaited', escalate: 'Act.' };
  expect((await submit('add', again)).text).toContain('being watched already');
  expect(t.registry).toEqual(before);
  await submit('renew', { id, expires: '2w', press: 'End it sooner' });
  expect(Date.parse(t.entry(id).expires_at)).toBeLessThan(t.now + 15 * DAY);
});

test('an edit leaves alone an address that was given a secret meanwhile', async () => {
  const t = new TestHome();
  const url = 'http://127.0.0.1:1/';
  t.registry = [t.handWritten('w', 'http', { url: `${url}?token=hunter2hunter2` })];
  const { post } = await serve(t);
  const loaded = { 'config.url': url, 'was.config.url': url, 'was.title': 'Title of w' };
  expect((await post('edit', { id: 'w', ...loaded, title: 'Mine' })).status).toBe(303);
  expect(t.entry('w')).toMatchObject({ title: 'Mine', config: { url: `${url}?token=hunter2hunter2` } });
});

test('a direction override cannot turn a page around, and stays in its input', async () => {
  const t = new TestHome();
  const odd = 'a\u202eb';
  t.registry = [t.handWritten('w', 'file_exists', { path: '/' }, { title: odd, escalate: `${odd}\nc` })];
  await t.sweep();
  const { get } = await serve(t);
  for (const address of ['./', 'watchers?state=all', 'watcher?id=w', 'edit?id=w'])
    expect((await get(address)).text.replace(/<textarea[^<]*|<[^>]*>/g, ''), address).not.toContain('\u202e');
  expect((await get('edit?id=w')).text).toContain(`${odd}\nc</textarea>`);
});

test('paging reaches every watcher once, also one with no id', async () => {
  const t = new TestHome();
  const entries = Array.from({ length: 230 }, (_, n) =>
    t.handWritten(`w${n}`, 'file_exists', { path: '/none' }),
  );
  t.registry = [...entries, { kind: 'http' }];
  const { get } = await serve(t);
  const links = [];
  for (let page = 1, hasMore = true; hasMore; page++) {
    const { text } = await get(`watchers?page=${page}`);
    links.push(...text.match(/watcher\?id=[^"]+/g));
    hasMore = text.includes(`page=${page + 1}"`);
  }
  expect([links.length, new Set(links).size]).toEqual([231, 231]);
  expect((await get(links[0])).text).toContain('id is missing');
});

test('Today names a watcher that sweeps have passed over', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'awaited');
  await t.sweep();
  const past = new Date(t.now - DAY).toISOString();
  t.registry = [{ ...t.entry(id), created_at: past, armed_at: past, next_check_at: past }];
  const { get } = await serve(t);
  expect((await get('./')).text).toMatch(/awaited exists<\/a>: it was due .* no sweep has checked it/);
});
