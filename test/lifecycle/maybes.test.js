import { expect, test } from 'vitest';
import { DAY, HOUR, summary, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { webServer } from '../support/servers.js';

/** A watcher for the word "tickets". A longer word that holds it is a maybe. */
async function setUp(...flags) {
  const page = { text: 'Closed' };
  const site = await webServer(() => ({ body: page.text }));
  const t = new TestHome();
  const id = await t.add('http', site.url, '--text', 'tickets', ...flags);
  const shows = (word, time = HOUR) => {
    page.text += ` ${word}`;
    t.travel(time);
    return t.sweep();
  };
  return { t, id, page, shows };
}

test('a maybe is told once, spends nothing, is named by the late notice, and the real thing still fires @long', async () => {
  const { t, id, page, shows } = await setUp('--by', '2d');
  await t.add('timer', '20d', '--unless', id);
  page.text += ' Konzerttickets';
  expect(await t.run('check', id)).toMatchObject({ code: 3, stdout: expect.stringMatching(/^Maybe: /) });
  const [maybe, ...others] = await shows('');
  expect([summary([maybe]), others, maybe.watchers[0].watching]).toEqual([[`maybe ${id}`], [], true]);
  expect(maybe.text).toMatch(
    new RegExp(
      `^Maybe: .*\nSeen: .*\nIn doubt because .*\nIf it counts: Do the next thing.\nTo count it: watchers confirm ${maybe.id}\nStill watched until`,
    ),
  );
  expect(await shows('')).toEqual([]);
  expect((await t.ok('list')).stdout).toContain(`maybe (${maybe.id})`);
  const late = await shows('', 2 * DAY);
  expect(summary(late)).toEqual([`late ${id}`]);
  expect(late[0].text.split('\n')[1]).toContain(`watchers confirm ${maybe.id}`);
  expect(t.registry.map(({ status }) => status)).toEqual(['active', 'active']);
  expect(summary(await shows('tickets'))).toEqual([`triggered ${id}`]);
  await t.refuses(['confirm', maybe.id], 'can no longer be confirmed');
});

test('confirming is the trigger with no second message: it cancels, notes, nags and ends a wait @long', async () => {
  const { t, id, shows } = await setUp('--nag', '2h');
  const loop = await t.json('ledger', 'add', 'Concert');
  await t.ok('edit', id, '--loop', loop.id);
  const [timer, follower] = [await t.add('timer', '20d', '--unless', id), await t.add('watcher_status', id)];
  const [maybe] = await shows('Konzerttickets');
  expect(await shows('', 3 * HOUR)).toEqual([]);
  await t.ok('ack', maybe.id);
  const waited = await t.run('wait', id, '--timeout', '1s');
  expect(waited.code).toBe(124);
  expect((await t.ok('confirm', id)).stdout).toContain('No longer watched');
  expect([id, timer].map((each) => t.entry(each).status)).toEqual(['triggered', 'cancelled']);
  expect(await t.told()).toEqual([`triggered ${follower}`]);
  expect((await t.json('ledger', 'show', loop.id)).notes).toMatchObject([{ watcher: id }]);
  expect(summary(await shows('', 2 * HOUR))).toEqual([`reminder ${id}`]);
  expect((await t.json('wait', id)).type).toBe('triggered');
  await t.refuses(['confirm', id], 'no maybe');
});

test('a maybe can be confirmed after the expiry, which names it, but not after a cancel or a new question @long', async () => {
  const { t, id, shows } = await setUp('--expires', '1d');
  const { url } = t.entry(id).config;
  const [cancelled, edited] = [
    await t.add('http', url, '--text', 'tickets'),
    await t.add('http', url, '--text', 'tickets'),
  ];
  const idOf = Object.fromEntries(
    (await shows('Konzerttickets')).map((each) => [each.watchers[0].id, each.id]),
  );
  await t.ok('cancel', cancelled);
  await t.ok('edit', edited, '--text', 'seats');
  const expiry = await shows('', DAY);
  expect(summary(expiry)).toEqual([`expired ${id}`]);
  expect(expiry[0].text.split('\n')[1]).toContain(`watchers confirm ${idOf[id]}`);
  await t.refuses(['confirm', idOf[cancelled]], 'was cancelled');
  await t.refuses(['confirm', idOf[edited]], 'asked something else');
  await t.refuses(['confirm', expiry[0].id], 'not a maybe');
  expect(await t.json('confirm', idOf[id])).toMatchObject({
    entry: { status: 'triggered' },
    watching: false,
  });
  expect(await t.told()).toEqual([]);
});

test.each([
  ['the day', (t) => t.travel(DAY)],
  ['the watcher', (t, id) => t.ok('cancel', id)],
])('past three in a day, maybes go as one message when %s ends @long', async (_name, end) => {
  const { t, id, shows } = await setUp();
  const told = [];
  for (const word of ['bus', 'tram', 'train', 'ferry', 'plane'])
    told.push((await shows(`${word}tickets`)).length);
  expect(told).toEqual([1, 1, 1, 0, 0]);
  await end(t, id);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`maybe ${id}`]);
  expect(messages[0].text.match(/\w+tickets/g)).toEqual(['planetickets', 'ferrytickets']);
  expect(await t.told()).toEqual([]);
});

test('a maybe ends no wait: the command prints it on standard error, and MCP returns it @long', async () => {
  const { t, id, page } = await setUp();
  page.text += ' Konzerttickets';
  const { code, stdout, stderr } = await t.run('wait', id, '--timeout', '1s');
  expect([code, stdout.split('\n')[0], stderr.split(':')[0]]).toEqual([124, 'TIMEOUT', 'Maybe']);
  const { call } = await connect(t);
  const { outcome, maybes } = await call('wait', { ids: [id], timeout: '1s' });
  expect([outcome, summary(maybes)]).toEqual(['timeout', [`maybe ${id}`]]);
  expect((await call('show', { id })).view).toMatchObject({ state: 'maybe', watching: true });
  expect((await call('confirm', { id: maybes[0].id })).entry.status).toBe('triggered');
});

test('a mistaken confirmation is taken back by renewing, and its unless names a maybe that is open @long', async () => {
  const { t, id, shows } = await setUp('--nag', '1d');
  const [soon, later] = [
    await t.add('timer', '2h', '--unless', id),
    await t.add('timer', '9d', '--unless', id),
  ];
  await shows('Konzerttickets');
  const messages = await shows('', 2 * HOUR);
  expect(summary(messages)).toEqual([`triggered ${soon}`]);
  expect(messages[0].text).toMatch(/First make sure .* This may have been it: .*konzerttickets/);
  expect((await t.ok('confirm', id)).stdout).toContain(`Cancelled ${later}`);
  expect((await t.ok('renew', id)).stderr).toContain(`watchers renew ${later}`);
  await t.ok('ack', id);
  await t.ok('renew', later);
  expect(await shows('', 2 * DAY)).toEqual([]);
  expect(summary(await shows('', 8 * DAY))).toEqual([`triggered ${later}`]);
});

test('an error page that comes back after the good page is a new maybe', async () => {
  const good = '<h1>Status</h1><p>All systems OK</p>';
  const bad = '<title>Maintenance</title><h1>We will be back soon</h1><p>Down for scheduled maintenance.</p>';
  let body = good;
  const site = await webServer(() => ({ body, headers: { 'content-type': 'text/html' } }));
  const t = new TestHome();
  const absent = await t.add('http', site.url, '--text', 'OK', '--absent', '--ongoing');
  const changed = await t.add('http', site.url, '--changed', '--ongoing');
  const both = [`maybe ${absent}`, `maybe ${changed}`].sort();
  for (const [page, time, told] of [
    [bad, HOUR, both],
    [bad, HOUR, []],
    [good, HOUR, []],
    [bad, 7 * DAY, both],
  ]) {
    body = page;
    t.travel(time);
    expect((await t.told()).sort()).toEqual(told);
  }
  await t.refuses(['edit', changed, '--ignore', '#'], 'has no words');
});
