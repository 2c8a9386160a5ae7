import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { describe, expect, test } from 'vitest';
import { serverOf } from '../../src/kinds/endings/certificate.js';
import { TRUSTING, withAuthority } from '../support/authority.js';
import { DAY, has, HOUR } from '../support/home.js';
import { startDovecot, withDovecot } from '../support/imap.js';
import { closedPort, listen, smtpServer, webServer } from '../support/servers.js';

const AUTHORITY = 'basicConstraints=CA:TRUE';

describe.runIf(has('openssl'))('certificates', () => {
  test('a certificate, or one on its path, ends soon or is not valid; silence is a problem @long', async () => {
    const { t, issue, watch } = withAuthority();
    issue('middle', 'root', 5, AUTHORITY);
    const [good, expired] = [issue('good', 'root', 60), issue('expired', 'root', 0)];
    const byName = { ...expired, SNICallback: (_name, done) => done(null, tls.createSecureContext(good)) };
    const sound = await watch(byName);
    const cases = [
      [sound, 'not_yet', /ends \d{4}-\d\d-\d\d, in 59 days$/],
      [await watch(expired), 'yes', /ended .* it has expired/],
      [await watch(issue('leaf', 'middle', 60)), 'yes', /of middle, in the chain .* in 4 days$/],
      [await watch(good, []), 'maybe', /no trusted authority/],
      [await t.add('certificate', `127.0.0.1:${await closedPort()}`), 'could_not_check', /refused/],
      [await t.add('certificate', `127.0.0.1:${(await webServer()).port}`), 'could_not_check', /TLS/],
    ];
    for (const [id, answer, seen] of cases)
      expect(await t.json('check', id)).toMatchObject({ answer, seen: expect.stringMatching(seen) });
    t.travel(47 * DAY);
    expect(await t.answer(sound)).toBe('yes');
  });

  test('an ended, cross-signed copy of the trusted root does not count', async () => {
    const { t, openssl, root, sign, issue, watch } = withAuthority();
    root('old');
    openssl('req -new -key root.key -subj /CN=root -out root.csr');
    issue('middle', 'root', 400, AUTHORITY);
    const { key, cert } = issue('leaf', 'middle', 60);
    const id = await watch({ key, cert: cert + sign('root', 'old', 0, AUTHORITY) });
    expect([await t.told(), await t.answer(id)]).toEqual([[], 'not_yet']);
  });

  test.each([
    [7, 4 * DAY, 2 * DAY],
    [45, 32 * DAY, 2 * DAY],
  ])('a certificate of %i days fires only after its usual renewal', async (days, quiet, more) => {
    const { t, issue, watch } = withAuthority();
    const id = await watch(issue('leaf', 'root', days));
    t.travel(quiet);
    expect(await t.told()).toEqual([]);
    t.travel(more);
    expect(await t.told()).toEqual([`triggered ${id}`]);
  });

  test.each([
    ['a valid certificate for its own name', 'root', 60, 'DNS:portal.example'],
    ['an expired certificate for its own name', 'stranger', 0, 'DNS:portal.example'],
    ['a certificate that it made for our name', 'stranger', 60, 'DNS:localhost'],
  ])('a portal with %s is one maybe, and a problem after a day @long', async (_, issuer, days, name) => {
    const { t, root, issue, watch } = withAuthority();
    root('stranger');
    const id = await watch(issue('portal', issuer, days, `subjectAltName=${name}`));
    expect([await t.told(), await t.told()]).toEqual([[`maybe ${id}`], []]);
    t.travel(DAY + HOUR);
    expect(await t.told()).toEqual([`could_not_check ${id}`]);
  });

  test.each([
    ['SSL_CERT_FILE', 'store/root.pem'],
    ['SSL_CERT_DIR', 'store'],
  ])('an authority in %s is trusted by certificate, http, IMAP and SMTP @long', async (variable, place) => {
    const { t, issue } = withAuthority();
    const keys = issue('leaf', 'root', 60);
    t.write('store/root.pem', t.read('root.pem'));
    t.env[variable] = t.path(place);
    const port = await listen(https.createServer(keys, (_request, response) => response.end('hello')));
    const imap = await listen(
      tls.createServer(keys, (socket) => socket.end('* BYE Too many connections\r\n')),
    );
    const relay = await smtpServer(keys);
    const account = `[mail.a]\nhost = "localhost"\nport = ${imap}\nsecurity = "tls"\nuser = "a"\npassword = "secret"\n`;
    t.config(account + relay.config('security = "starttls"'));
    expect(await t.answer(await t.add('certificate', `localhost:${port}`))).toBe('not_yet');
    const id = await t.add('http', `https://localhost:${port}/`, '--text', 'hello');
    expect([await t.told(), relay.mails.length]).toEqual([[`triggered ${id}`], 1]);
    const mail = await t.json('check', await t.add('mail_search', 'from:bob@client.example'));
    expect(mail.cause).toBe('throttled');
  });

  test('the advice for a missing intermediate certificate works', async () => {
    const { t, issue } = withAuthority();
    issue('middle', 'root', 400, AUTHORITY);
    const keys = { key: issue('leaf', 'middle', 60).key, cert: t.read('leaf.pem') };
    const port = await listen(https.createServer(keys, (_request, response) => response.end('hello')));
    const id = await t.add('http', `https://localhost:${port}/`, '--text', 'hello');
    const { stdout, stderr } = await t.run('check', id);
    expect(stdout + stderr).toMatch(/intermediate certificate.*authorities under \[network\]/s);
    t.config('[network]\nauthorities = "~/middle.pem"');
    expect(await t.told()).toEqual([`triggered ${id}`]);
  });
});

describe.runIf(has('openssl'))('STARTTLS', () => {
  const watch = (t, port, protocol) =>
    t.add('certificate', `localhost:${port}`, '--starttls', protocol, ...TRUSTING);
  const endsIn4Days = { answer: 'yes', seen: expect.stringMatching(/in 4 days$/) };
  const FAR = ['--lead-days', '30'];

  test('an SMTP server shows its certificate, and one that has no STARTTLS is a problem @long', async () => {
    const { t, issue } = withAuthority();
    const relay = await smtpServer(issue('leaf', 'root', 60));
    const id = await watch(t, relay.port, 'smtp');
    expect(await t.json('check', id)).toMatchObject({
      answer: 'not_yet',
      seen: expect.stringMatching(/59 days$/),
    });
    const plain = await smtpServer({ disabledCommands: ['STARTTLS'] });
    expect(await t.json('check', await watch(t, plain.port, 'smtp'))).toMatchObject({
      answer: 'could_not_check',
      seen: expect.stringMatching(/did not start TLS by smtp: it said "50\d/),
    });
    expect((await t.json('check', await watch(t, relay.port, 'imap'))).seen).toMatch(/by imap: it said "220/);
    expect([relay.logins, relay.mails]).toEqual([[], []]);
  });

  test.runIf(withDovecot)('Dovecot shows its certificate over IMAP', async () => {
    const { t, issue } = withAuthority();
    issue('leaf', 'root', 5);
    const { port } = await startDovecot({ TLS_CERT: t.path('leaf.pem'), TLS_KEY: t.path('leaf.key') });
    const id = await watch(t, port, 'imap');
    await t.ok('edit', id, ...FAR);
    expect(await t.json('check', id)).toMatchObject(endsIn4Days);
  });

  test('a POP3 server may answer in pieces, and one that hangs up is a problem', async () => {
    const { t, issue } = withAuthority();
    const keys = issue('leaf', 'root', 5);
    const server = net.createServer((socket) => {
      socket.write('+O', () => setTimeout(() => socket.write('K ready\r\n'), 20));
      socket.once('data', (command) => {
        if (String(command) !== 'STLS\r\n') return socket.end('-ERR\r\n');
        socket.write('+OK begin\r\n');
        return new tls.TLSSocket(socket, { isServer: true, ...keys }).on('error', () => {});
      });
    });
    const id = await watch(t, await listen(server), 'pop3');
    await t.ok('edit', id, ...FAR);
    expect(await t.json('check', id)).toMatchObject(endsIn4Days);
    const mute = await watch(t, await listen(net.createServer((socket) => socket.end())), 'pop3');
    expect((await t.json('check', mute)).seen).toMatch(/it closed the connection/);
  });

  test.each([
    ['mail.example:25', undefined, '25 smtp'],
    ['mail.example:587', undefined, '587 smtp'],
    ['mail.example:143', undefined, '143 imap'],
    ['mail.example:110', undefined, '110 pop3'],
    ['mail.example:993', undefined, '993 undefined'],
    ['mail.example', undefined, ' undefined'],
    ['mail.example', 'imap', '143 imap'],
    ['mail.example:443', 'imap', ' imap'],
    ['mail.example:25', 'pop3', '25 pop3'],
  ])('%s with starttls %s is asked as "%s"', (address, given, expected) => {
    const { site, starttls } = serverOf({ address, starttls: given });
    expect(`${site.port} ${starttls}`).toBe(expected);
  });
});
