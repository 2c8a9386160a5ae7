import { expect, test } from 'vitest';
import { DAY, iso, summary } from '../support/home.js';
import { SILENCE, withDovecot, setUp, subjectsIn } from '../support/imap.js';

const SALES = 'sales@vendor.example';

const many = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const withoutListStatus = (text) => text.replaceAll(' LIST-STATUS', '');
const multipart = (type, ...parts) => ({
  headers: ['MIME-Version: 1.0', `Content-Type: multipart/${type}; boundary=b`],
  body: `${parts.map((part) => `--b\r\n${part}\r\n`).join('')}--b--`,
});

test('a reply is found in any folder but Sent and Drafts, and a quiet folder is not read @long', async () => {
  const { box, t } = await setUp();
  await box.create('Insurance', 'Büro "2"', 'Insurance/Drafts');
  await t.add('mail_search', `from:${SALES}`, '--max-events', '5');
  const folders = ['Junk', 'Archive', 'Insurance', 'Büro "2"', 'Insurance/Drafts'];
  await box.receive(
    ...[...folders, 'Sent', 'Drafts'].map((folder) => ({ from: SALES, subject: folder, folder })),
  );
  expect(subjectsIn(await t.sweep()).map((subjects) => subjects.sort())).toEqual([folders.sort()]);
  // Only Dovecot has LIST-STATUS. Without that extension, a folder must be opened to see that it has nothing new.
  for (const tell of [undefined, withoutListStatus]) {
    Object.assign(box, { said: '', tell });
    expect(await t.told()).toEqual([]);
    expect(box.said).not.toMatch(withDovecot && !tell ? /EXAMINE|SEARCH|FETCH/ : /SEARCH|FETCH/);
  }
});

test('where there is All Mail, labels are not read', async () => {
  const { box, t } = await setUp();
  await box.create('Everything', 'Label');
  box.tell = (text) => text.replace(/\)( "\/" "?Everything)/g, ' \\All)$1');
  const id = await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES, folder: 'Everything' }, { from: SALES, folder: 'Label' });
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(box.said).not.toContain('Label');
});

test('a watcher with a cursor for only the inbox reads the other folders too, and repeats nothing @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${SALES}`, '--max-events', '5');
  await box.receive({ from: SALES, subject: 'reported' });
  await t.sweep();
  const { _state } = t.entry(id);
  const { cursors, known } = _state.memory;
  t.editByHand(id, {
    _state: { ..._state, memory: { cursors: { INBOX: cursors.INBOX }, known, baselined: true } },
  });
  await box.create('Insurance');
  await box.use('INBOX', (client) => client.messageCopy('1', 'Insurance'));
  await box.receive(
    {
      from: SALES,
      subject: 'just before',
      folder: 'Insurance',
      at: Date.parse(t.entry(id).created_at) - 10_000,
    },
    { from: SALES, subject: 'filed', folder: 'Insurance' },
  );
  expect(subjectsIn(await t.sweep())).toEqual([['filed']]);
  await box.use('Insurance', (client) => client.messageMove('1:*', 'INBOX'));
  expect(await t.told()).toEqual([]);
});

test.each([
  ['is refused', 'NO Mailbox is damaged', ['triggered w-1', 'could_not_check w-2']],
  ['never answers', SILENCE, ['could_not_check w-1 w-2', 'triggered w-1']],
])('a folder that %s hides no match in another @long', async (_, refusal, told) => {
  const { box, t } = await setUp();
  t.registry = [SALES, 'other.example'].map((from, index) =>
    t.handWritten(`w-${index + 1}`, 'mail_search', { query: `from:${from}`, check_timeout: '3s' }),
  );
  await box.receive({ from: 'noise@else.example' }, { from: SALES, folder: 'Junk' });
  box.refuse = (command) => (/EXAMINE "?INBOX/.test(command) ? refusal : undefined);
  expect([...(await t.told()), ...(await t.told())]).toEqual(told);
});

test('a mail that is nested too deep is reported once, to the watcher that needed its text @long', async () => {
  const { box, t } = await setUp();
  const [needy, other] = [
    await t.add('mail_search', 'from:odd.example invoice'),
    await t.add('mail_search', `from:${SALES} quote`),
  ];
  const opening = many(
    300,
    (level) => `--b${level}x\r\nContent-Type: multipart/mixed; boundary=b${level + 1}x\r\n\r\n`,
  );
  await box.receive(
    {
      from: 'x@odd.example',
      headers: ['MIME-Version: 1.0', 'Content-Type: multipart/mixed; boundary=b0x'],
      body: `${opening.join('')}--b300x\r\n\r\ninvoice\r\n${many(301, (level) => `--b${300 - level}x--`).join('\r\n')}`,
    },
    { from: SALES, subject: 'Hello', body: 'The quote.' },
  );
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`triggered ${other}`, `could_not_check ${needy}`]);
  expect(messages[1].text).toContain('nested more than 32 deep');
  expect(await t.told()).toEqual([]);
  await box.receive({ from: 'x@odd.example', body: 'The invoice.' });
  expect(await t.told()).toEqual([`triggered ${needy}`]);
});

test('the text of many mails takes a few requests, and what was read before a failure stays read @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${SALES} needle`);
  await box.receive(...many(30, () => ({ from: SALES })), {
    from: SALES,
    ...multipart('mixed', '\r\nA needle.'),
  });
  Object.assign(box, { said: '', cutAt: /PEEK\[1\]/ });
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  expect(box.said.match(/FETCH/g)).toHaveLength(4);
  Object.assign(box, { said: '', cutAt: undefined });
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(box.said.match(/FETCH \S+/g)).toEqual(['FETCH 31:*', 'FETCH 31', 'FETCH 31']);
});

test('only text parts are fetched; a related PDF is an attachment and a logo is not; quotes are as typed @long', async () => {
  const { box, t } = await setUp();
  for (const terms of ['needle', 'has:attachment', `subject:"we're in" "it's 9-5"`])
    await t.add('mail_search', `from:${SALES} ${terms}`);
  const related = (type) =>
    multipart(
      'related',
      'Content-Type: text/html\r\n\r\n<p>Hi',
      `Content-Type: ${type}\r\nContent-ID: <a@b>\r\n\r\nx`,
    );
  const bulk = `Content-Type: application/zip\r\n\r\n${`${'A'.repeat(998)}\r\n`.repeat(withDovecot ? 11_000 : 500)}`;
  await box.receive(
    { from: SALES, subject: 'large', ...multipart('mixed', bulk, '\r\nA needle.') },
    { from: SALES, subject: 'pdf', ...related('application/pdf') },
    { from: SALES, subject: 'logo', ...related('image/png') },
    {
      from: SALES,
      subject: '=?utf-8?q?We=E2=80=99re_in?=',
      headers: [
        'Content-Type: text/plain; charset=windows-1252',
        'Content-Transfer-Encoding: quoted-printable',
      ],
      body: 'It=92s 9=965',
    },
  );
  box.heard = 0;
  expect(subjectsIn(await t.sweep())).toEqual([['large'], ['large', 'pdf'], ['We’re in']]);
  expect(box.heard).toBeLessThan(50_000);
});

test.runIf(withDovecot)(
  'a forwarded or malformed mail is searched, and text past the limit is reported',
  async () => {
    const { box, t } = await setUp();
    const [inner, long] = [
      await t.add('mail_search', `from:${SALES} needle`),
      await t.add('mail_search', 'from:long.example needle'),
    ];
    await box.receive(
      {
        from: SALES,
        ...multipart(
          'mixed',
          '\r\nSee below',
          'Content-Type: message/rfc822\r\n\r\nSubject: x\r\n\r\nA needle.',
        ),
      },
      {
        from: SALES,
        subject: 'malformed',
        headers: ['MIME-Version: 1.0', 'Content-Type: multipart/mixed; boundary=no'],
        body: 'A needle.',
      },
      { from: 'x@long.example', body: `${`${'a'.repeat(998)}\r\n`.repeat(11_000)}needle` },
    );
    const messages = await t.sweep();
    expect(summary(messages)).toEqual([`triggered ${inner}`, `could_not_check ${long}`]);
    expect(subjectsIn(messages.slice(0, 1))).toEqual([['Re: our quote', 'malformed']]);
    expect(messages[1].text).toContain('longer than 10 MiB');
  },
);

test('without UIDNEXT, old mail is still not read', async () => {
  const { box, t } = await setUp();
  box.tell = (text) => text.replace(/\* OK \[UIDNEXT.*\r\n| UIDNEXT \d+/g, '');
  await box.receive(...many(5, () => ({ from: SALES, at: Date.now() - 9 * DAY })));
  const id = await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES });
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(box.said.match(/FETCH \S+(?=.*HEADER)/g)).toEqual(['FETCH 6:*']);
});

test.each([
  'OK [MESSAGELIMIT 2 3] Partial',
  'NO Some of the requested messages no longer exist',
  'NO Failed',
])('a fetch that is answered in part with "%s" loses nothing @long', async (ending) => {
  const { box, t } = await setUp();
  await t.add('mail_search', `from:${SALES}`);
  await box.receive(...many(5, (index) => ({ from: SALES, subject: `${index}` })));
  box.ask = (command) => command.replace('FETCH 1:*', 'FETCH 4:5').replace('FETCH 1,2,3', 'FETCH 2,3');
  box.tell = (text) => text.replace(/OK (UID )?Fetch completed.*/i, ending);
  expect(subjectsIn(await t.sweep()).map((subjects) => subjects.sort())).toEqual([['0', '1', '2', '3', '4']]);
});

test('a mail that the server keeps back is a problem, and is read when it is given @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES }, { from: 'noise@else.example' });
  box.ask = (command) => command.replace('FETCH 1:*', 'FETCH 2');
  box.refuse = (command) => (command.includes('FETCH 1 ') ? 'NO Not now' : undefined);
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  box.ask = box.refuse = undefined;
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a reply that came before add is already true, unless since says otherwise @long', async () => {
  const { box, t } = await setUp();
  const headers = ['In-Reply-To: <mine@example.com>'];
  await box.receive({ from: SALES, headers, folder: 'Archive', at: Date.now() - 40 * DAY });
  const words = ['mail_search', `from:${SALES}`, '--in-reply-to', 'mine@example.com'];
  const id = await t.add(...words);
  await t.add(...words, '--since', iso(Date.now() - DAY));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('a question that cannot turn yes is refused, and near misses stay in show @long', async () => {
  const { box, t } = await setUp('password = "secret"\nauthserv_id = "example.com"');
  await t.refuses(
    ['add', 'mail_search', `from:${SALES}`, '--folders', 'Sent', '--then', 'x'],
    'nothing is searched',
  );
  await t.refuses(
    ['add', 'mail_search', 'from:mailer-daemon@vendor.example', '--then', 'x'],
    'bounces never match',
  );
  const id = await t.add('mail_search', 'from:vendor.example subject:quote', '--require-auth');
  await box.receive(
    ...many(2, () => ({ from: SALES, subject: 'Lunch' })),
    { from: `Team <3 <${SALES}>` },
    { from: 'postmaster@vendor.example', body: '550 5.1.1 User unknown' },
    { from: SALES, headers: ['Authentication-Results: mx1.other.example; dmarc=pass'] },
  );
  expect(await t.told()).toEqual([]);
  await box.use('INBOX', (client) => client.messageMove('1', 'Archive'));
  expect(await t.told()).toEqual([]);
  expect((await t.run('show', id)).stdout).toContain(
    '2 mails from them did not match; 1 failed require_auth; 1 mail named them in a From that has no one clear address; 1 mail from them counted as a bounce',
  );
  expect((await t.run('doctor', '--this-environment')).stdout).toContain(
    'dmarc=pass under the authserv_id "mx1.other.example", not "example.com"',
  );
});

test('a busy server is not taken for a wrong password, and a throttle is not slept through @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES });
  const throttle = 'BAD Request is throttled. Suggested Backoff Time: 299000 milliseconds';
  for (const [at, refusal, words] of [
    [
      /LOGIN|AUTHENTICATE/,
      'NO [ALERT] Too many simultaneous connections. (Failure)',
      'has too many connections',
    ],
    [
      /LOGIN|AUTHENTICATE/,
      'NO [UNAVAILABLE] Maximum number of connections from user+IP exceeded',
      'has too many connections',
    ],
    [/LOGIN|AUTHENTICATE/, 'NO Account exceeded command or bandwidth limits', 'throttling'],
    [/LOGIN|AUTHENTICATE/, throttle, 'throttling'],
    [/ LIST .*\*/, throttle, 'throttling'],
    [/EXAMINE/, throttle, 'throttling'],
    [/FETCH/, throttle, 'throttling'],
  ]) {
    box.refuse = (command) => (at.test(command) ? refusal : undefined);
    const result = await t.json('check', id);
    expect(result).toMatchObject({ cause: 'throttled' });
    expect(JSON.stringify(result)).toContain(words);
  }
});

test('a renewed watcher that looks back does not report the same mail again @long', async () => {
  const { box, t } = await setUp();
  const reply = { from: SALES, headers: ['In-Reply-To: <mine@example.com>'] };
  await box.receive({ ...reply, subject: 'first', at: Date.now() - DAY });
  const ids = [
    await t.add('mail_search', `from:${SALES}`, '--in-reply-to', 'mine@example.com'),
    await t.add('mail_search', `from:${SALES}`, '--since', iso(Date.now() - 2 * DAY)),
  ];
  expect(subjectsIn(await t.sweep())).toEqual([['first'], ['first']]);
  for (const id of ids) await t.ok('renew', id);
  expect(await t.told()).toEqual([]);
  await box.receive({ ...reply, subject: 'second' });
  expect(subjectsIn(await t.sweep())).toEqual([['second'], ['second']]);
});

test.each([
  ['SEARCH', 'NO Not now', 'mailbox'],
  ['SEARCH', 'NO Some of the requested messages no longer exist', 'mailbox'],
  ['EXAMINE', 'NO Some of the requested messages no longer exist', 'mailbox'],
  ['FETCH', 'NO Some of the requested messages no longer exist', 'mailbox'],
  ['SEARCH', 'BAD Request is throttled. Suggested Backoff Time: 299000 milliseconds', 'throttled'],
])('%s answered with "%s" is a problem and never "no mail" @long', async (name, refusal, cause) => {
  const { box, t } = await setUp();
  t.registry = [t.handWritten('w-1', 'mail_search', { query: `from:${SALES}` })];
  await box.receive({ from: SALES });
  box.refuse = (command) => (command.includes(` ${name} `) ? refusal : undefined);
  expect(await t.json('check', 'w-1')).toMatchObject({ answer: 'could_not_check', cause });
  box.refuse = undefined;
  expect(await t.told()).toEqual(['triggered w-1']);
});

test('without LIST-STATUS, checks that each have time for only some folders reach every folder in turn @long', async () => {
  const { box, t } = await setUp();
  await box.create(...many(20, (index) => `Client ${index + 10}`));
  box.tell = withoutListStatus;
  const id = await t.add('mail_search', `from:${SALES}`, '--check-timeout', '4s');
  await box.receive({ from: SALES, folder: 'Client 29' });
  // The server falls silent after the tenth folder of each check, which stands for the time running out.
  box.refuse = () => (box.said.match(/EXAMINE/g)?.length > 10 ? SILENCE : undefined);
  const sweep = async () => {
    box.said = '';
    const told = await t.told();
    expect(/EXAMINE "?(\w+)/.exec(box.said)[1]).toBe('INBOX');
    return told;
  };
  expect(await sweep()).toEqual([`could_not_check ${id}`]);
  expect(await sweep()).toEqual([]);
  expect(t.entry(id)._state.failure).toMatchObject({ category: 'timeout', inARow: 2 });
  expect(await sweep()).toEqual([`triggered ${id}`]);
});

test('a folder that only LSUB marks as \\Noselect is searched', async () => {
  const { box, t } = await setUp();
  await box.create('Clients');
  box.tell = (text) =>
    text
      .replace(/ LIST-(STATUS|EXTENDED)/g, '')
      .replace(/^\w+ OK LSUB/im, '* LSUB (\\Noselect) "/" Clients\r\n$&');
  const id = await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES, folder: 'Clients' });
  expect(await t.told()).toEqual([`triggered ${id}`]);
  expect(box.said).toContain('LSUB');
});

test('two folders that are both named for drafts are both left out', async () => {
  const { box, t } = await setUp();
  await box.create('Draft');
  box.tell = (text) => text.replace(/ ?\\Drafts/g, '');
  await t.add('mail_search', `from:${SALES}`);
  await box.receive({ from: SALES, folder: 'Draft' }, { from: SALES, folder: 'Drafts' });
  expect(await t.told()).toEqual([]);
});
