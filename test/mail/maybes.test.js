import { expect, test } from 'vitest';
import { DAY, summary } from '../support/home.js';
import { ME, rawMail, setUp } from '../support/imap.js';
import { receiver } from '../support/servers.js';
import { BOB, EVE, replyTo, report, sent } from '../support/sent-mail.js';

const ID = 'inv17@example.com';
const COLLEAGUE = 'accounts@client.example';
const PARTNER = 'pat@home.example';
const GENERATED = 'Auto-Submitted: auto-generated';
const ACKNOWLEDGEMENTS = {
  Zendesk: [GENERATED, 'X-Delivery-Context: automatic-answer-123'],
  Zammad: [GENERATED, 'Precedence: bulk', 'X-Loop: yes'],
  FreeScout: ['Message-ID: <FS_autoreply-1-ab@client.example>'],
};

/** Builds a mail that refers to the sent mail. A Message-ID in `headers` replaces the generated Message-ID. */
function answer(from, ...headers) {
  const raw = rawMail({ from, subject: 'Re: Invoice 17', headers: [...replyTo(ID), ...headers] });
  return { raw: raw.replace(/^Message-ID: .*\r\n(?=[^]*^Message-ID: )/m, '') };
}

async function waiting(mail = {}, ...flags) {
  const { box, t } = await setUp();
  await box.receive(sent(ID, { at: Date.now() - DAY, headers: [`Cc: ${PARTNER}`], ...mail }));
  const { id } = await t.json('add', 'reply', 'invoice', ...flags);
  return { box, t, id };
}

test.each([
  ['auto-generated mail', answer(BOB, GENERATED), BOB, 'marked as automated'],
  ['bulk mail', answer(BOB, 'Precedence: bulk'), BOB, 'marked as automated'],
  ['junk mail', answer(BOB, 'Precedence: junk'), BOB, 'marked as automated'],
  [
    'a new subject that holds ours',
    { from: BOB, subject: 'Re: Overdue: invoice 17, again' },
    BOB,
    'not in your thread',
  ],
  ['a colleague', answer(COLLEAGUE), COLLEAGUE, `not from ${BOB}`],
  ['a no-reply address', answer('noreply@desk.example'), 'noreply@desk.example', `not from ${BOB}`],
  ['somebody in Cc', answer(PARTNER), PARTNER, `not from ${BOB}`],
  ['somebody in Cc, by subject', { from: PARTNER, subject: 'AW: Invoice 17' }, PARTNER, `not from ${BOB}`],
])('%s is a maybe once, and the real answer still fires @long', async (_, mail, from, why) => {
  const { box, t, id } = await waiting();
  const raw = mail.raw ?? rawMail(mail);
  await box.receive({ raw });
  const data = { from, why: expect.stringContaining(why) };
  expect(await t.sweep()).toMatchObject([
    { type: 'maybe', watchers: [{ id, seen: expect.stringContaining(`mail from ${from}`), data }] },
  ]);
  await box.receive({ raw, folder: 'Archive' });
  expect(await t.told()).toEqual([]);
  await box.receive(answer(BOB));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test.each([
  ['the recipient with a tag', {}, answer('bob+881@client.example')],
  ['the recipient without the tag that you wrote to', { to: 'bob+billing@client.example' }, answer(BOB)],
  ['Auto-Submitted: no', {}, answer(BOB, 'Auto-Submitted: no')],
  ['Cc, when To has only you', { to: ME }, answer(PARTNER)],
  ['Bcc, when there is nobody else', { to: ME, headers: [`Bcc: ${EVE}`] }, answer(EVE)],
])('%s fires @long', async (_, mail, reply) => {
  const { box, t, id } = await waiting(mail);
  await box.receive(reply);
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test.each(Object.entries(ACKNOWLEDGEMENTS))(
  'the acknowledgement of %s is only a near miss @long',
  async (_, headers) => {
    const { box, t, id } = await waiting();
    await box.receive(answer(BOB, ...headers), answer('noreply@desk.example', ...headers));
    expect(await t.told()).toEqual([]);
    expect(t.entry(id).last_near_miss).toContain('2 mails only acknowledged yours');
  },
);

test('a stranger with only the subject, an away message, a delivery receipt and your own mail are no maybes @long', async () => {
  const { box, t } = await waiting();
  const receipt = report({ [BOB]: 'delivered' }, [`Message-ID: <${ID}>`]);
  await box.receive(
    { from: COLLEAGUE, subject: 'Re: Invoice 17' },
    { from: PARTNER, subject: 'Dinner?' },
    answer(PARTNER, 'Auto-Submitted: auto-replied'),
    answer(COLLEAGUE, 'Auto-Submitted: auto-replied'),
    { ...receipt, headers: [...receipt.headers, ...replyTo(ID)] },
    answer(ME),
    answer(ME.replace('@', '+work@')),
  );
  expect(await t.told()).toEqual([]);
});

test('with auto_replies, automated mail and an acknowledgement fire, and a colleague is still a maybe @long', async () => {
  const { box, t, id } = await waiting({}, '--auto-replies', '--max-events', '9');
  await box.receive(answer(BOB, GENERATED));
  expect(await t.told()).toEqual([`triggered ${id}`]);
  await box.receive(answer(BOB, ...ACKNOWLEDGEMENTS.Zendesk));
  expect(await t.told()).toEqual([`triggered ${id}`]);
  await box.receive(answer(COLLEAGUE));
  expect(await t.told()).toEqual([`maybe ${id}`]);
});

test('a plain mail_search fires on automated mail, and takes neither a stranger nor a tag @long', async () => {
  const { box, t } = await setUp();
  const id = await t.add('mail_search', `from:${BOB}`, '--in-reply-to', ID);
  await box.receive(answer(COLLEAGUE), answer('bob+881@client.example'));
  expect(await t.told()).toEqual([]);
  await box.receive(answer(BOB, ...ACKNOWLEDGEMENTS.Zammad));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test('maybe_from takes addresses and domains, and their mail must fit the rest of the query @long', async () => {
  const { box, t } = await setUp();
  const search = ['mail_search', `from:${BOB} subject:quote`, '--maybe-from'];
  await t.refuses(['add', ...search, 'Pat', '--then', 'Read it.'], 'neither an address nor a domain');
  const id = await t.add(...search, 'Home.example');
  await box.receive({ from: PARTNER, subject: 'Dinner?' }, { from: PARTNER, subject: 'The quote' });
  expect(await t.told()).toEqual([`maybe ${id}`]);
});

test('a mail that fails require_auth is no maybe @long', async () => {
  const { box, t } = await setUp('password = "secret"\nauthserv_id = "mx.example.com"');
  await box.receive(sent(ID, { at: Date.now() - DAY }));
  const { id } = await t.json('add', 'reply', 'invoice', '--require-auth');
  await box.receive(answer(COLLEAGUE));
  expect(await t.told()).toEqual([]);
  const pass = 'Authentication-Results: mx.example.com; dmarc=pass header.from=client.example';
  await box.receive(answer(COLLEAGUE, pass));
  expect(await t.told()).toEqual([`maybe ${id}`]);
});

test('a maybe from before add is told by the first sweep, and confirm makes it the trigger @long', async () => {
  const { box, t } = await setUp();
  await box.receive(sent(ID, { at: Date.now() - DAY }), answer(COLLEAGUE));
  const { id } = await t.json('add', 'reply', 'invoice', '--by', '3d');
  expect(await t.told()).toEqual([`maybe ${id}`]);
  await t.ok('confirm', id);
  t.travel(4 * DAY);
  expect([await t.told(), t.entry(id).status]).toEqual([[], 'triggered']);
});

test('a folder that cannot be read hides no maybe in another, and is then reported @long', async () => {
  const { box, t, id } = await waiting();
  await box.receive(answer(COLLEAGUE), { ...answer(BOB), folder: 'Archive' });
  box.refuse = (line) => (/EXAMINE "?Archive/.test(line) ? 'NO not now' : undefined);
  expect(await t.told()).toEqual([`maybe ${id}`]);
  expect(await t.told()).toEqual([`could_not_check ${id}`]);
  box.refuse = undefined;
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test.each([
  ['the answer', answer(BOB)],
  ['the bounce', report({ [BOB]: 'failed' }, [`Message-ID: <${ID}>`])],
])('a maybe that comes together with %s is named in the one message @long', async (_, mail) => {
  const { box, t, id } = await waiting();
  await box.receive(answer(PARTNER), mail);
  const messages = await t.sweep();
  expect(summary(messages)).toEqual([`triggered ${id}`]);
  expect(messages[0].watchers[0].seen).not.toContain(PARTNER);
  expect(messages[0].text).toContain(`mail from ${PARTNER}`);
});

test('the late notice names a maybe that nobody confirmed @long', async () => {
  const { box, t, id } = await waiting({}, '--by', '3d');
  await box.receive(answer(COLLEAGUE));
  expect(await t.told()).toEqual([`maybe ${id}`]);
  t.travel(4 * DAY);
  expect(await t.sweep()).toMatchObject([{ type: 'late', text: expect.stringContaining(COLLEAGUE) }]);
});

test('a channel that asks for excerpts gets that of a maybe @long', async () => {
  const { box, t } = await waiting();
  const asking = await receiver('b', 'excerpts = true');
  t.config(box.config() + asking.config);
  await box.receive(answer(COLLEAGUE));
  await t.sweep();
  expect(asking.taken()).toMatchObject([{ type: 'maybe', text: expect.stringContaining('“Here it is.”') }]);
});

test('an unknown reason among the stored near misses breaks nothing @long', async () => {
  const { box, t, id } = await waiting();
  const { _state: state } = t.entry(id);
  const memory = { ...state.memory, missed: { stranger: ['0123456789'] }, stranger: COLLEAGUE };
  t.editByHand(id, { _state: { ...state, memory } });
  expect(await t.told()).toEqual([]);
  await box.receive(answer(BOB));
  expect(await t.told()).toEqual([`triggered ${id}`]);
});

test.each(['text/rfc822-headers', 'message/rfc822'])(
  'the bounce of a chaser, returned as %s, is told once and ends nothing',
  async (type) => {
    const { box, t, id } = await waiting();
    await box.receive(
      report({ [BOB]: 'failed' }, ['Message-ID: <chaser@example.com>', ...replyTo(ID)], { type }),
    );
    expect(await t.sweep()).toMatchObject([
      {
        type: 'could_not_check',
        text: expect.stringContaining(`your later mail could not be delivered to ${BOB}`),
      },
    ]);
    await box.receive(answer(BOB));
    expect(await t.told()).toEqual([`triggered ${id}`]);
  },
);
