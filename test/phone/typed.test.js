import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startLive } from '../live/running.js';
import { DAY, eventually, HOUR, TestHome } from '../support/home.js';
import { hasNtfy, ntfyServer } from '../support/ntfy.js';
import { telegramServer } from '../support/telegram.js';

async function chat(more = '') {
  const bot = await telegramServer();
  const t = new TestHome(bot.config + more);
  const answersTo = async (...texts) => {
    for (const text of texts) bot.write(text, { at: t.now });
    await t.sweep();
    return bot.news();
  };
  return { bot, t, answersTo };
}

test('a reminder from Telegram is confirmed, made once, and kept from programs @long', async () => {
  const { bot, t, answersTo } = await chat('[channels.agent]\ntype = "command"\ncommand = "cat >> ~/agent"');
  for (let index = 0; index < 150; index++) bot.write('remind 1h: spam', { from: 666 });
  expect(
    await answersTo('Remind me in 1 hour: call Ann: urgent', 'remind at 5: x', 'hello', 'again'),
  ).toEqual(['Reminder set: call Ann: urgent', 'No reminder was made', 'Not understood']);
  fs.rmSync(t.path('.watchers/state/cursors.json'));
  expect([await answersTo(), t.registry.length]).toEqual([[], 1]);

  t.travel(2 * HOUR);
  expect(await answersTo()).toEqual(['call Ann: urgent']);
  expect((await t.ok('today', '--brief')).stdout).not.toContain('Ann');
  expect([await answersTo('today'), t.exists('agent')]).toEqual([['Today'], false]);
});

test('a kill at any write makes no reminder twice, and loses none @long', async () => {
  const { bot, t } = await chat();
  for (let at = 1, wasKilled = true; wasKilled; at += 2) {
    bot.write(`remind in 3 days: number ${at}`);
    const fault = { at, how: 'kill', witness: t.path('witness') };
    wasKilled = (await t.run('sweep', { env: { TEST_FAULT: JSON.stringify(fault) } })).signal === 'SIGKILL';
    await t.sweep();
    expect(t.registry.filter(({ title }) => title === `number ${at}`)).toHaveLength(1);
  }
  expect(t.registry.length).toBeGreaterThan(3);
});

test('past fifty in a day, nothing is taken, and one message says so', async () => {
  const { bot, t } = await chat();
  t.config(`${bot.config}[sweep]\ndeadline = "1s"`);
  for (let index = 0; index < 60; index++) bot.write(`remind in 3 days: number ${index}`);
  const sweep = t.start(['sweep']);
  await eventually(() =>
    expect(t.exists(t.journalFile) && t.read(t.journalFile)).toContain('Not taken: over 50'),
  );
  sweep.child.kill();
  expect([t.registry.length, t.read(t.journalFile).match(/"subject":"Not taken/g).length]).toEqual([50, 1]);
});

test("a reply answers a message, and a loop's notice needs complete @long", async () => {
  const { bot, t } = await chat();
  const replies = async (message, text) => {
    bot.write(text, { replyTo: message });
    await t.sweep();
    return bot.news();
  };
  await t.ok('ledger', 'add', 'Rent', '--due', '3d', '--repeat', 'monthly', '--lead', '5d');
  await t.sweep();
  const [notice] = bot.sent.splice(0);
  expect(notice.text).toContain('Reply with "complete"');
  expect(await replies(notice, 'Done.')).toEqual(['Still open: Rent']);
  expect([await replies(notice, 'complete'), await replies(notice, 'complete')]).toEqual([
    ['Completed: Rent'],
    [],
  ]);
  const [{ due, notes }] = await t.json('ledger', 'list');
  expect([Date.parse(due) > t.now + 20 * DAY, notes.length]).toEqual([true, 1]);

  await t.add('file_exists', '/', '--title', 'Here');
  await t.sweep();
  const [trigger] = bot.sent.splice(0);
  expect(await replies(trigger, 'snooze 3d')).toEqual([expect.stringMatching(/^Snoozed until/)]);
});

test('under live, Telegram is read by a held request', async () => {
  const { bot, t } = await chat();
  await startLive(t, 'channels.chat is connected');
  for (const text of ['one', 'two']) {
    bot.write(`remind in 3 days: ${text}`);
    await eventually(() => expect(bot.sent.at(-1)?.text).toContain(`Reminder set: ${text}`));
    expect((await t.json('sweep')).errors).toEqual([]);
  }
  expect(bot.sent).toHaveLength(2);
});

test.runIf(hasNtfy)(
  'on ntfy, only what is typed after the first reading is a command, and Complete completes @long',
  async () => {
    const phone = await ntfyServer();
    const t = new TestHome(phone.config);
    const type = (body) =>
      fetch(`${phone.url}/news`, {
        method: 'POST',
        body,
        headers: { authorization: `Bearer ${phone.token}` },
      });
    const ours = async () => (await phone.news()).filter(({ tags }) => tags);
    await type('remind in 3 days: old');
    await t.sweep();
    await t.ok('notify', 'remind in 3 days: ours');
    await type('remind in 3 days: new');
    await type('backup finished');
    await t.ok('ledger', 'add', 'Tax', '--due', '3d', '--lead', '5d');
    await t.sweep();
    const messages = await ours();
    expect(messages.map(({ title }) => title).toSorted()).toEqual([
      'Due in 3 days: Tax',
      'Reminder set: new',
      'remind in 3 days: ours',
    ]);
    const notice = messages.find(({ actions }) => actions);
    expect(notice.actions.map(({ label }) => label)).toEqual(['Complete', 'Seen', 'Snooze']);
    await phone.tap(notice, 'Complete');
    await t.sweep();
    expect([
      (await ours()).map(({ title }) => title),
      await t.json('ledger', 'list'),
      t.registry.length,
    ]).toEqual([['Completed: Tax'], [], 1]);
  },
);

test('a reminder that came due before it was read goes in the same sweep, and a lookalike is no command @long', async () => {
  const { bot, t } = await chat();
  await t.sweep();
  bot.write('remind in 5 minutes: eggs', { at: t.now });
  bot.write('Reminder: the dentist is on friday', { at: t.now });
  t.travel(HOUR / 4);
  await t.sweep();
  expect(bot.news().toSorted()).toEqual(['Not understood', 'Reminder set: eggs', 'eggs']);
  expect(await t.told()).toEqual([]);
});

test('an edited Telegram message corrects the reminder that it made @long', async () => {
  const { bot, t, answersTo } = await chat();
  const message = bot.write('remind in 1 hour: call Anm', { at: t.now });
  expect(await answersTo()).toEqual(['Reminder set: call Anm']);
  bot.edit(message, 'remind in 3 hours: call Ann', t.now);
  expect([await answersTo(), await answersTo()]).toEqual([['Reminder corrected: call Ann'], []]);
  t.travel(2 * HOUR);
  bot.edit(message, 'remind whenever: call Ann', t.now);
  expect(await answersTo()).toEqual(['No reminder was made']);
  t.travel(2 * HOUR);
  expect(await answersTo()).toEqual(['call Ann']);
});

test('a gap of two days on Telegram is told once, and a shorter one than its memory is not @long', async () => {
  const { t, answersTo } = await chat();
  expect(await answersTo('remind in 20 days: tyres')).toEqual(['Reminder set: tyres']);
  t.travel(20 * HOUR);
  expect(await answersTo()).toEqual([]);
  t.travel(2 * DAY);
  expect([await answersTo(), await answersTo()]).toEqual([
    ['What you typed or tapped may have been lost'],
    [],
  ]);
});
