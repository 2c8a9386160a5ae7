import { expect, test } from 'vitest';
import { DAY } from '../support/home.js';
import { ME, setUp } from '../support/imap.js';
import { BOB, replyTo, report, sent } from '../support/sent-mail.js';
import { smtpServer } from '../support/servers.js';

const ID = 'inv17@example.com';
const GENERATED = 'Auto-Submitted: auto-generated';
const TEXT = ['Content-Type: text/plain', '', 'Hello.'];
const CALENDAR = ['Content-Type: text/calendar; method=REPLY', '', 'BEGIN:VCALENDAR'];

const answer = (subject, ...headers) => ({ from: BOB, subject, headers: [...replyTo(ID), ...headers] });
const multipart = (type, ...parts) => ({
  ...answer('Re: Invoice 17', 'MIME-Version: 1.0', `Content-Type: multipart/${type}; boundary=b`),
  body: [...parts.flatMap((part) => ['--b', ...part]), '--b--'].join('\r\n'),
});
const verdict = (text) => answer('Re: Invoice 17', `Authentication-Results: ${text}`);

async function waiting(settings) {
  const { box, t } = await setUp(settings);
  await box.receive(sent(ID, { at: Date.now() - DAY }));
  return { box, t, id: (await t.json('add', 'reply', 'invoice', '--max-events', '9')).id };
}

test.each([
  [
    '3 mails only reacted with an emoji',
    answer('Re: Invoice 17', 'MIME-Version: 1.0', 'Content-Disposition: reaction'),
    multipart('alternative', TEXT, ['Content-Type: text/vnd.google.email-reaction+json', '', '{}']),
    multipart(
      'alternative',
      ['Content-Type: text/plain', '', '[like] Bob Ross reacted to your message:'],
      TEXT,
    ),
  ],
  ['1 mail only answered a calendar invitation', multipart('alternative', TEXT, CALENDAR)],
  [
    '2 mails counted as read receipts or delivery receipts',
    multipart('report; report-type=disposition-notification', TEXT),
    { ...report({ [BOB]: 'delivered' }, [`Message-ID: <${ID}>`]), from: BOB },
  ],
  [
    '5 mails from them counted as away messages',
    answer('AUTO: Ann is out of the office (returning Monday)', GENERATED),
    answer('Out of Office'),
    answer('Out of Office Re: Invoice 17'),
    answer('[EXTERNAL] Automatic reply: Invoice 17'),
    answer('Out of office until Monday', GENERATED),
  ],
])('%s, and nothing is sent @long', async (nearMiss, ...mails) => {
  const { box, t, id } = await waiting();
  await box.receive(...mails);
  expect(await t.told()).toEqual([]);
  expect(t.entry(id).last_near_miss).toContain(nearMiss);
});

test("a person's mail that resembles those still fires @long", async () => {
  const { box, t, id } = await waiting();
  await box.receive(
    answer('Out of office plans for December'),
    answer('Re: Out of office'),
    multipart('mixed', TEXT, ['Content-Disposition: attachment; filename=a.ics', ...CALENDAR]),
    multipart(
      'alternative',
      ['Content-Type: text/plain', '', 'Paid. Eve reacted to your message: well.'],
      TEXT,
    ),
  );
  expect(await t.sweep()).toMatchObject([
    { type: 'triggered', watchers: [{ id, data: { mails: { length: 4 } } }] },
  ]);
});

test.each([
  ['', 'mx.example.com; spf=fail; dmarc=fail header.from=client.example', 'maybe'],
  ['', 'mx.example.com; spf=fail (dmarc=fail); dmarc=none', 'triggered'],
  ['authserv_id = "example.com"', 'mx.example.com; dmarc=fail', 'maybe'],
  ['authserv_id = "example.com"', 'relay.other.example; dmarc=fail', 'triggered'],
])('with the setting "%s", the verdict "%s" is told as %s @long', async (setting, text, type) => {
  const { box, t, id } = await waiting(`password = "secret"\n${setting}`);
  await box.receive(verdict(text));
  expect(await t.told()).toEqual([`${type} ${id}`]);
});

test('our own messages never match, but other mail from their address can be asked for @long', async () => {
  const [{ box, t }, relay] = [await setUp(), await smtpServer()];
  const from = 'watchers@example.com';
  t.config(box.config() + relay.config().replace(/^from = .*/m, `from = "Watchers <${from}>"`));
  const [, byAddress] = [
    await t.add('mail_search', 'from:example.com'),
    await t.add('mail_search', `from:${from}`),
  ];
  const ours = `From: ${from}\r\nSubject: Digest\r\nMessage-ID: <e-0123456789ab@example.com>\r\n\r\nHello.\r\n`;
  await box.receive({ raw: ours }, { from: ME.replace('@', '+notes@') });
  expect(await t.told()).toEqual([]);
  await box.receive({ from });
  expect(await t.told()).toEqual([`triggered ${byAddress}`]);
});

test('a server that finds a Message-ID only with its angle brackets gives the mail and its earlier reply @long', async () => {
  const { box, t } = await setUp();
  box.ask = (line) => (/SEARCH/.test(line) ? line.replace(/(?<!<)inv17@/g, 'nothing@') : line);
  await box.receive(sent(ID, { at: t.now - 9 * DAY }), { ...answer('Paid'), at: t.now - 8 * DAY });
  const { id } = await t.json('add', 'reply', '--in-reply-to', ID);
  expect(await t.told()).toEqual([`triggered ${id}`]);
  const search = await t.add('mail_search', `from:${BOB}`, '--in-reply-to', ID);
  expect(await t.told()).toEqual([`triggered ${search}`]);
});
