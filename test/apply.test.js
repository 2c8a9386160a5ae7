import fs from 'node:fs';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { fingerprint } from '../src/engine/registry/fingerprint.js';
import { exportDefinitions } from '../src/views/export.js';
import { lineOf } from '../src/definitions/line-of.js';
import { openHome } from '../src/home/home.js';
import { realWorld } from '../src/system/world.js';
import { apply } from './support/actions.js';
import { atEachEffect } from './support/faults.js';
import { DAY, eventually, iso, ROOT, TestHome } from './support/home.js';
import { html } from './support/pages.js';
import { webServer } from './support/servers.js';

const awaiting = (key, more = '') =>
  `[watch.${key}]\nkind = "file_exists"\npath = "${key}"\nthen = "Go."\n${more}\n`;
const byKey = (t, key) => t.registry.findLast((entry) => entry.key === key);
const statuses = (t) => t.registry.map(({ key, status }) => `${key} ${status}`);
const daysLeft = (t, key) => Math.round((Date.parse(byKey(t, key).expires_at) - t.now) / DAY);

/** Applies a text as repo/watchers.toml, and gives what happened in short. */
async function applied(t, text, ...flags) {
  const { stdout } = await t.ok('apply', t.write('repo/watchers.toml', text), '--json', ...flags);
  return JSON.parse(stdout).watchers.map(({ action, key, changed }) => [action, key, ...changed].join(' '));
}

test('apply adds, edits and cancels its own watchers, and a dry run only prints @long', async () => {
  const t = new TestHome();
  await t.add('file_exists', 'other', '--key', 'other');
  const defaults = '[defaults]\nongoing = true\nevery = "1h"\n';
  const first =
    defaults +
    awaiting('a') +
    awaiting('b', 'max-events = "3"\nunless = "c"') +
    awaiting('c', 'ongoing = false');
  expect(await applied(t, first)).toEqual(['added a', 'added b', 'added c']);
  expect(t.registry.slice(1).map(({ ongoing, max_events: most }) => ongoing ?? most)).toEqual([
    true,
    3,
    undefined,
  ]);
  expect(byKey(t, 'b')).toMatchObject({
    config: { path: t.path('repo/b') },
    cadence_minutes: 60,
    unless: byKey(t, 'c').id,
  });

  const second = defaults + awaiting('a', 'every = "2h"') + awaiting('c', 'ongoing = false') + awaiting('d');
  const registry = t.read(t.registryFile);
  const { stdout } = await t.ok('apply', t.write('repo/watchers.toml', second), '--dry-run');
  expect([stdout.replace(/w-\w+/g, 'ID'), t.read(t.registryFile)]).toEqual([
    'Would edit a (ID): a exists; changed every\nWould add d: d exists\nWould cancel b (ID): b exists\n1 unchanged.\n',
    registry,
  ]);
  expect(await applied(t, second)).toEqual(['edited a every', 'unchanged c', 'added d', 'cancelled b']);
  await t.refuses(['apply', t.write('repo/watchers.toml', '# nothing')], '--allow-empty');
  expect(await applied(t, '', '--allow-empty')).toEqual(['cancelled a', 'cancelled c', 'cancelled d']);
  expect(await applied(t, awaiting('b'))).toEqual(['added b']);
  expect(statuses(t).filter((each) => each.endsWith('active'))).toEqual(['other active', 'b active']);
});

test('what is typed as before keeps its baseline and its times, and makes no request @long', async () => {
  const site = await webServer(() => ({ body: 'One' }));
  const t = new TestHome();
  const text = (more = '') =>
    `[watch.page]\nkind = "http"\nurl = "${site.url}"\nchanged = true\nexpires = "100d"\n${more}\n` +
    `[watch.date]\nkind = "date_reached"\ndate = "in 20 days"\nthen = "Go."\n${more}\n`;
  await applied(t, text());
  const [registry, { config }] = [t.read(t.registryFile), byKey(t, 'date')];
  t.travel(10 * DAY);
  site.reply = () => ({ body: 'Two' });
  expect([await applied(t, text()), t.read(t.registryFile)]).toEqual([
    ['unchanged page', 'unchanged date'],
    registry,
  ]);
  expect(await applied(t, text('check_timeout = "9s"'))).toEqual([
    'edited page check_timeout',
    'edited date check_timeout',
  ]);
  expect([site.requests.length, daysLeft(t, 'page'), byKey(t, 'date').config.date]).toEqual([
    1,
    90,
    config.date,
  ]);
  expect((await t.ok('edit', 'page', '--every', '5h')).stderr).toContain('It is defined in the file');
  await t.ok('renew', 'page', '--expires', '200d');
  expect(await applied(t, text('check_timeout = "9s"'))).toEqual(['edited page every', 'unchanged date']);
  expect([daysLeft(t, 'page'), await t.told()]).toEqual([200, [`triggered ${byKey(t, 'page').id}`]]);
});

test('apply keeps what pick found and what ignore learnt, and takes lists @long', async () => {
  const page = (stock, visitors) =>
    html(`<div id="stock"><p>${stock}</p><p>Seen by ${visitors}</p></div><b id="offer">${stock} today</b>`);
  const site = await webServer(() => page('Sold out', 5));
  const t = new TestHome();
  const text = (every, more = '') =>
    `[defaults]\nongoing = true\nevery = "${every}"\n[watch.picked]\nkind = "http"\nurl = "${site.url}"\npick = "Sold out today"\n` +
    `[watch.page]\nkind = "http"\nurl = "${site.url}"\nchanged = true\nwithout = ["b, i"]\n${more}`;
  await applied(t, text('1h'));
  site.reply = () => page('Sold out', 6);
  expect(await t.told()).toEqual([`triggered ${byKey(t, 'page').id}`]);
  await t.ok('ignore', 'page');
  const { noise } = byKey(t, 'page').config;
  expect([noise.length, await applied(t, text('1h'))]).toEqual([1, ['unchanged picked', 'unchanged page']]);
  site.reply = () => page('In stock', 7);
  expect(await applied(t, text('2h', 'ignore = ["Advert"]'))).toEqual([
    'edited picked every',
    'edited page every ignore',
  ]);
  expect([byKey(t, 'page').config.noise, (await t.told()).toSorted()]).toEqual([
    noise,
    t.registry.map(({ id }) => `triggered ${id}`).toSorted(),
  ]);
});

test.each([[false], [true]])(
  'what has ended stays ended until --renew or a new question; pruned: %s @long',
  async (prunes) => {
    const t = new TestHome();
    const date = `[watch.date]\nkind = "date_reached"\ndate = ${iso(t.now + DAY)}\nthen = "Go."\n`;
    const text = (more, question = awaiting('c')) =>
      awaiting('a', more) + awaiting('b', 'expires = "1d"') + question + date;
    await applied(t, text());
    await t.ok('cancel', 'c');
    t.write('repo/a');
    t.travel(2 * DAY);
    await t.sweep();
    fs.rmSync(t.path('repo/a'));
    t.travel(100 * DAY);
    if (prunes) await t.ok('prune');
    expect(t.registry).toHaveLength(prunes ? 0 : 4);
    expect(await applied(t, text('every = "1h"'))).toEqual(['ended a', 'ended b', 'ended c', 'ended date']);
    const other = awaiting('c').replace('"c"', '"elsewhere"');
    expect((await applied(t, text('', other)))[2]).toBe(prunes ? 'added c' : 'renewed c path title expires');
    const { stdout } = await t.ok('apply', 'repo/watchers.toml', '--renew');
    expect(stdout).toMatch(/^Not renewed date: .*is past/m);
    expect(
      statuses(t)
        .filter((each) => each.endsWith('active'))
        .toSorted(),
    ).toEqual(['a active', 'b active', 'c active']);
    expect([daysLeft(t, 'b'), await t.told()]).toEqual([1, []]);
    await applied(t, awaiting('a'));
    expect(await applied(t, awaiting('a') + date)).toEqual(['unchanged a', 'added date']);
  },
);

test('two repositories with the same file name keep apart, and a key that no file holds is taken over @long', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'one/a', '--key', 'a');
  const { stdout } = await t.ok('apply', 'watchers.toml', {
    cwd: t.write('one/watchers.toml', awaiting('a')).replace(/[^/]+$/, ''),
  });
  expect(stdout).toBe(`Took over a (${id}): a exists; changed then\n`);
  const inTwo = (text) => (
    t.write('two/watchers.toml', text),
    ['apply', 'watchers.toml', { cwd: t.path('two') }]
  );
  await t.ok(...inTwo(awaiting('b')));
  await t.refuses(
    inTwo(awaiting('b') + awaiting('a')),
    'line 6',
    'another file',
    t.path('one/watchers.toml'),
  );
  await t.ok(...inTwo(awaiting('b') + awaiting('a', 'project = "."')));
  expect([statuses(t), byKey(t, 'a').project]).toEqual([['a active', 'b active', 'a active'], t.path('two')]);
  const moved = `name = "${t.path('one/watchers.toml')}"\n${awaiting('a')}`;
  expect(await applied(t, moved)).toEqual(['edited a path']);
});

test.each([
  ['path = ', 'line 7'],
  ['kind = "file_exist"', 'line 7, in [watch.bad]', 'file_exists'],
  ['kind = "job"', 'line 7', 'not one that a file can define'],
  ['kind = "file_exists"\npath = "a"', 'line 6', 'then is missing'],
  ['kind = "file_exists"\nthen = """\nGo.\n"""\npth = "a"', 'line 11', 'Did you mean "path"'],
  ['kind = "file_mtime"\npath = "a"\nexpires = "2y"', 'line 9', '366-day cap'],
  ['kind = "file_mtime"\npath = "a"\nevery = 15', 'line 9', 'every is 15, but must be text'],
  ['kind = "file_mtime"\npath = "a"\nnotify = "pager"', 'line 9', 'not a channel'],
  ['kind = "file_mtime"\npath = "a"\nkey = "good"', 'line 9', '[watch.good] has the key'],
  ['kind = "file_mtime"\npath = "a"\nongoing = true\nmax-events = 2', 'line 10', 'Keep one'],
  ['kind = "shell"\ncommand = "true"\nthen = "Go."', 'line 6', 'allow'],
  ['kind = "watcher_status"\nid = "nobody"\nthen = "Go."', 'line 8', 'there is no watcher'],
])('one error changes nothing, and names its line: %j', async (bad, ...phrases) => {
  const t = new TestHome();
  await t.refuses(['apply', t.write('w.toml', `${awaiting('good')}[watch.bad]\n${bad}\n`)], ...phrases);
});

test.each([
  ['a.b = 1\r\n\r\n[c]\r\nd = [\r\n1,\r\n]\r\ne = 2', ['c', 'd'], 4],
  ['a = """\n[c]\n"""\n[c]', ['c'], 4],
  ['[a]\nb = { c = 1 }', ['a', 'b', 'c'], 2],
  ['a = 1', ['b'], undefined],
])('in %j the key %j is on line %s', (text, keys, line) => {
  expect(lineOf(text, keys)).toBe(line);
});

test('apply is all or nothing wherever it is killed, and the next one finishes @long', async () => {
  const t = new TestHome();
  await applied(t, awaiting('a') + awaiting('b') + awaiting('pruned'));
  await t.ok('cancel', 'pruned');
  await t.ok('prune', '--older-than', '0s');
  const file = t.write('repo/watchers.toml', awaiting('a', 'every = "1h"') + awaiting('c'));
  fs.cpSync(t.home, t.path('start'), { recursive: true, preserveTimestamps: true });
  const state = () =>
    t.registry.map(({ key, status, cadence_minutes: every }) => `${key} ${status} ${every}`);
  const [before, after] = [state(), ['a active 60', 'b cancelled 15', 'c active 15']];
  const effects = await atEachEffect(t, 'kill', ['apply', file], {
    before() {
      fs.rmSync(t.home, { recursive: true });
      fs.cpSync(t.path('start'), t.home, { recursive: true, preserveTimestamps: true });
    },
    async after() {
      expect([before, after]).toContainEqual(state());
      await t.ok('apply', file);
      expect([state(), await t.told(), t.read('.watchers/state/ended-definitions.json')]).toEqual([
        after,
        [],
        '[]\n',
      ]);
    },
  });
  expect(effects.length).toBeGreaterThan(3);
});

test('a watcher that fires during an apply is told once, and is not brought back by its edit', async () => {
  const site = await webServer();
  const t = new TestHome();
  await applied(t, awaiting('a'));
  let answer;
  site.reply = () => new Promise((resolve) => (answer = resolve));
  const applying = applied(
    t,
    `${awaiting('a', 'every = "1h"')}[watch.up]\nkind = "http"\nurl = "${site.url}"\ndown = true`,
  );
  await eventually(() => expect(site.requests).toHaveLength(1));
  t.write('repo/a');
  expect(await t.told()).toEqual([`triggered ${byKey(t, 'a').id}`]);
  site.reply = () => ({});
  answer({});
  expect([await applying, await t.told()]).toEqual([['ended a', 'added up'], []]);
});

describe('export', () => {
  test('names what it leaves out, and prints no secret', async () => {
    const site = await webServer();
    const t = new TestHome('[github]\ntoken = "declared-token"');
    t.registry = [
      t.handWritten('w-1', 'http', { url: `${site.url}/?api_key=hunter22` }),
      t.handWritten('w-2', 'http', { url: site.url, text: 'declared-token' }),
      t.handWritten('w-3', 'job', { token: 'j-abcdefghij' }),
      t.handWritten('w-4', 'nothing', {}),
      t.handWritten('w-5', 'file_exists', { path: '/a' }, { status: 'cancelled' }),
      t.handWritten('w-6', 'file_exists', { path: '/a' }),
    ];
    const { stdout, stderr } = await t.ok('export');
    expect(Object.keys(parse(stdout).watch)).toEqual(['w-6']);
    expect(stderr).toBe(
      'Left out w-1: it holds a secret.\nLeft out w-2: it holds a secret.\nLeft out w-3: it is a job.\nLeft out w-4: its entry is invalid.\n',
    );
  });

  test('and then apply changes no question, here or in a new home, and the file fits its schema @long', async () => {
    const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(
      JSON.parse(fs.readFileSync(`${ROOT}/schemas/apply.schema.json`, 'utf8')),
    );
    const t = new TestHome();
    const day = iso(t.now + 9 * DAY).slice(0, 10);
    const text = fc
      .oneof(
        fc.string({ unit: 'grapheme', minLength: 1 }),
        fc.constantFrom('a"b\\', 'two\nlines', '__proto__', '60', 'true'),
      )
      .map((each) => each.trim() || 'x');
    const sometimes = (model) => fc.record(model, { requiredKeys: [] });
    const question = fc.oneof(
      fc.constantFrom(
        ['file_exists', { path: 'relative' }],
        ['file_mtime', { glob: '~/*.dump', unchanged_for: '26h' }],
        ['date_reached', { date: day }],
        ['date_reached', { date: `${day} 09:00`, timezone: 'Asia/Tokyo', lead_days: 2 }],
        ['shell', { command: [t.script('tool', 'true'), 'a b'], not_yet_codes: [2, 3] }],
        ['feed', { url: 'http://127.0.0.1:1/feed' }, { expect_every: '8d', tell_recovery: true }],
        ['certificate', { address: '127.0.0.1:1', starttls: 'smtp' }, { holds_for: '1h' }],
        ['watcher_status', { id: 'w-0', status: 'expired' }],
      ),
      text.map((words) => ['http', { url: 'http://127.0.0.1:1/', text: `a ${words}`, absent: false }]),
    );
    const options = sometimes({
      title: text,
      escalate: fc.oneof(text, fc.constant('')),
      key: text,
      project: fc.constantFrom('one', 'two'),
      cadence_minutes: fc.constantFrom(0.5, 1501.25, 60),
      ongoing: fc.constantFrom(true, false, 'mine'),
      max_events: fc.constantFrom(null, 5),
      late_at: fc.constant(day),
      nag_every: fc.constantFrom('', '2h'),
    });
    const homeWith = (name) => {
      fs.rmSync(t.path(name), { recursive: true, force: true });
      t.write(`${name}/config.toml`, 'timezone = "America/Denver"');
      t.write(`${name}/allowlist`, `${t.path('tool')}\n`, 0o600);
      return openHome({ ...realWorld(), env: t.env }, t.path(name));
    };
    const property = fc.asyncProperty(
      fc.array(fc.tuple(question, options), { maxLength: 6 }),
      async (drawn) => {
        const entries = [[['file_exists', { path: '/first' }], {}], ...drawn].map(
          ([[kind, config, needed], more], index) =>
            t.handWritten(`w-${index}`, kind, config, { ...needed, ...more }),
        );
        const keys = entries.flatMap(({ key, project }) => (key ? `${project} ${key}` : []));
        fc.pre(new Set(keys).size === keys.length);
        const [home, fresh] = [homeWith('.watchers'), homeWith('fresh')];
        t.registry = entries;
        const exported = exportDefinitions(home);
        const file = t.write('repo/exported.toml', exported.text);
        expect([exported.left_out, fitsSchema(parse(exported.text))]).toEqual([[], true]);
        await apply(home, file, { check: false });
        const asked = (entry) => [
          entry.id,
          fingerprint(entry),
          entry.armed_at,
          entry.expires_at,
          entry.escalate,
          entry.status,
        ];
        expect(t.registry.map(asked)).toEqual(entries.map(asked));
        expect(new Set((await apply(home, file)).watchers.map(({ action }) => action))).toEqual(
          new Set(['unchanged']),
        );
        await apply(fresh, file, { check: false });
        expect(parse(exportDefinitions(fresh).text)).toEqual(parse(exported.text));
      },
    );
    await fc.assert(property, { seed: 27, numRuns: 40 });
  });
});

test('a renamed key keeps its watcher, and a slip in the file is named and can be taken back @long', async () => {
  const t = new TestHome();
  const log = (key, more) =>
    `[watch.${key}]\nkind = "log_line"\npath = "app.log"\nmatch = "ERROR"\nthen = "Go."\n${more}\n`;
  const append = () => fs.appendFileSync(t.path('repo/app.log'), 'ERROR\n');
  t.write('repo/app.log');
  await applied(t, log('old', 'ongoing = true\nexpires = "3d"'));
  const [{ id }] = t.registry;
  append();
  expect((await t.ok('apply', 'repo/watchers.toml')).stdout).toBe('1 unchanged.\n');
  expect(await applied(t, log('new', 'ongoing = true'))).toEqual([
    expect.stringMatching(/^edited new .*key/),
  ]);
  expect([await t.told(), daysLeft(t, 'new')]).toEqual([[`triggered ${id}`], 366]);
  const { stderr } = await t.ok('apply', t.write('repo/watchers.toml', log('new', '')));
  expect(stderr).toContain('new: It has fired as often as it now may, and is no longer watched.');
  append();
  await applied(t, log('new', 'ongoing = true'));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a copy of a named file in another repository and project leaves the first alone', async () => {
  const t = new TestHome();
  const file = (repo, name) =>
    t.write(`${repo}/w.toml`, `name = "${name}"\n${awaiting('a', `project = "${repo}"`)}`);
  for (const [repo, name] of [
    ['one', 'ops'],
    ['two', 'ops'],
    ['two', 'other'],
    ['one', 'ops'],
  ])
    await t.ok('apply', file(repo, name));
  expect(t.registry.map(({ project, status }) => `${project} ${status}`)).toEqual([
    'one active',
    'two active',
  ]);
});

test('an error beside a long list is refused with its line', async () => {
  const t = new TestHome();
  const list = Array.from({ length: 20_000 }, (_, index) => `  "line ] ${index}", # it's [`).join('\n');
  const text = `[watch.a]\nkind = "http"\nthen = """\n[watch.b]\n"""\nignore = [\n${list}\n]\nulr = "x"\n`;
  await t.refuses(['apply', t.write('watch.toml', text)], 'line 20008, in [watch.a]', '"ulr"');
});
