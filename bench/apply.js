import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { interleave, listen, makeHome, node, report, run, SCRATCH, sweep } from './measure.js';

export async function applying() {
  let requests = 0;
  const port = await listen(
    http.createServer((_request, response) => {
      requests++;
      response.setHeader('content-type', 'text/html').end('<main>Terms of sale</main>');
    }),
  );
  const definition = (_, index) =>
    `[watch.page-${index}]\nkind = "http"\nurl = "http://127.0.0.1:${port}/${index}"\nselector = "main"\nchanged = true\n`;
  const contender = (count) => async (build) => {
    const name = `apply-${count}-${build.name}`;
    const file = path.join(SCRATCH, `${name}.toml`);
    const definitions = Array.from({ length: count }, definition).join('\n');
    fs.writeFileSync(file, `[defaults]\nongoing = true\nexpires = "366d"\n\n${definitions}`);
    const home = makeHome(name, [], '[channels.log]\ntype = "stdout"');
    const words = node(build.main, 'apply', file, '--home', home);
    await run(sweep(build, home));
    await run(words);
    return {
      words,
      before: () => (requests = 0),
      check: ({ stdout }) => assert.deepEqual([stdout, requests], [`${count} unchanged.\n`, 0]),
    };
  };
  const [many, few] = await interleave(7, contender(1000), contender(100));
  report('`apply` of 1,000 unchanged definitions, against 100', many, few, '10; no request');
}
