// This script makes docs/page.png, the Today page of a made-up home. It needs a build and Debian's Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { launch } from '../test/web/chromium.js';

const MAIN = path.resolve('dist/main.cjs');
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-picture-'));
const options = { cwd: home, env: { PATH: '/usr/bin:/bin', HOME: home, WATCHERS_HOME: home, TZ: 'UTC' } };
const watchers = (...args) => execFileSync(process.execPath, [MAIN, ...args], { ...options, stdio: 'pipe' });
const add = (title, next, ...args) => watchers('add', ...args, '--title', title, '--then', next);
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

function prints(name, text) {
  const file = path.join(home, name);
  fs.writeFileSync(file, `#!/bin/sh\necho '${text}'\n`, { mode: 0o755 });
  fs.appendFileSync(path.join(home, 'allowlist'), `${file}\n`, { mode: 0o600 });
  return ['shell', file];
}

fs.writeFileSync(
  path.join(home, 'config.toml'),
  '[channels.phone]\ntype = "command"\ncommand = "cat >/dev/null"\n',
);
add('The kettle is under 60 EUR', 'Order it before the weekend.', ...prints('kettle', '54.90 EUR'));
add(
  'The backup has finished',
  'Unplug the disk and take it to the office.',
  ...prints('backup', '412 GB copied'),
);
add('The deploy token runs out', 'Make a new one.', 'date_reached', `${inDays(9)} 09:00`);
add('The free trial ends', 'Cancel it.', 'date_reached', `${inDays(16)} 09:00`);
add('The signed contract', 'File it.', 'file_exists', 'contract.pdf', '--by', inDays(3), '--expires', '60d');
add('The scan of the lease', 'Send it on.', 'file_exists', 'lease.pdf', '--expires', inDays(25));
watchers('ledger', 'add', 'Refund for the flight', '--owner', 'the airline', '--due', inDays(-3));
watchers('ledger', 'add', 'Rent', '--due', inDays(9), '--repeat', 'monthly');
watchers('sweep');

const server = spawn(process.execPath, [MAIN, 'serve', '--port', '0'], options);
const [[url], browser] = await Promise.all([once(server.stdout, 'data'), launch()]);
try {
  const page = await browser.newPage({ viewport: { width: 900, height: 800 } });
  await page.goto(String(url).trim());
  if ((await page.content()).includes(home)) throw new Error('The page shows a path of this machine.');
  await page.screenshot({ path: 'docs/page.png', fullPage: true });
} finally {
  server.kill();
  await browser.close();
  fs.rmSync(home, { recursive: true, force: true });
}
