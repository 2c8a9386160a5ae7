import fs from 'node:fs';
import { expect, test } from 'vitest';
import { atEachEffect } from '../support/faults.js';
import { DAY, HOUR } from '../support/home.js';
import { ME, setUp } from '../support/imap.js';
import { BOB, replyTo, sent } from '../support/sent-mail.js';

const folder = 'Follow up';
const SETTINGS = `password = "secret"\nfollow_up = "${folder}"`;

async function withFolder(more = '') {
  const { box, t } = await setUp(`${SETTINGS}\n${more}`);
  await box.create(folder, `${folder}/1w`);
  return { box, t };
}

const daysToWait = (t) => t.registry.map(({ late_at }) => Math.round((Date.parse(late_at) - t.now) / DAY));

test('a mail in the folder is due from when it was first seen there, or as its subfolder says @long', async () => {
  const { box, t } = await withFolder();
  const date = `Date: ${new Date(t.now - 9 * DAY).toUTCString()}`;
  await box.receive(
    sent('a@example.com', { folder: `${folder}/1w`, subject: 'Lease', headers: [date] }),
    sent('b@example.com', { folder, at: t.now - 9 * DAY }),
    sent('c@example.com', { folder, subject: 'Keys', headers: [date] }),
    { from: BOB, subject: 'Here', headers: replyTo('c@example.com'), at: t.now - DAY },
  );
  expect(await t.told()).toEqual([]);
  expect(daysToWait(t)).toEqual([7, 3, 3]);
  const subjects = async () => (await t.sweep()).map(({ subject }) => subject);
  expect(await subjects()).toEqual([`Reply from ${BOB} about Keys`]);
  t.travel(3 * DAY + HOUR);
  expect(await subjects()).toEqual([`No reply from ${BOB} about Invoice 17`]);
  expect(box.said).not.toMatch(/\b(SELECT|STORE|EXPUNGE|MOVE|COPY|CREATE|APPEND)\b/);
});

test('a copy, a rebuilt folder, prune and add reply make no second watcher @long', async () => {
  const { box, t } = await withFolder('follow_up_after = "2d"');
  const mail = sent('a@example.com', { folder });
  await box.receive(mail, mail, sent('b@example.com', { subject: 'Lease' }));
  await t.ok('add', 'reply', 'lease', '--by', '5d');
  await box.receive(sent('b@example.com', { subject: 'Lease', folder }));
  await t.sweep();
  expect(daysToWait(t)).toEqual([5, 2]);
  await t.ok('cancel', ...t.registry.map(({ id }) => id));
  t.travel(100 * DAY);
  await t.ok('prune');
  await box.use(undefined, (client) => client.mailboxDelete(`${folder}/1w`));
  await box.create(`${folder}/1w`);
  await box.receive(mail, { ...mail, folder: `${folder}/1w` });
  expect(await t.told()).toEqual([]);
  expect(t.registry).toEqual([]);
});

test('a kill at any write leaves exactly one watcher, even if it is pruned at once @long', async () => {
  const { box, t } = await withFolder();
  await box.receive(sent('a@example.com', { folder }));
  const seen = new Set();
  await atEachEffect(t, 'kill', ['sweep'], {
    before: () => fs.rmSync(t.path('.watchers/state'), { recursive: true, force: true }),
    async after() {
      const [made] = t.exists(t.registryFile) ? t.registry : [];
      seen.add(
        `${Boolean(made)} ${t.exists(t.journalFile) && /"type":"followed".*\n/.test(t.read(t.journalFile))}`,
      );
      if (made) await t.ok('cancel', made.id);
      if (made) await t.ok('prune', '--older-than', '0s');
      await t.sweep();
      expect(t.registry.filter(({ status }) => status === 'active')).toHaveLength(made ? 0 : 1);
    },
  });
  // At least one kill must fall between the registry write and the journal write, or the test proves nothing.
  expect([...seen]).toEqual(['false false', 'true false', 'true true']);
}, 180_000);

test("others' mail and a note to yourself become reminders, and a message of ours nothing @long", async () => {
  const { box, t } = await withFolder();
  await box.create(`${folder}/soon`);
  await box.receive(
    sent('a@example.com', { folder, subject: 'Contract' }),
    sent('b@client.example', {
      folder,
      from: BOB,
      to: ME,
      subject: 'Re: Contract',
      headers: replyTo('a@example.com'),
    }),
    sent('c@example.com', { folder: `${folder}/soon`, to: ME, subject: 'Buy stamps' }),
    sent('e-k3v9x2qd7m@example.com', { folder, to: ME }),
  );
  expect((await t.sweep()).map(({ text }) => text)).toEqual([
    expect.stringContaining('"Follow up/soon" is not named for a time'),
  ]);
  t.travel(3 * DAY + HOUR);
  expect((await t.sweep()).map(({ subject }) => subject).toSorted()).toEqual([
    'Buy stamps',
    `Follow up: Re: Contract, from ${BOB}`,
  ]);
});

test('a move to another subfolder moves the time, and a later mail takes over its thread @long', async () => {
  const { box, t } = await withFolder();
  await box.receive(sent('a@example.com', { folder }));
  await t.sweep();
  t.travel(DAY);
  await box.use(folder, (client) => client.messageMove('1', `${folder}/1w`));
  expect([await t.told(), daysToWait(t)]).toEqual([[], [7]]);
  await box.receive(sent('b@example.com', { folder, headers: replyTo('a@example.com') }));
  expect([await t.told(), t.registry.map(({ status }) => status)]).toEqual([[], ['cancelled', 'active']]);
});

test('50 are taken in one sweep, and the rest in the next @long', async () => {
  const { box, t } = await withFolder();
  await box.receive(...Array.from({ length: 53 }, (_, index) => sent(`${index}@example.com`, { folder })));
  for (const expected of [50, 53, 53]) {
    expect(await t.told()).toEqual([]);
    expect(t.registry).toHaveLength(expected);
  }
});

test('a folder that does not exist is told by doctor, by a sweep and by status, until it does @long', async () => {
  const { box, t } = await setUp(SETTINGS);
  expect(
    (await t.json('doctor', '--this-environment')).find(({ check }) => check === 'mail.work'),
  ).toMatchObject({
    status: 'failed',
    fix: expect.stringContaining('mail.work.follow_up'),
  });
  const { messages, exit_code } = await t.json('sweep');
  expect(exit_code).toBe(1);
  expect(messages).toMatchObject([{ text: expect.stringMatching(/no folder "Follow up".*Create it/s) }]);
  expect((await t.run('status')).stdout).toContain('no folder "Follow up"');
  await box.create(folder);
  await t.ok('sweep');
  expect((await t.run('status')).stdout).not.toContain('Follow up');
});

test('an idle sweep loads the IMAP library only for a follow-up folder', async () => {
  const { box, t } = await withFolder();
  const spy = t.write(
    'spy.cjs',
    `process.on('exit', () => Object.keys(require.cache).join().includes('/imapflow/') && console.error('IMAP loaded'));`,
  );
  const sweep = async () => (await t.ok('sweep', { env: { NODE_OPTIONS: `--require ${spy}` } })).stderr;
  expect(await sweep()).toContain('IMAP loaded');
  t.config(box.config());
  expect(await sweep()).not.toContain('IMAP loaded');
});

test('a whole conversation makes one watcher, for its last mail, and a later answer there is no complaint @long', async () => {
  const { box, t } = await withFolder();
  const ids = ['a@example.com', 'b@client.example', 'c@example.com', 'd@example.com', 'e@client.example'];
  const parties = [{ to: 'desk@client.example' }, { from: BOB, to: ME }, {}, {}, { from: BOB, to: ME }];
  const mails = ids.map((id, index) =>
    sent(id, {
      ...parties[index],
      folder,
      at: t.now - (5 - index) * DAY,
      headers: index > 0 ? replyTo(ids[index - 1]) : [],
    }),
  );
  await box.receive(...mails.slice(0, 4).reverse());
  expect([await t.told(), await t.told()]).toEqual([[], []]);
  expect(t.registry.map(({ config }) => config.in_reply_to)).toEqual(['<d@example.com>']);
  await box.receive(mails[4]);
  expect(await t.told()).toEqual([`triggered ${t.registry[0].id}`]);
});

test('an unanswered mail that was forwarded to somebody else keeps its own watcher', async () => {
  const { box, t } = await withFolder();
  await box.receive(
    sent('a@example.com', { folder, at: t.now - DAY }),
    sent('b@example.com', { folder, to: 'pat@home.example', headers: replyTo('a@example.com') }),
  );
  expect([await t.told(), t.registry.length]).toEqual([[], 2]);
});
