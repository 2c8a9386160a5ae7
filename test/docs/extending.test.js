import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, TestHome } from '../support/home.js';
import { webServer } from '../support/servers.js';
import { SECTIONS } from './blocks.js';

test("the manual's new action, kind and channel each need only their file and their table @long", async () => {
  const gateway = await webServer();
  const t = new TestHome(`[channels.beep]\ntype = "pager"\nurl = "${gateway.url}/page"`);
  for (const name of ['src', 'scripts', 'package.json', 'tsconfig.json'])
    fs.cpSync(path.join(ROOT, name), t.path(`copy/${name}`), { recursive: true });
  fs.symlinkSync(path.join(ROOT, 'node_modules'), t.path('copy/node_modules'));

  const examples = SECTIONS.flatMap(({ blocks }) => blocks).filter(({ language }) => language === 'ts');
  for (const { file, body } of examples) {
    const [name, table] = [path.basename(file, '.ts'), `copy/${path.dirname(file)}/table.ts`];
    const [, exported] = /export const (\w+)/.exec(body);
    t.write(`copy/${file}`, body);
    const extended = t.read(table).replace(/^};/m, `${name.replace('-', '_')}: ${exported} };`);
    t.write(table, `import { ${exported} } from './${name}.js';\n${extended}`);
  }
  for (const script of ['scripts/build.mjs', 'node_modules/typescript/bin/tsc'])
    execFileSync(process.execPath, [script], { cwd: t.path('copy'), encoding: 'utf8' });
  t.main = t.path('copy/dist/main.cjs');

  await t.ok('add', 'disk_low', '.', '--below-percent', '100', '--title', 'Full', '--escalate', 'Clear it.');
  await t.add('disk_low', '.', '--below-percent', '0');
  await t.ok('sweep');
  expect(gateway.requests.map(({ body }) => JSON.parse(body).text)).toEqual([
    expect.stringMatching(
      /^Full\nClear it\.\n\d+% is free\nNo longer watched.*\nWhen it is done: watchers ack e-\w+$/,
    ),
  ]);
});
