import { expect, test } from 'vitest';
import { parseCommand } from '../../src/channels/reply-words.js';
import { newText } from '../../src/services/mail/new-text.js';
import { DAY, HOUR, TestHome } from '../support/home.js';
import { mailbox, ME, rawMail } from '../support/imap.js';
import { receiver, smtpServer } from '../support/servers.js';

const HTML = 'Content-Type: text/html; charset=utf-8';
const header = (mail, name) => mail.headers.find(({ key }) => key === name)?.value;
const replyTo = (mail, body, { headers = [], ...more } = {}) => ({
  from: ME,
  to: 'watchers@example.com',
  subject: 'Re: it',
  headers: [`In-Reply-To: ${mail.messageId}`, ...headers],
  body,
  ...more,
});

async function setUp(ids, more) {
  const [box, relay] = [await mailbox(), await smtpServer()];
  const t = new TestHome(box.config() + relay.config('security = "none"\nreplies = "work"', `["${ME}"]`));
  t.registry = ids.map((id) => t.handWritten(id, 'file_exists', { path: t.write('here') }, more));
  const sweep = async () => {
    await t.sweep();
    return relay.mails.splice(0).toSorted((a, b) => a.subject.localeCompare(b.subject));
  };
  const open = async () => (await t.json('inbox')).map(({ watchers }) => watchers[0].id).toSorted();
  return { box, t, sweep, open };
}

test.each([
  ['Done.', 'done'],
  ['\n SNOOZE \nthanks', 'snooze'],
  ['Snooze 3d.', 'snooze', '3d'],
  ['renew', 'renew'],
  ['DoneSent from my Galaxy', 'done'],
  ['Done Sent from my Galaxy', 'done'],
  ['DONE.Von meinem/meiner Galaxy gesendet', 'done'],
  ['Snooze 3dSent from my Galaxy', 'snooze', '3d'],
  ['Yes-------- Original message --------From: watchers', 'confirm'],
  ['Snooze until Friday', 'snooze', 'until friday'],
  ['Not doneSent from my Galaxy'],
  ['Done?Sent from my Galaxy'],
  ['Done Friday'],
  ['not done'],
  ['done tomorrow'],
  ['done?'],
  [''],
])('the first line of %j', (text, action, duration) => {
  expect(parseCommand(text)).toEqual({ action, duration });
});

test.each([
  ['Yes.\n\nOn Mon, 4 Jan 2027, Ada <a@b.example> wrote:\n> Well?', false],
  ['On Mon, 4 Jan 2027, Ada <a@b.example> wrote:\n> Well?\n\nYes.\n\nSent from my phone', false],
  ['<div>Yes.</div><div>On Mon, 4 Jan, Ada wrote:</div><blockquote>Well?</blockquote>', true],
  ['<div>On Mon, 4 Jan, Ada wrote:</div><blockquote>Well?</blockquote><p>Yes.</p>', true],
  ['<p>Yes.</p><hr><b>From:</b> Ada &lt;a@b.example&gt;<br><b>Sent:</b> Monday<p>Well?</p>', true],
])('the new text of %j', (content, isHtml) => {
  expect(newText({ main: { content, isHtml } })).toBe('Yes.');
});

test('a text that was made to stall the parser gives no new text', () => {
  expect(newText({ main: { content: '2027from<'.repeat(2000), isHtml: false } })).toBe('');
});

test('a reply counts wherever it lies, and wherever its code survived @long', async () => {
  const { box, t, sweep, open } = await setUp(['w-1', 'w-2', 'w-3', 'w-4', 'w-5'], { nag_every: '2h' });
  const mails = await sweep();
  const [, code] = /^Title of w-3 \[(.+)\]$/.exec(mails[2].subject);
  const twice = rawMail(replyTo(mails[3], 'Snooze 3d\r\n\r\n> done'));
  await box.receive(
    replyTo(mails[0], 'Done.', { folder: 'Sent' }),
    { from: ME, subject: `AW: ${mails[1].subject}`, body: 'DONE', folder: 'Archive' },
    { from: ME, headers: [HTML], body: `<div>done</div><blockquote>Code: ${code}</blockquote>` },
    { raw: twice },
    { raw: twice, folder: 'Sent' },
  );
  t.travel(3 * HOUR);
  const reminders = await sweep();
  expect(reminders).toMatchObject([{ inReplyTo: mails[4].messageId, references: mails[4].messageId }]);
  expect((await open()).filter((id) => id < 'w-4')).toEqual([]);

  await box.receive(replyTo(reminders[0], 'renew'));
  t.editByHand('w-5', { config: { path: t.path('never') } });
  t.travel(2 * DAY);
  expect([await sweep(), t.entry('w-5').status]).toEqual([[], 'active']);
  t.travel(2 * DAY);
  expect(await sweep()).toMatchObject([{ inReplyTo: mails[3].messageId }]);
  expect(await box.seenFlags()).not.toContain(true);
});

test('only a recipient is heard or answered, once, so no loop can start @long', async () => {
  const { box, sweep, open } = await setUp(['w-1']);
  const [mail] = await sweep();
  const copyOf = ({ messageId, subject, text }) => ({
    raw: `From: ${ME}\r\nTo: ${ME}\r\nSubject: ${subject}\r\nMessage-ID: ${messageId}\r\n\r\n${text}`,
  });
  await box.receive(
    copyOf(mail),
    replyTo(mail, 'done', { from: 'stranger@evil.example' }),
    replyTo(mail, 'done', { from: `"${ME}" <stranger@evil.example>` }),
    replyTo(mail, 'done', { headers: ['Auto-Submitted: auto-generated'] }),
    replyTo(mail, 'I am away', { subject: 'Automatic reply: it' }),
    replyTo(mail, 'done', { flags: ['\\Draft'], folder: 'Trash' }),
    replyTo(mail, 'done', { to: 'colleague@example.com', folder: 'Sent' }),
    replyTo({ messageId: mail.messageId.replace(/\w{4}@/, 'ffff@') }, 'done'),
  );
  expect([await sweep(), await open()]).toEqual([[], ['w-1']]);

  await box.receive(replyTo(mail, 'thanks'), replyTo(mail, 'snooze forever'));
  const answers = await sweep();
  expect(answers).toMatchObject([{ text: expect.stringContaining('done, snooze'), rcpt: [ME] }]);
  await box.receive(copyOf(answers[0]), replyTo(answers[0], 'what?'));
  expect([await sweep(), await open()]).toEqual([[], ['w-1']]);
  await box.receive(replyTo(answers[0], 'done', { subject: `Re: ${answers[0].subject}` }));
  expect([await sweep(), await open()]).toEqual([[], []]);
});

test('a mailbox that refuses is reported, and the reply in it counts later @long', async () => {
  const { box, sweep, open } = await setUp(['w-1']);
  const [mail] = await sweep();
  await box.receive(replyTo(mail, 'done'));
  box.refuse = (line) => (/BODYSTRUCTURE/.test(line) ? 'NO not now' : undefined);
  expect(await sweep()).toMatchObject([{ text: expect.stringContaining('replies to me') }]);
  box.refuse = undefined;
  expect([await sweep(), await open()]).toEqual([[], []]);
});

test('a mail has a sender name, its priority, and HTML in which watched text stays text', async () => {
  const relay = await smtpServer();
  const t = new TestHome(relay.config('security = "none"\nreplies = "missing"'));
  const escalate = '<img src=x> javascript:alert(1) (https://a.example/b_(c)?d=1&e="onclick=f).';
  t.registry = [t.handWritten('w-1', 'file_exists', { path: t.write('here') }, { escalate, urgent: true })];
  await t.run('sweep');
  const [mail, notice] = relay.mails;
  expect([mail.from.name, mail.subject, header(mail, 'importance')]).toEqual([
    'Watchers',
    'Title of w-1',
    'high',
  ]);
  expect(mail.html).not.toContain('<img');
  expect(mail.html.match(/href="[^"]*"/g)).toEqual(['href="https://a.example/b_(c)?d=1&#38;e="']);
  expect([notice.text, relay.mails.length]).toEqual([expect.stringContaining('unknown mail account'), 2]);
});

test('only a channel that asks gets an excerpt, and without one no text is fetched @long', async () => {
  const [box, plain, asking] = [await mailbox(), await receiver('a'), await receiver('b', 'excerpts = true')];
  const t = new TestHome(box.config() + plain.config);
  const from = 'bo@acme.example';
  const body = `We accept. ${'x'.repeat(400)}\r\n\r\nOn Mon, 4 Jan, Me <${ME}> wrote:\r\n> Our offer`;
  await t.add('mail_search', `from:${from}`);
  await box.receive({ from, body, at: Date.now() + 2000 });
  expect((await t.sweep()).length).toBe(1);
  expect(box.said).not.toMatch(/BODYSTRUCTURE/);

  t.config(box.config() + plain.config + asking.config);
  const id = await t.add('mail_search', 'from:cy@acme.example');
  await box.receive({ from: 'cy@acme.example', body, at: Date.now() + 2000 });
  const elsewhere = [await t.json('check', id), await t.sweep(), plain.taken()];
  for (const args of [['inbox'], ['history'], ['today'], ['show', id]]) elsewhere.push(await t.json(...args));
  expect(elsewhere.map((each) => JSON.stringify(each).includes('We accept'))).not.toContain(true);
  expect(asking.taken()).toMatchObject([{ text: expect.stringMatching(/“We accept\. x{288}…”/) }]);
});
