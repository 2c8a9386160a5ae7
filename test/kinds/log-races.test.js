import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TestHome } from '../support/home.js';

const SEEDS = (process.env.WATCHERS_TEST_SEEDS ?? '13').split(',').map(Number);
const CASES = [
  ['rename', 'path', 'app.log'],
  ['rename', 'glob', 'app*'],
  ['copy', 'path', 'app.log'],
  ['copy', 'glob', '*.log'],
  ['link', 'path', 'app.log'],
];

test.each(SEEDS.flatMap((seed) => CASES.map((each) => [...each, seed])))(
  'a log that is rotated by %s during checks has each line told once, for the %s %s and seed %i',
  async (way, key, name, seed) => {
    const t = new TestHome();
    const first = t.write(way === 'link' ? 'logs/day-0.txt' : 'logs/app.log', 'ERROR old\n');
    if (way === 'link') fs.symlinkSync(first, t.path('logs/app.log'));
    t.write('logs.json', JSON.stringify({ lines: 0, rotations: 0 }));
    const config = { [key]: `~/logs/${name}`, match: 'ERROR' };
    t.registry = [t.handWritten('w-1', 'log_line', config, { max_events: 99 })];
    const busy = (round) => ({
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(import.meta.dirname, 'busy-log.cjs'))}`,
      TEST_BUSY_LOG: JSON.stringify({ directory: t.path('logs'), way, seed: seed * 7919 + round * 104_729 }),
    });

    const told = [];
    for (const env of [{}, ...[1, 2, 3, 4, 5].map(busy), {}])
      for (const { type, watchers } of await t.sweep({ env }))
        told.push(...(type === 'triggered' ? watchers[0].data.lines : [type]));

    const { lines, rotations } = JSON.parse(t.read('logs.json'));
    expect(rotations).toBeGreaterThan(0);
    expect(told.toSorted((a, b) => a.localeCompare(b))).toEqual(
      Array.from({ length: lines }, (_, number) => `ERROR ${String(number).padStart(4, '0')}`),
    );
  },
);
