import http from 'node:http';
import net from 'node:net';
import { SMTPServer } from 'smtp-server';
import PostalMime from 'postal-mime';
import { onTestFinished } from 'vitest';
import { summary } from './home.js';

/** Listens on loopback until the test is over. */
export async function listen(server, host = '127.0.0.1', port = 0) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, host, resolve));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export async function closedPort() {
  const server = net.createServer();
  const port = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** `reply` may be replaced at any time. It returns { status, headers, body }, or nothing to answer by itself or never. */
export async function webServer(reply = () => ({})) {
  const site = { requests: [], reply };
  const server = http.createServer((request, response) => {
    const chunks = [];
    const answer = async () => {
      const seen = {
        method: request.method,
        url: request.url,
        headers: request.headers,
        body: Buffer.concat(chunks).toString(),
      };
      site.requests.push(seen);
      const given = await Promise.resolve(site.reply(seen, response));
      if (!given) return;
      seen.status = given.status ?? 200;
      response.writeHead(seen.status, given.headers).end(given.body);
    };
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => void answer());
  });
  site.port = await listen(server);
  site.url = `http://127.0.0.1:${site.port}`;
  return site;
}

/** A webhook's receiver, and the config of a channel that posts to it. */
export async function receiver(name = 'hook', more = '') {
  const hook = await webServer();
  const parsed = (requests) => requests.map(({ body }) => JSON.parse(body));
  return Object.assign(hook, {
    config: `[channels.${name}]\ntype = "webhook"\nurl = "${hook.url}/hook"\n${more}\n`,
    /** Every message that arrived, whatever was answered. */
    arrived: () => parsed(hook.requests),
    taken: () => parsed(hook.requests.filter(({ status }) => status === 200)),
    told: () => summary(hook.taken()),
    answers(status, headers) {
      hook.reply = () => ({ status, headers });
    },
  });
}

export async function smtpServer(options = {}) {
  const relay = { mails: [], refused: new Set(), logins: [], beforeAnswer: () => undefined };
  const refusal = (text, responseCode) => Object.assign(new Error(text), { responseCode });
  const server = new SMTPServer({
    logger: false,
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    authMethods: ['PLAIN', 'XOAUTH2'],
    onAuth({ username, password, accessToken }, session, done) {
      relay.logins.push({ username, password, accessToken, secure: session.secure });
      done(
        password === 'smtp-password' || accessToken === 'good-token' ? null : refusal('Wrong login', 535),
        { user: username },
      );
    },
    onMailFrom: (_from, { hostNameAppearsAs }, done) =>
      done(/^[\w-]+(\.[\w-]+)+$/.test(hostNameAppearsAs) ? null : refusal('Need a real host name', 504)),
    onRcptTo: ({ address }, _session, done) =>
      done(relay.refused.has(address) ? refusal('No such user', 550) : null),
    onData(stream, { envelope, hostNameAppearsAs }, done) {
      const receive = async () => {
        const raw = Buffer.concat(await stream.toArray());
        const mail = {
          ...(await PostalMime.parse(raw)),
          rcpt: envelope.rcptTo.map(({ address }) => address),
          greeting: hostNameAppearsAs,
        };
        const verdict = relay.beforeAnswer(mail);
        if (typeof verdict !== 'number') relay.mails.push(mail);
        if (verdict !== 'hang') done(verdict ? refusal('Not now', verdict) : null);
      };
      void receive();
    },
    ...options,
  });
  server.on('error', () => {});
  relay.port = await listen(server.server);
  relay.config = (more = 'security = "none"', to = '["ada@example.com"]') =>
    `[channels.me]\ntype = "email"\nhost = "127.0.0.1"\nport = ${relay.port}\nfrom = "watchers@example.com"\nto = ${to}\n${more}\n`;
  return relay;
}
