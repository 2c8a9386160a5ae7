// npm run bench [-- [--against MAIN.cjs] [--pages FOLDER] [--prices FILE] NAME...]. Needs Linux, and Debian's time, urlwatch, chromium-headless-shell and dovecot-imapd.
import os from 'node:os';
import { applying } from './apply.js';
import { job, waiting } from './waiting.js';
import { features } from './features.js';
import { live, liveRounds } from './live.js';
import { feed, prices, rendering } from './kinds.js';
import { files, idle, journal, over } from './local.js';
import { mail, mailFolders } from './mail.js';
import { NAMED } from './measure.js';
import { serving } from './serve.js';
import { largePages, pages, triggers } from './web.js';

const benchmarks = {
  serve: serving,
  idle,
  journal,
  over,
  files,
  pages,
  large: largePages,
  feed,
  rendering,
  prices,
  mail,
  folders: mailFolders,
  triggers,
  waiting,
  job,
  apply: applying,
  live,
  rounds: liveRounds,
  features,
};
const chosen = NAMED.length > 0 ? NAMED : Object.keys(benchmarks);
if (!chosen.every((name) => name in benchmarks))
  throw new Error(`The benchmarks are: ${Object.keys(benchmarks).join(', ')}`);

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`);
console.log('| Work | watchers | Baseline | Time ratio | Memory ratio | Target |\n|---|---|---|---|---|---|');
for (const name of chosen) await benchmarks[name]();
