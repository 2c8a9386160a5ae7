import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { openWatchers } from '../../dist/index.js';
import { isSameSubject, namesNumberOf } from '../../src/services/mail/subjects.js';
import { DAY, HOUR, summary } from '../support/home.js';
import { ME, setUp, subjectsIn } from '../support/imap.js';
import { BOB, EVE, replyTo, report, sent } from '../support/sent-mail.js';

const ID = 'inv17@example.com';
const ANSWER = { from: BOB, subject: 'Re: Invoice 17', headers: replyTo(ID) };

async function waiting(mail = {}, ...flags) {
  const { box, t } = await setUp();
  await box.receive(sent(ID, { at: Date.now() - DAY, ...mail }));
  const { id } = await t.json('add', 'reply', 'invoice', '17', ...flags);
  return { box, t, id };
}

test.each([
  ['Re: Invoice 17', true],
  ['AW: RE: [EXTERNAL] invoice  17', true],
  ['Re[2]: Invoice 17', true],
  ['回复：Invoice 17', true],
  ['[Ticket#2027010410] Invoice 17', true],
  ['[Acme Support] Re: Invoice 17 (#4821)', true],
  ['Case 00123: Invoice 17 [ ref:_00D._500:ref ]', true],
  ['SUP-412 Invoice 17', true],
  ['Re: Invoice 17 - Ticket #99', true],
  ['Re: Invoice 170', false],
  ['Invoice 17 (2)', false],
  ['Re: Invoice 17 and 18', false],
  ['Newsletter: Invoice 17', false],
  ['Re: Invoice', false],
])('%s as the subject of an answer to "Re: Invoice 17": %s', (subject, expected) => {
  expect(isSameSubject(subject, 'Re: Invoice 17')).toBe(expected);
});

test.each([
  ['Invoice RE-2027-014', 'We paid 2027-014.', true],
  ['Invoice 2027-014', 'We paid 2027-0145 and 1-2027-014.', false],
  ['Claim 4471', 'About #4471:', true],
  ['Claim 4471', 'Ring 0171 44710', false],
  ['Invoice 17', 'Your invoice no. 17 is paid', true],
  ['Invoice 17', 'See you on 17 May', false],
  ['Budget 2027', 'On 4 Jan 2027, Ada wrote:', false],
  ['Lunch', 'Lunch at 12', false],
])('a number of %j is in %j: %s', (subject, text, expected) => {
  expect(namesNumberOf(text.toLowerCase(), subject)).toBe(expected);
});

test('a new mail with the number in its body is a maybe, and the notices name each near miss', async () => {
  const { box, t, id } = await waiting(
    { subject: 'Invoice 17 of job 2027-014' },
    '--by',
    '2d',
    '--expires',
    '4d',
  );
  const at = Date.now() - HOUR;
  await box.receive(
    { from: BOB, subject: 'Payment', body: 'We pay 2027-014 on Friday.', at },
    { from: BOB, subject: 'Lunch?', body: 'On the 17th?', at },
    {
      from: BOB,
      subject: 'Automatic reply: back on 18 January',
      body: 'For 2027-014, ask Eve.',
      at: at + 1000,
    },
    { from: 'stranger@else.example', subject: 'Hello', body: '2027-014', at },
  );
  const told = await t.sweep();
  expect([summary(told), told[0].text]).toEqual([[`maybe ${id}`], expect.stringContaining('Payment')]);
  for (const type of ['late', 'expired']) {
    t.travel(3 * DAY);
    const notices = await t.sweep();
    expect(summary(notices)).toEqual([`${type} ${id}`]);
    for (const subject of ['Lunch?', 'Automatic reply: back on 18 January'])
      expect(notices[0].text).toContain(`${BOB}, "${subject}", ${new Date(at).toISOString().slice(0, 10)}`);
  }
});

test('near misses that a notice has no room for are counted, and the newest are named', async () => {
  const { box, t } = await waiting();
  const at = Date.now() - HOUR;
  await box.receive(
    ...Array.from({ length: 30 }, (_, n) => ({ from: BOB, subject: `News ${n}`, at: at + n * 1000 })),
  );
  expect(await t.told()).toEqual([]);
  const line = t.registry[0].last_near_miss;
  const [, rest] = /^30 mails .*"News 29".*"News 28".*; and (\d+) more$/.exec(line);
  expect(line.match(/"News/g).length + Number(rest)).toBe(30);
});

test('a tag of your own is part of the subject, and an empty subject is like no other', () => {
  expect(isSameSubject('Re: [#5] [Roof] Quote', '[Roof] Quote')).toBe(true);
  expect(isSameSubject('Re: [Garden] Quote', '[Roof] Quote')).toBe(false);
  expect(isSameSubject('Re:', '')).toBe(false);
});

test('only real answers count: from anybody in To, by reference or subject, and from before add @long', async () => {
  const { box, t } = await setUp();
  const at = Date.now() - HOUR;
  await box.receive(
    { from: BOB, subject: 'Invoice 17', at: at - 2 * DAY },
    sent('first@example.com', { at: at - 3 * DAY }),
    sent(ID, { at: at - DAY, to: `${BOB}, Eve <${EVE}>, ${ME}`, headers: replyTo('first@example.com') }),
    sent('other@example.com', { subject: 'Invoice 170', at }),
    { from: BOB, subject: 'Before add', headers: replyTo(ID), at, folder: 'Archive' },
  );
  const { stdout, stderr } = await t.ok('add', 'reply', 'invoice 17', '--max-events', '9');
  expect(stdout).toContain(`: Reply from ${BOB} or ${EVE} about Invoice 17\n`);
  expect(stdout + stderr).toContain('Before add');
  expect(subjectsIn(await t.sweep())).toEqual([['Before add']]);

  await box.receive(
    { from: BOB, subject: 'Lunch?' },
    { from: BOB, subject: 'Re: Invoice 170', headers: replyTo('other@example.com') },
    { ...ANSWER, headers: [...replyTo(ID), 'Auto-Submitted: auto-replied'] },
    { ...ANSWER, from: ME },
  );
  expect(await t.told()).toEqual([]);
  expect(t.registry[0].last_near_miss).toContain(
    '2 mails from them did not match; 1 mail from them counted as an away message (auto_replies lets those match)',
  );

  await box.receive(
    { from: EVE, subject: 'Paid', headers: replyTo(ID), at: at + 1000 },
    { from: BOB, subject: '[Ticket #88] Invoice 17', at: at + 2000 },
    { from: BOB, subject: 'To the first', headers: replyTo('first@example.com'), at: at + 3000 },
  );
  expect(subjectsIn(await t.sweep())).toEqual([['Paid', '[Ticket #88] Invoice 17', 'To the first']]);
  expect(box.said).not.toMatch(/\b(SELECT|STORE|EXPUNGE)\b/);
});

test('several threads, or none, are refused with the candidates; a name or a Message-ID picks one @long', async () => {
  const { box, t } = await setUp();
  await box.receive(
    sent(ID),
    sent('fwd@example.com', { to: `Eve Adler <${EVE}>`, subject: 'Fwd: Invoice 17', headers: replyTo(ID) }),
    sent('old@example.com', { subject: 'Lease', at: Date.now() - 31 * DAY }),
    sent('note@example.com', { to: ME, subject: 'Shopping' }),
  );
  await t.refuses(['add', 'reply', 'invoice'], 'fits 2 threads', `to ${BOB}: Invoice 17`, `<${ID}>`, EVE);
  await t.refuses(['add', 'reply', 'lease'], 'last 30 days', 'Invoice 17');
  await t.refuses(['add', 'reply', 'shopping'], 'nobody but you');
  await t.refuses(['add', 'reply'], '--in-reply-to');
  await t.refuses(['add', 'reply', '--in-reply-to', 'no@example.com'], 'No mail in Sent');
  await t.refuses(['add', 'reply', 'adler', '--since', '1d'], '--since does not go with reply');
  await t.refuses(['add', 'reply', 'adler', '--by', 'yesterday'], 'in the past');
  expect((await t.json('add', 'reply', 'adler')).title).toBe(`Reply from ${EVE} about Invoice 17`);
  expect((await t.json('add', 'reply', '--in-reply-to', '<old@example.com>')).title).toContain('Lease');
  box.cutAt = /LOGIN|AUTHENTICATE/;
  await t.refuses(['add', 'reply', 'adler'], 'Your sent mail cannot be searched');
});

test('the words may be typed as people say them @long', async () => {
  const { box, t } = await setUp();
  await box.receive(
    sent('hall@example.com', { subject: 'Hall booking' }),
    sent('flight@example.com', { to: EVE, subject: '=?utf-8?Q?Refund_for_Z=C3=BCrich?=' }),
  );
  for (const [words, id] of [
    ['Re: Hall booking', 'hall'],
    ['from Bob about the hall', 'hall'],
    ['zurich refund', 'flight'],
    ['Zürich', 'flight'],
  ])
    expect((await t.json('add', 'reply', words)).config.in_reply_to, words).toBe(`<${id}@example.com>`);
  await t.refuses(['add', 'reply', 'about'], 'No mail that you sent');
});

test('the library takes reply as a kind', async () => {
  const { box, t } = await setUp();
  await box.receive(sent(ID));
  const watchers = openWatchers({ home: t.home });
  const { entry } = await watchers.add({ kind: 'reply', config: { words: 'invoice' }, by: '3d' });
  expect(entry).toMatchObject({ kind: 'mail_search', config: { in_reply_to: `<${ID}>` }, escalate: '' });
  await expect(watchers.add({ kind: 'reply', config: { words: 17 } })).rejects.toThrow('must be text');
});

test('MCP takes reply as a kind, and the help lists its flags', async () => {
  const { box, t } = await setUp();
  await box.receive(sent(ID));
  const [command, ...args] = [...t.commandLine, 'mcp'];
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, env: t.env, cwd: t.directory }));
  onTestFinished(() => client.close());
  await client.callTool({ name: 'add', arguments: { kind: 'reply', config: { in_reply_to: ID }, by: '3d' } });
  expect(t.registry).toMatchObject([{ title: `Reply from ${BOB} about Invoice 17` }]);
  expect((await t.ok('add', 'reply', '--help')).stdout).toMatch(/<words>.*\n +--in-reply-to/);
});

test('an answer in time is the only message', async () => {
  const { box, t } = await waiting({}, '--by', '3d');
  await box.receive(ANSWER);
  expect(await t.sweep()).toMatchObject([{ subject: `Reply from ${BOB} about Invoice 17` }]);
  t.travel(4 * DAY);
  expect(await t.told()).toEqual([]);
});

test('no answer is told once, and so is the late one @long', async () => {
  const { box, t, id } = await waiting({}, '--by', '3d', '--otherwise', 'Ring him.');
  t.travel(4 * DAY);
  const messages = await t.sweep();
  expect(messages).toMatchObject([{ type: 'late', subject: `No reply from ${BOB} about Invoice 17` }]);
  expect(messages[0].text).toContain('Invoice 17: Ring him.');
  expect(await t.told()).toEqual([]);
  await box.receive({ ...ANSWER, at: t.now });
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('asleep over the deadline with the answer waiting, nobody is chased', async () => {
  const { box, t, id } = await waiting({}, '--by', '3d');
  await box.receive({ ...ANSWER, at: t.now + DAY });
  t.travel(6 * DAY);
  expect(summary((await t.json('sweep')).messages)).toEqual([`triggered ${id}`]);
});

test('with the mailbox unreachable at the deadline, it does not say that there was no reply @long', async () => {
  const { box, t, id } = await waiting({}, '--by', '3d');
  await box.receive(ANSWER);
  box.cutAt = /./;
  t.travel(4 * DAY);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`late ${id}`, `could_not_check ${id}`]);
  expect(messages[0].subject).toMatch(/^May be late, but could not be checked/);
  box.cutAt = undefined;
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a bounce is told at once, and ends the watcher when every recipient has failed for good @long', async () => {
  const { box, t, id } = await waiting({ to: `${BOB}, ${EVE}` });
  const ours = [`Message-ID: <${ID}>`];
  await box.receive(
    report({ [BOB]: 'failed', [EVE]: 'failed' }, ['Message-ID: <other@example.com>']),
    report({ [BOB]: 'delivered' }, ours),
  );
  expect(await t.told()).toEqual([]);
  await box.receive(
    report({ [BOB]: 'failed', [EVE]: 'failed' }, ['Message-ID: <later@example.com>', ...replyTo(ID)]),
  );
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  for (const [actions, text] of [
    [{ [BOB]: 'delayed', [EVE]: 'delayed' }, 'your mail is delayed: 4.4.1'],
    [{ [BOB]: 'failed', [EVE]: 'delayed' }, `your mail could not be delivered to ${BOB}: 5.1.1`],
  ]) {
    await box.receive(report(actions, ours));
    expect(await t.sweep()).toMatchObject([
      { subject: 'A mail of yours has not arrived', text: expect.stringContaining(text) },
    ]);
    expect(await t.told()).toEqual([]);
  }
  await box.receive(report({ [EVE]: 'failed' }, ours, { type: 'message/rfc822' }));
  expect(await t.sweep()).toMatchObject([{ type: 'triggered', watchers: [{ id, outcome: 'bounced' }] }]);
  await t.ok('renew', id);
  expect(await t.told()).toEqual([]);
});

test.each([
  ['a header', [`X-Failed-Recipients: ${BOB}`], 'It failed.'],
  ['plain words', [], `This is a permanent error; I've given up.\r\n<${BOB}>: no mailbox`],
])('a bounce that names the failed recipient in %s ends it too @long', async (_, headers, text) => {
  const { box, t, id } = await waiting();
  const body = `${text}\r\n--- Below this line is a copy of the message.\r\nMessage-ID: <${ID}>`;
  await box.receive({ from: 'MAILER-DAEMON@mx.example.com', subject: 'failure notice', headers, body });
  expect(await t.sweep()).toMatchObject([{ watchers: [{ id, outcome: 'bounced' }] }]);
});
