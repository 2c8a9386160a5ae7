import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR, TestHome } from '../support/home.js';
import { connect } from '../support/mcp.js';
import { pdf } from '../support/pages.js';
import { seenLines, watched } from './site.js';

const council = ({ tip = 'walk', stamp = '4 Jan, 10:15', day = 'Monday', menu = 'Parks', age = 2 } = {}) =>
  `<nav>Home ${menu}</nav><main><h1>Bins</h1><p>Did you know? You can ${tip}.</p><p>Green bins go out on ${day}.</p>` +
  `<p>Posted ${age} hours ago</p><p>Page made on ${stamp}</p></main>`;

test('a council page: minor changes are kept, noise is learnt, and the real change is told @long', async () => {
  const { t, id, after } = await watched(council(), '--changed', '--ignore', 'Did you know');
  expect(await after(council({ tip: 'cycle', menu: 'Pools', age: 3 }))).toEqual([]);
  expect((await t.json('show', id)).minor_changes).toBe(1);
  expect((await t.ok('diff', id)).stdout).toMatch(/^A minor change[^]*~ Home \[-Parks-\]\{\+Pools\+\}/);

  const [noise, ...others] = await after(council({ stamp: '4 Jan, 11:30' }));
  expect([noise.type, noise.watchers[0].watching, others]).toEqual(['triggered', false, []]);
  expect(noise.text).toContain(`If it is noise: watchers ignore ${noise.id}`);
  expect((await t.json('ignore', noise.id)).learnt).toEqual(['Page made on {date}']);
  expect(await after(council({ stamp: '5 Jan, 08:00' }))).toEqual([]);
  expect([await t.json('inbox'), await after(council({ stamp: '9 Jan, 09:00' }))]).toEqual([[], []]);

  const real = await after(council({ stamp: '10 Jan, 09:00', day: 'Friday' }));
  expect(seenLines(real)).toEqual(['- Green bins go out on Monday.', '+ Green bins go out on Friday.']);
  const { stdout } = await t.ok('diff', real[0].id);
  expect(stdout).toMatch(/on \[-Monday-\]\{\+Friday\+\}\.\nMinor:\n[^]*Page made/);
  expect((await t.json('diff', id, '--all')).map(({ minor }) => minor)).toEqual([
    true,
    false,
    true,
    true,
    false,
  ]);
});

test('the digest and the expiry notice count minor changes @long', async () => {
  const { t, after } = await watched(council(), '--changed', '--expires', '3d');
  expect([await after(council({ age: 3 })), await after(council({ age: 4 }))]).toEqual([[], []]);
  await t.add('file_exists', t.path('here.later'));
  t.write('here.later', 'x');
  expect(await t.sweep()).toHaveLength(1);
  t.config('[digest]\nat = "00:00"');
  expect((await t.sweep()).map(({ text }) => /Minor changes.*\n- 2: /.test(text))).toEqual([true]);
  t.config('');
  t.travel(4 * DAY);
  expect((await t.sweep()).map(({ text }) => text.includes('It had 2 minor changes'))).toEqual([true]);
});

test('ignore gives an event back once, and never leaves nothing to watch @long', async () => {
  const page = (number) => `<p id="n">Seats: ${number}</p><p>Hall</p>`;
  const whole = await watched(page(1), '--changed', '--max-events', '2');
  await whole.t.refuses(['ignore', whole.id], 'no change to ignore');
  await whole.after(`${page(1)}<p>Real news</p>`);
  await whole.after(`${page(2)}<p>Real news</p>`);
  const agent = await connect(whole.t);
  expect((await agent.call('diff', { id: whole.id })).changes[0].lines).toMatchObject([
    { after: 'Seats: 2' },
  ]);
  expect((await agent.call('ignore', { id: whole.id })).learnt).toEqual(['Seats: #']);
  expect((await whole.t.json('ignore', whole.id)).learnt).toEqual([]);
  expect((await whole.after(page(3))).map(({ watchers }) => watchers[0].watching)).toEqual([false]);

  const part = await watched(page(1), '--changed', '--selector', '#n');
  await part.after(page(2));
  await part.t.refuses(['ignore', part.id], 'nothing would be left');
});

test('an edit of what counts tells a pending change, and then takes a new baseline @long', async () => {
  const page = (advert, text) => `<div class="ad">${advert}</div><p>${text}</p>`;
  const { t, id, serve, after } = await watched(page('a', 'Old'), '--changed', '--max-events', '9');
  serve(page('a', 'New'));
  await t.ok('edit', id, '--without', '.ad');
  expect(seenLines(await t.sweep())).toEqual(['  a', '- Old', '+ New']);
  expect(await after(page('b', 'New'))).toEqual([]);
  await t.ok('edit', id, '--unset', 'without');
  expect([await t.sweep(), (await after(page('c', 'New'))).length]).toEqual([[], 1]);

  await t.refuses(['edit', id, '--without', 'p', '--without', 'div'], 'leaves no text');
  await t.refuses(['edit', id, '--ignore', 'c', '--ignore', 'new'], 'leaves no text');
  await t.refuses(['edit', id, '--line', 'Availability'], 'no line');
  await t.refuses(['edit', id, '--without', 'p >>> ['], 'not a CSS selector');
  await t.refuses(
    ['add', 'http', 'http://127.0.0.1:9', '--text', 'a', '--any-order', '--then', 'x'],
    'needs changed',
  );
});

const PROSE = Array.from(
  { length: 30 },
  (_, day) => `<p>Office ${day} has no appointments in week ${day + 1}.</p>`,
);
const appointments = (more = '') => `<title>Appointments</title>${PROSE.join('')}${more}`;
const captcha = (ray) => `<title>One moment</title><p>Prove that you are human. Ray ${ray}</p>`;

test.each([['--changed'], ['--text', 'no appointments', '--absent']])(
  'with %s, a captcha for an hour is one maybe, and for two days a problem @long',
  async (...flags) => {
    const { t, typesAfter } = await watched(appointments(), ...flags);
    expect([await typesAfter(captcha(1)), await typesAfter(captcha(2))]).toEqual([['maybe'], []]);
    t.travel(HOUR);
    expect(await typesAfter(appointments())).toEqual([]);

    const told = [];
    for (let round = 0; round < 4; round++, t.travel(12 * HOUR)) told.push(...(await typesAfter(captcha(3))));
    expect(told).toEqual(['maybe', 'could_not_check']);
    expect(await typesAfter(appointments())).toEqual([]);
    expect(await typesAfter(appointments().replaceAll('no appointments', 'a slot'))).toEqual(['triggered']);
  },
);

test('a confirmed page in its place becomes the baseline @long', async () => {
  const { t, id, after, typesAfter } = await watched(appointments(), '--changed', '--max-events', '5');
  const moved = (place) => `<title>Moved</title><p>We have moved to ${place}.</p>`;
  const [maybe] = await after(moved('Bonn'));
  expect((await t.ok('diff', maybe.id)).stdout).toContain('We have moved to Bonn.');
  await t.ok('confirm', id);
  expect(await typesAfter(moved('Bonn'))).toEqual([]);
  expect(seenLines(await after(moved('Ulm')))).toEqual([
    '- We have moved to Bonn.',
    '+ We have moved to Ulm.',
  ]);
});

test('a job list that reorders, and whose jobs come and go, tells each new job once @long', async () => {
  const jobs = (...titles) => `<ul>${titles.map((title) => `<li>${title}`).join('')}</ul>`;
  const { after } = await watched(jobs('Cook', 'Nurse'), '--changed', '--only-new', '--max-events', '9');
  for (const list of [jobs('Nurse', 'Cook'), jobs('Nurse'), jobs('Cook', 'Nurse')])
    expect(await after(list)).toEqual([]);
  expect(seenLines(await after(jobs('Pilot', 'Nurse', 'Cook')))).toEqual(['+ Pilot']);
});

test('line watches the lines that hold its words, and is a problem when none does @long', async () => {
  const page = (state, other) => `<p>${other}</p><p>${state}</p>`;
  const { t, id, serve, after } = await watched(
    page('Availability: none', 1),
    '--changed',
    '--line',
    'availability',
  );
  expect(await after(page('Availability: none', 2))).toEqual([]);
  serve(page('Gone', 2));
  expect(await t.answer(id)).toBe('could_not_check');
  expect(seenLines(await after(page('Availability: 3', 3)))).toEqual([
    '- Availability: none',
    '+ Availability: 3',
  ]);
});

test('a PDF that is made again is the same, and one that cannot be read is a problem @long', async () => {
  const timetable = (time, options) => pdf([['Line 7'], [`Last bus at ${time}`]], options);
  const { t, id, site, serve, after } = await watched(timetable('22:10'), '--changed');
  expect(await after(timetable('22:10', { madeAt: '20270301080000' }))).toEqual([]);
  const key = (byte) => `<${byte.repeat(32)}>`;
  const trailer = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key('11')} /U ${key('22')} >>`;
  for (const [file, words] of [
    [timetable('22:10', { trailer }), 'is encrypted'],
    [{ ...timetable('22:10'), body: timetable('22:10').body.slice(0, 600) }, 'is cut off'],
    [pdf(Array.from({ length: 201 }, () => ['x'])), 'the limit is 200'],
  ]) {
    serve(file);
    expect(await t.json('check', id)).toMatchObject({
      answer: 'could_not_check',
      seen: expect.stringContaining(words),
    });
  }
  expect(seenLines(await after(timetable('21:40')))).toEqual([
    '  Line 7',
    '- Last bus at 22:10',
    '+ Last bus at 21:40',
  ]);

  const words = await t.add('http', site.url, '--text', 'last bus at 21:40');
  expect(await t.answer(words)).toBe('yes');
  serve(pdf([[]]));
  const scan = await t.add('http', site.url, '--changed');
  expect(await t.answer(words)).toBe('could_not_check');
  serve(pdf([[]], { madeAt: '20270301080000' }));
  expect(await t.answer(scan)).toBe('yes');
});

test('DNS answers in another order are no change', async () => {
  const t = new TestHome();
  t.write('answers', '192.0.2.1\n192.0.2.2\n;; took 3 ms\n');
  const dig = t.allowedScript('dig', `cat ${t.path('answers')}`);
  await t.add('shell', dig, '--changed', '--any-order', '--ignore', 'took # ms');
  t.write('answers', '192.0.2.2\n192.0.2.1\n;; took 9 ms\n');
  expect(await t.sweep()).toEqual([]);
  t.write('answers', '192.0.2.9\n192.0.2.2\n;; took 4 ms\n');
  expect(seenLines(await t.sweep()).toSorted()).toEqual(['  192.0.2.2', '+ 192.0.2.9', '- 192.0.2.1']);
});

test('texts that nothing needs do not pile up', async () => {
  const { t, after } = await watched(council(), '--changed');
  for (let index = 0; index < 300; index++) t.write(`.watchers/state/texts/old${index}`, 'x');
  await after(council({ age: 3 }));
  expect(fs.readdirSync(t.path('.watchers/state/texts')).length).toBeLessThan(210);
  expect(seenLines(await after(council({ day: 'Friday' })))).toHaveLength(2);
});

test.each([['--line', 'High St'], ['--match', 'High St'], ['--only-new'], ['--any-order']])(
  "with %s, a table's row is one line @long",
  async (...flags) => {
    const table = (high, low) => `<table><tr><td>High St<td><p>${high}</p><tr><td>Low St<td>${low}</table>`;
    const { after } = await watched(table('Pending', 'Granted'), '--changed', ...flags);
    expect(seenLines(await after(table('Granted', 'Pending')))).toContain('+ High St | Granted');
  },
);

test("a maintenance notice under the page's own title, or in a PDF's place, is a maybe @long", async () => {
  for (const first of [appointments(), pdf([['Last bus at 22:10']])]) {
    const { typesAfter } = await watched(first, '--changed');
    expect(await typesAfter('<title>Appointments</title><p>Down for maintenance.</p>')).toEqual(['maybe']);
    expect(await typesAfter(first)).toEqual([]);
  }
});

test.each([
  [['--changed'], '<title>Maintenance</title><p>Maintenance</p>'],
  [['--text', 'sold out', '--absent'], '<title>Oops</title><p>Back in a moment.</p>'],
  [['--changed'], { headers: { 'content-type': 'text/plain' }, body: 'Maintenance' }],
])(
  'with %j, a short page that gives way to %j is a maybe, and its own change fires',
  async (flags, notice) => {
    const tickets = (state) => `<title>Tickets</title><p>${state}</p>`;
    const { typesAfter } = await watched(tickets('Sold out'), ...flags);
    expect([await typesAfter(notice), await typesAfter(tickets('On sale'))]).toEqual([
      ['maybe'],
      ['triggered'],
    ]);
  },
);

test('a command that complains has no output to compare', async () => {
  const t = new TestHome();
  const id = await t.add('shell', t.allowedScript('show', `cat ${t.write('list', 'a')}`), '--changed');
  fs.rmSync(t.path('list'));
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
});
