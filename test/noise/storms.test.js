import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startLive } from '../live/running.js';
import { atEachEffect } from '../support/faults.js';
import { DAY, eventually, HOUR, iso, MINUTE, SECOND, TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { homeWithPhone, labelsOf } from '../support/phone.js';
import { receiver, webServer } from '../support/servers.js';

const service = (t, url, name, more) =>
  t.handWritten(
    `w-${name}`,
    'http',
    { url: `${url}/${name}`, down: true },
    {
      title: `${name} is down`,
      ongoing: true,
      tell_recovery: true,
      expires_at: iso(t.now + 300 * DAY),
      ...more,
    },
  );

async function services(count, more) {
  const hook = await receiver();
  const { t, phone } = await homeWithPhone(hook.config);
  const host = await webServer();
  t.registry = Array.from({ length: count }, (_, index) => service(t, host.url, `s${index}`, more));
  return { t, phone, hook, answers: (status) => (host.reply = () => ({ status })) };
}

test('a host that takes twenty services down is two messages for a person, forty for a program, and leaves nothing', async () => {
  const { t, phone, hook, answers } = await services(20);
  answers(503);
  const [down, ...others] = await phone.after();
  expect([down.title, labelsOf(down), others]).toEqual(['20 services are down', ['Done', 'Snooze'], []]);
  expect(down.message).toContain('- s19 is down: Act on w-s19.');
  expect((await t.json('today')).needs_you).toHaveLength(20);
  answers(200);
  expect((await phone.after(15 * MINUTE)).map((each) => [each.title, labelsOf(each)])).toEqual([
    ['20 services are up again', []],
  ]);
  expect(hook.taken()).toHaveLength(40);
  expect([(await t.json('today')).needs_you, await t.json('inbox')]).toEqual([[], []]);
  expect((await t.ok('history', 'w-s1')).stdout).toContain('it has recovered');
});

test('a flapping service is told thrice, and then as it stands once it is steady @long', async () => {
  const { phone, answers } = await services(1);
  const told = [];
  for (let turn = 0; turn < 10; turn++) {
    answers(turn % 2 ? 200 : 503);
    told.push(...(await phone.after(2 * MINUTE)));
  }
  const [down, up] = ['s0 is down', 's0 is up again'];
  expect(told.map(({ title }) => title)).toEqual([down, up, down, up, down]);
  expect(told[4].message).toContain('It keeps coming and going');
  expect(await phone.titlesAfter(50 * MINUTE)).toEqual([]);
  expect(await phone.titlesAfter(15 * MINUTE)).toEqual([up]);
  answers(503);
  expect(await phone.titlesAfter(MINUTE)).toEqual([down]);
});

test('a burst in a log is three messages and then one with the count, and a watcher that fires once does not wait', async () => {
  const { t, phone } = await homeWithPhone();
  await t.add('log_line', t.write('app.log'), '--match', 'ERROR', '--ongoing', '--title', 'Errors');
  await t.add('file_exists', 'report.pdf', '--title', 'The report');
  const told = [];
  for (let line = 1; line <= 6; line++) {
    fs.appendFileSync(t.path('app.log'), `ERROR number ${line}\n`);
    told.push(...(await phone.titlesAfter(10 * SECOND)));
  }
  fs.utimesSync(t.write('report.pdf'), 1, 1);
  told.push(...(await phone.titlesAfter(SECOND)));
  expect(told).toEqual(['Errors', 'Errors', 'Errors', 'The report']);
  const [rest] = await phone.after(HOUR);
  expect(rest.title).toBe('Errors (3 times)');
  expect(rest.message).toMatch(/First, .*number 4\n.*Last, .*number 6/);
});

test('a state that never lasts, but is there most of the time, is one maybe @long', async () => {
  const { hook, phone, answers } = await services(1, { holds_for: '20m' });
  for (let check = 0; check < 12; check++) {
    answers(check % 3 === 2 ? 200 : 503);
    await phone.after(9 * MINUTE);
  }
  expect(hook.told()).toEqual(['maybe w-s0']);
});

test('a trigger that a failing channel never took does not arrive after its recovery', async () => {
  const { phone, hook, answers } = await services(1);
  hook.answers(502);
  phone.status = 502;
  answers(503);
  await phone.after();
  await phone.after(MINUTE);
  hook.answers(200);
  phone.status = 200;
  answers(200);
  expect((await phone.titlesAfter(MINUTE)).filter((title) => title.includes('s0'))).toEqual([
    's0 was down',
    's0 is up again',
  ]);
  expect(hook.told().filter((each) => each.includes('w-s0'))).toEqual(['triggered w-s0', 'recovered w-s0']);
});

test('a pause names what falls inside it, and what it held comes as one message that is true now @long', async () => {
  const { t, phone, answers } = await services(5);
  await t.ok('ledger', 'add', 'VAT return', '--due', '10d');
  expect((await t.ok('pause', '--until', '17d')).stdout).toContain('VAT return');
  await t.ok('remind', '2d', 'Call home');
  answers(503);
  expect(await phone.titlesAfter(DAY)).toEqual([]);
  answers(200);
  expect(await phone.titlesAfter(DAY + MINUTE)).toEqual(['Call home']);
  const told = await phone.after(16 * DAY);
  const aboutServices = told.filter(({ message }) => message.includes('s0'));
  expect(aboutServices).toHaveLength(1);
  expect(aboutServices[0].message).toMatch(/^- s0 was down from .* to /);
});

test.each(['kill', 'torn'])(
  'a group and a tap on it lose nothing, wherever their sweeps die (%s) @long',
  { timeout: 600_000 },
  async (how) => {
    const { t, phone, answers } = await services(5, { notify: ['phone'] });
    answers(503);
    const snapshot = () => {
      fs.rmSync(t.path('start'), { recursive: true, force: true });
      fs.cpSync(t.home, t.path('start'), { recursive: true });
    };
    const before = () => {
      fs.rmSync(t.home, { recursive: true });
      fs.cpSync(t.path('start'), t.home, { recursive: true });
      phone.published.length = 0;
    };
    await t.ok('remind', '300d', 'Something that gives the home its key');
    snapshot();
    const effects = await atEachEffect(t, how, ['sweep'], {
      before,
      async after() {
        const told = await phone.after();
        expect(new Set(told.map(({ title }) => title))).toEqual(new Set(['5 services are down']));
        expect(told.slice(1).map(({ message }) => message.includes('may be a repeat'))).toEqual(
          told.length > 1 ? [true] : [],
        );
      },
    });
    expect(effects.length).toBeGreaterThan(3);
    phone.tap(phone.published[0], 'Done');
    snapshot();
    await atEachEffect(t, how, ['sweep'], {
      before,
      async after() {
        expect(await phone.after()).toEqual([]);
        expect(await t.json('inbox')).toEqual([]);
      },
    });
  },
);

test.skipIf(!hasNtfy)(
  'a storm, a burst and a flapping service together stay within the limits of the real ntfy server @long',
  { timeout: 180_000 },
  async () => {
    const ntfy = await ntfyServer({ burst: 60 });
    const t = new TestHome(ntfy.config);
    const down = new Set();
    const host = await webServer(({ url }) => ({ status: down.has(url.slice(1)) ? 503 : 200 }));
    const names = Array.from({ length: 20 }, (_, index) => `s${index}`);
    t.registry = [...names, 'flap', 'shop'].map((name) =>
      service(t, host.url, name, { cadence_minutes: 1 / 30, urgent: name === 'shop' }),
    );
    await t.add('log_line', t.write('app.log'), '--match', 'ERROR', '--ongoing', '--title', 'Errors');
    const live = await startLive(t);
    for (let step = 0; step < 100; step++) {
      fs.appendFileSync(t.path('app.log'), `ERROR ${step}\n`.repeat(50));
      if (step === 10) for (const name of names) down.add(name);
      if (step === 60) for (const name of names) down.delete(name);
      if (step % 12 === 0 && !down.delete('flap')) down.add('flap');
      await sleep(250);
    }
    down.add('shop');
    await eventually(() => expect(t.read(t.journalFile)).toMatch(/"w-shop"[^]*"receipt"/));
    await sleep(2000);
    const titles = (await ntfy.news()).map(({ title }) => title);
    expect(titles).toContain('shop is down');
    expect(titles.length).toBeLessThanOrEqual(5);
    expect(t.read(t.journalFile) + live.output.stderr).not.toMatch(/"failure"|"throttled"|answered 429/);
  },
);

test("the command in a storm's message clears that message's events, and no others", async () => {
  const [hook, host] = [await receiver('hook', 'group = true'), await webServer(() => ({ status: 503 }))];
  const t = new TestHome(hook.config);
  t.registry = Array.from({ length: 7 }, (_, index) => service(t, host.url, `s${index}`));
  await t.ok('mute', 'w-s6', '--until', '2h');
  await t.sweep();
  const [{ subject, text }, ...others] = hook.taken();
  expect([subject, others]).toEqual(['6 services are down', []]);
  await t.ok(.../watchers (ack .*)/.exec(text)[1].split(' '));
  expect((await t.json('inbox')).map(({ subject: title }) => title)).toEqual(['s6 is down']);
});

test('an outage outlasts an edit, so its end is told and stops its reminders', async () => {
  const { t, phone, answers } = await services(1, { nag_every: '2h' });
  answers(503);
  expect(await phone.titlesAfter()).toEqual(['s0 is down']);
  await t.ok('edit', 'w-s0', '--within', '20s');
  expect(await phone.titlesAfter(HOUR)).toEqual([]);
  answers(200);
  await t.ok('edit', 'w-s0', '--within', '25s');
  expect(await phone.titlesAfter(20 * MINUTE)).toEqual(['s0 is up again']);
  expect([await phone.titlesAfter(3 * HOUR), await t.json('inbox')]).toEqual([[], []]);
});
