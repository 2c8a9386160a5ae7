import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  BUILDS,
  entries,
  interleave,
  listen,
  makeHome,
  node,
  readRegistry,
  report,
  run,
  SCRATCH,
  sweep,
} from './measure.js';

const [WATCHERS, NEW, AWAITED] = [200, 100, 5];
const QUIET_WATCHERS = 20;
const ROUND_TRIP = 20;

function deliver(maildir, from, count, senderOf, date) {
  for (let index = from; index < from + count; index++) {
    const file = path.join(maildir, `cur/${index}.bench:2,`);
    fs.writeFileSync(
      file,
      `From: ${senderOf(index - from)}\nTo: me@example.com\nSubject: Mail ${index}\nMessage-ID: <${index}@bench.example>\n\nHello.\n`,
    );
    fs.utimesSync(file, date, date);
  }
}

function isListening(port) {
  const socket = net.connect(port, '127.0.0.1');
  return once(socket, 'data')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Starts Dovecot behind a proxy that adds network latency and counts logins. */
export async function serve(directory, settings = '') {
  const probe = net.createServer();
  const direct = await listen(probe);
  probe.close();
  const server = spawn(
    'sh',
    [path.join(import.meta.dirname, '../test/support/dovecot-up.sh'), directory, String(direct)],
    { stdio: 'inherit', env: { ...process.env, EXTRA_CONF: settings } },
  );
  process.on('exit', () => server.kill());
  while (!(await isListening(direct))) await sleep(100);

  const box = { logins: 0, server };
  const proxy = net.createServer({ noDelay: true }, (client) => {
    box.logins++;
    const upstream = net.connect({ port: direct, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on('error', () => {});
      from
        .on('data', (chunk) => setTimeout(() => to.write(chunk), ROUND_TRIP / 2))
        .on('close', () => setTimeout(() => to.end(), ROUND_TRIP / 2));
    }
  });
  box.port = await listen(proxy);

  box.config = `[mail.a]\nhost = "127.0.0.1"\nport = ${box.port}\nsecurity = "none"\nuser = "me@example.com"\npassword = "secret"`;
  return box;
}

/** Creates a mailbox, and a home whose watchers have read all but the newest messages. */
async function mailbox(messages) {
  const directory = path.join(SCRATCH, `dovecot-${messages}`);
  const maildir = path.join(directory, 'mail/me@example.com/Maildir');
  for (const part of ['cur', 'new', 'tmp']) fs.mkdirSync(path.join(maildir, part), { recursive: true });
  fs.chmodSync(SCRATCH, 0o755);
  deliver(
    maildir,
    0,
    messages - NEW,
    (index) => `someone${index}@else.example`,
    new Date(Date.now() - 10 * 86_400_000),
  );

  const box = await serve(directory);
  const { config } = box;
  const name = `mail-${messages}`;
  const registry = entries(WATCHERS, 'mail_search', (index) => ({
    query: `from:v${index}@vendor.example`,
    check_timeout: '5m',
  }));
  const home = makeHome(name, registry, config);
  const due = new Map();
  for (const build of BUILDS) {
    await run(sweep(build, makeHome(name, registry, config)));
    due.set(
      build,
      readRegistry(home).map((entry) => ({ ...entry, next_check_at: undefined })),
    );
  }
  deliver(
    maildir,
    messages,
    NEW,
    (index) => (index < AWAITED ? `v${index}@vendor.example` : 'news@else.example'),
    new Date(),
  );
  if (process.getuid() === 0)
    execFileSync('find', [maildir, '-user', 'root', '-exec', 'chown', 'nobody', '{}', '+']);

  box.sweep = (build) => ({
    words: sweep(build, home),
    before() {
      makeHome(name, due.get(build), config);
      box.logins = 0;
    },
    check: () =>
      assert.deepEqual(
        [box.logins, readRegistry(home).filter(({ status }) => status === 'triggered').length],
        [1, AWAITED],
      ),
  });
  return box;
}

/** Creates a mailbox with old mail in every folder, and a home whose watchers have read all of that mail. */
async function quietMailbox(folders, hasListStatus) {
  const name = `folders-${folders}-${hasListStatus}`;
  const directory = path.join(SCRATCH, `dovecot-${name}`);
  // The server adds five folders of its own: Sent, Drafts, Junk, Archive and Trash.
  for (let index = 0; index <= folders - 5; index++) {
    const maildir = path.join(directory, 'mail/me@example.com/Maildir', index > 0 ? `.Folder${index}` : '');
    for (const part of ['cur', 'new', 'tmp']) fs.mkdirSync(path.join(maildir, part), { recursive: true });
    deliver(maildir, index * 3, 3, () => 'someone@else.example', new Date(Date.now() - 10 * 86_400_000));
  }
  fs.chmodSync(SCRATCH, 0o755);
  const box = await serve(
    directory,
    hasListStatus ? '' : 'imap_capability = IMAP4rev1 SASL-IR LITERAL+ NAMESPACE SPECIAL-USE',
  );
  const registry = entries(QUIET_WATCHERS, 'mail_search', (index) => ({
    query: `from:v${index}@vendor.example`,
  }));
  box.sweep = async (build) => {
    const home = makeHome(name, registry, box.config);
    await run(sweep(build, home));
    const due = readRegistry(home).map((entry) => ({ ...entry, next_check_at: undefined }));
    return {
      words: sweep(build, home),
      before() {
        makeHome(name, due, box.config);
        box.logins = 0;
      },
      check: () => assert.equal(box.logins, 1),
    };
  };
  return box;
}

async function stop(...boxes) {
  for (const { server } of boxes) {
    server.kill();
    await once(server, 'exit');
  }
}

export async function mailFolders() {
  for (const hasListStatus of [true, false]) {
    const [many, few] = [await quietMailbox(200, hasListStatus), await quietMailbox(5, hasListStatus)];
    const [inMany, inFew] = await interleave(5, many.sweep, few.sweep);
    const server = `${hasListStatus ? 'with' : 'without'} LIST-STATUS`;
    report(
      `${QUIET_WATCHERS} mail watchers, 200 quiet folders ${server}, against 5`,
      inMany,
      inFew,
      hasListStatus ? '2' : '',
    );
    await stop(many, few);
  }
}

export async function mail() {
  const [small, large] = [await mailbox(20_000), await mailbox(200_000)];
  const searches = {
    words: node(path.join(import.meta.dirname, 'baselines/mail.js'), String(small.port), String(WATCHERS)),
    check: ({ stdout }) => assert.equal(Number(stdout), AWAITED),
  };
  const [ours, baseline] = await interleave(5, small.sweep, searches);
  report(
    '200 mail watchers, 20,000 messages, 100 new, against a connection and SEARCH each',
    ours,
    baseline,
    '0.2',
  );
  // The two timings are close, so five rounds cannot separate their difference from noise.
  const [inLarge, inSmall] = await interleave(21, large.sweep, small.sweep);
  report('The same with 200,000 messages, against 20,000', inLarge, inSmall, '');
  await stop(small, large);
}
