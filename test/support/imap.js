import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import hoodiecrow from 'hoodiecrow-imap';
import { ImapFlow } from 'imapflow';
import { onTestFinished } from 'vitest';
import { eventually, scratchDirectory, TestHome } from './home.js';
import { closedPort, listen } from './servers.js';

/** The mail tests use an in-process server, or real Dovecot when this variable is set. */
export const withDovecot = Boolean(process.env.WATCHERS_TEST_DOVECOT);
/** When `refuse` returns this value, the command gets no response at all. */
export const SILENCE = '';
export const ME = 'me@example.com';

export function makeCertificates() {
  const directory = scratchDirectory();
  execFileSync('sh', [path.join(import.meta.dirname, 'make-ca.sh'), directory], { stdio: 'ignore' });
  return {
    ca: path.join(directory, 'ca.pem'),
    cert: path.join(directory, 'server.pem'),
    key: path.join(directory, 'server.key'),
  };
}

export async function startDovecot(env = {}) {
  const [directory, port] = [scratchDirectory(), await closedPort()];
  const server = spawn('sh', [path.join(import.meta.dirname, 'dovecot-up.sh'), directory, String(port)], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill();
    await exited;
  });
  await eventually(async () => {
    const socket = net.connect(port, '127.0.0.1');
    await once(socket, 'data').finally(() => socket.destroy());
  });
  return { port, log: () => fs.readFileSync(path.join(directory, 'dovecot.log'), 'utf8') };
}

async function startInProcess() {
  // Only Sent and Trash have a special-use attribute, as at iCloud.
  const folders = {
    Sent: { 'special-use': '\\Sent' },
    Trash: { 'special-use': '\\Trash' },
    Junk: {},
    Archive: {},
    Drafts: {},
  };
  const server = hoodiecrow({
    plugins: ['ID', 'NAMESPACE', 'SPECIAL-USE', 'UIDPLUS', 'MOVE', 'LITERALPLUS', 'SASL-IR', 'XOAUTH2'],
    users: {
      [ME]: { password: 'secret', xoauth2: { accessToken: 'secret' } },
      'other@example.com': { password: 'secret' },
    },
    storage: { INBOX: {}, '': { separator: '/', folders } },
  });
  return { port: await listen(server.server) };
}

let serial = 0;

export function rawMail({ from, to = ME, subject = 'Re: our quote', body = 'Here it is.', headers = [] }) {
  const lines = [
    `From: ${from}`,
    `To: ${to}`,
    ...(subject === null ? [] : [`Subject: ${subject}`]),
    `Message-ID: <${++serial}@mail.example>`,
    ...headers,
    '',
    body,
    '',
  ];
  return lines.join('\r\n');
}

/**
 * Starts a mailbox behind a proxy that records the product's commands in `said`. A test can imitate a provider with
 * three hooks: `refuse(command)` responds in the server's place, `ask(command)` rewrites a command, and `tell(text)`
 * rewrites a response.
 */
export async function mailbox(server) {
  const { port } = server ?? (await (withDovecot ? startDovecot() : startInProcess()));
  const box = { connections: 0, said: '', heard: 0, cutAt: undefined };
  const proxy = net.createServer((client) => {
    box.connections++;
    const upstream = net.connect(port, '127.0.0.1').on('error', () => {});
    client.on('data', (chunk) => {
      box.said += chunk;
      if (box.cutAt?.test(chunk)) return void client.destroy();
      for (const line of chunk.toString('latin1').split(/(?<=\n)/)) {
        const refusal = box.refuse?.(line);
        if (refusal === undefined) upstream.write(box.ask?.(line) ?? line, 'latin1');
        else if (refusal !== SILENCE) client.write(`${line.split(' ', 1)[0]} ${refusal}\r\n`);
      }
    });
    client.on('close', () => upstream.destroy());
    upstream.on('end', () => client.end());
    upstream.setEncoding('latin1').on('data', (text) => {
      box.heard += text.length;
      client.write(box.tell?.(text) ?? text, 'latin1');
    });
  });
  box.port = await listen(proxy);

  box.use = async (folder, work) => {
    const client = new ImapFlow({
      host: '127.0.0.1',
      port,
      doSTARTTLS: false,
      auth: { user: ME, pass: 'secret' },
      logger: false,
    });
    await client.on('error', () => {}).connect();
    if (folder) await client.mailboxOpen(folder);
    return Promise.resolve(work(client)).finally(() => client.close());
  };
  box.receive = (...mails) =>
    box.use(undefined, async (client) => {
      for (const mail of mails)
        await client.append(
          mail.folder ?? 'INBOX',
          mail.raw ?? rawMail(mail),
          mail.flags ?? [],
          new Date(mail.at ?? Date.now()),
        );
    });
  box.create = (...folders) =>
    box.use(undefined, async (client) => {
      for (const folder of folders) await client.mailboxCreate(folder);
    });
  box.seenFlags = () =>
    box.use('INBOX', async (client) =>
      (await client.fetchAll('1:*', { flags: true })).map(({ flags }) => flags.has('\\Seen')),
    );
  box.config = (more = 'password = "secret"', name = 'work') =>
    `[mail.${name}]\nhost = "127.0.0.1"\nport = ${box.port}\nsecurity = "none"\nuser = "${ME}"\n${more}\n`;
  return box;
}

export async function setUp(more) {
  const box = await mailbox();
  return { box, t: new TestHome(box.config(more)) };
}

export const subjectsIn = (messages) =>
  messages.map(({ watchers }) => watchers[0].data.mails.map(({ subject }) => subject));
