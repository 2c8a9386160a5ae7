import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseExpectation } from '../../src/core/expectation.js';
import { toAnnounce } from '../../src/engine/lifecycle/expiring.js';
import { asAsked } from '../../src/engine/lifecycle/quiet.js';
import { defaultNextAction } from '../../src/kinds/defaults.js';
import { github, workflowRun } from '../support/github.js';
import { DAY, HOUR, iso, summary, TestHome } from '../support/home.js';
import { setUp } from '../support/imap.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { rss } from '../support/pages.js';
import { receiver, webServer } from '../support/servers.js';

const NOW = Date.parse('2027-06-01T00:00:00Z');
const daysLeft = (t, id) => Math.round((Date.parse(t.entry(id).expires_at) - t.now) / DAY);
const lasting = (t, id, days, more) =>
  t.handWritten(
    id,
    'file_exists',
    { path: t.path(id) },
    {
      ongoing: true,
      created_at: iso(t.now - 300 * DAY),
      expires_at: iso(t.now + days * DAY),
      ...more,
    },
  );

describe('an ongoing watcher', () => {
  test('lives 366 days, fires past any limit, and refuses max_events', async () => {
    const t = new TestHome();
    const id = await t.add('file_exists', t.write('here'), '--ongoing');
    expect(daysLeft(t, id)).toBe(366);
    const { _state: state } = t.entry(id);
    t.editByHand(id, { _state: { ...state, life: { phase: { name: 'waiting' }, fired: 5000 } } });
    const messages = (await t.sweep()).filter(({ type }) => type === 'triggered');
    expect(messages).toMatchObject([{ watchers: [{ id, watching: true }] }]);
    await t.refuses(
      ['add', 'file_exists', 'a', '--then', 'x', '--ongoing', '--max-events', '3'],
      '--max-events',
    );
    await t.refuses(['edit', id, '--max-events', '3'], '--ongoing');
  });

  test('can be made of a counted one by edit, and a field of that name with another type is ignored', async () => {
    const t = new TestHome();
    const own = { ongoing: 'since May', expect_every: 7 };
    t.registry = [
      t.handWritten('w-1', 'file_exists', { path: t.write('here') }, own),
      t.handWritten('w-2', 'file_exists', { path: t.path('here') }, { max_events: 1000 }),
    ];
    await t.ok('edit', 'w-2', '--ongoing', '--unset', 'max-events');
    expect(await t.told()).toEqual(['triggered w-1', 'triggered w-2']);
    expect([t.entry('w-1'), daysLeft(t, 'w-2')]).toMatchObject([{ ...own, status: 'triggered' }, 366]);
  });
});

describe('the notice of expiries to come', () => {
  const entry = (days, { age = 300, mark, ...more } = {}) => ({
    entry: {
      status: 'active',
      ongoing: true,
      created_at: iso(NOW - age * DAY),
      expires_at: iso(NOW + days * DAY),
      _state: {
        life: {
          phase: { name: 'waiting' },
          fired: 0,
          expiry: mark && { at: NOW + mark[1] * DAY, was: mark[0] },
        },
      },
      ...more,
    },
  });
  test.each([
    ['none is within two weeks', [entry(15), entry(20)], []],
    ['one is, and takes along those within 30 days', [entry(14), entry(30), entry(31)], [0, 1]],
    ['the nearest was announced', [entry(3, { mark: ['announced', 3] }), entry(20)], []],
    ['another expiry was announced', [entry(3, { mark: ['announced', -300] })], [0]],
    ['it was made with under 30 days', [entry(10, { age: 19 }), entry(10, { age: 20 })], [1]],
    ['it was renewed for under 30 days', [entry(10, { mark: ['short', 10] })], []],
    [
      'it is not ongoing, or has ended',
      [entry(3, { ongoing: undefined }), entry(3, { status: 'cancelled' })],
      [],
    ],
  ])('%s', (_, all, expected) => {
    expect(toAnnounce(all, NOW).map((each) => all.indexOf(each))).toEqual(expected);
  });

  test('goes once, and renew --expiring renews what it named and clears it', async () => {
    const t = new TestHome();
    t.registry = [lasting(t, 'w-1', 25), lasting(t, 'w-2', 13, { urgent: true }), lasting(t, 'w-3', 60)];
    await t.ok('renew', 'w-3', '--expires', '20d');
    const [notice, ...others] = await t.sweep();
    expect([summary([notice]), notice.urgent, others, await t.told()]).toEqual([
      ['expiring w-2 w-1'],
      undefined,
      [],
      [],
    ]);
    expect(notice.text).toMatch(
      /^2 ongoing watchers expire soon:\n- Title of w-2 \(w-2\), expires .*\n- .*\nTo keep watching: watchers renew --expiring$/,
    );
    t.travel(14 * DAY);
    expect(await t.told()).toEqual(['expired w-2']);
    expect((await t.json('renew', '--expiring')).map(({ id }) => id)).toEqual(['w-1', 'w-2']);
    expect(['w-1', 'w-2', 'w-3'].map((id) => daysLeft(t, id))).toEqual([366, 366, 6]);
    expect([summary(await t.json('inbox')), await t.json('renew', '--expiring')]).toEqual([
      ['expired w-2'],
      [],
    ]);
    await t.refuses(['renew'], '--expiring');
  });

  test('is not sent for a watcher that was renewed while the channel was down', async () => {
    const hook = await receiver();
    const t = new TestHome(hook.config);
    t.registry = [lasting(t, 'w-1', 10), lasting(t, 'w-2', 10)];
    hook.answers(403);
    await t.sweep();
    await t.ok('renew', 'w-1');
    hook.answers(200);
    expect(await t.told()).toEqual(['expiring w-2']);
  });

  test.runIf(hasNtfy)('has a button that leaves alone a watcher which was cancelled since', async () => {
    const ntfy = await ntfyServer();
    const t = new TestHome(ntfy.config);
    t.registry = [lasting(t, 'w-1', 10), lasting(t, 'w-2', 10)];
    await t.sweep();
    await t.ok('cancel', 'w-2');
    await ntfy.tap((await ntfy.news())[0], 'Keep watching');
    expect(await t.told()).toEqual(['confirmation']);
    expect([daysLeft(t, 'w-1'), t.entry('w-2').status]).toEqual([366, 'cancelled']);
  });
});

test.each([5, 101])(
  'a notice of %i expiries is a short list with one command that renews them',
  async (total) => {
    const t = new TestHome();
    const ids = Array.from({ length: total }, (_, index) => `w-${index}`);
    t.registry = ids.map((id, index) =>
      lasting(t, id, -1, { on_expiry: index === 2 ? 'Ask again.' : undefined }),
    );
    const [{ text }, ...others] = await t.sweep();
    const lines = text.split('\n');
    expect([lines.length, lines[4], others]).toEqual([total > 50 ? 54 : 8, '  Ask again.', []]);
    const [, command] = /^To keep watching them: watchers (.*)$/.exec(lines.at(-1));
    await t.ok(...command.split(' '));
    expect(t.registry.filter(({ status }) => status === 'active')).toHaveLength(total);
  },
);

describe('expect_every', () => {
  test('a clean-up, an empty file and a file that came long ago are no arrivals', async () => {
    const t = new TestHome();
    const dump = (name, content, daysAgo = 0) => {
      const at = new Date(t.now - daysAgo * DAY);
      fs.utimesSync(t.write(`backups/${name}`, content), at, at);
    };
    dump('first', 'x');
    await t.refuses(
      ['add', 'file_mtime', 'backups', '--expect-every', '400d', '--ongoing'],
      'could never fire',
    );
    const id = await t.add('file_mtime', 'backups', '--expect-every', '8d', '--ongoing', '--recovered');
    const told = [];
    for (const act of [
      () => fs.rmSync(t.path('backups/first')),
      () => dump('empty', ''),
      () => dump('old', 'x', 9),
      () => dump('new', 'x'),
    ]) {
      t.travel(7 * DAY);
      act();
      told.push(await t.told());
    }
    expect(told).toEqual([[], [`triggered ${id}`], [], [`recovered ${id}`]]);
  });

  const from = NOW - 100 * DAY;
  const rules = { expects: { ...parseExpectation('8d', from, 'UTC'), from, needsBaseline: false } };
  const quietFor = (days) => ({ quiet: { since: NOW - days * DAY } });
  const lookalike = { key: 'a', seen: 'a mail', why: 'it is automatic' };
  test.each([
    ['nothing for less than the time', quietFor(7), {}, 'no', 7],
    ['nothing for the time', quietFor(8), {}, 'yes', 8],
    ['nothing since it was armed', {}, {}, 'yes', 100],
    ['an arrival', quietFor(9), { yes: true, fresh: true }, 'no', 0],
    ['an arrival that is read late', quietFor(9), { yes: true, arrivedAt: NOW - 5 * DAY }, 'no', 5],
    ['an arrival that is dated ahead', quietFor(9), { yes: true, arrivedAt: NOW + DAY }, 'no', 0],
    ['a reading that stopped short', quietFor(9), { more: true }, 'unknown', 9],
    ['a captcha', quietFor(9), { maybes: [{ ...lookalike, fix: 'Look.' }] }, 'unknown', 9],
    ['a lookalike', quietFor(9), { maybes: [lookalike] }, 'yes', 9],
    ['a clock that went back', quietFor(-50), {}, 'no', 0],
  ])('%s', (_, before, found, expected, days) => {
    const { life, answer } = asAsked(before, { yes: false, seen: '', ...found }, NOW, rules);
    const verdict = answer.yes ? 'yes' : answer.more ? 'unknown' : 'no';
    expect([verdict, (NOW - life.quiet.since) / DAY, answer.maybes]).toEqual([expected, days, undefined]);
  });

  test('a newsletter stops and comes back, also while the mailbox is unreachable for a week @long', async () => {
    const { box, t } = await setUp();
    // Dovecot takes no date of arrival that is in the future.
    t.travel(-60 * DAY);
    const { id, title } = await t.json(
      'add',
      'mail_search',
      'from:news@club.example',
      '--expect-every',
      '8d',
      '--ongoing',
      '--recovered',
    );
    expect(title).toBe('Mail from news@club.example has stopped coming');
    const arrives = () => box.receive({ from: 'news@club.example', subject: 'This week', at: t.now });
    const after = (days) => (t.travel(days * DAY), t.told());
    t.travel(7 * DAY);
    await arrives();
    expect([await after(0), await after(7), await t.answer(id)]).toEqual([[], [], 'not_yet']);
    expect([await after(1.1), await after(3)]).toEqual([[`triggered ${id}`], []]);
    await arrives();
    expect(await after(0)).toEqual([`recovered ${id}`]);

    t.travel(6 * DAY);
    box.refuse = (line) => (/LOGIN|AUTHENTICATE/.test(line) ? 'NO [UNAVAILABLE] Try later' : undefined);
    await arrives();
    expect(
      [...(await after(3)), ...(await after(2)), ...(await after(2))].filter(
        (each) => each !== `could_not_check ${id}`,
      ),
    ).toEqual([]);
    expect(t.entry(id).last_error).toEqual(expect.any(String));
    box.refuse = undefined;
    expect(await after(0.1)).toEqual([]);
    t.travel(DAY);
    expect(await t.sweep()).toMatchObject([
      {
        type: 'triggered',
        text: expect.stringMatching(/Find out why it has stopped.\nSeen: nothing has come for 8d 2h/),
      },
    ]);
  });

  test('a feed and a log count their own arrivals, and an edit does not count from long ago @long', async () => {
    const site = await webServer(() => ({ body: rss('Hello') }));
    const t = new TestHome();
    const feed = await t.add('feed', site.url, '--ongoing');
    t.travel(5 * DAY);
    await t.ok('edit', feed, '--expect-every', '2d');
    expect(t.entry(feed).title).toMatch(/has no new items$/);
    const log = await t.add('log_line', t.write('log'), '--match', 'done', '--expect-every', '2d');
    t.travel(DAY);
    fs.appendFileSync(t.path('log'), 'done\n');
    expect(await t.told()).toEqual([]);
    t.travel(DAY + HOUR);
    expect(await t.told()).toEqual([`triggered ${feed}`]);
    t.travel(DAY);
    expect(await t.told()).toEqual([`triggered ${log}`]);
    await t.refuses(['add', 'file_exists', 'a', '--expect-every', '2d'], '--expect-every needs');
  });

  test('a page that could not be read at first counts from its first baseline', async () => {
    const site = await webServer(() => ({ status: 503 }));
    const t = new TestHome();
    const id = await t.add('http', site.url, '--changed', '--expect-every', '2d');
    site.reply = () => ({ body: 'News' });
    t.travel(3 * DAY);
    expect(await t.told()).toEqual([]);
    t.travel(2 * DAY);
    expect(await t.told()).toEqual([`triggered ${id}`]);
  });
});

describe('github_run on a branch', () => {
  async function following(...flags) {
    const repo = await github();
    const t = new TestHome(`${repo.config}token = "a-token"`);
    await t.add('github_run', 'acme/shop', '--branch', 'main', ...flags);
    const told = async () =>
      (await t.sweep()).map(({ watchers: [{ data }] }) => `${data.head_sha} ${data.conclusion}`);
    const run = (commit, conclusion, more) => {
      repo.runs = [
        ...repo.runs.filter(({ id }) => id !== commit),
        workflowRun(commit, 'ci', `c${commit}`, conclusion, more),
      ];
      return told();
    };
    const push = (commit, conclusion, more) => {
      repo.tip = `c${commit}`;
      return run(commit, conclusion, more);
    };
    return { t, repo, told, run, push };
  }

  test('with fails, a branch that breaks twice is told twice @long', async () => {
    const { told, push } = await following('--ongoing', '--fails');
    const all = [
      await push(1, 'success'),
      await push(2, 'failure'),
      await told(),
      await push(3, 'success'),
      await push(4, 'failure'),
    ];
    expect(all).toEqual([[], ['c2 failure'], [], [], ['c4 failure']]);
  });

  test('a commit that failed between two checks is told, unless the head has a result of its own', async () => {
    const { t, repo, told, push } = await following('--ongoing', '--fails');
    const failed = (commit) => {
      t.travel(DAY);
      repo.runs.push(workflowRun(commit, 'ci', `c${commit}`, 'failure', { run_started_at: iso(t.now) }));
      t.travel(DAY);
    };
    failed(1);
    repo.tip = 'skipped';
    expect(await told()).toEqual(['c1 failure']);
    repo.tip = 'skipped-too';
    expect(await told()).toEqual([]);
    failed(2);
    expect(await push(3, 'success', { run_started_at: iso(t.now) })).toEqual([]);
  });

  test('an earlier head is told when it ends, unless the next cancelled it, and so is a run that is repeated @long', async () => {
    const { run, push } = await following('--max-events', '9');
    expect([await push(1, null), await push(2, null), await push(3, null)]).toEqual([[], [], []]);
    expect([await run(1, 'failure'), await run(2, 'cancelled'), await run(3, 'failure')]).toEqual([
      ['c1 failure'],
      [],
      ['c3 failure'],
    ]);
    expect(await run(3, 'success', { run_started_at: '2021-01-01T00:00:00Z' })).toEqual(['c3 success']);
  });

  test('a watcher that fired while it was pinned does not tell that commit again @long', async () => {
    const { t, told, push } = await following('--ongoing');
    const [{ id, _state: state }] = t.registry;
    const phase = { name: 'true', since: t.now, lastYesAt: t.now, held: 0 };
    t.editByHand(id, {
      _state: { ...state, memory: { cache: {}, commit: 'c1' }, life: { phase, fired: 0 } },
    });
    expect([await push(1, 'success'), await told(), await push(2, 'success')]).toEqual([
      [],
      [],
      ['c2 success'],
    ]);
  });
});

test.each([
  ['feed', {}, true],
  ['http', { changed: true }, true],
  ['http', { down: true }, true],
  ['shell', { changed: true }, true],
  ['file_mtime', {}, true],
  ['price', { below: 4 }, true],
  ['certificate', {}, true],
  ['domain', {}, true],
  ['http', { text: 'a' }, false],
  ['file_exists', {}, false],
  ['date_reached', {}, false],
])('whether %s with %o has a next action of its own: %s', (kind, config, expected) => {
  expect(defaultNextAction({ kind, config }) !== undefined).toBe(expected);
});

test('add --from takes durations and numbers as text, and says when it leaves an edited entry out', async () => {
  const t = new TestHome();
  const entry = {
    kind: 'file_mtime',
    config: { path: 'a' },
    key: 'a',
    expires_at: '366d',
    cadence_minutes: '60',
  };
  const timer = { kind: 'date_reached', config: { date: '3d' }, key: 'timer', escalate: 'Go.' };
  const add = (...entries) => t.ok('add', '--from', '-', { input: JSON.stringify(entries) });
  await add(entry, timer);
  const [first] = t.registry;
  expect([daysLeft(t, first.id), first.cadence_minutes, first.escalate]).toEqual([
    366,
    60,
    'See what has changed.',
  ]);
  t.travel(HOUR);
  expect((await add(entry, timer)).stderr).not.toContain('The key');
  const { stderr } = await add({ ...entry, config: { path: 'b' }, cadence_minutes: 30 });
  expect(stderr).toMatch(/belongs to w-\w+, which has another path and cadence_minutes.*watchers apply FILE/);
  expect(t.registry).toHaveLength(2);
});
