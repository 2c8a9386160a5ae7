import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homeWithHistory } from './local.js';
import { BUILDS, entries, ENV, median, printRow, run, SCRATCH, sweep } from './measure.js';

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

export async function serving() {
  const [build] = BUILDS;
  const registry = entries(1000, 'file_exists', (index) => ({ path: `${SCRATCH}/missing-${index}` }));
  const home = await homeWithHistory(build, registry, 100_000);
  await run(sweep(build, home));
  const server = spawn(process.execPath, [build.main, 'serve', '--port', '0', '--home', home], { env: ENV });
  try {
    const [url] = await once(server.stdout, 'data');
    for (const page of PAGES) {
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
