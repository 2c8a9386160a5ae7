import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { has, TestHome } from '../support/home.js';

const WAYS = [
  'create',
  'create compress',
  'create compress delaycompress',
  'copytruncate',
  'copytruncate compress delaycompress',
  'renamecopy create',
];
const WHERE = [{ path: 'app.log' }, { glob: '*.log' }, { glob: 'app*' }];
/** Before each sweep: w writes a matching line, o another, and r rotates. The first comes before the watchers. */
const STORY = 'or wrrr or rw r r wrw rwrr w rr orw'.split(' ');

test.skipIf(!has('logrotate'))(
  'under logrotate each line is reported once, and nothing else is @long',
  async () => {
    const t = new TestHome();
    const logs = WAYS.map((_, index) => t.write(`${index}/app.log`));
    const rules = WAYS.map((way, index) => `${logs[index]} {\nrotate 4\n${way.replaceAll(' ', '\n')}\n}\n`);
    const config = t.write('logrotate.conf', rules.join(''));
    fs.chmodSync(config, 0o600);
    t.registry = WAYS.flatMap((_, index) =>
      WHERE.map((where, place) => {
        const [[key, name]] = Object.entries(where);
        return t.handWritten(
          `w-${index}-${place}`,
          'log_line',
          { [key]: `~/${index}/${name}`, match: 'ERR' },
          { max_events: 99 },
        );
      }),
    );
    let count = 0;
    for (const steps of STORY) {
      const written = [];
      for (const step of steps) {
        if (step === 'r')
          execFileSync('/usr/sbin/logrotate', ['-f', '-s', t.path('logrotate.state'), config]);
        else for (const log of logs) fs.appendFileSync(log, `${step === 'w' ? 'ERR' : 'ok'} ${count}\n`);
        if (step === 'w') written.push(`ERR ${count}`);
        count++;
        // A file's time moves in steps of some milliseconds.
        await sleep(15);
      }
      const told = Object.fromEntries(t.registry.map(({ id }) => [id, []]));
      for (const { type, watchers } of await t.sweep())
        for (const { id, data } of watchers) told[id].push(...(type === 'triggered' ? data.lines : [type]));
      const wrong = Object.entries(told).filter(
        ([, lines]) => `${lines.toSorted()}` !== `${written.toSorted()}`,
      );
      expect(wrong, `after ${steps}, which wrote ${written}`).toEqual([]);
    }
  },
);
