import { expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE, TestHome } from './support/home.js';
import { receiver, webServer } from './support/servers.js';

async function setUp(forChannel = '', more = '') {
  const hook = await receiver('phone', forChannel);
  const t = new TestHome(`timezone = "Europe/Berlin"\n${hook.config}${more}`);
  /** Lets time pass, and returns the types of what the next sweep sends. */
  const later = async (time) => {
    t.travel(time);
    return (await t.json('sweep')).messages.map(({ type }) => type).join(' ');
  };
  return { hook, t, later };
}

test('a nag repeats until ack, once after a long sleep; without it there is one message @long', async () => {
  const { hook, t, later } = await setUp();
  const id = await t.add('file_exists', t.write('here'), '--nag', '2h');
  await t.add('file_exists', t.path('here'));
  expect([
    await later(0),
    await later(HOUR),
    await later(HOUR),
    await later(3 * DAY),
    await later(HOUR),
  ]).toEqual(['triggered triggered', '', 'reminder', 'reminder', '']);
  const [first, , , second] = hook.taken();
  expect(second).toMatchObject({
    subject: 'Reminder: here exists',
    watchers: [{ id }],
    reminder: { event: first.id, number: 2 },
  });
  expect(second.text).toContain(`That was 3d 2h ago.\nTo stop the reminders: watchers ack ${first.id}`);
  expect((await t.json('inbox')).map(({ type }) => type)).toEqual(['triggered', 'triggered']);
  expect(await t.json('ack', second.id)).toEqual({ acknowledged: [first.id] });
  expect(await later(DAY)).toBe('');
});

test('a nag ends by itself after ten, and a kill during one makes only a marked copy of it @long', async () => {
  const { hook, t, later } = await setUp();
  await t.add('file_exists', 'never', '--nag', '1h', '--expires', '1h');
  expect(await later(2 * HOUR)).toBe('expired');
  t.travel(HOUR);
  const sweep = t.start(['sweep']);
  hook.reply = () => void sweep.child.kill('SIGKILL');
  await sweep.done;
  hook.answers(200);
  for (let hours = 0; hours < 12; hours++) await later(HOUR);
  const reminders = hook.arrived().slice(1);
  expect(reminders.map(({ reminder }) => reminder.number)).toEqual([1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect(reminders[1]).toMatchObject({ id: reminders[0].id, possible_repeat: true });
  expect(reminders.map(({ text }) => text.includes('This is the last reminder.')).indexOf(true)).toBe(10);
});

test('a snooze ends in one reminder, and any nagging then goes on @long', async () => {
  const { t, later } = await setUp();
  await t.add('file_exists', t.write('here'), '--nag', '1h', '--title', 'Nagging');
  await t.add('file_exists', t.path('here'), '--key', 'plain');
  await later(0);
  expect((await t.json('snooze', 'nagging', 'PLAIN')).snoozed).toHaveLength(2);
  expect((await t.json('today')).upcoming.map(({ type }) => type)).toEqual(['snoozed', 'snoozed']);
  expect([await later(23 * HOUR), await later(HOUR + MINUTE), await later(HOUR)]).toEqual([
    '',
    'reminder reminder',
    'reminder',
  ]);
  await t.refuses(['snooze', 'plain', '--until', 'yesterday'], 'in the past');
  expect((await t.json('ack', '--all')).acknowledged).toHaveLength(2);
  await t.refuses(['snooze', 'plain'], 'acknowledged');
  expect(await later(DAY)).toBe('');
});

test('a pause holds all but what is urgent, while checks and the heartbeat go on @long', async () => {
  const service = await webServer();
  const { hook, t, later } = await setUp(
    'quiet_hours = "22:00-07:00"',
    `[sweep]\nheartbeat_url = "${service.url}/ping/abcdefgh"`,
  );
  t.travelTo('2027-01-04T23:00:00+01:00');
  await t.refuses(['pause', '--until', '91d'], '90-day');
  await t.ok('pause', '--until', '2027-01-10 12:00');
  const usual = await t.add('file_exists', t.write('here'));
  const urgent = await t.add('file_exists', t.path('here'), '--urgent');
  t.editByHand(usual, { urgent: 'somewhat' });
  expect([await later(0), await later(2.5 * DAY)]).toEqual(['triggered', '']);
  expect(hook.taken()).toMatchObject([{ urgent: true, watchers: [{ id: urgent }] }]);
  expect((await t.ok('status')).stdout).toContain('1 message to phone: paused, until Sun 2027-01-10 12:00');
  expect(service.requests.map(({ url }) => url)).toEqual(['/ping/abcdefgh', '/ping/abcdefgh']);
  await t.ok('resume');
  expect([await later(MINUTE), t.entry(usual).urgent]).toEqual(['triggered', 'somewhat']);
});

test('the digest goes once on each of its days that has news, across a change of the clocks and a sleep @long', async () => {
  const { hook, t } = await setUp('', '[digest]\nat = "02:30"\ndays = ["Sunday", "mon", "wed", "sat"]');
  const at = async (time) => {
    t.travelTo(time);
    return (await t.json('sweep')).messages.filter(({ type }) => type === 'digest').length;
  };
  expect(await at('2027-03-27T03:00+01:00')).toBe(0);
  await t.add('file_exists', t.write('here'), '--title', 'Contract');
  const times = ['27T09:00+01:00', '28T01:45+01:00', '28T03:00+02:00', '28T03:15+02:00', '29T09:00+02:00'];
  const sent = [];
  for (const time of times) sent.push(await at(`2027-03-${time}`));
  await t.add('file_exists', t.write('there'), '--title', 'Invoice');
  for (const time of ['30T09:00', '31T22:00', '31T23:55']) sent.push(await at(`2027-03-${time}+02:00`));
  expect(sent).toEqual([0, 0, 1, 0, 0, 0, 1, 0]);
  expect(hook.taken().at(-1)).toMatchObject({
    subject: 'Today: 2 things need you',
    text: expect.stringContaining('- Contract (e-'),
  });
});

test('today lists what needs you, and then the next seven days', async () => {
  const { t, later } = await setUp();
  const date = (id, days) => t.handWritten(id, 'date_reached', { date: iso(t.now + days * DAY) });
  t.registry = [
    t.handWritten('true', 'file_exists', { path: t.write('here') }, { max_events: 5 }),
    t.handWritten('broken', 'shell', { command: 'true' }),
    t.handWritten('ending', 'file_exists', { path: 'x' }, { expires_at: iso(t.now + 3 * DAY) }),
    date('soon', 2),
    date('far', 9),
  ];
  await t.ok('ledger', 'add', 'Invoice', '--due', iso(t.now - 83 * DAY));
  await later(0);
  const { needs_you, upcoming } = await t.json('today');
  expect([needs_you, upcoming].map((items) => items.map(({ type, title }) => `${type} ${title}`))).toEqual([
    ['event Title of true', 'overdue Invoice', 'failing Title of broken'],
    ['fires Title of soon', 'expires Title of ending'],
  ]);
  expect((await t.ok('today')).stdout).toMatch(/Overdue: Invoice \(l-\w+, due 83d ago\)/);
});

test("a message has the link without any secret, and an untitled reminder's subject is its next action", async () => {
  const site = await webServer();
  const t = new TestHome();
  const paths = ['/search?keyword=kettle#top', '/search?token=abcdef123', '/hook/a1b2c3d4e5f6a7b8c9d0e1f2'];
  t.registry = paths.map((path, index) => t.handWritten(`w-${index}`, 'http', { url: site.url + path }));
  await t.ok('add', 'date_reached', iso(t.now - MINUTE), '--then', 'Pay the rent.');
  const messages = await t.sweep();
  expect(messages.map(({ watchers }) => watchers[0].url)).toEqual([
    null,
    site.url + paths[0],
    `${site.url}/search`,
    null,
  ]);
  expect(messages[0].subject).toBe('Pay the rent.');
  expect(messages[1].text).toContain(
    `\nLink: ${site.url}${paths[0]}\nNo longer watched. To go on: watchers renew w-0\nWhen it is done: watchers ack ${messages[1].id}`,
  );
});
