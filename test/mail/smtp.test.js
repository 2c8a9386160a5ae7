import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { smtpServer } from '../support/servers.js';

test('on a host whose name has no dot, the greeting is still a real name', async () => {
  const relay = await smtpServer();
  const t = new TestHome(relay.config());
  await t.add('file_exists', t.write('here'));
  const [{ id }] = await t.sweep({ env: { TEST_HOSTNAME: 'laptop' } });
  expect(relay.mails).toMatchObject([{ greeting: 'laptop.example.com', messageId: `<${id}@example.com>` }]);
});

test('a refused recipient neither blocks nor repeats the others, and gets the message later', async () => {
  const relay = await smtpServer();
  const t = new TestHome(relay.config(undefined, '["a@example.com", "Bo <b@example.com>", "c@example.com"]'));
  relay.refused.add('b@example.com');
  await t.add('file_exists', t.write('here'));
  expect((await t.run('sweep')).code).toBe(1);
  relay.refused.clear();
  await t.ok('sweep');
  await t.ok('sweep');
  expect(relay.mails.map(({ rcpt }) => rcpt)).toEqual([
    ['a@example.com'],
    ['c@example.com'],
    ['b@example.com'],
  ]);
  expect(relay.mails[2].text).not.toContain('repeat');
});

test('the password is never sent without STARTTLS, nor to a server with a certificate of its own making', async () => {
  for (const relay of [await smtpServer({ disabledCommands: ['STARTTLS'] }), await smtpServer()]) {
    const t = new TestHome(relay.config('user = "ada"\npassword = "smtp-password"'));
    expect((await t.run('notify-test')).code).toBe(1);
    expect([relay.logins, relay.mails]).toEqual([[], []]);
  }
});

test('a wrong password drops nothing, and XOAUTH2 works', async () => {
  const relay = await smtpServer();
  const t = new TestHome(relay.config('security = "none"\nuser = "ada"\npassword = "wrong-one"'));
  await t.add('file_exists', t.write('here'));
  expect((await t.run('sweep')).code).toBe(1);
  t.config(
    relay.config('security = "none"\nuser = "ada"\noauth_token = { command = ["echo", "good-token"] }'),
  );
  await t.ok('sweep');
  expect(relay.logins.at(-1)).toMatchObject({ accessToken: 'good-token' });
  expect(relay.mails).toHaveLength(1);
});

test('a recipient with a line break in it is a config error', async () => {
  await new TestHome(
    (await smtpServer()).config(undefined, '["a@example.com\\nBcc: x@evil.example"]'),
  ).refuses(['notify-test'], 'channels.me.to');
});
