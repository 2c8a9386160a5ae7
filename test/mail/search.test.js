import { expect, test } from 'vitest';
import { DAY, HOUR, iso, summary, TestHome } from '../support/home.js';
import { mailbox, ME, rawMail, setUp, subjectsIn } from '../support/imap.js';
import { smtpServer } from '../support/servers.js';

const SALES = 'sales@vendor.example';

test('only the real reply fires; it arrives by SMTP once, and stays unread @long', async () => {
  const [box, relay] = [await mailbox(), await smtpServer()];
  const t = new TestHome(
    box.config() + relay.config('security = "none"\nuser = "ada"\npassword = "smtp-password"'),
  );
  await box.receive({ from: SALES, at: Date.now() - HOUR }, { from: SALES, subject: 'A quote, just before' });
  await t.add('mail_search', `from:${SALES} quote`, '--title', 'The quote', '--escalate', 'Sign it.');
  await box.receive(
    { from: ME, to: SALES, subject: 'Our quote' },
    { from: SALES, at: Date.now() - 2 * DAY },
    { from: 'presales@vendor.example' },
    { from: 'sales@vendor.example.evil.example' },
    { from: 'sales@evil-vendor.example' },
    { from: 'sales@vеndor.example' },
    { from: `"${SALES}" <x@evil.example>` },
    { from: `${SALES} <x@evil.example>` },
    { from: `<${SALES}> <x@evil.example>` },
    { from: `${SALES}, x@evil.example` },
    { from: `=?utf-8?q?=3Csales=40vendor.example=3E?= <x@evil.example>` },
    { from: SALES, headers: ['From: x@evil.example'] },
    { from: SALES, folder: 'Sent' },
    { from: SALES, folder: 'Drafts' },
    { from: SALES, subject: 'Lunch', body: 'Pizza?' },
  );
  await t.ok('sweep');
  expect(relay.mails).toEqual([]);

  await box.receive({ from: `Sam Seller <${SALES}>`, subject: 'Re: hello', body: 'The QUOTE is 900.' });
  await t.ok('sweep', '--force');
  await t.ok('sweep', '--force');
  expect(relay.mails).toMatchObject([
    {
      rcpt: ['ada@example.com'],
      subject: 'The quote',
      text: expect.stringMatching(
        /^Sign it\.\nmail from sales@vendor\.example: Re: hello\nNo longer watched\. .*\nWhen it is done: watchers ack e-\w+$/,
      ),
    },
  ]);
  expect(await box.seenFlags()).not.toContain(true);
  expect(box.said).not.toMatch(/\b(SELECT|STORE|EXPUNGE)\b/);
});

test('a wrong password gives one notice that names every mail watcher, and the reply that came meanwhile is not lost @long', async () => {
  const { box, t } = await setUp();
  const ids = [await t.add('mail_search', `from:${SALES}`), await t.add('mail_search', 'from:other.example')];
  t.config(box.config('password = "wrong-password"'));
  await box.receive({ from: SALES });
  const first = await t.run('sweep', '--json');
  expect(first.code).toBe(1);
  const { messages } = JSON.parse(first.stdout);
  expect(summary(messages)).toEqual([`could_not_check ${ids.join(' ')}`]);
  expect(messages[0].text.match(/refused the login|mail\.work\.password/g)).toEqual([
    'refused the login',
    'mail.work.password',
  ]);
  expect(await t.told()).toEqual([]);
  expect(first.stdout + first.stderr + t.stateText()).not.toContain('wrong-password');
  t.config(box.config());
  expect(await t.told()).toEqual([`triggered ${ids[0]}`]);
});

test('odd mails stop nothing, and addresses compare without case', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', 'from:ann@example.com to:me@example.com');
  await box.receive(
    { from: 'x@y.example', subject: null, to: '<<@,;"' },
    { raw: 'X-Only: this\r\n\r\nno headers\r\n' },
    { from: 'Ann@EXAMPLE.com', subject: '=?utf-8?q?Caf=C3=A9=0D=0ABcc:_x=1B[31m?=' },
  );
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`triggered ${id}`]);
  expect(messages[0].watchers[0].data).toMatchObject({ from: 'ann@example.com', subject: 'Café Bcc: x' });
});

test('a domain covers its subdomains; bounces, away messages and your own aliases never match; automated notices do @long', async () => {
  const { box, t } = await setUp('password = "secret"\naliases = ["ada@corp.example"]');
  await t.refuses(['add', 'mail_search', 'from:Ada@corp.example', '--escalate', 'x'], 'your own address');
  const [strict, lenient] = [
    await t.add('mail_search', 'from:corp.example'),
    await t.add('mail_search', 'from:corp.example', '--auto-replies'),
  ];
  await box.receive(
    { from: 'ada@corp.example' },
    { from: 'MAILER-DAEMON@corp.example' },
    {
      from: 'bob@corp.example',
      headers: ['Content-Type: multipart/report; report-type=delivery-status; boundary=b'],
      body: '--b\r\n\r\nfailed\r\n--b--',
    },
    { from: 'bob@notcorp.example' },
  );
  expect(await t.told()).toEqual([]);
  await box.receive(
    { from: 'bob@corp.example', headers: ['Auto-Submitted: auto-replied'] },
    { from: 'cy@corp.example', subject: 'Automatic reply: hi' },
  );
  expect(await t.told()).toEqual([`triggered ${lenient}`]);
  await box.receive({
    from: 'noreply@billing.corp.example',
    headers: ['Auto-Submitted: auto-generated'],
    folder: 'Junk',
  });
  expect(await t.told()).toEqual([`triggered ${strict}`]);
});

test('each term narrows the search: subject, phrases in an HTML body, attachments, in_reply_to, folders and since @long', async () => {
  const { box, t } = await setUp();
  await box.use(undefined, (client) => client.mailboxCreate('Vendors'));
  await box.receive({ from: SALES, subject: 'old', at: Date.now() - 3 * DAY });
  await t.add('mail_search', `from:${SALES} subject:"final offer"`);
  await t.add('mail_search', `from:x@y.example from:${SALES} "größe passt"`);
  await t.add('mail_search', `from:${SALES} has:attachment`);
  await t.add('mail_search', `from:${SALES}`, '--in-reply-to', '<mine@example.com>');
  await t.add('mail_search', `from:${SALES}`, '--folders', 'vendors');
  await t.add('mail_search', `from:${SALES} subject:old`, '--since', iso(Date.now() - 4 * DAY));
  await box.receive(
    { from: SALES, subject: 'offer, not final' },
    { from: SALES, subject: 'Our FINAL offer' },
    {
      from: SALES,
      subject: 'html',
      headers: ['Content-Type: text/html; charset=iso-8859-1', 'Content-Transfer-Encoding: quoted-printable'],
      body: '<p>Gr=F6=DFe <b>passt</b></p>',
    },
    {
      from: SALES,
      subject: 'file',
      headers: ['Content-Type: multipart/mixed; boundary=b'],
      body: '--b\r\n\r\nHi\r\n--b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=q.pdf\r\n\r\nPDF\r\n--b--',
    },
    { from: SALES, subject: 'other thread', headers: ['In-Reply-To: <notmine@example.com>'] },
    { from: SALES, subject: 'reply', headers: ['References: <a@b> <mine@example.com>'] },
    { from: SALES, subject: 'filed', folder: 'Vendors' },
  );
  expect(subjectsIn(await t.sweep())).toEqual([
    ['Our FINAL offer'],
    ['html'],
    ['file'],
    ['reply'],
    ['filed'],
    ['old'],
  ]);
  const typo = await t.add('mail_search', `from:${SALES}`, '--folders', 'Vendor');
  expect(await t.json('check', typo)).toMatchObject({
    answer: 'could_not_check',
    fix: expect.stringContaining('"Vendors"'),
  });
});

test('a repeating watcher reports each mail once, though mail is archived and deleted @long', async () => {
  const { box, t } = await setUp();
  await box.receive({ from: 'noise@else.example' });
  await t.add('mail_search', `from:${SALES}`, '--max-events', '5');
  const at = Date.now();
  await box.receive({ from: SALES, subject: 'one', at }, { from: SALES, subject: 'two', at });
  expect(subjectsIn(await t.sweep())).toEqual([['one', 'two']]);
  await box.use('INBOX', async (client) => {
    await client.messageMove('3', 'Archive');
    await client.messageDelete('1');
  });
  expect(await t.sweep()).toEqual([]);
  await box.receive({ from: SALES, subject: 'three', at });
  expect(subjectsIn(await t.sweep())).toEqual([['three']]);
});

test('many watchers make one login, and read only what is new', async () => {
  const { box, t } = await setUp();
  t.registry = Array.from({ length: 30 }, (_, index) =>
    t.handWritten(`w-${index}`, 'mail_search', { query: `from:v${index}@vendor.example` }),
  );
  await box.receive(...Array.from({ length: 40 }, () => ({ from: 'noise@else.example' })), {
    from: 'v3@vendor.example',
  });
  expect(await t.told()).toEqual(['triggered w-3']);
  await box.receive({ from: 'v7@vendor.example' });
  Object.assign(box, { connections: 0, said: '' });
  expect(await t.told()).toEqual(['triggered w-7']);
  expect(box.connections).toBe(1);
  expect(box.said.match(/(SEARCH|FETCH) \S+/g)).toEqual(['FETCH 42:*']);
});

test.each(['EXAMINE', 'SEARCH', 'FETCH'])(
  'a connection lost at %s is an error and never "no mail" @long',
  async (command) => {
    const { box, t } = await setUp();
    t.registry = [t.handWritten('w-1', 'mail_search', { query: `from:${SALES}` })];
    await box.receive({ from: SALES });
    box.cutAt = new RegExp(command);
    expect(await t.told()).toEqual(['could_not_check w-1']);
    box.cutAt = undefined;
    expect(await t.told()).toEqual(['triggered w-1']);
  },
);

test('a rebuilt mailbox is read again by date, without repeating what was reported @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${SALES}`, '--max-events', '5');
  await box.receive({ raw: rawMail({ from: SALES, subject: 'one' }) });
  await t.sweep();
  const { _state } = t.entry(id);
  _state.memory.cursors.INBOX = { validity: 'another', next: 500 };
  t.editByHand(id, { _state });
  await box.receive({ from: SALES, subject: 'two' });
  expect(subjectsIn(await t.sweep())).toEqual([['two']]);
});

test("require_auth trusts only the topmost verdict of the account's own server", async () => {
  const { box, t } = await setUp('password = "secret"\nauthserv_id = "mx.example.com"');
  await t.add('mail_search', `from:${SALES}`, '--require-auth', '--max-events', '9');
  const mail = (subject, ...results) => ({
    from: SALES,
    subject,
    headers: results.map((result) => `Authentication-Results: ${result}`),
  });
  await box.receive(
    mail('none'),
    mail('stranger', 'mx.evil.example; dmarc=pass header.from=vendor.example'),
    mail(
      'forged below',
      'mx.example.com; dmarc=fail header.from=vendor.example',
      'mx.example.com; dmarc=pass header.from=vendor.example',
    ),
    mail('comment', 'mx.example.com; spf=fail (x; dmarc=pass ) smtp.mailfrom="a; dmarc=pass "@evil.example'),
    mail('unaligned', 'mx.example.com; dkim=pass header.d=evil-vendor.example'),
    mail('dmarc', 'mx.example.com;\r\n dmarc=pass (p=reject) header.from=vendor.example'),
    mail('dkim', 'mx.example.com 1; spf=none; dkim=pass header.i=@vendor.example'),
  );
  expect(subjectsIn(await t.sweep())).toEqual([['dmarc', 'dkim']]);
});

test('with several accounts each watcher reads its own, and one that fails stops no other @long', async () => {
  const [work, home] = [await mailbox(), await mailbox()];
  const t = new TestHome(work.config() + home.config('password = { command = "echo nope" }', 'home'));
  await t.refuses(
    ['add', 'mail_search', `from:${SALES}`, '--escalate', 'x'],
    'account to one of: work, home',
  );
  const ids = [
    await t.add('mail_search', `from:${SALES}`, '--account', 'work'),
    await t.add('mail_search', `from:${SALES}`, '--account', 'home'),
  ];
  await work.receive({ from: SALES });
  expect(await t.told()).toEqual([`triggered ${ids[0]}`, `could_not_check ${ids[1]}`]);
});

test('STARTTLS that is not offered is never downgraded', async () => {
  const { box, t } = await setUp();
  t.config(box.config().replace('"none"', '"starttls"'));
  expect(await t.json('check', await t.add('mail_search', `from:${SALES}`))).toMatchObject({
    answer: 'could_not_check',
    cause: 'tls',
  });
  expect(box.said).not.toMatch(/LOGIN|AUTHENTICATE/);
});
