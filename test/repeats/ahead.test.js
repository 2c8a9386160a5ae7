import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { atEachEffect } from '../support/faults.js';
import { DAY, HOUR, MINUTE, TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { webServer } from '../support/servers.js';

const titles = (messages) => messages.map(({ title }) => title.replace(/ on .* since .*/, ''));
const ALARM = 'Nothing has been checked';
const hoursAhead = ({ time }) => Math.round((time * 1000 - Date.now()) / HOUR);

test('an older server, which cannot replace a message, gets nothing ahead', async () => {
  const older = await webServer(({ method, url }) => {
    if (method === 'DELETE')
      return { status: 404, body: '{"code":40401,"http":404,"error":"page not found"}' };
    return {
      body:
        url === '/v1/health' ? '{"healthy":true}' : method === 'POST' ? '{"id":"a","event":"message"}' : '',
    };
  });
  const t = new TestHome(`[channels.phone]\ntype = "ntfy"\nurl = "${older.url}/news"\n`);
  expect((await t.ok('remind', '1h', 'Oven')).stderr).not.toContain('could not be updated');
  await t.sweep();
  t.travel(2 * HOUR);
  await t.sweep();
  const posts = older.requests.filter(({ method }) => method === 'POST').map(({ body }) => JSON.parse(body));
  expect(posts.map(({ title, delay }) => [title, delay])).toEqual([['Oven', undefined]]);
  expect(older.requests.filter(({ method }) => method === 'DELETE')).toHaveLength(1);
});

describe.skipIf(!hasNtfy)('with the real ntfy server', () => {
  async function setUp(options, more = '') {
    const ntfy = await ntfyServer({ ahead: true, ...options });
    const t = new TestHome(ntfy.config + more);
    return { ntfy, t, waiting: async () => titles(await ntfy.waiting()).toSorted() };
  }

  test(
    'a reminder comes with nothing of ours running, comes once, and its button works @long',
    { timeout: 120_000 },
    async () => {
      const { ntfy, t } = await setUp();
      await t.ok('remind', '20s', 'Oven');
      const came = [];
      await vi.waitFor(async () => expect(came.push(...(await ntfy.news()))).toBe(1), {
        timeout: 60_000,
        interval: 500,
      });
      await ntfy.tap(came[0], 'Snooze');
      await t.sweep();
      await t.sweep();
      expect(titles([...came, ...(await ntfy.news())])).toEqual([
        'Oven',
        expect.stringMatching(/^Snoozed until .*Oven/),
      ]);
    },
  );

  test('what is moved, stopped, completed or paused does not wait for its old time @long', async () => {
    const { ntfy, t, waiting } = await setUp();
    await t.ok('remind', '1h', 'Oven');
    await t.ok('remind', 'every 30 hours', 'Plants');
    await t.ok('ledger', 'add', 'Rent', '--due', '2d', '--urgent');
    expect(await waiting()).toEqual(expect.arrayContaining(['Oven', 'Plants']));
    await t.ok('cancel', 'Plants');
    await t.ok('ledger', 'update', 'Rent', '--status', 'completed');
    await t.ok('snooze', 'Oven', '--until', '5h');
    expect((await ntfy.waiting()).map(hoursAhead)).toEqual([5]);
    t.travel(MINUTE);
    await t.ok('pause', '--until', '9h');
    expect((await ntfy.waiting()).map(hoursAhead)).toEqual([9]);
    await ntfy.stop();
    expect((await t.ok('cancel', 'Oven')).stderr).toContain('may come at its old time');
    await ntfy.start();
    await t.sweep();
    expect(await waiting()).toEqual([]);
  });

  test('the alarm is moved on while sweeps run, and withdrawn when nothing is watched @long', async () => {
    const { ntfy, t, waiting } = await setUp({}, '[sweep]\nalarm_after = "2h"\n');
    const id = await t.add('file_exists', 'none');
    await t.sweep();
    const [first] = await ntfy.waiting();
    expect([titles([first]), hoursAhead(first)]).toEqual([[ALARM], 2]);
    t.travel(30 * MINUTE);
    await t.sweep();
    expect((await ntfy.waiting()).map((each) => each.id)).toEqual([first.id]);
    t.travel(31 * MINUTE);
    await t.sweep();
    expect((await ntfy.waiting()).map((each) => each.id === first.id)).toEqual([false]);
    await t.ok('cancel', id);
    expect([await waiting(), await ntfy.news()]).toEqual([[], []]);
  });

  test('a server that lost its cache gets marked copies, and those of days ago as one @long', async () => {
    const { ntfy, t } = await setUp({ hasCache: false });
    for (const when of ['1h', '2h', '47h']) await t.ok('remind', when, `After ${when}`);
    await ntfy.stop();
    await ntfy.start();
    t.travel(2 * DAY);
    await t.sweep();
    const copies = (await ntfy.news()).map(({ title, priority, message }) => [
      title,
      priority,
      message.includes('may be a repeat'),
    ]);
    expect(copies).toEqual([
      ['After 47h', undefined, true],
      ['2 reminders while this machine was off', 1, true],
    ]);
  });

  test(
    'killed at any step of handing over or reading back, a reminder comes, and never twice unmarked @long',
    { timeout: 600_000 },
    async () => {
      const { ntfy, t } = await setUp();
      t.config(ntfy.config.replace('ahead = true', 'ahead = false'));
      await t.ok('notify-test', 'phone');
      await t.ok('remind', '1h', 'Oven');
      t.config(ntfy.config);
      const remove = ({ sequence_id: id }) =>
        fetch(`${ntfy.url}/news/${id}`, {
          method: 'DELETE',
          headers: { authorization: `Bearer ${ntfy.token}` },
        });
      fs.cpSync(t.home, t.path('start'), { recursive: true });
      for (const killsReadBack of [false, true]) {
        const effects = await atEachEffect(t, 'kill', ['sweep'], {
          async before() {
            fs.rmSync(t.home, { recursive: true });
            fs.cpSync(t.path('start'), t.home, { recursive: true });
            t.travelTo(new Date().toISOString());
            await Promise.all((await ntfy.waiting()).map(remove));
            await ntfy.news();
            if (!killsReadBack) return;
            await t.sweep();
            t.travel(2 * HOUR);
          },
          async after() {
            t.travel(2 * HOUR);
            await t.sweep();
            const ovens = [...(await ntfy.waiting()), ...(await ntfy.news())].filter(
              ({ title }) => title === 'Oven',
            );
            expect(ovens.length).toBeGreaterThan(0);
            expect(ovens.filter(({ message }) => !message.includes('may be a repeat')).length).toBeLessThan(
              2,
            );
          },
        });
        expect(effects.length).toBeGreaterThan(5);
      }
    },
  );
});
