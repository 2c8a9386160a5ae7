import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { atEachEffect } from '../support/faults.js';
import { DAY, eventually, HOUR, iso, TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer, REPLY_TOPIC } from '../support/ntfy.js';
import { webServer } from '../support/servers.js';

const GAP = 'What you typed or tapped may have been lost';
const titles = (messages) => messages.map(({ title }) => title);
const labels = ({ actions }) => actions?.map(({ label }) => label);
const fires = (t, id, more) => t.handWritten(id, 'file_exists', { path: t.write('here') }, more);
const unacknowledged = async (t) => (await t.json('inbox')).map(({ watchers }) => watchers[0].id);

describe.skipIf(!hasNtfy)('with the real ntfy server', () => {
  async function setUp() {
    const ntfy = await ntfyServer();
    const t = new TestHome(ntfy.config);
    const sweep = async () => {
      await t.sweep();
      return (await ntfy.news()).toSorted((a, b) => a.title.localeCompare(b.title));
    };
    return { ntfy, t, sweep };
  }

  test(
    'That was it confirms a maybe once, wherever the sweep is killed @long',
    { timeout: 600_000 },
    async () => {
      const { ntfy, t, sweep } = await setUp();
      const site = await webServer(() => ({ body: 'Closed' }));
      const id = await t.add('http', site.url, '--text', 'tickets', '--max-events', '2');
      site.reply = () => ({ body: 'Konzerttickets' });
      const [maybe] = await sweep();
      expect(labels(maybe)).toEqual(['That was it', 'Done', 'Snooze']);
      await ntfy.tap(maybe, 'That was it');
      fs.cpSync(t.home, t.path('start'), { recursive: true });
      await atEachEffect(t, 'kill', ['sweep'], {
        before() {
          fs.rmSync(t.home, { recursive: true });
          fs.cpSync(t.path('start'), t.home, { recursive: true });
        },
        async after() {
          const titles = (await sweep()).map(({ title }) => title.split(':')[0]);
          expect(new Set(titles)).toEqual(new Set(['Confirmed']));
          expect((await t.json('history', id)).filter(({ type }) => type === 'triggered')).toHaveLength(1);
        },
      });
    },
  );

  test('buttons still work after the journal is deleted, and reading them does not grow it @long', async () => {
    const { ntfy, t, sweep } = await setUp();
    t.registry = [fires(t, 'w-1')];
    const [message] = await sweep();
    fs.rmSync(t.journalFile);
    await ntfy.tap(message, 'Snooze');
    expect((await sweep()).map(({ title }) => title.split(' ')[0])).toEqual(['Snoozed', 'Your']);
    const journal = t.read(t.journalFile);
    await ntfy.write('noise');
    expect([await sweep(), t.read(t.journalFile)]).toEqual([[], journal]);
  });

  test('after a sleep in which a tap may have been forgotten, one message lists what is open, whose buttons still work @long', async () => {
    const { ntfy, t, sweep } = await setUp();
    t.registry = [fires(t, 'w-1'), fires(t, 'w-2'), fires(t, 'w-3')];
    const [one, , three] = await sweep();
    await t.ok('ack', 'w-2');
    t.travel(11 * HOUR);
    expect(await sweep()).toEqual([]);
    t.travel(2 * DAY);
    const notices = await sweep();
    expect(notices).toMatchObject([{ title: GAP, priority: 1 }]);
    expect(notices[0].message.match(/^- .*/gm)).toEqual([
      '- Title of w-3 (tap Done)',
      '- Title of w-1 (tap Done)',
    ]);
    expect(await sweep()).toEqual([]);
    for (const message of [one, three]) await ntfy.tap(message, 'Done');
    expect([await sweep(), await unacknowledged(t)]).toEqual([[], []]);
  });

  test('Done and Snooze act once, each on its own event, and no other code does anything @long', async () => {
    const { ntfy, t, sweep } = await setUp();
    const site = await webServer();
    t.registry = [
      fires(t, 'w-1', { nag_every: '2h', urgent: true }),
      t.handWritten('w-2', 'http', { url: `${site.url}/item?size=9` }, { nag_every: '2h' }),
      fires(t, 'w-3', { escalate: `Call ${'"🙂'.repeat(2000)}` }),
    ];
    const [one, two, three] = await sweep();
    expect([one.priority, two.priority, two.click]).toEqual([5, undefined, `${site.url}/item?size=9`]);
    expect([labels(one), three.attachment]).toEqual([['Done', 'Snooze', 'Keep watching'], undefined]);
    expect(JSON.stringify([one, two, three])).not.toContain(ntfy.token);
    expect((await fetch(`${ntfy.url}/${REPLY_TOPIC}/json?poll=1`)).status).toBe(403);

    const [done, other] = [one, three].map(({ actions }) => actions[0].body);
    const moved = `${other.split('.')[0]}.${done.split('.')[1]}`;
    for (const wrong of ['done', done.slice(0, -1), done.replace('.d', '.s'), moved]) await ntfy.write(wrong);
    expect([await sweep(), (await unacknowledged(t)).length]).toEqual([[], 3]);

    await ntfy.tap(one, 'Done');
    await ntfy.tap(two, 'Snooze');
    await ntfy.tap(two, 'Snooze');
    t.travel(3 * HOUR);
    expect(await sweep()).toMatchObject([{ title: expect.stringMatching(/^Snoozed .*w-2$/), priority: 1 }]);
    expect(await unacknowledged(t)).not.toContain('w-1');
    expect(await unacknowledged(t)).toContain('w-3');

    t.travel(DAY + HOUR);
    await ntfy.tap(two, 'Snooze');
    const reminders = await sweep();
    expect(titles(reminders)).toEqual(['Reminder: Title of w-2', GAP]);
    await ntfy.tap(reminders[0], 'Done');
    t.travel(DAY);
    expect([await sweep(), await unacknowledged(t)]).toEqual([[], ['w-3']]);
    expect(t.stateText()).not.toContain(REPLY_TOPIC);
  });

  test('Keep watching renews a fired watcher, an expired one, and all of a notice of several @long', async () => {
    const { ntfy, t, sweep } = await setUp();
    const lapses = (id, hours) =>
      t.handWritten(id, 'file_exists', { path: t.path('never') }, { expires_at: iso(t.now + hours * HOUR) });
    t.registry = [
      fires(t, 'w-1'),
      lapses('w-2', 24),
      lapses('w-3', 72),
      lapses('w-4', 72),
      lapses('w-5', 999),
    ];
    const messages = await sweep();
    fs.rmSync(t.path('here'));
    for (const _ of [1, 2]) {
      t.travel(2 * DAY);
      messages.push(...(await sweep()).filter(({ title }) => title !== GAP));
    }
    expect(titles(messages)).toEqual([
      'Title of w-1',
      'Expired: no longer watching for “Title of w-2”',
      '2 watchers expired',
    ]);
    for (const message of messages) await ntfy.tap(message, 'Keep watching');
    const confirmations = await sweep();
    expect(titles(confirmations.filter(({ message }) => message.includes('If it is still so')))).toEqual([
      expect.stringContaining('w-1'),
    ]);
    expect(
      titles(confirmations)
        .map((title) => title.replace(/until .*: /, ''))
        .toSorted(),
    ).toEqual(['Watching Title of w-1', 'Watching Title of w-2', 'Watching Title of w-4 and 1 more']);
    expect(t.registry.map(({ status }) => status)).toEqual(Array(5).fill('active'));
    expect([await sweep(), await unacknowledged(t)]).toEqual([[], []]);
  });

  test('a flood is read a part at a time, is reported, and does not bury the tap behind it @long', async () => {
    const { ntfy, t, sweep } = await setUp();
    t.registry = [fires(t, 'w-1')];
    const [message] = await sweep();
    // The server escapes each of these to six bytes.
    for (let sent = 0; sent < 220; sent++) await ntfy.write('<'.repeat(4000));
    await ntfy.tap(message, 'Done');
    expect(await sweep()).toMatchObject([{ message: expect.stringContaining('flooded') }]);
    expect(await unacknowledged(t)).toEqual(['w-1']);
    expect([await sweep(), await unacknowledged(t)]).toEqual([[], []]);
  });

  test("a test message's button shows up as received @long", async () => {
    const { ntfy, t, sweep } = await setUp();
    const examined = async () =>
      (await t.json('doctor', '--this-environment')).find(({ check }) => check === 'channels.phone.replies');
    expect(await examined()).toMatchObject({ status: 'warning' });
    const unanswered = await t.run('notify-test', '--wait', '--timeout', '1s');
    expect([unanswered.code, unanswered.stdout]).toEqual([1, expect.stringContaining('NOT received')]);
    await ntfy.news();

    const waiting = t.start(['notify-test', '--wait']);
    await eventually(() => expect(waiting.output.stderr).toContain('Tap its Done button.'));
    await ntfy.tap((await ntfy.news())[0], 'Done');
    expect(await waiting.done).toMatchObject({ code: 0, stdout: 'Received the answer from phone\n' });
    expect(await examined()).toMatchObject({ status: 'ok', detail: expect.stringContaining('next sweep') });
    expect(await sweep()).toMatchObject([{ title: expect.stringMatching(/^Received/), priority: 1 }]);
    expect(await examined()).toMatchObject({ detail: expect.stringContaining('last received') });
  });
});

describe('with a server that misbehaves', () => {
  /** Its reply topic gives the whole cache whatever is asked, as ntfy does for an id that it has forgotten. */
  async function setUp(more = '') {
    const double = { cache: [], sent: [] };
    const source = await webServer(() => ({
      body: double.cache
        .map((message, id) => `${JSON.stringify({ id: `m${id}`, event: 'message', message })}\n`)
        .join(''),
    }));
    const site = await webServer(
      ({ method, body }) => (method === 'GET' || double.sent.push(JSON.parse(body))) && {},
    );
    const config = `[channels.phone]\ntype = "ntfy"\nurl = "${site.url}/news"\ntoken = "tk_account"\n${more}\n`;
    const t = new TestHome(`${config}replies = "${source.url}/${REPLY_TOPIC}"`);
    t.registry = [fires(t, 'w-1')];
    return { t, double, source, site, config };
  }

  test('a replayed cache does nothing twice, and another server never gets the token @long', async () => {
    const { t, double, source } = await setUp();
    await t.sweep();
    fs.rmSync(t.path('here'));
    double.cache = double.sent[0].actions.slice(1).map(({ body }) => body);
    expect((await t.sweep()).map(({ type }) => type)).toEqual(['confirmation', 'confirmation']);
    await t.ok('cancel', 'w-1');
    expect([await t.told(), t.entry('w-1').status]).toEqual([[], 'cancelled']);
    expect(source.requests.at(-1).url).toBe(`/${REPLY_TOPIC}/json?poll=1&since=m1`);
    expect(source.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test.each([
    ['is refused', () => ({ status: 403 }), 'answered 403'],
    ['is a login page', () => ({ body: '<html>' }), 'did not answer as ntfy does'],
    ['never ends', (_request, response) => void response.write('x'.repeat(5 << 20)), 'flooded'],
  ])('a source that %s is reported after the trigger @long', async (_name, reply, detail) => {
    const { t, double, source } = await setUp();
    source.reply = reply;
    expect(await t.told()).toEqual(['triggered w-1', 'could_not_check']);
    expect(double.sent[1].message).toContain(detail);
    expect(double.sent[1].message + t.stateText()).not.toContain(REPLY_TOPIC);
  });

  test('a trigger goes while the source still hangs', async () => {
    const { t, double, source } = await setUp('timeout = "10m"');
    let hanging;
    source.reply = (_request, response) => void (hanging = response);
    const told = t.told();
    await eventually(() => expect([titles(double.sent), Boolean(hanging)]).toEqual([['Title of w-1'], true]));
    hanging.destroy();
    expect(await told).toEqual(['triggered w-1', 'could_not_check']);
  });

  test('replies to the topic of the messages are refused, and cost only the buttons', async () => {
    const { t, double, site, config } = await setUp();
    t.config(`${config}replies = "${site.url}/news/"`);
    await t.sweep();
    expect(double.sent.map(labels)).toEqual([undefined, undefined]);
    expect(double.sent[1].message).toContain('is the topic that the messages go to');
  });

  test.each(['kill', 'torn'])(
    'a crash (%s) at any write neither loses nor repeats a tap @long',
    { timeout: 600_000 },
    async (how) => {
      const { t, double } = await setUp();
      t.registry = ['w-1', 'w-2', 'w-3'].map((id) => fires(t, id));
      await t.sweep();
      fs.rmSync(t.path('here'));
      const sent = double.sent.toSorted((a, b) => a.title.localeCompare(b.title));
      double.cache = sent.map(({ actions }, index) => actions[index].body);
      fs.cpSync(t.home, t.path('saved'), { recursive: true });
      const effects = await atEachEffect(t, how, ['sweep'], {
        before() {
          fs.rmSync(t.home, { recursive: true });
          fs.cpSync(t.path('saved'), t.home, { recursive: true });
          double.sent.length = 0;
        },
        async after() {
          await t.sweep();
          const firsts = double.sent.filter(({ message }) => !message.includes('may be a repeat'));
          const words = (messages) => titles(messages).map((title) => title.split(' ')[0]);
          expect([...new Set(words(double.sent))].toSorted()).toEqual(['Snoozed', 'Watching']);
          expect(words(firsts)).toEqual([...new Set(words(firsts))]);
          expect(t.entry('w-3').status).toBe('active');
          expect((await unacknowledged(t)).filter((id) => id !== 'w-2')).toEqual([]);
        },
      });
      expect(effects.length).toBeGreaterThan(5);
    },
  );
});
