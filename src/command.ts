import { run } from './cli/run.js';
import { endRunningChildren } from './system/child.js';
import { realWorld } from './system/world.js';

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
const world = realWorld();
let interruption: AbortController | undefined;

process.on('exit', endRunningChildren);
for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
  process.on(signal, () =>
    interruption && !interruption.signal.aborted ? interruption.abort(code) : process.exit(code),
  );
}

function interruptions(): AbortSignal {
  // A signal handler runs between turns of the event loop, so Ctrl-Z never stops the process while it holds the
  // state lock.
  process.on('SIGTSTP', () => process.kill(process.pid, 'SIGSTOP'));
  return (interruption ??= new AbortController()).signal;
}

// If the event loop empties before the command has ended, the exit code must not say success.
process.exitCode = 2;
void run(process.argv.slice(2), { world, interruptions }).then(async (code) => {
  // All output has been awaited. A check that was given up on must not keep the process alive.
  await world.remarksWritten();
  process.exit(code);
});
