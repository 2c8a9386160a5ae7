import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR, iso, MINUTE, summary, TestHome } from './support/home.js';
import { closedPort, receiver } from './support/servers.js';

async function twoChannels(moreForShaky = '', sweep = '') {
  const [good, shaky] = [await receiver('good'), await receiver('shaky', moreForShaky)];
  return { good, shaky, t: new TestHome(`[sweep]\n${sweep}\n${good.config}${shaky.config}`) };
}

test.each([
  ['refusing', () => ({ status: 403 }), false],
  [
    'redirecting',
    ({ method }) => ({ status: method === 'GET' ? 200 : 301, headers: { location: '/new' } }),
    false,
  ],
  ['hanging', () => undefined, true],
  ['dropping the connection', (_request, response) => void response.destroy(), true],
  ['answering 500', () => ({ status: 500 }), true],
])(
  'with one channel %s the other is served once, and it gets its message later though the file is gone @long',
  async (_name, reply, inDoubt) => {
    const { good, shaky, t } = await twoChannels('timeout = "2s"');
    const id = await t.add('file_exists', t.write('here'));
    shaky.reply = reply;
    expect((await t.run('sweep')).code).toBe(1);
    expect((await t.json('list')).map((entry) => entry.id)).toEqual([id]);
    fs.rmSync(t.path('here'));
    shaky.answers(200);
    await t.ok('sweep');
    await t.ok('sweep');
    expect(good.told()).toEqual([`triggered ${id}`]);
    expect(shaky.taken()).toMatchObject([{ id: good.taken()[0].id, possible_repeat: inDoubt }]);
    expect(shaky.taken()[0].text.includes('may be a repeat')).toBe(inDoubt);
    expect(await t.json('list')).toEqual([]);
  },
);

test('Retry-After is obeyed, for all that is owed to that channel', async () => {
  const { shaky, t } = await twoChannels();
  t.registry = ['w-1', 'w-2'].map((id) => t.handWritten(id, 'file_exists', { path: t.write('here') }));
  shaky.answers(429, { 'retry-after': '1800' });
  await t.sweep();
  shaky.answers(200);
  t.travel(29 * MINUTE);
  await t.sweep();
  expect(shaky.requests).toHaveLength(1);
  t.travel(2 * MINUTE);
  await t.sweep();
  expect(shaky.told()).toEqual(['triggered w-1', 'triggered w-2']);
});

test('a receiver that takes messages but answers badly gets them at growing intervals, and is reported through the other @long', async () => {
  const { good, shaky, t } = await twoChannels();
  const id = await t.add('file_exists', t.write('here'));
  shaky.answers(500);
  const sentAt = [];
  for (let quarter = 0; quarter <= 16; quarter++) {
    const before = shaky.requests.length;
    await t.run('sweep');
    if (shaky.requests.length > before) sentAt.push(quarter);
    t.travel(15 * MINUTE);
  }
  expect(sentAt).toEqual([0, 1, 3, 7, 15]);
  expect(good.told()).toEqual([`triggered ${id}`, 'could_not_check']);
  expect(good.taken()[1].text).toContain('The channel shaky is failing');
});

test('a message that always gets 400 stays owed and is reported, later ones still go, and ack gives up on it @long', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  hook.reply = ({ body }) => ({ status: body.includes('Poison') ? 400 : 200 });
  await t.add('file_exists', t.write('a'), '--title', 'Poison');
  await t.sweep();
  const later = await t.add('file_exists', t.write('b'));
  await t.sweep();
  expect(hook.told()).toEqual([`triggered ${later}`, 'could_not_check']);
  const [stuck, sent] = await t.json('inbox');
  expect([stuck.owed_to, sent.owed_to]).toEqual([['hook'], []]);
  expect(hook.taken()[1].text).toContain(`watchers ack ${stuck.id}`);
  expect((await t.run('status')).code).toBe(1);

  await t.ok('ack', stuck.id);
  await t.ok('ack', stuck.id);
  await t.ok('sweep');
  await t.ok('status');
  expect((await t.json('inbox')).map(({ id }) => id)).toEqual([sent.id]);
  t.travel(31 * DAY);
  expect(await t.json('inbox')).toEqual([]);
});

test('expiries that piled up while a channel was down go as one notice, and a stale error notice is not sent at all', async () => {
  const hook = await receiver();
  const t = new TestHome(hook.config);
  const expiring = (id, hours) =>
    t.handWritten(id, 'file_exists', { path: 'x' }, { expires_at: iso(t.now + hours * HOUR) });
  t.registry = [
    expiring('w-1', 1),
    expiring('w-2', 2),
    t.handWritten('w-3', 'file_mtime', { path: '~/late', unchanged_for: '9d' }),
  ];
  hook.answers(404);
  for (let sweeps = 0; sweeps < 2; sweeps++) {
    t.travel(HOUR + MINUTE);
    await t.sweep();
  }
  t.write('late');
  hook.answers(200);
  expect(await t.told()).toEqual(['expired w-1 w-2']);
  await t.ok('status');
});

test('what is owed to a channel that left the config goes to the default ones that have not had it @long', async () => {
  const { good, shaky, t } = await twoChannels();
  const [both, onlyShaky] = [
    await t.add('file_exists', t.write('a')),
    await t.add('file_exists', t.write('b'), '--notify', 'shaky'),
  ];
  shaky.answers(404);
  await t.sweep();
  t.config(good.config);
  await t.ok('sweep');
  expect(good.told()).toEqual([`triggered ${both}`, `triggered ${onlyShaky}`]);
});

test('notify, errors and expired each go their own way', async () => {
  const { good, shaky, t } = await twoChannels('', 'notify = ["good"]\nerrors = ["shaky"]\nexpired = []');
  const path = t.write('here');
  t.registry = [
    t.handWritten('default', 'file_exists', { path }),
    t.handWritten('chosen', 'file_exists', { path }, { notify: ['shaky'] }),
    t.handWritten('broken', 'shell', { command: 'true' }),
    t.handWritten('over', 'file_exists', { path }, { expires_at: iso(t.now - 1000) }),
  ];
  await t.sweep();
  expect([good.told(), shaky.told()]).toEqual([
    ['triggered default'],
    ['triggered chosen', 'could_not_check broken'],
  ]);
  expect(summary(await t.json('inbox'))).toEqual(['expired over', 'triggered default', 'triggered chosen']);
});

test("quiet hours hold messages in the config's zone, across midnight, and each goes once from 07:00 @long", async () => {
  const hook = await receiver('phone', 'quiet_hours = "22:00-07:00"');
  const t = new TestHome(`timezone = "Asia/Tokyo"\n${hook.config}`);
  t.travelTo('2027-01-12T12:00:00+09:00');
  const ids = [
    await t.add('date_reached', '2027-01-12 23:30'),
    await t.add('date_reached', '2027-01-13 00:30'),
  ];
  for (const time of ['12T23:31', '13T00:31', '13T06:58']) {
    t.travelTo(`2027-01-${time}:00+09:00`);
    await t.ok('sweep');
  }
  await t.ok('status');
  expect(hook.requests).toEqual([]);
  expect((await t.ok('status')).stdout).toContain('2 messages to phone: quiet hours, until 07:00');
  expect((await t.ok('inbox')).stdout).toContain('still owed to phone: quiet hours, until 07:00');
  expect((await t.ok('sweep', '--dry-run')).stderr).toContain('Held for phone: quiet hours, until 07:00');
  expect((await t.json('status')).owed[0]).toMatchObject({
    reason: 'quiet_hours',
    until: '2027-01-12T22:00:00Z',
  });
  t.travelTo('2027-01-13T07:00:00+09:00');
  await t.ok('sweep');
  await t.ok('sweep');
  expect(hook.told()).toEqual(ids.map((id) => `triggered ${id}`));
});

test("a URL's secret file may end in a newline; one that holds a bad URL is named, and never shown", async () => {
  const hook = await receiver();
  const t = new TestHome(
    '[channels.a]\ntype = "webhook"\nurl = { file = "~/good" }\n[channels.b]\ntype = "webhook"\nurl = { file = "~/bad" }',
  );
  t.write('good', `${hook.url}/hook\r\n`);
  t.write('bad', 'htps:/hooks.example/T0P-S3CRET\n');
  const id = await t.add('file_exists', t.write('here'));
  const { code, stdout, stderr } = await t.run('sweep');
  expect(code).toBe(1);
  expect(hook.told()).toEqual([`triggered ${id}`, 'could_not_check']);
  expect(hook.taken()[1].text).toContain('channels.b.url is not an http');
  expect(stdout + stderr + t.stateText() + JSON.stringify(hook.taken())).not.toContain('S3CRET');
});

test.each([
  ['prompts', 'read -r answer < /dev/tty && echo "$answer"'],
  ['fails', 'echo half-a-secret; echo half-a-secret >&2; exit 3'],
  ['hangs', 'sleep 600'],
])(
  "when a secret's command %s under cron, the message stays owed and the setting is named @long",
  async (_name, command) => {
    const hook = await receiver('hook', 'secret = { command = "~/secret" }');
    const t = new TestHome(hook.config);
    t.script('secret', command);
    const id = await t.add('file_exists', t.write('here'));
    const { code, stderr } = await t.run('sweep');
    expect(code).toBe(1);
    expect(stderr).toContain('channels.hook.secret cannot be read');
    expect(stderr + t.stateText()).not.toContain('half-a-secret');
    t.script('secret', 'echo the-key');
    await t.ok('sweep');
    expect(hook.taken()).toMatchObject([{ possible_repeat: false, watchers: [{ id }] }]);
  },
);

test('a connection that is refused leaves no doubt, and a closed standard output is no receipt', async () => {
  const t = new TestHome(
    `[channels.hook]\ntype = "webhook"\nurl = "http://127.0.0.1:${await closedPort()}/hook"`,
  );
  const id = await t.add('file_exists', t.write('here'));
  await t.sweep();
  t.config('[channels.hook]\ntype = "stdout"');
  const closed = t.start(['sweep']);
  closed.child.stdout.destroy();
  expect((await closed.done).code).toBe(1);
  expect(await t.sweep()).toMatchObject([{ possible_repeat: false, watchers: [{ id }] }]);
});
