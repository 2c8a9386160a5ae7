import { expect, test } from 'vitest';
import { isAuthenticated } from '../../src/services/mail/authentication.js';
import { isBounce } from '../../src/services/mail/classify.js';
import { parseHeaders } from '../../src/services/mail/mail.js';

const parse = (...headers) =>
  parseHeaders(Buffer.from(`${headers.join('\r\n')}\r\n\r\n`), {
    folder: 'INBOX',
    uid: 1,
    arrivedAt: 0,
    isOwn: false,
  });

const PASS = 'dmarc=pass header.from=vendor.example';
const fastmail = (host) =>
  ['x-csa=none', 'bimi=skipped', `arc=none (${PASS})`, PASS].map(
    (result) => `${host}.messagingengine.com; ${result}`,
  );

test.each([
  ['messagingengine.com', fastmail('mx6'), true],
  ['messagingengine.com', fastmail('mx2'), true],
  [
    'icloud.com',
    ['bimi.icloud.com; bimi=skipped', `dmarc.icloud.com; ${PASS}`, 'spf.icloud.com; spf=pass'],
    true,
  ],
  ['icloud.com', ['dmarc.icloud.com; dmarc=fail', `dmarc.icloud.com; ${PASS}`], false],
  ['yahoo.com', ['atlas1.mail.yahoo.com; dmarc=pass(p=REJECT) header.from=vendor.example;'], true],
  ['mx.google.com', [`mx.google.com; ${PASS}`], true],
  ['mx.google.com', ['mx.other.example; dmarc=fail', `mx.google.com; ${PASS}`], false],
  ['icloud.com', [`noticloud.com; ${PASS}`], false],
  ['none', [`spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=vendor.example;${PASS};compauth=pass`], true],
  ['none', [`mx.none; ${PASS}`], false],
  ['mx.google.com', ['spf=fail', `mx.google.com; ${PASS}`], false],
])('authserv_id %s with %j: %s', (id, headers, expected) => {
  expect(isAuthenticated(headers, id, 'sales@vendor.example')).toBe(expected);
});

test.each([
  ['Autosvar: Quote', [], true],
  ['Automaattinen vastaus: Quote', [], true],
  ['自动答复: Quote', ['X-MS-Exchange-Inbox-Rules-Loop: bob@corp.example'], true],
  ['FW: Quote', [], false],
  ['[External] WG: Quote', [], false],
  ['Quote', [], false],
  ['Order: 17', ['Resent-From: cy@corp.example'], false],
  ['Order: 17', ['X-MS-Exchange-Inbox-Rules-Loop: cy@corp.example'], false],
])('"%s" from an Exchange rule, with %j, is an away message: %s', async (subject, more, expected) => {
  const rule = [
    'Auto-Submitted: auto-generated',
    'X-MS-Exchange-Generated-Message-Source: Mailbox Rules Agent',
  ];
  expect((await parse('From: bob@corp.example', `Subject: ${subject}`, ...rule, ...more)).isAwayMessage).toBe(
    expected,
  );
});

test.each([
  ['postmaster', 'Undeliverable: Quote', '', [], true],
  ['post_master', 'Re: Quote', '550 - requested action not taken', [], true],
  ['postmaster', 'Avis', 'your message to bob could not be delivered', [], true],
  ['postmaster', 'Avis', '', ['message/rfc822'], true],
  ['gateway', 'Returned mail', '552 5.2.2 over quota', [], true],
  ['noreply', 'Notification', '{"notificationtype":"bounce"}', [], true],
  ['news-owner', 'You are not a member', '', [], true],
  ['postmaster', 'Your mailbox is 90% full', 'you use 550 mb. delete some mail.', [], false],
  ['postmaster', 'Maintenance: mail delivery may be delayed', 'on sunday.', [], false],
  ['noreply', 'Delivery failed', 'your parcel could not be delivered.', [], false],
  ['noreply', 'Alert', 'the relay said 550 5.1.1 user unknown', [], false],
  ['bob', 'Fwd: Returned mail', '550 5.1.1 user unknown', ['message/rfc822'], false],
])('from %s@, "%s", "%s" with %j is a bounce: %s', async (name, subject, text, types, expected) => {
  const { bounceSign } = await parse(`From: ${name}@corp.example`, `Subject: ${subject}`);
  expect(isBounce(bounceSign, { text, types })).toBe(expected);
});

test('a mail with no Message-ID keeps its identity when further headers are fetched', async () => {
  const [from, subject] = ['From: bob@corp.example', 'Subject: Quote'];
  expect((await parse(from, 'Resent-From:', ' cy@corp.example', subject)).identity).toBe(
    (await parse(from, subject)).identity,
  );
});
