import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {
  BUILDS,
  entries,
  interleave,
  makeHome,
  node,
  readRegistry,
  registryOf,
  report,
  run,
  SCRATCH,
  sweep,
} from './measure.js';

const missing = (index) => ({ path: path.join(SCRATCH, `missing-${index}`) });
const CONFIG = 'timezone = "Europe/Berlin"\n[channels.log]\ntype = "stdout"\n';

/** Real records of one delivered event, copied under other ids. */
export async function homeWithHistory(build, registry, events, { acknowledged = false } = {}) {
  const home = makeHome(
    `history-${build.name}`,
    [...registry, ...entries(1, 'file_exists', () => ({ path: '/' }), { id: 'fired' })],
    CONFIG,
  );
  await run(sweep(build, home));
  if (acknowledged) await run(node(build.main, 'ack', 'fired', '--home', home));
  const journal = path.join(home, 'state/journal.jsonl');
  const records = fs.readFileSync(journal, 'utf8');
  const [id] = /e-\w{10}/.exec(records);
  for (let start = 1; start < events; start += 1000) {
    const copies = Array.from({ length: Math.min(1000, events - start) }, (_, index) =>
      records
        .replaceAll(id, `e-${start + index}`)
        .replaceAll(/(?<="(?:id|key|watcher)":")fired/g, `old-${start + index}`),
    );
    fs.appendFileSync(journal, copies.join(''));
  }
  fs.writeFileSync(registryOf(home), JSON.stringify(readRegistry(home).slice(0, -1), null, 2));
  assert.equal(fs.readFileSync(journal, 'utf8').match(/"type":"receipt"/g).length, events);
  return home;
}

export async function idle() {
  const registry = entries(100, 'file_exists', missing, { cadence_minutes: 600 });
  const idleSweep = async (build, home) => {
    await run(sweep(build, home));
    const written = () =>
      ['watchers.json', 'last-sweep.json'].map((name) => fs.statSync(path.join(home, 'state', name)).mtimeMs);
    let last = written();
    const check = ({ stdout }) => {
      const now = written();
      assert.deepEqual([stdout, now[0] === last[0], now[1] > last[1]], ['', true, true]);
      last = now;
    };
    return { words: sweep(build, home), check };
  };
  const contenders = [
    (build) => idleSweep(build, makeHome(`idle-${build.name}`, registry, CONFIG)),
    async (build) => idleSweep(build, await homeWithHistory(build, registry, 100_000)),
  ];
  const [fresh, old, bare] = await interleave(41, ...contenders, { words: node('-e', '0') });
  report('Idle sweep, 100 watchers, against `node -e 0`', fresh, bare, '3');
  report('The same after 100,000 delivered and unacknowledged events, against no history', old, fresh, '1.2');
}

export async function journal() {
  const registry = entries(100, 'file_exists', missing, { cadence_minutes: 600 });
  const homes = new Map();
  for (const build of BUILDS) {
    homes.set(build, await homeWithHistory(build, registry, 100_000));
    await run(sweep(build, homes.get(build)));
  }
  const commands = [['inbox'], ['history'], ['today'], ['inbox', '--json'], ['history', '--json']];
  const file = path.join(homes.get(BUILDS[0]), 'state/journal.jsonl');
  const reading = (words, build) => ({
    words: node(build.main, ...words, '--home', homes.get(build)),
    check: ({ stdout }) => assert.match(stdout, /e-99999|old-99999/),
  });
  const [bare, ...measured] = await interleave(
    3,
    { words: node(path.join(import.meta.dirname, 'baselines/journal.cjs'), file) },
    // Version 0.1 has no `today`.
    ...commands.map((words) =>
      words[0] === 'today' ? reading(words, BUILDS[0]) : (build) => reading(words, build),
    ),
  );
  for (const [index, words] of commands.entries())
    report(
      `\`${words.join(' ')}\` after 100,000 events, against one bare pass over the journal`,
      measured[index],
      bare,
      words.length > 1 ? '' : '3',
    );
}

export async function over() {
  const [build] = BUILDS;
  const registry = entries(100, 'file_exists', missing, { cadence_minutes: 600 });
  const homes = [
    await homeWithHistory(build, registry, 100_000, { acknowledged: true }),
    makeHome('none', registry, CONFIG),
  ];
  for (const home of homes) await run(sweep(build, home));
  for (const command of ['today', 'inbox']) {
    const contenders = homes.map((home) => ({
      words: node(build.main, command, '--json', '--home', home),
      check: ({ stdout }) => assert.doesNotMatch(stdout, /old-\d/),
    }));
    const [old, fresh] = await interleave(15, ...contenders);
    report(`\`${command}\` after 100,000 events that are over, against none`, old, fresh, '1.5');
  }
}

export async function files() {
  for (const [count, rounds] of [
    [10_000, 15],
    [100_000, 5],
  ]) {
    const registry = JSON.stringify(entries(count, 'file_exists', missing), null, 2);
    const home = makeHome('files', registry);
    const common = {
      before: () => makeHome('files', registry),
      check: () =>
        assert.equal(
          readRegistry(home).filter(
            (entry) => entry.next_check_at && entry.last_checked_at && !entry.last_error,
          ).length,
          count,
        ),
    };
    const [ours, bare] = await interleave(rounds, (build) => ({ ...common, words: sweep(build, home) }), {
      ...common,
      words: node(path.join(import.meta.dirname, 'baselines/files.cjs'), registryOf(home)),
    });
    report(
      `${count.toLocaleString('en')} due \`file_exists\`, against a bare loop`,
      ours,
      bare,
      count === 10_000 ? '2.6' : '1.75',
    );
  }
}
