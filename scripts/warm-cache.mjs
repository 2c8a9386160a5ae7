// Runs real sweeps, and saves what V8 compiled for them.
// That loads 5 ms sooner than a cache of all the command's code.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Each sweep starts from the cache of the one before, and adds to it. */
const SWEEP = `
const { cacheFileOf, compile, load } = require('./dist/launcher.cjs');
const bundle = path.resolve('dist/main-bundle.cjs');
const script = compile(bundle);
process.on('exit', () => fs.writeFileSync(cacheFileOf(bundle), script.createCachedData()));
script.runInThisContext()({}, {}, load, bundle, path.dirname(bundle));`;

export function warmCache() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-build-'));
  const entry = {
    id: 'w',
    title: '',
    kind: 'file_exists',
    config: { path: 'x' },
    cadence_minutes: 15,
    escalate: '',
    status: 'active',
    created_at: new Date().toISOString(),
    expires_at: new Date(Date.now() + 86_400_000).toISOString(),
  };
  fs.mkdirSync(path.join(home, 'state'));
  fs.writeFileSync(
    path.join(home, 'config.toml'),
    'timezone = "Europe/Berlin"\n[sweep]\nevery = "15m"\n[channels.log]\ntype = "stdout"',
  );
  fs.writeFileSync(path.join(home, 'state/watchers.json'), JSON.stringify([entry]));
  const sweep = () =>
    execFileSync(process.execPath, ['-e', SWEEP, 'watchers', 'sweep', '--home', home], { stdio: 'inherit' });
  try {
    sweep();
    // This one is idle, as most are.
    sweep();
  } finally {
    fs.rmSync(home, { recursive: true });
  }
}
