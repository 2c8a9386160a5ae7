import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, eventually, HOUR, iso, MINUTE, SECOND, summary, TestHome } from './support/home.js';
import { receiver, webServer } from './support/servers.js';

test('each local kind fires once, and never again @long', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  t.write('notes.txt', 'one');
  const ids = [
    await t.add('file_exists', 'landed.pdf'),
    await t.add('file_mtime', 'notes.txt'),
    await t.add('date_reached', '2h'),
    await t.add('shell', t.allowedScript('ready', 'test -e landed.pdf')),
  ];
  expect(await t.ok('sweep')).toMatchObject({ stdout: '', stderr: '' });
  t.write('landed.pdf');
  t.write('notes.txt', 'one two');
  for (let sweeps = 0; sweeps < 3; sweeps++) {
    t.travel(3 * HOUR);
    await t.ok('sweep');
  }
  expect(hook.told().toSorted()).toEqual(ids.map((id) => `triggered ${id}`).toSorted());
  expect(t.registry.map(({ status }) => status)).toEqual(Array(4).fill('triggered'));
});

test('a message has the documented shape, and its id is the idempotency key', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const file = t.write('here', 'abc');
  t.registry = [t.handWritten('w-1', 'file_exists', { path: file })];
  await t.ok('sweep');
  expect(hook.taken()).toEqual([
    {
      id: hook.requests[0].headers['idempotency-key'],
      type: 'triggered',
      at: expect.stringMatching(/^\d{4}-.*Z$/),
      possible_repeat: false,
      subject: 'Title of w-1',
      text: `Title of w-1: Act on w-1.\nSeen: ${file} exists\nNo longer watched. To go on: watchers renew w-1\nWhen it is done: watchers ack ${hook.taken()[0].id}`,
      watchers: [
        {
          id: 'w-1',
          title: 'Title of w-1',
          escalate: 'Act on w-1.',
          seen: `${file} exists`,
          outcome: null,
          data: { path: file, size: 3 },
          linked_loop: null,
          url: null,
          watching: false,
        },
      ],
    },
  ]);
});

test("an expired watcher's command is never run, and all expiries share one notice", async () => {
  const t = new TestHome();
  const command = t.allowedScript('spy', 'touch "$HOME/ran"');
  const past = { expires_at: iso(t.now - MINUTE) };
  t.registry = [
    t.handWritten('w-1', 'shell', { command }, { ...past, on_expiry: 'Chase them.' }),
    t.handWritten('w-2', 'nonsense', {}, past),
  ];
  const messages = await t.sweep();
  expect(summary(messages)).toEqual(['expired w-1 w-2']);
  expect(messages[0].text).toMatch(
    /not checked since .*: it may have happened\n {2}Chase them\.\n {2}To keep watching: watchers renew w-1\n/,
  );
  await t.refuses(['check', 'w-1'], 'expired');
  expect(await t.told()).toEqual([]);
  expect(t.exists('ran')).toBe(false);
});

test('whatever its cadence, a watcher gets a last look, and its notice then says "not seen"', async () => {
  const t = new TestHome();
  const [late, never] = [
    await t.add('file_exists', 'late', '--every', '7d', '--expires', '1d'),
    await t.add('file_exists', 'never', '--every', '7d', '--expires', '1d'),
  ];
  await t.ok('sweep');
  t.write('late');
  t.travel(DAY - 30 * MINUTE);
  expect(await t.json('sweep')).toMatchObject({ checked: 0 });
  t.travel(16 * MINUTE);
  expect(await t.json('sweep')).toMatchObject({ triggered: [late], expired: [] });
  t.travel(15 * MINUTE);
  expect(await t.json('sweep')).toMatchObject({
    expired: [never],
    messages: [{ text: expect.stringContaining('not seen as of') }],
  });
});

test('a date fires in the first sweep after its moment; one that came while no sweep ran is in the expiry notice', async () => {
  const t = new TestHome();
  const soon = await t.add('date_reached', '1h', '--every', '7d');
  const missed = await t.add('date_reached', '2d', '--expires', '3d', '--escalate', 'Pay the tax.');
  await t.ok('sweep');
  t.travel(HOUR + 2 * SECOND);
  expect((await t.json('sweep')).triggered).toEqual([soon]);
  t.travel(5 * DAY);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`expired ${missed}`]);
  expect(messages[0].text).toMatch(/while no sweep ran\n {2}Pay the tax\./);
});

test('a 15-minute watcher under a jittery 15-minute cron is checked on every sweep, an hourly one on every fourth', async () => {
  const t = new TestHome();
  t.registry = [
    t.handWritten('w-1', 'file_exists', { path: 'x' }),
    t.handWritten('w-2', 'file_exists', { path: 'x' }, { cadence_minutes: 60 }),
  ];
  const start = t.now;
  const checked = [];
  for (const [index, late] of [50, 0, 30, 1, 0, 59, 2, 0, 5].entries()) {
    t.travelTo(iso(start + index * 15 * MINUTE + late * SECOND));
    checked.push((await t.json('sweep')).checked);
  }
  expect(checked).toEqual([2, 1, 1, 1, 2, 1, 1, 1, 2]);
});

test('a watcher that was never checked is due, even if the clock is put back by less than its cadence', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', t.write('here'), '--every', '1d', '--no-check');
  t.travel(-HOUR);
  expect(summary((await t.json('sweep')).messages)).toEqual([`triggered ${id}`]);
});

test('after the clock is put back, a check that was scheduled for tomorrow is due now; a date set by hand is kept', async () => {
  const t = new TestHome();
  const path = t.write('here');
  t.registry = [
    t.handWritten(
      'w-1',
      'file_exists',
      { path },
      { last_checked_at: iso(t.now + DAY), next_check_at: iso(t.now + DAY + 15 * MINUTE) },
    ),
    t.handWritten('w-2', 'file_exists', { path }, { next_check_at: iso(t.now + DAY) }),
  ];
  expect(summary((await t.json('sweep')).messages)).toEqual(['triggered w-1']);
});

test('an idle sweep is silent and leaves the registry alone; a dry run changes nothing at all', async () => {
  const t = new TestHome();
  const id = await t.add('file_exists', 'x');
  await t.ok('sweep');
  const { ino, mtimeMs } = fs.statSync(t.registryFile);
  expect(await t.ok('sweep')).toMatchObject({ stdout: '', stderr: '' });
  expect(fs.statSync(t.registryFile)).toMatchObject({ ino, mtimeMs });
  t.write('x');
  const before = t.stateText();
  expect(await t.json('sweep', '--force', '--dry-run')).toMatchObject({ dry_run: true, triggered: [id] });
  expect(await t.run('check', id)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Yes/) });
  expect(t.stateText()).toBe(before);
  expect((await t.ok('sweep', '--force')).stdout).toBe(
    `x exists: Do the next thing.\nSeen: ${t.path('x')} exists\nNo longer watched. To go on: watchers renew ${t.registry[0].id}\nWhen it is done: watchers ack ${(await t.json('inbox'))[0].id}\n`,
  );
});

test.each(['Asia/Tokyo', 'America/Los_Angeles'])(
  'a time with no offset is UTC under TZ=%s, however it is spelled',
  async (TZ) => {
    const t = new TestHome();
    t.travelTo('2027-01-14T09:59:00Z');
    const spellings = [
      '2027-01-14T10:00:00',
      '2027-01-14 10:00:00.123456',
      '2027-01-14 10:00',
      '2027-01-14T11:00:00+01:00',
      '14 Jan 2027 10:00',
      'Thu, 14 Jan 2027 10:00:00 GMT',
      '14/01/2027 10:00',
    ];
    t.registry = spellings.map((date, index) =>
      t.handWritten(
        `w-${index}`,
        'date_reached',
        { date },
        { created_at: '2027-01-01', expires_at: '2027-02-01' },
      ),
    );
    expect(await t.told({ env: { TZ } })).toEqual([]);
    t.travel(2 * MINUTE);
    expect(await t.told({ env: { TZ } })).toEqual(spellings.map((_, index) => `triggered w-${index}`));
  },
);

test('fields that we do not know are kept value for value, even numbers that a double would round', async () => {
  const t = new TestHome();
  const entry = t.handWritten(
    'w-1',
    'file_exists',
    { path: '~/here' },
    { owner: { tags: ['é', null] }, ticket: 0, linked_loop: null, last_error: null },
  );
  t.write('here');
  t.write(t.registryFile, JSON.stringify([entry]).replace('"ticket":0', '"ticket":12345678901234567891'));
  expect(await t.told()).toEqual(['triggered w-1']);
  expect(t.read(t.registryFile)).toContain('"ticket": 12345678901234567891');
  expect(t.entry('w-1').owner).toEqual(entry.owner);
  expect((await t.ok('show', 'w-1', '--json')).stdout).not.toContain('_state');
});

test('invalid entries are kept as they are, named once with their causes, and stop no other', async () => {
  const t = new TestHome();
  const path = t.write('here');
  const bad = [
    [t.handWritten('w-time', 'file_exists', { path }, { expires_at: '2027-02-30' }), 'not on the calendar'],
    [t.handWritten('w-kind', 'file_exist', { path }), 'Did you mean "file_exists"'],
    [t.handWritten('w-key', 'file_exists', { pth: path }), 'Did you mean "path"'],
    [t.handWritten('w-status', 'file_exists', { path }, { status: 'actve' }), 'Did you mean "active"'],
    [t.handWritten('w-forever', 'file_exists', { path }, { expires_at: undefined }), 'expires_at is missing'],
    [t.handWritten('w-far', 'file_exists', { path }, { expires_at: iso(t.now + 400 * DAY) }), '366-day cap'],
    [t.handWritten('w-either', 'date_reached', { date: '03/04/2027' }), 'ambiguous'],
    [t.handWritten('w-good', 'file_exists', { path }, { title: 'A second one' }), 'earlier entry'],
    [null, 'is missing'],
  ];
  t.registry = [t.handWritten('w-good', 'file_exists', { path }), ...bad.map(([entry]) => entry)];
  const before = t.registry.slice(1);
  const { messages, exit_code } = await t.json('sweep');
  expect(summary(messages)).toEqual([
    'triggered w-good',
    `could_not_check ${bad.map(([entry]) => entry?.id ?? '#10').join(' ')}`,
  ]);
  for (const [index, [, cause]] of bad.entries()) expect(messages[1].watchers[index].seen).toContain(cause);
  expect(exit_code).toBe(1);
  expect(t.registry.slice(1)).toEqual(before);
  expect(await t.told()).toEqual([]);

  await t.ok('cancel', 'w-time');
  await t.ok('edit', 'w-key', '--unset', 'pth', '--path', path);
  await t.ok('edit', 'w-forever', '--expires', '1d');
  expect(await t.told()).toEqual(['triggered w-key', 'triggered w-forever']);
  expect(t.entry('w-time').status).toBe('cancelled');
});

test('a failing check is reported once, again when its cause changes or a day has passed, and not for flapping', async () => {
  const t = new TestHome();
  const command = t.allowedScript('probe', 'exit "$(cat "$HOME/code")"');
  t.registry = [t.handWritten('w-1', 'shell', { command })];
  const sweepWith = (code) => {
    t.write('code', code);
    return t.told();
  };
  expect(await sweepWith('7')).toEqual(['could_not_check w-1']);
  expect(t.entry('w-1')).toMatchObject({ status: 'active', last_error: 'probe exited 7' });
  expect(await sweepWith('1')).toEqual([]);
  expect(t.entry('w-1')).not.toHaveProperty('last_error');
  expect(await sweepWith('7')).toEqual([]);
  fs.chmodSync(command, 0o644);
  expect(await t.told()).toEqual(['could_not_check w-1']);
  t.travel(23 * HOUR);
  expect(await t.told()).toEqual([]);
  t.travel(HOUR + MINUTE);
  expect(await t.told()).toEqual(['could_not_check w-1']);
});

test('errors_after counts failures in a row, and not the first look', async () => {
  const t = new TestHome('[sweep]\nerrors_after = 3');
  const id = await t.add('shell', t.allowedScript('probe', 'exit 9'));
  expect([await t.told(), await t.told(), await t.told()]).toEqual([[], [], [`could_not_check ${id}`]]);
});

test('a long notice is cut with a count of the rest, while its list of watchers stays whole', async () => {
  const t = new TestHome();
  t.registry = Array.from({ length: 120 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: 'x' }, { expires_at: iso(t.now - 1000) }),
  );
  const [notice, ...others] = await t.sweep();
  expect(others).toEqual([]);
  expect(notice.watchers).toHaveLength(120);
  expect(notice.text).toContain('and 70 more');
});

test('what the deadline left unchecked stays due and goes first next time', async () => {
  const t = new TestHome('[sweep]\ndeadline = "2s"');
  const [hang, quick] = [t.allowedScript('hang', 'sleep 600'), t.allowedScript('quick', 'exit 0')];
  const hanging = Array.from({ length: 16 }, (_, index) =>
    t.handWritten(`w-${index}`, 'shell', { command: hang }),
  );
  t.registry = [...hanging, t.handWritten('w-last', 'shell', { command: quick })];
  expect(await t.json('sweep')).toMatchObject({ unreached: 1, triggered: [], exit_code: 1 });
  expect(await t.json('sweep', '--force')).toMatchObject({ triggered: ['w-last'] });
});

test('a watcher that is added and fires while a sweep is sending is not taken for a loss', async () => {
  let release;
  const hook = await webServer(() => (release ? {} : new Promise((resolve) => (release = resolve))));
  const t = new TestHome(`[channels.hook]\ntype = "webhook"\nurl = "${hook.url}"`);
  await t.add('file_exists', '/');
  const sweeping = t.sweep();
  await eventually(() => expect(release).toBeDefined());
  await t.ok('add', 'file_exists', '/', '--wait');
  release({});
  await sweeping;
  expect(await t.told()).toEqual([]);
});

test('a daily check that failed is tried again by the next sweep, and then less often @long', async () => {
  const site = await webServer(() => ({ body: 'No' }));
  const t = new TestHome();
  await t.add('http', site.url, '--text', 'Yes', '--every', '1d');
  site.reply = () => ({ status: 403 });
  const checked = [];
  for (let sweep = 0; sweep < 4; sweep++) {
    checked.push((await t.json('sweep')).checked);
    t.travel(15 * MINUTE);
  }
  expect(checked).toEqual([1, 1, 0, 1]);
});
