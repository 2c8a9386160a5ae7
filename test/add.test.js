import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, iso, isRoot, NOBODY, TestHome } from './support/home.js';

/** Wednesday morning in Berlin. */
function wednesday() {
  const t = new TestHome('timezone = "Europe/Berlin"');
  t.travelTo('2027-01-06T09:00:00Z');
  return t;
}

test('add stores a complete entry with its defaults, in private files', async () => {
  const t = new TestHome();
  const { stdout, stderr } = await t.ok(
    'add',
    'file_exists',
    'in/scan.pdf',
    '--escalate',
    'File it.',
    '--json',
  );
  const entry = JSON.parse(stdout);
  expect(entry).toMatchObject({
    kind: 'file_exists',
    config: { path: t.path('in/scan.pdf') },
    cadence_minutes: 15,
    escalate: 'File it.',
    status: 'active',
  });
  expect(Date.parse(entry.expires_at) - Date.parse(entry.created_at)).toBe(30 * DAY);
  expect(t.registry).toEqual([{ ...entry, _state: expect.anything() }]);
  expect(stderr).toMatch(/Not yet.*\n.*No sweep has run.*\n.*No channel is configured/);
  expect([t.home, t.registryFile, t.journalFile].map((file) => fs.statSync(file).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
});

test('the first look never fires, and says what it found', async () => {
  const t = new TestHome();
  const already = await t.ok('add', 'file_exists', t.write('here'), '--escalate', 'x', '--every', '1m');
  expect(already.stderr).toMatch(/already true[^]*Sweeps run every 15m/);
  const broken = await t.ok('add', 'mail_search', 'from:a@b.example', '--escalate', 'x');
  expect(broken.stderr).toContain('cannot be checked now: no mail account');
  await t.add('shell', t.allowedScript('spy', 'touch ran'), '--no-check');
  expect(t.exists('ran')).toBe(false);
  expect(t.registry.map(({ status }) => status)).toEqual(['active', 'active', 'active']);
});

test.each([
  [
    ['2027-01-12 10:00', '--timezone', 'Asia/Tokyo'],
    '2027-01-12T01:00:00Z',
    'Tue 2027-01-12 10:00 Asia/Tokyo',
  ],
  [['2027-01-12'], '2027-01-11T23:00:00Z', '2027-01-12 00:00 Europe/Berlin'],
  [['tomorrow 9:00'], '2027-01-07T08:00:00Z', 'Thu 2027-01-07 09:00'],
  [['friday'], '2027-01-07T23:00:00Z', 'Fri 2027-01-08'],
  [['wednesday'], '2027-01-12T23:00:00Z', 'Wed 2027-01-13'],
  [['July 4 at 5pm'], '2027-07-04T15:00:00Z', '2027-07-04 17:00'],
])('the typed date %j is stored in UTC and printed back', async (args, stored, printed) => {
  const t = wednesday();
  expect((await t.ok('add', 'date_reached', ...args, '--escalate', 'x')).stdout).toContain(printed);
  expect(t.registry[0].config.date).toBe(stored);
  expect(t.registry[0].expires_at).toBe(iso(Date.parse(stored) + 30 * DAY));
});

test("a bare date as an expiry is that day's end, and lead days are calendar days across a change of clocks", async () => {
  const t = wednesday();
  expect(t.entry(await t.add('file_exists', 'x', '--expires', 'friday')).expires_at).toBe(
    '2027-01-08T22:59:59Z',
  );
  await t.add('file_exists', 'x', '--expires', '366d');
  const id = await t.add('date_reached', '2027-03-30 09:00', '--lead-days', '5');
  t.travelTo('2027-03-25T07:58:00Z');
  expect(await t.answer(id)).toBe('not_yet');
  t.travelTo('2027-03-25T08:00:01Z');
  expect(await t.answer(id)).toBe('yes');
});

test.each([
  [
    ['file_exists', 'x', '--expires', '2y'],
    ['--expires "2y"', '366'],
  ],
  [
    ['file_exists', 'x', '--expires', '2026-01-01'],
    ['--expires', 'in the past'],
  ],
  [
    ['file_exists', 'x', '--expires', '30'],
    ['--expires', 'unit'],
  ],
  [
    ['file_exists', 'x', '--expires', '1M'],
    ['"1M"', 'unit'],
  ],
  [['file_exists', 'x', '--every', '0m'], ['--every']],
  [['file_exists', 'x', '--starts', '3d', '--expires', '1d'], ['its start']],
  [['file_exists', 'x', '--max-events', '1001'], ['--max-events 1001']],
  [['file_exists', 'x', '--notify', 'phone'], ['--notify "phone"']],
  [
    ['file_exists', 'x', '--timezone', 'Mars/Base'],
    ['--timezone', 'Mars/Base'],
  ],
  [['file_exists', 'x', '--lead-days', '3'], ['--lead-days is not a flag of file_exists']],
  [['file_exists', 'x', '--glob', '*.pdf'], ['path and glob']],
  [['file_exists', 'a', 'b'], ['Put quotes']],
  [['file_exists'], ['path is missing']],
  [['file_exist', 'x'], ['Did you mean "file_exists"']],
  [['date_reached', 'next fridy at 5pm'], ['next fridy']],
  [['date_reached', '03/04/2027'], ['ambiguous']],
  [['date_reached', 'tomorrow at 5'], ['morning or evening']],
  [['date_reached', 'tomorrow 9:00 CST'], ['abbreviation']],
  [['date_reached', '2027-02-30'], ['2027-02-30']],
  [['date_reached', '2027-03-28 02:30'], ['does not exist']],
  [
    ['date_reached', '2027-10-31 02:30'],
    ['twice', '+02:00'],
  ],
  [['date_reached', '2w', '--expires', '1w'], ['the date that it waits for']],
  [['date_reached', '2029-01-01'], ['366 days']],
  [['mail_search', 'subject:quote'], ['from:']],
  [['mail_search', 'from:a@b.example OR from:c@d.example'], ['"OR"']],
  [['mail_search', 'from:a@b.example is:unread'], ['is:unread']],
  [['shell', 'ls'], ['allowlist']],
  [['shell', 'ls | wc'], ['script']],
  [['job', 'j-abc'], ['add run']],
])('add %j is refused with the reason', async (args, phrases) => {
  await wednesday().refuses(['add', ...args, '--escalate', 'x'], ...phrases);
});

test('a next action is required, and an unknown flag or id is a usage error', async () => {
  const t = new TestHome();
  await t.refuses(['add', 'file_exists', 'x'], '--then');
  await t.refuses(['list', '--al'], '--all');
  for (const command of ['show', 'check', 'cancel', 'renew', 'history', 'wait', 'ack'])
    await t.refuses([command, 'w-none'], 'w-none');
  expect(t.exists('.watchers')).toBe(false);
});

test('add --from takes one entry or an array, all or nothing', async () => {
  const t = new TestHome();
  const good = { kind: 'file_exists', config: { path: 'x' }, escalate: 'Café.', mine: 1 };
  await t.refuses(
    [
      'add',
      '--from',
      t.write('in.json', JSON.stringify([good, { ...good, title: 'Bad', cadence_minutes: 'five' }])),
    ],
    'Entry 2 ("Bad")',
    'cadence_minutes is "five"',
  );
  await t.refuses(['add', '--from', t.write('in.json', '[\n  {"kind": 1},\n]')], 'in.json', 'line 3');
  const one = JSON.parse(
    (
      await t.ok('add', '--from', '-', '--json', {
        input: `\ufeff${JSON.stringify(good, null, '\t').replaceAll('\n', '\r\n')}`,
      })
    ).stdout,
  );
  expect(one).toMatchObject({ ...good, config: { path: t.path('x') } });
  await t.refuses(
    ['add', '--from', t.write('in.json', JSON.stringify([good, { ...good, id: one.id }]))],
    'in the registry already',
  );
  expect(
    await t.json(
      'add',
      '--from',
      t.write('in.json', JSON.stringify([good, t.handWritten('mine', 'file_exists', { path: '/x' })])),
    ),
  ).toHaveLength(2);
  expect(t.registry).toHaveLength(3);
});

test('list fits 80 columns, says what is wrong, and prints no terminal escapes @long', async () => {
  const t = new TestHome();
  t.registry = [
    t.handWritten('w-1', 'file_exists', { path: 'x' }, { title: `\u001b[31m${'見積もり'.repeat(30)}` }),
    t.handWritten('w-2', 'shell', { command: `/usr/bin/true ${'long '.repeat(30)}` }),
    t.handWritten('w-3', 'file_exists', { path: 'x' }, { status: 'cancelled' }),
  ];
  await t.run('sweep');
  const { stdout } = await t.ok('list');
  expect(stdout).toMatch(
    /^ID +WHAT +NEXT +EXPIRES\nw-1 +見積もり.*… +in 15m +in 30d\nw-2 .*\n {2}! could not check/,
  );
  for (const line of stdout.split('\n'))
    expect(line.replace(/[\u3040-\u9fff]/g, '..').length).toBeLessThanOrEqual(80);
  expect(stdout + (await t.ok('show', 'w-1')).stdout).not.toContain('\u001b');
  expect([(await t.json('list')).length, (await t.json('list', '--all')).length]).toEqual([2, 3]);
  expect([(await t.run('check', 'w-1')).code, (await t.run('check', 'w-2')).code]).toEqual([3, 1]);
});

test('the home is --home, else WATCHERS_HOME, else ~/.watchers; a registry in the current directory is pointed out', async () => {
  const t = new TestHome();
  const env = { WATCHERS_HOME: t.path('from-env'), XDG_STATE_HOME: t.path('xdg') };
  await t.ok('--home', 'from-flag', 'add', 'timer', '1h', { env });
  await t.ok('add', 'timer', '1h', { env });
  expect(
    ['from-flag', 'from-env', '.watchers'].map((home) => t.exists(`${home}/state/watchers.json`)),
  ).toEqual([true, true, false]);
  await t.refuses(['sweep', { cwd: t.path('from-env') }], '--home .', 'from another directory');
});

test.runIf(isRoot)("root is refused a user's home, so that no file there becomes root's", async () => {
  const t = new TestHome('# empty');
  fs.chownSync(t.home, NOBODY, NOBODY);
  await t.refuses(['add', 'timer', '1h'], 'not as root');
  expect(fs.readdirSync(t.home)).toEqual(['config.toml']);
});

test('help shows examples, and the flags of a kind', async () => {
  const t = new TestHome();
  expect((await t.ok('--help')).stdout).toContain('Examples:');
  expect((await t.ok('add', 'date_reached', '--help')).stdout).toMatch(
    /--lead-days <integer>[^]*watchers add date_reached/,
  );
});
