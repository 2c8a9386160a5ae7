// `npm start` runs this tour, which uses the checkout as its home and needs no server or config.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

function watchers(...args) {
  console.log(`\n$ watchers ${args.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  const { status } = spawnSync(process.execPath, ['dist/main.cjs', '--home', '.', ...args], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

const registry = existsSync('state/watchers.json')
  ? JSON.parse(readFileSync('state/watchers.json', 'utf8'))
  : [];
if (!registry.some(({ status }) => status === 'active')) {
  watchers(
    'add',
    'file_mtime',
    'README.md',
    '--title',
    'The README changed',
    '--escalate',
    'Read what is new.',
  );
  watchers(
    'add',
    'date_reached',
    'in 2 weeks',
    '--lead-days',
    '3',
    '--title',
    'Token runs out',
    '--escalate',
    'Make a new one.',
  );
}
// This watcher is added on every run, since it ends once it has fired.
watchers(
  'add',
  'file_exists',
  'dist/main.cjs',
  '--title',
  'The build is done',
  '--escalate',
  'Try: node dist/main.cjs --help',
);
watchers('sweep');
watchers('list');
console.log('\nTo see these in a browser, run this and open the address that it prints:');
console.log('  node dist/main.cjs serve --home .');
