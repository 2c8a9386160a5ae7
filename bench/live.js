import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ImapFlow } from 'imapflow';
import { serve } from './mail.js';
import {
  BUILDS,
  entries,
  ENV,
  iso,
  listen,
  makeHome,
  median,
  node,
  printRow,
  run,
  SCRATCH,
} from './measure.js';
import { processorSeconds } from './waiting.js';

const [{ main }] = BUILDS;
const TIMES = 9;
const IDLE_SECONDS = 120;
const ROUNDS = 10_000;

const row = (work, figure, target) => printRow(work, figure, '', '', '', target);
const mibOf = (pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

async function webhook() {
  const server = http.createServer((request, response) => request.resume().on('end', () => response.end()));
  const config = `[channels.hook]\ntype = "webhook"\nurl = "http://127.0.0.1:${await listen(server)}/"\n`;
  return { config, next: () => once(server, 'request') };
}

async function whileLive(home, work) {
  const child = spawn(process.execPath, [main, 'live', '--home', home], { env: ENV, stdio: 'ignore' });
  try {
    await sleep(3000);
    return await work(child.pid);
  } finally {
    child.kill();
    await once(child, 'exit');
  }
}

/** `cause` makes the thing happen, and may return when it did. */
function latency(home, arrival, cause) {
  return whileLive(home, async () => {
    const times = [];
    for (let round = 0; round < TIMES; round++) {
      const arrived = arrival().then(() => Date.now());
      const start = Date.now();
      const happenedAt = await cause(round);
      times.push((await arrived) - (happenedAt ?? start));
      await sleep(1500);
    }
    return `${median(times)} ms`;
  });
}

async function localLatencies() {
  const { config, next } = await webhook();
  const file = (index) => path.join(SCRATCH, `awaited-${index}`);
  const files = makeHome(
    'live-files',
    entries(TIMES, 'file_exists', (index) => ({ path: file(index) })),
    config,
  );
  row(
    "`live`: a new file to the webhook's request",
    await latency(files, next, (round) => fs.writeFileSync(file(round), '')),
    '2 s',
  );
  const log = makeHome(
    'live-log',
    entries(1, 'log_line', () => ({ path: file(0), match: 'ready' }), { max_events: 99 }),
    config,
  );
  row('`live`: a log line', await latency(log, next, () => fs.appendFileSync(file(0), 'ready\n')), '200 ms');
  const start = Math.ceil(Date.now() / 1000) * 1000 + 5000;
  const dates = makeHome(
    'live-dates',
    entries(TIMES, 'date_reached', (index) => ({ date: iso(start + 2000 * index) })),
    config,
  );
  row("`live`: a date's moment", await latency(dates, next, (round) => start + 2000 * round), '1 s');
}

async function mailLatency() {
  const { config, next } = await webhook();
  const box = await serve(fs.mkdtempSync('/tmp/watchers-bench-mail-'));
  const home = makeHome(
    'live-mail',
    entries(1, 'mail_search', () => ({ query: 'from:ann@roofer.example' }), { max_events: 99 }),
    config + box.config,
  );
  const client = new ImapFlow({
    host: '127.0.0.1',
    port: box.port,
    doSTARTTLS: false,
    auth: { user: 'me@example.com', pass: 'secret' },
    logger: false,
  });
  await client.connect();
  const deliver = async (round) => {
    await client.append(
      'INBOX',
      `From: ann@roofer.example\r\nSubject: Quote ${round}\r\nMessage-ID: <${round}@roofer.example>\r\n\r\nHello.\r\n`,
    );
    return Date.now();
  };
  row("`live`: a mail in Dovecot's inbox", await latency(home, next, deliver), '1 s');
  client.close();
  box.server.kill();
}

async function tapLatency() {
  const probe = net.createServer();
  const url = `http://127.0.0.1:${await listen(probe)}`;
  probe.close();
  const settings = { NTFY_LISTEN_HTTP: new URL(url).host, NTFY_VISITOR_REQUEST_LIMIT_BURST: '10000' };
  const server = spawn(process.env.WATCHERS_TEST_NTFY ?? 'ntfy', ['serve'], {
    env: { ...process.env, ...settings },
    stdio: 'ignore',
  });
  await sleep(1000);
  const config = `[channels.phone]\ntype = "ntfy"\nurl = "${url}/news"\nreplies = "${url}/taps"\n`;
  const home = makeHome(
    'live-taps',
    entries(TIMES, 'file_exists', () => ({ path: '/' })),
    config,
  );
  await run(node(main, 'sweep', '--home', home));
  const messages = (await (await fetch(`${url}/news/json?poll=1`)).text()).trim().split('\n');
  const stream = (await fetch(`${url}/news/json`)).body.getReader();
  async function confirmed() {
    while (!Buffer.from((await stream.read()).value).includes('Snoozed'));
  }
  const tap = async (round) => {
    await fetch(`${url}/taps`, { method: 'POST', body: JSON.parse(messages[round]).actions[1].body });
  };
  row('`live`: a tap on ntfy, to its confirmation', await latency(home, confirmed, tap), '1 s');
  await stream.cancel();
  server.kill();
}

async function mixedHome() {
  const port = await listen(http.createServer((_request, response) => response.end('Sold out')));
  const file = (name) => path.join(SCRATCH, 'mixed', name);
  fs.mkdirSync(file(''), { recursive: true });
  fs.writeFileSync(file('app.log'), '');
  const registry = [
    ...entries(200, 'file_exists', (index) => ({ path: file(`${index}.pdf`) })),
    ...entries(50, 'log_line', (index) => ({ path: file('app.log'), match: `order ${index} ` })),
    ...entries(100, 'date_reached', () => ({ date: iso(Date.now() + 9 * 86_400_000) })),
    ...entries(150, 'http', (index) => ({ url: `http://127.0.0.1:${port}/${index}`, text: 'In stock' })),
  ].map((entry, index) => ({ ...entry, id: `w-${index}` }));
  return makeHome('live-mixed', registry, (await webhook()).config);
}

async function idleCost() {
  await whileLive(await mixedHome(), async (pid) => {
    await sleep(15_000);
    const before = processorSeconds(pid);
    await sleep(IDLE_SECONDS * 1000);
    const share = (100 * (processorSeconds(pid) - before)) / IDLE_SECONDS;
    row(
      '`live` with 500 mixed watchers, and nothing happening',
      `${share.toFixed(2)}% of a core, ${mibOf(pid).toFixed(0)} MiB`,
      '1%; 150 MiB',
    );
  });
}

/** Each `paused` record that has already ended makes `live` take the sweep's lock for a round. */
export async function liveRounds() {
  const home = await mixedHome();
  /** A round writes to the sweep's lock as it begins, and empties the lock as it ends. */
  const lock = () => fs.statSync(path.join(home, 'state/sweep.lock'));
  await whileLive(home, async (pid) => {
    await sleep(15_000);
    const before = mibOf(pid);
    for (let round = 0; round < ROUNDS; round++) {
      const last = lock().mtimeMs;
      const record = { v: 4, at: iso(Date.now()), type: 'paused', until: iso(0), seq: Date.now() };
      fs.appendFileSync(path.join(home, 'state/journal.jsonl'), `${JSON.stringify(record)}\n`);
      while (lock().mtimeMs === last || lock().size > 0) await sleep(2);
    }
    await sleep(30_000);
    row(
      'The same after 10,000 rounds',
      `${mibOf(pid).toFixed(0)} MiB, from ${before.toFixed(0)}`,
      'a fifth more',
    );
  });
}

async function besideJob(count) {
  const home = makeHome(
    'live-job',
    entries(count, 'file_exists', (index) => ({ path: `/none/${index}` })),
  );
  const { stdout } = await run(
    node(main, 'add', 'run', '--then', 'Look.', '--home', home, '--json', '--', 'sleep', '30'),
  );
  await sleep(3000);
  const isBeside = (pid) =>
    /^\d+$/.test(pid) &&
    fs.existsSync(`/proc/${pid}`) &&
    fs.readFileSync(`/proc/${pid}/cmdline`).includes(home);
  const pids = fs.readdirSync('/proc').filter(isBeside);
  assert.equal(pids.length, 2);
  const total = pids.reduce((sum, pid) => sum + mibOf(pid), 0);
  await run(node(main, 'cancel', JSON.parse(stdout).id, '--home', home));
  await sleep(1000);
  return `${total.toFixed(0)} MiB`;
}

export async function live() {
  await localLatencies();
  await mailLatency();
  await tapLatency();
  await idleCost();
  row(
    'The two processes beside a job, with 500 and 5,000 watchers',
    `${await besideJob(500)}; ${await besideJob(5000)}`,
    'the same',
  );
}
