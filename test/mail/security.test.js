import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TestHome } from '../support/home.js';
import { mailbox, makeCertificates, ME, startDovecot, withDovecot } from '../support/imap.js';
import { closedPort, smtpServer, webServer } from '../support/servers.js';

describe.runIf(withDovecot)('with real certificates', () => {
  test.each(['tls', 'starttls'])(
    'IMAP over %s checks the certificate before it logs in',
    async (security) => {
      const [{ ca, cert, key }, tlsPort] = [makeCertificates(), await closedPort()];
      const server = await startDovecot({ TLS_CERT: cert, TLS_KEY: key, TLS_PORT: String(tlsPort) });
      const account = `[mail.work]\nhost = "localhost"\nport = ${security === 'tls' ? tlsPort : server.port}\nsecurity = "${security}"\nuser = "${ME}"\npassword = "secret"\n`;
      const t = new TestHome(account);
      const id = await t.add('mail_search', 'from:a@b.example');
      expect(await t.json('check', id)).toMatchObject({ answer: 'could_not_check', cause: 'tls' });
      expect(server.log()).not.toContain('Login:');
      t.config(`${account}ca_file = "${ca}"`);
      expect(await t.answer(id)).toBe('not_yet');
      expect(server.log()).toMatch(/Login:.* TLS/);
    },
  );

  test.each(['tls', 'starttls'])(
    'SMTP over %s checks the certificate before it logs in',
    async (security) => {
      const { ca, cert, key } = makeCertificates();
      const relay = await smtpServer({
        secure: security === 'tls',
        cert: fs.readFileSync(cert),
        key: fs.readFileSync(key),
      });
      const channel = `security = "${security}"\nuser = "ada"\npassword = "smtp-password"\n`;
      const t = new TestHome(relay.config(channel));
      expect((await t.run('notify-test')).code).toBe(1);
      expect(relay.logins).toEqual([]);
      t.config(relay.config(`${channel}ca_file = "${ca}"`));
      await t.ok('notify-test');
      expect(relay.logins).toMatchObject([{ secure: true }]);
    },
  );

  test('IMAP logs in with XOAUTH2, taking the token from a command', async () => {
    const issuer = await webServer(({ body }) => ({
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body.includes('good-token') ? { active: 'true', email: ME } : { active: 'false' }),
    }));
    const t = new TestHome();
    const settings = t.write(
      'oauth2.conf',
      `introspection_mode = post\nintrospection_url = ${issuer.url}/\nactive_attribute = active\nactive_value = true\n`,
    );
    fs.chmodSync(t.directory, 0o755);
    const server = await startDovecot({
      EXTRA_CONF: `auth_mechanisms = plain xoauth2\npassdb {\n driver = oauth2\n mechanisms = xoauth2\n args = ${settings}\n}`,
    });
    const box = await mailbox(server);
    t.config(box.config('oauth_token = { command = "cat ~/token" }'));
    t.write('token', 'stale-token\n');
    const id = await t.add('mail_search', 'from:a@b.example');
    await box.receive({ from: 'a@b.example' });
    expect(await t.json('check', id)).toMatchObject({
      cause: 'login',
      fix: expect.stringContaining('oauth_token'),
    });
    t.write('token', 'good-token\n');
    expect(await t.told()).toEqual([`triggered ${id}`]);
    expect(server.log()).toContain('method=XOAUTH2');
  });
});
