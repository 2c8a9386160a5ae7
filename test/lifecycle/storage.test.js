import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { atEachEffect } from '../support/faults.js';
import { DAY, HOUR, summary, TestHome } from '../support/home.js';
import { expectEachOnce } from '../support/promises.js';
import { receiver, webServer } from '../support/servers.js';

const LINES = Array.from(
  { length: 3000 },
  (_, index) => `Line ${index} of ${(index * 7919).toString(36)} terms and conditions`,
);

async function longPage(config) {
  const page = { version: 0 };
  const site = await webServer(() => ({ body: [...LINES, `Version ${page.version}`].join('\n') }));
  const t = new TestHome(config);
  const id = await t.add('http', site.url, '--changed', '--max-events', '9');
  return { t, id, page, texts: t.path('.watchers/state/texts') };
}

test("a page's text is kept outside the registry and the journal, and prune removes the old ones @long", async () => {
  const { t, page, texts } = await longPage();
  const before = fs.statSync(t.journalFile).size;
  for (page.version = 1; page.version <= 5; page.version++)
    expect((await t.sweep())[0].watchers[0].seen).toMatch(
      `- Version ${page.version - 1}\n+ Version ${page.version}`,
    );
  expect((fs.statSync(t.journalFile).size - before) / 5).toBeLessThan(2000);
  expect(fs.statSync(t.registryFile).size).toBeLessThan(2000);
  await t.ok('prune');
  // One file is the page's text, and the other holds its changes.
  expect(fs.readdirSync(texts)).toHaveLength(2);
  expect((await t.sweep())[0].watchers[0].seen).toContain('- Version 5');
});

test('if a kept text is lost, a change still fires and says so; with no change the text is kept again @long', async () => {
  const { t, page, texts } = await longPage();
  fs.rmSync(texts, { recursive: true });
  page.version++;
  expect((await t.sweep()).map(({ text }) => text)).toEqual([
    expect.stringContaining('earlier text is lost'),
  ]);
  fs.rmSync(texts, { recursive: true });
  expect(await t.told()).toEqual([]);
  page.version++;
  expect((await t.sweep())[0].text).toContain('- Version 1');
});

test.each(['kill', 'torn', 'full'])(
  'a sweep that fails (%s) at any write of a changed page tells the change once, with its difference @long',
  { timeout: 600_000 },
  async (how) => {
    const hook = await receiver();
    const { t, id, page } = await longPage(hook.config);
    fs.cpSync(t.home, t.path('start'), { recursive: true });
    await atEachEffect(t, how, ['sweep', '--force'], {
      before() {
        fs.rmSync(t.home, { recursive: true });
        fs.cpSync(t.path('start'), t.home, { recursive: true });
        hook.requests.length = 0;
        page.version = 1;
      },
      async after() {
        await t.sweep();
        expectEachOnce(hook.arrived(), [`triggered ${id}`]);
        page.version = 2;
        expect((await t.sweep()).map(({ text }) => text)).toEqual([expect.stringContaining('- Version 1\n')]);
      },
    });
  },
);

test('when the journal is deleted, an overdue loop is not told again, and a nag and a pause go on @long', async () => {
  const t = new TestHome();
  await t.ok('ledger', 'add', 'Quote', '--due', '1h');
  const id = await t.add('file_exists', '/', '--nag', '1d');
  t.travel(2 * HOUR);
  expect(await t.told()).toEqual(['ledger', `triggered ${id}`]);
  await t.ok('pause', '--until', '2d');
  await t.sweep();
  fs.rmSync(t.journalFile);
  t.travel(DAY + HOUR);
  expect(await t.told()).toEqual([]);
  fs.rmSync(t.path('.watchers/state/checkpoint.json'));
  t.travel(DAY);
  expect(await t.told()).toEqual([`reminder ${id}`, 'could_not_check']);
  expect(await t.told()).toEqual([]);
});

test.each([
  ['the same text in other lines', 'A\nkettle', []],
  ['another text', 'A kettle\nHello', ['maybe w-1']],
])(
  'a baseline of another reading, with %s, is adopted and spends nothing @long',
  async (_name, text, told) => {
    const page = { text: 'A kettle' };
    const site = await webServer(() => ({ body: page.text }));
    const t = new TestHome();
    const _state = { v: 1, memory: { digest: 'other', text } };
    t.registry = [t.handWritten('w-1', 'http', { url: site.url, changed: true }, { _state })];
    expect([await t.told(), await t.told()]).toEqual([told, []]);
    page.text = 'A toaster';
    expect(await t.told()).toEqual(['triggered w-1']);
  },
);

test('a home of format 3 opens whole: its maybe, spell, deadline and kept text carry on', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  fs.cpSync(path.join(import.meta.dirname, '../fixtures/format-3'), t.home, { recursive: true });
  t.travelTo('2027-01-04T14:00:00Z');
  const inbox = await t.json('inbox');
  expect(summary(inbox).toSorted()).toEqual(['late late', 'maybe doubted', 'triggered still-true']);
  expect((await t.ok('list')).stdout).toMatch(/true now\n[^]*late: it was expected/);
  expect((await t.json('confirm', 'doubted')).maybe.id).toBe(inbox.find(({ type }) => type === 'maybe').id);
  t.allowedScript('bin/dig', 'echo two');
  t.config(`path = ["${t.path('bin')}", "/usr/bin", "/bin"]\n${hook.config}`);
  t.write('.watchers/allowlist', 'dig\n', 0o600);
  t.write('.watchers/up');
  const messages = await t.sweep();
  expect(summary(messages)).toEqual(['recovered still-true', 'triggered changing']);
  expect(messages[1].watchers[0].seen).toMatch(/- one\n\+ two$/);
});

test('a trigger of format 3 is closed by a recovery that a person has read', async () => {
  const hook = await receiver('hook', 'group = true');
  const t = new TestHome(hook.config);
  fs.cpSync(path.join(import.meta.dirname, '../fixtures/format-3'), t.home, { recursive: true });
  t.config(hook.config);
  t.travelTo('2027-01-04T14:00:00Z');
  t.write('.watchers/up');
  await t.sweep();
  expect(summary(await t.json('inbox')).toSorted()).toEqual(['late late', 'maybe doubted']);
});

test('a home of format 4 opens whole: its mute, ping, outage, repeat and last action carry on', async () => {
  const t = new TestHome('[channels.log]\ntype = "stdout"\n');
  fs.cpSync(path.join(import.meta.dirname, '../fixtures/format-4'), t.home, { recursive: true });
  t.travelTo('2027-01-04T11:00:00Z');
  expect((await t.ok('undo')).stdout).toContain('Cancelled');
  expect((await t.ok('list')).stdout).toContain('repeats every Monday and Thursday at 19:00');
  expect((await t.json('show', 'service')).service).toMatchObject({ answers: 2, outages: [{ to: null }] });
  await t.ok('ping', 'backup');
  t.write('.watchers/up', 'x');
  expect(await t.told()).toEqual(['triggered file']);
  t.travelTo('2027-01-04T13:00:00Z');
  expect(await t.told()).toEqual(['recovered backup']);
});
