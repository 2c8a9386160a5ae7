import net from 'node:net';
import { expect, test } from 'vitest';
import { eventually, has, MINUTE, TestHome } from '../support/home.js';
import { mailbox, startDovecot } from '../support/imap.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { listen, receiver, webServer } from '../support/servers.js';
import { startLive } from './running.js';

/** A way to a server whose open connections can be cut, or stalled without a close. */
async function line(port) {
  const pairs = [];
  let [asked, answered] = ['', ''];
  const server = net.createServer((near) => {
    const far = net.connect(port, '127.0.0.1').on('error', () => {});
    near.pipe(far).pipe(near);
    near.on('data', (chunk) => (asked += chunk));
    far.on('data', (chunk) => (answered += chunk));
    pairs.push([near, far]);
  });
  return {
    port: await listen(server),
    polls: () => asked.split('poll=1').length - 1,
    refusals: () => answered.split('HTTP/1.1 429').length - 1,
    cut: () => pairs.splice(0).forEach((pair) => pair.forEach((socket) => socket.destroy())),
    stall: (chosen = () => true) =>
      pairs.filter(chosen).forEach((pair) => pair.forEach((socket) => socket.unpipe())),
  };
}

test.runIf(has('dovecot'))(
  'a mail wakes live, also after a cut, and a stalled connection costs one cadence @long',
  async () => {
    const [box, hook] = [await mailbox(await startDovecot()), await receiver()];
    const wire = await line(box.port);
    const t = new TestHome(hook.config + box.config().replace(String(box.port), String(wire.port)));
    const id = await t.add('mail_search', 'from:ann@roofer.example', '--max-events', '9', '--every', '1d');
    const live = await startLive(t, 'mail.work is connected');
    async function isTold(times) {
      await box.receive({ from: 'ann@roofer.example' });
      await eventually(() => expect(hook.told()).toEqual(Array(times).fill(`triggered ${id}`)));
    }
    await isTold(1);
    wire.cut();
    await live.logged('mail.work is connected', 2);
    await isTold(2);

    await t.ok('edit', id, '--every', '10s');
    await eventually(() => expect(t.entry(id).next_check_at).toBeDefined());
    wire.stall();
    await isTold(3);
  },
);

test.runIf(hasNtfy)(
  'a tap wakes live, also after a cut, and a stalled connection costs one sweep @long',
  async () => {
    const phone = await ntfyServer();
    const wire = await line(Number(new URL(phone.url).port));
    const config = phone.config.replaceAll(phone.url, `http://127.0.0.1:${wire.port}`);
    const t = new TestHome(config);
    const live = await startLive(t, 'channels.phone is connected');
    const next = () =>
      eventually(async () => {
        // A stalled connection may also fail one reading, which is then reported.
        const news = (await phone.news()).filter(({ message }) => !message.includes('cannot all be read'));
        expect(news).toHaveLength(1);
        return news[0];
      });
    async function snoozeCounts(before) {
      await t.add('file_exists', '/');
      const { actions } = await next();
      // If the server's answer were cut off too, the message would rightly come again as a possible repeat.
      await eventually(async () => expect((await t.json('status')).owed).toEqual([]));
      await before?.();
      await phone.write(actions.find(({ label }) => label === 'Snooze').body);
      expect((await next()).title).toMatch(/^Snoozed until/);
    }
    await snoozeCounts();
    await snoozeCounts(() => wire.cut());
    await live.logged('channels.phone is connected', 2);

    t.config(`${config}timeout = "2s"\n[sweep]\nevery = "3s"`);
    await live.logged('channels.phone is connected', 3);
    await snoozeCounts(() => wire.stall());
  },
);

test.runIf(hasNtfy)("taps under live cost no polls, and stay within ntfy's default limit @long", async () => {
  const phone = await ntfyServer({ burst: 60 });
  const wire = await line(Number(new URL(phone.url).port));
  const t = new TestHome(phone.config.replaceAll(phone.url, `http://127.0.0.1:${wire.port}`));
  t.registry = Array.from({ length: 15 }, (_, index) =>
    t.handWritten(`w-${index}`, 'file_exists', { path: '/' }),
  );
  await t.sweep();
  const messages = await phone.news();
  await startLive(t, 'channels.phone is connected');
  for (const [index, message] of messages.entries()) {
    await phone.tap(message, 'Snooze');
    await eventually(() => expect(t.read(t.journalFile).split('"type":"snoozed"')).toHaveLength(index + 2));
  }
  expect([messages.length, wire.refusals()]).toEqual([15, 0]);
  expect(wire.polls()).toBeLessThanOrEqual(6);
});

test('a tap counts at once under live, though the server has not yet stored it for polls', async () => {
  const server = await webServer();
  const t = new TestHome(
    `[channels.phone]\ntype = "ntfy"\nurl = "${server.url}/news"\nreplies = "${server.url}/taps"`,
  );
  const sent = () => server.requests.flatMap(({ body }) => (body ? JSON.parse(body) : []));
  await t.add('file_exists', '/');
  await t.sweep();
  const tap = {
    event: 'message',
    id: 'a1',
    message: sent()[0].actions.find(({ label }) => label === 'Snooze').body,
  };
  server.reply = ({ url }, response) => {
    if (url !== '/taps/json') return url === '/news/json' ? undefined : {};
    response.write(`{"event":"open"}\n${JSON.stringify(tap)}\n`);
  };
  await startLive(t);
  await eventually(() =>
    expect(sent().map(({ title }) => title.split(' ')[0])).toEqual(['exists', 'Snoozed']),
  );
});

test.each(['GET', 'POST'])(
  'after a 429 to a %s, neither polls nor messages go to ntfy for a minute',
  async (method) => {
    const server = await webServer((request) => ({ status: request.method === method ? 429 : 200 }));
    const t = new TestHome(
      `[channels.phone]\ntype = "ntfy"\nurl = "${server.url}/news"\nreplies = "${server.url}/taps"`,
    );
    const fire = (id) => (t.registry = [t.handWritten(id, 'file_exists', { path: '/' })]);
    fire('w-1');
    await t.sweep();
    server.reply = () => ({});
    server.requests.length = 0;
    fire('w-2');
    expect([await t.told(), server.requests]).toEqual([[], []]);
    t.travel(MINUTE);
    expect(await t.told()).toContain('triggered w-2');
  },
);
