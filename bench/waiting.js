import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILDS, ENV, listen, makeHome, median, OTHER_BUILD, printRow } from './measure.js';

const IDLE_SECONDS = 20;
const TICKS_PER_SECOND = 100;

async function startWaiter({ main }, ...what) {
  const home = makeHome('live', []);
  const file = path.join(home, 'awaited');
  const child = spawn(
    process.execPath,
    [main, 'add', what[0], file, ...what.slice(1), '--wait', '--home', home],
    { env: ENV, stdio: ['ignore', 'pipe', 'ignore'] },
  );
  await sleep(700 + Math.random() * 100);
  return { child, file };
}

async function latency(build, ...what) {
  const times = [];
  for (let round = 0; round < 15; round++) {
    const { child, file } = await startWaiter(build, ...what);
    const start = performance.now();
    fs.appendFileSync(file, 'ready\n');
    const [output] = await once(child.stdout, 'data');
    times.push(performance.now() - start);
    assert.match(String(output), /^TRIGGERED\n/);
    await once(child, 'exit');
  }
  return `${median(times).toFixed(0)} ms`;
}

/** The job notes the time as its last act. */
async function jobLatency({ main }) {
  const server = http.createServer();
  const config = `[channels.hook]\ntype = "webhook"\nurl = "http://127.0.0.1:${await listen(server)}/"\n`;
  // Between a job's start and its message, nothing else keeps us running.
  server.ref();
  const times = [];
  for (let round = 0; round < 15; round++) {
    const home = makeHome(`job-${round}`, [], config);
    const job = ['sh', '-c', `sleep ${round % 2}; date +%s%3N`];
    const arrival = once(server, 'request').then((pair) => [Date.now(), ...pair]);
    spawn(process.execPath, [main, 'add', 'run', '--then', 'Look.', '--home', home, '--', ...job], {
      env: ENV,
      stdio: 'ignore',
    });
    const [at, request, response] = await arrival;
    times.push(at - Number(JSON.parse(Buffer.concat(await request.toArray())).watchers[0].data.output));
    response.end();
    await sleep(100);
  }
  server.close();
  const ofLength = (seconds) => median(times.filter((_time, round) => round % 2 === seconds));
  return `${ofLength(1)} ms; ${ofLength(0)} ms if it ends at once`;
}

export function processorSeconds(pid) {
  const columns = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(columns[11]) + Number(columns[12])) / TICKS_PER_SECOND;
}

async function idleShare(build) {
  const { child } = await startWaiter(build, 'file_exists');
  const before = processorSeconds(child.pid);
  await sleep(IDLE_SECONDS * 1000);
  const share = (processorSeconds(child.pid) - before) / IDLE_SECONDS;
  assert.equal(child.exitCode, null);
  child.kill();
  await once(child, 'exit');
  return `${(share * 100).toFixed(2)}% of a core`;
}

export async function job() {
  printRow("A job's exit to the webhook's request", await jobLatency(BUILDS[0]), '', '', '', '300 ms');
}

export async function waiting() {
  for (const [work, measure, target] of [
    ["New file to `wait`'s output", (build) => latency(build, 'file_exists'), '2 s'],
    ["New log line to `wait`'s output", (build) => latency(build, 'log_line', '--match', 'ready'), '100 ms'],
    [`An idle waiter, over ${IDLE_SECONDS} s`, idleShare, '1%'],
  ]) {
    for (const [index, build] of BUILDS.entries())
      printRow(index === 0 ? work : OTHER_BUILD, await measure(build), '', '', '', target);
  }
}
