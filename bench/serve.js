import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { homeWithHistory } from './local.js';
import { BUILDS, entries, ENV, listen, median, node, printRow, run, SCRATCH, sweep } from './measure.js';

const PAGES = [
  './',
  'watchers',
  'watchers?q=missing',
  'watcher?id=w-500',
  'edit?id=w-500',
  'add',
  'add?job=http',
  'ledger',
];

/** Gives the home a loop and a page that has changed, and returns the addresses of their screens. */
async function furnish(build, home) {
  let version = 0;
  const site = http.createServer((_request, response) => response.end(`Version ${version++}`));
  const watchers = async (...args) =>
    JSON.parse((await run(node(build.main, ...args, '--json', '--home', home))).stdout);
  const loop = await watchers('ledger', 'add', 'Rent', '--due', '3d', '--repeat', 'weekly');
  const page = await watchers(
    'add',
    'http',
    `http://127.0.0.1:${await listen(site)}/`,
    '--changed',
    '--ongoing',
  );
  const { messages } = await watchers('sweep');
  site.close();
  return [`loop?id=${loop.id}`, `change?id=${page.id}`, `snooze?id=${messages[0].id}`];
}

export async function serving() {
  const [build] = BUILDS;
  const registry = entries(1000, 'file_exists', (index) => ({ path: `${SCRATCH}/missing-${index}` }));
  const home = await homeWithHistory(build, registry, 100_000);
  await run(sweep(build, home));
  const screens = [...PAGES, ...(await furnish(build, home))];
  const server = spawn(process.execPath, [build.main, 'serve', '--port', '0', '--home', home], { env: ENV });
  try {
    const [url] = await once(server.stdout, 'data');
    for (const page of screens) {
      const times = [];
      for (let round = 0; round < 5; round++) {
        const start = performance.now();
        const response = await fetch(new URL(page, String(url).trim()));
        assert.equal(response.status, 200, await response.text());
        times.push(performance.now() - start);
      }
      printRow(
        `The page \`${page}\`, 1,000 watchers and 100,000 events`,
        `${median(times).toFixed(0)} ms; ${times[0].toFixed(0)} ms at first`,
        '',
        '',
        '',
        '300 ms',
      );
    }
  } finally {
    server.kill();
  }
}
