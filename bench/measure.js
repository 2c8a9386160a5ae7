import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

const { values: flags, positionals } = parseArgs({
  options: { against: { type: 'string' }, pages: { type: 'string' }, prices: { type: 'string' } },
  allowPositionals: true,
});
/** A folder of real pages, to use instead of generated ones. */
export const PAGES_FOLDER = flags.pages;
/** A JSON list of real prices, each with its `text` and `amount`. */
export const PRICES_FILE = flags.prices;
export const NAMED = positionals;
/** This checkout's build, then the one to compare it with. */
export const BUILDS = [{ name: 'ours', main: path.resolve(import.meta.dirname, '../dist/main.cjs') }];
if (flags.against) BUILDS.push({ name: 'other', main: fs.realpathSync(flags.against) });
export const OTHER_BUILD = '↳ the other build';

export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'watchers-bench-'));
export const ENV = { PATH: '/usr/bin:/bin', HOME: SCRATCH };
process.on('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const iso = (moment) => `${new Date(moment).toISOString().slice(0, 19)}Z`;
export const node = (...args) => [process.execPath, ...args];
export const sweep = ({ main }, home) => node(main, 'sweep', '--home', home);

/** One whole process in cron's bare environment. GNU time reports its peak memory. */
export async function run(words) {
  const report = path.join(SCRATCH, 'time');
  const start = performance.now();
  const child = spawn('/usr/bin/time', ['-f', '%M', '-o', report, ...words], {
    env: ENV,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [output, errors, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, 'exit'),
  ]);
  const ms = performance.now() - start;
  if (code !== 0) throw new Error(`${words.join(' ')} exited ${code}: ${errors.join('')}`);
  return {
    ms,
    mib: Number(fs.readFileSync(report, 'utf8')) / 1024,
    stdout: Buffer.concat(output).toString(),
  };
}

/**
 * Runs each in turn, round after round, so that all meet the same noise. The first round only warms caches.
 * A contender is `{ words, before, check }`, or, to run it in each build, a function that makes one for a build.
 * Returns, for each contender, its medians in each build.
 */
export async function interleave(rounds, ...contenders) {
  const groups = [];
  for (const contender of contenders) {
    const group = [];
    if (typeof contender === 'function') for (const build of BUILDS) group.push(await contender(build));
    else group.push(contender);
    groups.push(group.map((each) => ({ ...each, runs: [] })));
  }
  for (let round = 0; round <= rounds; round++) {
    // The builds take turns to go first.
    const order = groups.flatMap((group) => (round % 2 ? group.toReversed() : group));
    for (const { before, words, check, runs } of order) {
      await before?.();
      const result = await run(words);
      check?.(result);
      if (round > 0) runs.push(result);
    }
  }
  return groups.map((group) =>
    group.map(({ runs }) => ({
      ms: median(runs.map(({ ms }) => ms)),
      mib: median(runs.map(({ mib }) => mib)),
    })),
  );
}

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

/** "+3%" */
function change(ours, theirs) {
  return (ours / theirs - 1).toLocaleString('en', { style: 'percent', signDisplay: 'exceptZero' });
}

export function report(work, measured, baselines, target) {
  const shown = ({ ms, mib }) => `${ms.toFixed(0)} ms, ${mib.toFixed(0)} MiB`;
  const rows = measured.map((own, index) => {
    const baseline = baselines[index] ?? baselines[0];
    const ratios = [own.ms / baseline.ms, own.mib / baseline.mib];
    return { ratios, cells: [shown(own), shown(baseline), ...ratios.map((ratio) => ratio.toFixed(2))] };
  });
  const [ours, theirs] = rows;
  printRow(work, ...ours.cells, target);
  if (!theirs) return;
  const [time, memory] = ours.ratios.map((ratio, index) => change(ratio, theirs.ratios[index]));
  printRow(OTHER_BUILD, ...theirs.cells, `ours: time ${time}, memory ${memory}`);
}

export function entries(count, kind, configOf, more = {}) {
  const times = { created_at: iso(Date.now()), expires_at: iso(Date.now() + 30 * 86_400_000) };
  return Array.from({ length: count }, (_, index) => ({
    id: `w-${index}`,
    title: `Watcher ${index}`,
    kind,
    config: configOf(index),
    cadence_minutes: 15,
    escalate: 'Do the next thing.',
    ...times,
    status: 'active',
    ...more,
  }));
}

export const registryOf = (home) => path.join(home, 'state/watchers.json');
export const readRegistry = (home) => JSON.parse(fs.readFileSync(registryOf(home), 'utf8'));

/** Makes the home afresh. */
export function makeHome(name, registry, config = '') {
  const home = path.join(SCRATCH, name);
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(path.join(home, 'state'), { recursive: true });
  fs.writeFileSync(path.join(home, 'config.toml'), config);
  fs.writeFileSync(
    registryOf(home),
    typeof registry === 'string' ? registry : JSON.stringify(registry, null, 2),
  );
  return home;
}

export async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}
