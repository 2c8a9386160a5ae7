// `npm start` runs this tour, which uses the checkout as its home and needs no server.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const CONTRACT = 'state/contract.pdf';

function run(args, stdio) {
  const { status } = spawnSync(process.execPath, ['dist/main.cjs', '--home', '.', ...args], { stdio });
  if (status !== 0) process.exit(status ?? 1);
}

function watchers(...args) {
  console.log(`$ watchers ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  run(args, 'inherit');
}

const say = (text) => console.log(`\n# ${text}`);

if (!fs.existsSync('config.toml'))
  fs.writeFileSync('config.toml', '# The tour prints its messages.\n[channels.terminal]\ntype = "stdout"\n', {
    mode: 0o600,
  });
fs.rmSync(CONTRACT, { force: true });
// This sweep stands in for the schedule, whose absence `add` would warn of.
run(['sweep'], ['ignore', 'ignore', 'inherit']);

say('You are waiting for a contract. Say so once, with what you will have to do.');
watchers('add', 'file_exists', CONTRACT, '--then', 'Sign it and send it back.');
if (!fs.readFileSync('state/watchers.json', 'utf8').includes('date_reached')) {
  say('A watcher can also wait for a date, a reply, a price or a site that is down.');
  watchers('add', 'date_reached', 'in 2 weeks', '--title', 'The token runs out', '--then', 'Make a new one.');
}
say('The contract arrives. The next sweep, which cron would run, sends one message.');
fs.writeFileSync(CONTRACT, 'A contract\n');
watchers('sweep');
say('That watcher has retired, so the next sweep says nothing.');
watchers('sweep');
watchers('list');
say('To see this in a browser, run: node dist/main.cjs serve --home .');
console.log('# To get messages on your phone, install the command and run: cd ~ && watchers setup');
