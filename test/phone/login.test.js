import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { eventually, has, HOUR, scratchDirectory, TestHome } from '../support/home.js';
import { ME, startDovecot } from '../support/imap.js';
import { oauthServer } from '../support/oauth.js';

async function setUp() {
  const oauth = await oauthServer();
  const directory = scratchDirectory();
  fs.chmodSync(directory, 0o755);
  const settings = path.join(directory, 'oauth2.conf');
  fs.writeFileSync(
    settings,
    `introspection_mode = auth\nintrospection_url = ${oauth.issuer}/me\nusername_attribute = email\n`,
  );
  const { port } = await startDovecot({
    EXTRA_CONF: `auth_mechanisms = plain xoauth2\npassdb {\ndriver = oauth2\nmechanisms = xoauth2\nargs = ${settings}\n}`,
  });
  const t = new TestHome(
    `[mail.work]\nhost = "127.0.0.1"\nport = ${port}\nsecurity = "none"\nuser = "${ME}"\noauth = { issuer = "${oauth.issuer}", client_id = "app" }`,
  );
  async function login(signIn, ...flags) {
    const running = t.start(['login', 'work', ...flags]);
    const [address] = await eventually(
      () => /http:\S+/.exec(running.output.stderr) ?? expect.fail(running.output.stderr),
    );
    await signIn(address, running);
    return running.done;
  }
  const tokenFile = () =>
    path.join(
      t.home,
      'secrets',
      fs.readdirSync(path.join(t.home, 'secrets')).find((name) => name.endsWith('.json')),
    );
  return { t, oauth, login, tokenFile, tokens: () => JSON.parse(t.read(tokenFile())) };
}

test.runIf(has('dovecot'))(
  'a token is got, expires, is refreshed once by two processes, and is revoked @long',
  async () => {
    const { t, oauth, login, tokenFile, tokens } = await setUp();
    const id = await t.add('mail_search', 'from:ann@roofer.example');
    expect((await t.json('check', id)).fix).toBe('Run: watchers login work');

    const { code, stdout, stderr } = await login(async (address) => {
      const back = new URL(address).searchParams.get('redirect_uri');
      expect((await fetch(`${back}?code=forged&state=wrong`)).status).toBe(400);
      await oauth.signIn(address);
    });
    const first = tokens();
    expect([code, await t.answer(id), fs.statSync(tokenFile()).mode & 0o777], stderr).toEqual([
      0,
      'not_yet',
      0o600,
    ]);

    const wrongAccount = await login((address) => oauth.signIn(address, { user: 'other@example.com' }));
    await login((_address, { child }) => child.kill('SIGINT'));
    expect([wrongAccount.code, tokens()]).toEqual([2, first]);

    t.travel(2 * HOUR);
    expect([await Promise.all([t.answer(id), t.answer(id)]), oauth.refreshes]).toEqual([
      ['not_yet', 'not_yet'],
      1,
    ]);
    const second = tokens();
    expect(second.refresh_token).not.toBe(first.refresh_token);

    await oauth.revoke(second.refresh_token);
    t.travel(2 * HOUR);
    const messages = await t.sweep();
    expect(messages).toMatchObject([
      { type: 'could_not_check', text: expect.stringContaining('watchers login work') },
    ]);
    const everything = [stdout, stderr, JSON.stringify(messages), t.stateText()].join();
    for (const token of [first, second].flatMap((each) => [each.access_token, each.refresh_token]))
      expect(everything).not.toContain(token);
  },
);

test.runIf(has('dovecot'))('--device signs in by a code @long', async () => {
  const { t, oauth, login } = await setUp();
  const typeCode = (address, { output }) =>
    oauth.signIn(address, { code: /the code ([\w-]+)/.exec(output.stderr)[1] });
  const { code, stderr } = await login(typeCode, '--device');
  expect([code, await t.answer(await t.add('mail_search', 'from:ann@roofer.example'))], stderr).toEqual([
    0,
    'not_yet',
  ]);
});
